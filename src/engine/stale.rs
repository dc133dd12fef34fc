//! Setting stale lists aside. Every use case that writes does this before anything that can fail
//! or wait, because a plain `LPOP` repeats codes for as long as a stale list keeps its key.

use super::JobContext;
use super::pools::{CLOSING_DELAY, Pool};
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
    /// The first one.
    pub failure: Option<Error>,
}

/// Sets aside every stale list of the job's format, whichever job it belongs to.
pub fn set_aside_stale_lists(context: &JobContext) -> Result<()> {
    context
        .pool(context.current_period())
        .set_aside_if_stale()?;
    sweep(&[context]);
    Ok(())
}

/// The same for one or more jobs that have one Redis and one format. It goes on after a failure.
pub fn sweep(jobs: &[&JobContext]) -> Sweep {
    let mut sweep = Sweep::default();
    let mut pools: Vec<Pool> = jobs
        .iter()
        .map(|own| own.pool(own.current_period()))
        .collect();
    // In a cluster, the list of open pools can be lost or rolled back without the pools.
    for own in jobs {
        let periods = own.job.unclosed_periods(own.clock.now(), CLOSING_DELAY);
        pools.extend(periods.into_iter().map(|period| own.pool(period)));
    }
    match jobs[0].open_pools().all() {
        Ok(open) => pools.extend(open),
        Err(error) => sweep.failure = Some(error),
    }
    pools.retain(|pool| sweep.pools.insert(pool.keys.clone()));

    // One shard that is down must not leave the others' lists in place, nor hold us up for long.
    let mut time_lost = Duration::ZERO;
    for pool in pools {
        let start = Instant::now();
        match pool.set_aside_if_stale() {
            Ok(found_stale) => sweep.found_stale |= found_stale,
            Err(error) => {
                sweep.failure.get_or_insert(error);
                time_lost += start.elapsed();
            }
        }
        if time_lost >= jobs[0].redis.timeout {
            break;
        }
    }
    sweep
}
