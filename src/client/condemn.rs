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
const AFTERMATH: Duration = Duration::from_secs(2);

/// When to leave a pool alone, because another has just made it stale for the same reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spare {
    #[cfg_attr(
        not(feature = "cli"),
        allow(dead_code, reason = "only a person asks for this")
    )]
    Never,
    /// If that was done lately, and after the time in ms that the caller last saw in its state.
    IfDoneSince(Option<i64>),
}

/// Makes the pool stale. Returns whether it did.
pub fn condemn(redis: &Redis, pool: &PoolKeys, spare: Spare) -> Result<bool> {
    let stamp = format!("{:016x}", entropy::rng()?.next_u64());
    let (within, known_ms) = match spare {
        Spare::Never => (Duration::ZERO, None),
        Spare::IfDoneSince(known_ms) => (AFTERMATH, known_ms),
    };
    let args = (
        stamp,
        Clock::system().now_ms(),
        within.as_millis() as u64,
        known_ms,
    );
    let (is_done,) = redis.eval(&CONDEMN, &[&pool.state], args)?;
    Ok(is_done)
}
