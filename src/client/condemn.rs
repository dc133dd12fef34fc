//! Having a pool replaced because someone knows better than the guard.

use crate::clock::Clock;
use crate::entropy;
use crate::error::Result;
use crate::redis::keys::PoolKeys;
use crate::redis::{Redis, SERVER_LUA, Script};
use rand::Rng;
use std::sync::LazyLock;
use std::time::Duration;

static CONDEMN: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[SERVER_LUA, include_str!("condemn.lua")]));

/// For this long after a pool was declared stale, codes of its old list may still be on their way.
pub const AFTERMATH: Duration = Duration::from_secs(2);

/// Makes the pool stale, unless that was done in the last `spare`. Returns whether it did.
pub fn condemn(redis: &Redis, pool: &PoolKeys, spare: Duration) -> Result<bool> {
    let stamp = format!("{:016x}", entropy::rng()?.next_u64());
    let args = (stamp, Clock::system().now_ms(), spare.as_millis() as u64);
    let (is_done,) = redis.eval(&CONDEMN, &[&pool.state], args)?;
    Ok(is_done)
}
