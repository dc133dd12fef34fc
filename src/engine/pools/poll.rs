//! Polling many pools or formats at once, in a round trip or two to each server. It judges nothing:
//! it only tells what deserves a proper look.

use super::schema::{format_hash, state};
use crate::redis::keys::{self, FormatKeys, PoolKeys};
use crate::redis::{Address, Connection, Redis};
use redis::{FromRedisValue, Pipeline, RedisResult, Value};
use std::hash::{DefaultHasher, Hash, Hasher};

pub struct PoolReading {
    /// The list's length, or 0 if it has no state to vouch for it.
    pub waiting: u64,
    pub fingerprint: Fingerprint,
}

/// A watcher's visit to a pool that the guard does not protect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    pub server: Address,
    /// Of this watcher's visits to the pool. Absent if this one was not counted, as by a full Redis.
    pub count: Option<u64>,
    /// When the pool was last condemned.
    pub condemned_ms: Option<i64>,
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

/// As [`poll_pools`], but it counts the visit under the watcher's id. It takes no notice of `INFO`,
/// which a proxy may answer from any of its servers. Each pool comes with whether to count.
pub fn visit_pools(
    redis: &Redis,
    pools: &[(&PoolKeys, bool)],
    watcher: &str,
) -> Vec<Option<(PoolReading, Visit)>> {
    let ask = |connection: &mut Connection, server: &Address, pools: &[&(&PoolKeys, bool)]| {
        let mut request = redis::pipe();
        for (pool, counts) in pools {
            ask_of_pool(&mut request, pool);
            request
                .cmd("HINCRBY")
                .arg((keys::visits(&pool.list), watcher, u8::from(*counts)));
            request.cmd("HGET").arg((&pool.state, state::CONDEMNED_MS));
        }
        connection.send_packed_command(&request.get_packed_pipeline())?;
        let receive_one = |(pool, counts): &&(&PoolKeys, bool)| {
            let reading = receive_pool(connection, pool, DefaultHasher::new())?;
            let count = match connection.recv_response()? {
                Value::Int(count) => Some(counts.then_some(count.unsigned_abs())),
                Value::ServerError(error) if error.code() == "OOM" => Some(None),
                _ => None,
            };
            let condemned_ms = receive(connection)?.flatten();
            let server = server.clone();
            Ok(reading.zip(count.map(|count| Visit {
                server,
                count,
                condemned_ms,
            })))
        };
        pools.iter().map(receive_one).collect()
    };
    ask_each_server(redis, pools, |(pool, _)| &pool.list, ask)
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
    ask: impl Fn(&mut Connection, &Address, &[&Q]) -> RedisResult<Vec<Option<A>>>,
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
        let replies = redis.with_connection(&address, |connection| {
            ask(connection, &address, &own).map(Ok)
        });
        for (index, answer) in indexes.into_iter().zip(replies.unwrap_or_default()) {
            answers[index] = answer;
        }
    }
    answers
}

fn ask_of_pools(
    connection: &mut Connection,
    _: &Address,
    pools: &[&&PoolKeys],
) -> RedisResult<Vec<Option<PoolReading>>> {
    let mut server = String::new();
    if connection.survives_info {
        let request = redis::pipe()
            .cmd("INFO")
            .arg("replication")
            .cmd("INFO")
            .arg("server")
            .get_packed_pipeline();
        connection.send_packed_command(&request)?;
        for _section in 0..2 {
            server += &receive::<String>(connection)?.unwrap_or_default();
        }
    }
    // A proxy may tell nothing, and each pool may then be on another server.
    let is_proxy = !server.contains("master_replid:");
    let mut request = redis::pipe();
    for pool in pools {
        if is_proxy {
            request
                .cmd("EVAL")
                .arg(("return redis.call('INFO', 'replication')", 1, &pool.list));
        }
        ask_of_pool(&mut request, pool);
    }
    connection.send_packed_command(&request.get_packed_pipeline())?;

    let server = identity_in(&server);
    let receive_one = |pool: &&&PoolKeys| {
        let server = match is_proxy {
            true => identity_in(&receive::<String>(connection)?.unwrap_or_default()),
            false => server.clone(),
        };
        receive_pool(connection, pool, server)
    };
    pools.iter().map(receive_one).collect()
}

fn identity_in(info: &str) -> DefaultHasher {
    let identifies = |line: &&str| {
        ["master_replid:", "run_id:", "role:"]
            .iter()
            .any(|name| line.starts_with(name))
    };
    let mut hasher = DefaultHasher::new();
    info.lines()
        .filter(identifies)
        .for_each(|line| line.hash(&mut hasher));
    hasher
}

fn ask_of_pool(request: &mut Pipeline, pool: &PoolKeys) {
    request.cmd("LLEN").arg(&pool.list);
    request.cmd("HGET").arg((&pool.state, state::REPLID));
}

fn receive_pool(
    connection: &mut Connection,
    pool: &PoolKeys,
    mut server: DefaultHasher,
) -> RedisResult<Option<PoolReading>> {
    let length: Option<u64> = receive(connection)?;
    let replid: Option<Option<String>> = receive(connection)?;
    Ok(length.zip(replid).map(|(length, opened_under)| {
        (&pool.list, &opened_under).hash(&mut server);
        PoolReading {
            waiting: if opened_under.is_some() { length } else { 0 },
            fingerprint: Fingerprint(server.finish()),
        }
    }))
}

fn ask_of_formats(
    connection: &mut Connection,
    _: &Address,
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
