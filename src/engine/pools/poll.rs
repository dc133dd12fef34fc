//! Polling many pools or formats at once, in one round trip to each server. It runs no script and
//! judges nothing: it only tells what deserves a proper look.

use super::schema::{format_hash, state};
use crate::redis::Redis;
use crate::redis::keys::{FormatKeys, PoolKeys};
use redis::{Connection, FromRedisValue, RedisResult};
use std::hash::{DefaultHasher, Hash, Hasher};

pub struct PoolReading {
    /// The list's length, or 0 if it has no state to vouch for it.
    pub waiting: u64,
    pub fingerprint: Fingerprint,
}

/// While this stays the same, a live pool has not become stale. It is a hash of the pool's key, the
/// id that it was opened under, and the server's replication id, run id and role.
#[derive(Default, PartialEq, Eq)]
pub struct Fingerprint(u64);

/// While this stays the same, the format has the same open pools, archive and marks.
#[derive(PartialEq, Eq)]
pub struct FormatReading {
    open_pools: Vec<String>,
    fields: Vec<Option<String>>,
}

/// `None` for a pool that its server did not tell of.
pub fn poll_pools(redis: &Redis, pools: &[&PoolKeys]) -> Vec<Option<PoolReading>> {
    ask_each_server(redis, pools, |pool| &pool.list, ask_of_pools)
}

/// Each format comes with the ledgers whose marks to read.
pub fn poll_formats(
    redis: &Redis,
    formats: &[(&FormatKeys, &[String])],
) -> Vec<Option<FormatReading>> {
    ask_each_server(redis, formats, |(keys, _)| &keys.hash, ask_of_formats)
}

fn ask_each_server<Q, A>(
    redis: &Redis,
    questions: &[Q],
    key_of: fn(&Q) -> &String,
    ask: impl Fn(&mut Connection, &[&Q]) -> RedisResult<Vec<Option<A>>>,
) -> Vec<Option<A>> {
    let mut answers: Vec<_> = questions.iter().map(|_| None).collect();
    // This stops at a failure, which the others would only wait for again.
    let addresses = questions
        .iter()
        .map_while(|question| redis.locate(key_of(question)).ok());
    let mut unasked: Vec<_> = addresses.enumerate().collect();
    while let Some((_, address)) = unasked.first().cloned() {
        let on_server = unasked.extract_if(.., |(_, own)| *own == address);
        let indexes: Vec<usize> = on_server.map(|(index, _)| index).collect();
        let own: Vec<_> = indexes.iter().map(|&index| &questions[index]).collect();
        let replies = redis.with_connection(&address, |connection| ask(connection, &own).map(Ok));
        for (index, answer) in indexes.into_iter().zip(replies.unwrap_or_default()) {
            answers[index] = answer;
        }
    }
    answers
}

fn ask_of_pools(
    connection: &mut Connection,
    pools: &[&&PoolKeys],
) -> RedisResult<Vec<Option<PoolReading>>> {
    let mut request = redis::pipe();
    request.cmd("INFO").arg("replication");
    request.cmd("INFO").arg("server");
    for keys in pools {
        request.cmd("LLEN").arg(&keys.list);
        request.cmd("HGET").arg((&keys.state, state::REPLID));
    }
    connection.send_packed_command(&request.get_packed_pipeline())?;

    let mut server = DefaultHasher::new();
    for _section in ["replication", "server"] {
        let info: String = receive(connection)?.unwrap_or_default();
        let identifies = |line: &&str| {
            ["master_replid:", "run_id:", "role:"]
                .iter()
                .any(|name| line.starts_with(name))
        };
        info.lines()
            .filter(identifies)
            .for_each(|line| line.hash(&mut server));
    }

    let mut readings = Vec::new();
    for keys in pools {
        let length: Option<u64> = receive(connection)?;
        let replid: Option<Option<String>> = receive(connection)?;
        readings.push(length.zip(replid).map(|(length, opened_under)| {
            let mut hasher = server.clone();
            (&keys.list, &opened_under).hash(&mut hasher);
            PoolReading {
                waiting: if opened_under.is_some() { length } else { 0 },
                fingerprint: Fingerprint(hasher.finish()),
            }
        }));
    }
    Ok(readings)
}

fn ask_of_formats(
    connection: &mut Connection,
    formats: &[&(&FormatKeys, &[String])],
) -> RedisResult<Vec<Option<FormatReading>>> {
    let mut request = redis::pipe();
    for (keys, ledgers) in formats {
        let marks: Vec<_> = ledgers
            .iter()
            .map(|ledger| format_hash::mark(ledger))
            .collect();
        request.cmd("ZRANGE").arg((&keys.open_pools, 0, -1));
        request
            .cmd("HMGET")
            .arg((&keys.hash, format_hash::ARCHIVE_ID, marks));
    }
    connection.send_packed_command(&request.get_packed_pipeline())?;

    let mut readings = Vec::new();
    for _ in formats {
        let replies = receive(connection)?.zip(receive(connection)?);
        readings.push(replies.map(|(open_pools, fields)| FormatReading { open_pools, fields }));
    }
    Ok(readings)
}

/// `None` if the reply is an error, such as a redirection.
fn receive<T: FromRedisValue>(connection: &mut Connection) -> RedisResult<Option<T>> {
    let reply = connection.recv_response()?.extract_error().ok();
    Ok(reply.and_then(|reply| T::from_redis_value(reply).ok()))
}
