//! Taking codes out of a list that clients may be popping, and out of their reserves.

use super::format_hash::text_or_empty;
use super::scan::MAX_ATTEMPTS;
use super::{CLOSING_DELAY, Pool, schema};
use crate::engine::model::random_id;
use crate::error::Result;
use crate::redis::Script;
use std::sync::LazyLock;

static REMOVE: LazyLock<Script> = LazyLock::new(|| schema::pool_script(include_str!("remove.lua")));
static STAMP: LazyLock<Script> = LazyLock::new(|| schema::pool_script(include_str!("stamp.lua")));

const REMOVALS_AT_ONCE: usize = 500;

impl Pool {
    /// Takes the unwanted codes out of the list, and returns how many there were. A stale list is
    /// set aside instead. The codes must be claimed already, so that no later batch has them.
    pub fn purge(&self, is_unwanted: impl Fn(&[u8]) -> bool) -> Result<u64> {
        // A batch that was claimed before these codes were may still be on its way.
        self.revoke_lease()?;
        let mut removed = 0;
        for _ in 0..MAX_ATTEMPTS {
            self.set_aside_if_stale()?;
            let found = self.scan(|found: &mut Vec<(i64, Vec<u8>)>, entry| {
                if is_unwanted(&entry.code) {
                    found.push((entry.position, entry.code));
                }
            })?;
            if found.is_empty() {
                return Ok(removed);
            }
            // From the tail, so that a removal shifts no position still to come.
            for some in found.chunks(REMOVALS_AT_ONCE) {
                removed += self.run::<u64>(&REMOVE, some)?;
            }
        }
        Err(self.kept_changing())
    }

    /// Tells services to drop the pool's codes that they hold in memory.
    pub fn drop_reserves(&self) -> Result<()> {
        self.run(
            &STAMP,
            (random_id()?, text_or_empty(self.end), CLOSING_DELAY),
        )
    }
}
