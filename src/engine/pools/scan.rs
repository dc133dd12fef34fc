//! Reading and purging a list that clients may be popping.

use crate::error::{Error, Result};
use crate::redis::Redis;
use crate::redis::Script;
use crate::redis::keys::PoolKeys as Pool;
use std::sync::LazyLock;

static PAGE: LazyLock<Script> = LazyLock::new(|| Script::new(&[include_str!("page.lua")]));
static REMOVE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&[
        crate::redis::SERVER_LUA,
        include_str!("state.lua"),
        include_str!("remove.lua"),
    ])
});

const PAGE_SIZE: usize = 2000;
const REMOVALS_AT_ONCE: usize = 500;
const ATTEMPTS: usize = 20;

impl Redis {
    /// Folds over a list's codes and their positions, from the tail. Each code that waits throughout
    /// is seen exactly once: if an import or a rollback shifts them, the fold starts again.
    pub fn scan<T: Default>(
        &self,
        pool: &Pool,
        visit: impl FnMut(&mut T, i64, Vec<u8>),
    ) -> Result<T> {
        self.scan_key(pool, &pool.list, visit)
    }

    /// As [`Self::scan`], over the list that was set aside when the pool went stale.
    pub fn scan_stale<T: Default>(
        &self,
        pool: &Pool,
        visit: impl FnMut(&mut T, i64, Vec<u8>),
    ) -> Result<T> {
        self.scan_key(pool, &pool.stale_list, visit)
    }

    fn scan_key<T: Default>(
        &self,
        pool: &Pool,
        list: &str,
        mut visit: impl FnMut(&mut T, i64, Vec<u8>),
    ) -> Result<T> {
        'attempts: for _ in 0..ATTEMPTS {
            let (mut result, mut first_stamp, mut before) = (T::default(), None, String::new());
            loop {
                let (stamp, start, codes): (String, i64, Vec<Vec<u8>>) =
                    self.eval(&PAGE, &[list, &pool.state], (&before, PAGE_SIZE))?;
                if *first_stamp.get_or_insert_with(|| stamp.clone()) != stamp {
                    continue 'attempts;
                }
                if codes.is_empty() {
                    return Ok(result);
                }
                for (index, code) in codes.into_iter().enumerate().rev() {
                    visit(&mut result, start + index as i64, code);
                }
                before = start.to_string();
            }
        }
        Err(restless(pool))
    }

    /// Voids pushes in flight, then takes the unwanted codes out of a list. Returns how many.
    /// A stale list is set aside instead. `end` is when the pool's period ends.
    pub fn purge(
        &self,
        pool: &Pool,
        end: Option<i64>,
        unwanted: impl Fn(&[u8]) -> bool,
    ) -> Result<u64> {
        self.call::<()>(&pool.list, redis::cmd("HDEL").arg(&pool.state).arg("turn"))?;
        let mut removed = 0;
        for _ in 0..ATTEMPTS {
            self.set_aside_if_stale(pool, end)?;
            let found = self.scan(pool, |found: &mut Vec<(i64, Vec<u8>)>, position, code| {
                if unwanted(&code) {
                    found.push((position, code));
                }
            })?;
            if found.is_empty() {
                return Ok(removed);
            }
            // From the tail, so that a removal shifts no position still to come.
            for some in found.chunks(REMOVALS_AT_ONCE) {
                removed += self.eval::<u64>(&REMOVE, &[&pool.list, &pool.state], some)?;
            }
        }
        Err(restless(pool))
    }
}

fn restless(pool: &Pool) -> Error {
    Error::unreachable(format!("{} kept changing while it was read", pool.list))
        .hint("Run this again when imports and failovers are over.")
}
