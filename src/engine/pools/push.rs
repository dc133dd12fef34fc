//! Pushing claimed codes, once.

use crate::error::Result;
use crate::format::Codes;
use crate::redis::Redis;
use crate::redis::Script;
use crate::redis::keys::PoolKeys as Pool;
use redis::{Connection, RedisResult, Value};
use std::collections::VecDeque;
use std::sync::LazyLock;

pub use crate::redis::failure::out_of_memory;

static PUSH: LazyLock<Script> = LazyLock::new(|| Script::new(&[include_str!("push.lua")]));
static TURN: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[crate::redis::SERVER_LUA, include_str!("turn.lua")]));

/// Codes in one `RPUSH`. Pops wait for at most a chunk or two.
const CHUNK: usize = 5000;
/// Chunks sent before the first is answered, so that Redis is not left idle.
const IN_FLIGHT: usize = 2;

/// Codes whose batch this process has just published. There is no `Clone`, and [`PushLease::push`]
/// consumes it, so they cannot be pushed twice.
pub struct Claimed {
    pub(crate) batch: String,
    pub(crate) codes: Codes,
}

/// The right to push to a pool. Another refill may take it when its lease has run out, an import
/// ends it, and a rollback ends it with the state. Pushes made after that are undone.
pub struct PushLease {
    redis: Redis,
    pool: Pool,
    pub token: String,
}

impl PushLease {
    /// How long a killed refill holds up the next.
    pub const LEASE_MS: u64 = 1200;

    pub(super) fn new(redis: Redis, pool: Pool, token: String) -> Self {
        Self { redis, pool, token }
    }

    fn update(&self, lease_ms: u64, fields: &[(&str, i64)]) -> Result<bool> {
        self.redis
            .eval(&TURN, &[&self.pool.state], (&self.token, lease_ms, fields))
    }

    /// Extends the lease, and tells whether the turn is still ours.
    pub fn renew(&self) -> Result<bool> {
        self.update(Self::LEASE_MS, &[])
    }

    /// Holds the pool to `cap` codes until the instant `until`.
    pub fn set_cap(&self, cap: u64, until: i64) -> Result<()> {
        self.update(Self::LEASE_MS, &[("cap", cap as i64), ("cap_until", until)])
            .map(drop)
    }

    /// Lets the next refill start at once. If this fails, the lease runs out instead.
    pub fn end(self) {
        self.update(0, &[]).ok();
    }

    /// Pushes a batch, calling `landed` as each chunk is confirmed. Returns false if the turn was
    /// lost. Whatever was not confirmed is burned.
    pub fn push(&self, claimed: Claimed, mut landed: impl FnMut(u64)) -> Result<bool> {
        let width = claimed.codes.width();
        self.redis.send_once(&self.pool.list, |connection| {
            let mut chunks = claimed.codes.bytes().chunks(CHUNK * width).enumerate();
            let (mut unanswered, mut request, mut ours) = (VecDeque::new(), Vec::new(), true);
            loop {
                if ours
                    && unanswered.len() < IN_FLIGHT
                    && let Some((index, chunk)) = chunks.next()
                {
                    self.encode(&claimed.batch, index * CHUNK, chunk, width, &mut request);
                    connection.send_packed_command(&request)?;
                    unanswered.push_back(chunk.len() / width);
                } else if let Some(count) = unanswered.pop_front() {
                    ours &= confirmed(connection)?;
                    landed(if ours { count as u64 } else { 0 });
                } else {
                    return Ok(ours);
                }
            }
        })
    }

    /// `MULTI`, `RPUSH`, the script, `EXEC`. The codes stay out of Lua, which is slow to take them.
    fn encode(
        &self,
        batch: &str,
        offset: usize,
        chunk: &[u8],
        width: usize,
        request: &mut Vec<u8>,
    ) {
        let (Pool { list, state, .. }, count) = (&self.pool, chunk.len() / width);
        request.clear();
        redis::cmd("MULTI").write_packed_command(request);
        request.extend(
            format!(
                "*{}\r\n$5\r\nRPUSH\r\n${}\r\n{list}\r\n",
                count + 2,
                list.len()
            )
            .bytes(),
        );
        let blank = format!("${width}\r\n{:width$}\r\n", "");
        let mut codes = blank.as_bytes().repeat(count);
        for (slot, code) in codes
            .chunks_exact_mut(blank.len())
            .zip(chunk.chunks_exact(width))
        {
            slot[blank.len() - width - 2..][..width].copy_from_slice(code);
        }
        request.append(&mut codes);
        // In full: NOSCRIPT inside a transaction would leave the chunk unchecked.
        let last = &chunk[chunk.len() - width..];
        let script = PUSH.in_full(&[list, state], &(&self.token, batch, offset, count, last));
        script.write_packed_command(request);
        redis::cmd("EXEC").write_packed_command(request);
    }
}

/// Reads the replies to one transaction.
fn confirmed(connection: &mut Connection) -> RedisResult<bool> {
    let mut reply = Value::Nil;
    for _ in ["MULTI", "RPUSH", "EVAL", "EXEC"] {
        reply = connection.recv_response()?.extract_error()?;
    }
    Ok(matches!(reply.as_sequence(), Some([_, Value::Int(1)])))
}
