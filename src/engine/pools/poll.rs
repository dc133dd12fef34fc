//! Polling many pools at once, to tell which may need a refill. It runs no script and judges
//! nothing: it only shows how long each list is, and whether anything else has changed.

use super::schema::state as field;
use crate::redis::Redis;
use crate::redis::info::Info;
use crate::redis::keys::PoolKeys;
use redis::{Connection, FromRedisValue, RedisResult};

pub struct Reading {
    /// The list's length, or 0 if it has no state to vouch for it.
    pub waiting: u64,
    pub fingerprint: Fingerprint,
}

/// While this stays the same, a live pool has not become stale.
#[derive(Default, PartialEq, Eq)]
pub struct Fingerprint {
    list: String,
    /// The server's replication id, run id and role.
    server: String,
    opened_under: Option<String>,
}

/// One round trip to each server. `None` for a pool that its server did not tell of.
pub fn poll(redis: &Redis, pools: &[PoolKeys]) -> Vec<Option<Reading>> {
    let mut readings: Vec<_> = pools.iter().map(|_| None).collect();
    // This stops at a failure, which the others would only wait for again.
    let addresses = pools.iter().map_while(|keys| redis.locate(&keys.list).ok());
    let mut unasked: Vec<_> = addresses.enumerate().collect();
    while let Some((_, address)) = unasked.first().cloned() {
        let on_server = unasked.extract_if(.., |(_, own)| *own == address);
        let indexes: Vec<usize> = on_server.map(|(index, _)| index).collect();
        let keys: Vec<_> = indexes.iter().map(|&index| &pools[index]).collect();
        let answers = redis.with_connection(&address, |connection| ask(connection, &keys).map(Ok));
        for (index, reading) in indexes.into_iter().zip(answers.unwrap_or_default()) {
            readings[index] = reading;
        }
    }
    readings
}

fn ask(connection: &mut Connection, pools: &[&PoolKeys]) -> RedisResult<Vec<Option<Reading>>> {
    let mut request = redis::pipe();
    request.cmd("INFO").arg("replication");
    request.cmd("INFO").arg("server");
    for keys in pools {
        request.cmd("LLEN").arg(&keys.list);
        request.cmd("HGET").arg((&keys.state, field::REPLID));
    }
    connection.send_packed_command(&request.get_packed_pipeline())?;

    let replication: String = receive(connection)?.unwrap_or_default();
    let process: String = receive(connection)?.unwrap_or_default();
    let info = Info::parse(&(replication + &process));
    let server = ["master_replid", "run_id", "role"].map(|name| info.get(name).unwrap_or_default());
    let server = server.join(" ");

    let mut readings = Vec::new();
    for keys in pools {
        let length: Option<u64> = receive(connection)?;
        let replid: Option<Option<String>> = receive(connection)?;
        readings.push(length.zip(replid).map(|(length, opened_under)| Reading {
            waiting: if opened_under.is_some() { length } else { 0 },
            fingerprint: Fingerprint {
                list: keys.list.clone(),
                server: server.clone(),
                opened_under,
            },
        }));
    }
    Ok(readings)
}

/// `None` if the reply is an error, such as a redirection.
fn receive<T: FromRedisValue>(connection: &mut Connection) -> RedisResult<Option<T>> {
    let reply = connection.recv_response()?.extract_error().ok();
    Ok(reply.and_then(|reply| T::from_redis_value(reply).ok()))
}
