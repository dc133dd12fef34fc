//! Setting stale lists aside. Every use case that writes does this before anything that can fail
//! or wait, because a plain `LPOP` repeats codes for as long as a stale list keeps its key.

use super::JobContext;
use super::pools::CLOSING_DELAY;
use crate::error::{Error, Result};
use crate::redis::keys::PoolKeys;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// What a pass over the pools found.
#[derive(Default)]
pub struct Sweep {
    /// The pools looked at: all of the job's format that are not closed.
    pub pools: BTreeSet<PoolKeys>,
    /// Whether any was newly found stale.
    pub found_stale: bool,
    /// The first failure with another pool than the current one.
    pub failure: Option<Error>,
}

/// Sets aside every stale list of the job's format, whichever job it belongs to.
pub fn set_aside_stale_lists(context: &JobContext) -> Result<Sweep> {
    let current = context.pool(context.current_period());
    let mut sweep = Sweep {
        found_stale: current.set_aside_if_stale()?,
        ..Sweep::default()
    };

    // In a cluster, the list of open pools can be lost or rolled back without the pools.
    let own_periods = context
        .job
        .unclosed_periods(context.clock.now(), CLOSING_DELAY);
    sweep.pools.extend(
        own_periods
            .into_iter()
            .map(|period| context.pool(period).keys),
    );
    match context.open_pools().all() {
        Ok(pools) => sweep.pools.extend(pools.into_iter().map(|pool| pool.keys)),
        Err(error) => sweep.failure = Some(error),
    }

    // One shard that is down must not leave the others' lists in place, nor hold us up for long.
    let mut time_lost = Duration::ZERO;
    for keys in sweep.pools.iter().filter(|keys| **keys != current.keys) {
        let start = Instant::now();
        match context.pool_at(keys.clone()).set_aside_if_stale() {
            Ok(found_stale) => sweep.found_stale |= found_stale,
            Err(error) => {
                sweep.failure.get_or_insert(error);
                time_lost += start.elapsed();
            }
        }
        if time_lost >= context.redis.timeout {
            break;
        }
    }
    Ok(sweep)
}
