//! One round trip for a reserve.

use super::sizing::Supply;
use crate::client::POP_SCRIPT;
use crate::client::pop::Level;
use crate::error::Result;
use crate::redis::keys::PoolKeys;
use crate::redis::{Redis, Script};
use std::sync::LazyLock;

static FETCH: LazyLock<Script> = LazyLock::new(|| {
    let head = "local function guarded_pop(ARGV)\n";
    Script::new(&[head, POP_SCRIPT, "end\n", include_str!("fetch.lua")])
});

pub struct Fetched {
    pub codes: Vec<String>,
    pub is_stale: bool,
    /// It changes when codes that have been popped must no longer be issued.
    pub stamp: Option<String>,
    pub supply: Supply,
}

/// Pops `needed` codes, and up to `spare` more if those are a small share of the pool.
pub fn fetch(
    redis: &Redis,
    pool: &PoolKeys,
    level: Level,
    needed: usize,
    spare: usize,
) -> Result<Fetched> {
    let (condition, stamp, refilled, waiting, codes): (String, String, u64, u64, String) = redis
        .eval(
            &FETCH,
            &[&pool.list, &pool.state],
            (needed, spare, level.name()),
        )?;
    Ok(Fetched {
        codes: codes.lines().map(str::to_owned).collect(),
        is_stale: condition == "stale",
        stamp: (!stamp.is_empty()).then_some(stamp),
        supply: Supply { refilled, waiting },
    })
}
