//! Setting stale lists aside. Every command that writes does this before anything that can fail or
//! wait, because a plain `LPOP` repeats codes for as long as a stale list keeps its key.

use super::{JobContext, now};
use crate::error::{Error, Result};
use crate::redis::keys::PoolKeys as Pool;
use std::time::Duration;

/// What a pass over the pools found.
#[derive(Default)]
pub struct Sweep {
    /// The pools looked at: the job's current one, and all of its format that are not closed.
    pub pools: Vec<Pool>,
    /// Whether any was newly found stale.
    pub found_stale: bool,
    /// The first failure with another pool than the current one.
    pub failure: Option<Error>,
}

/// Sets aside every stale list of the job's format, whichever job it belongs to.
pub fn set_aside_stale_lists(context: &JobContext) -> Result<Sweep> {
    let job = &context.job;
    let set_aside = |pool: &Pool| {
        context
            .redis
            .set_aside_if_stale(pool, job.zone.end(pool.period))
    };
    let current = job.pool(job.period_at(now()));
    let mut sweep = Sweep {
        found_stale: set_aside(&current)?,
        ..Sweep::default()
    };

    // In a cluster, the list of open pools can be lost or rolled back without the pools.
    let own = job.unclosed_periods(now(), crate::engine::pools::state::CLOSING_DELAY);
    sweep
        .pools
        .extend(own.into_iter().map(|period| job.pool(period)));
    match context.marks.pools(None) {
        Ok(pools) => sweep.pools.extend(pools),
        Err(error) => sweep.failure = Some(error),
    }
    sweep.pools.sort();
    sweep.pools.dedup();

    // One shard that is down must not leave the others' lists in place, nor hold up a refill for long.
    let mut time_lost = Duration::ZERO;
    for pool in sweep.pools.iter().filter(|pool| **pool != current) {
        let start = std::time::Instant::now();
        match set_aside(pool) {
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
