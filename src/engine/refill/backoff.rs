//! Keeps unattended refills from burning a period's codes on a Redis that keeps losing them.
//!
//! Losses are counted from the ledger, so watchers and cron jobs on any host agree on them.

use crate::engine::archive::Kind;
use crate::engine::claim::Claimer;
use crate::engine::pools::state::{Generation, Snapshot};
use crate::job::Job;
use crate::redis::keys::PoolKeys as Pool;
use std::collections::HashSet;

/// How long a lost load counts.
const MEMORY_SECONDS: i64 = 3600;
/// How long a cap stands before it is worked out again.
pub const CAP_SECONDS: i64 = 60;

/// The size to hold a pool to, if it has lately lost load after load.
pub fn cap(job: &Job, pool: &Pool, claimer: &Claimer, live: &Generation, now: i64) -> Option<u64> {
    let recent = claimer
        .ledger
        .headers()
        .rev()
        .take_while(|header| header.created > now - MEMORY_SECONDS);
    let own = recent.filter(|header| {
        header.origin.job == pool.job && header.origin.period == Some(pool.period)
    });
    let losses: HashSet<&str> = own
        .filter_map(|header| match &header.origin.kind {
            Kind::Refill { run, .. } if *run != live.id => Some(run.as_str()),
            Kind::Refill { turn, .. }
                if live
                    .batches
                    .get(&header.id)
                    .is_none_or(|pushed| pushed.count < header.rows) =>
            {
                Some(turn.as_str())
            }
            _ => None,
        })
        .collect();
    cap_after(losses.len() as u32, job.size, claimer.space_left())
}

fn cap_after(losses: u32, size: u64, space_left: u64) -> Option<u64> {
    let cap = match losses {
        0 | 1 => size,
        2 => space_left / 4,
        _ => {
            let least = (size / 1000).min(100);
            size.checked_shr(losses - 2)
                .unwrap_or(0)
                .max(least)
                .min(space_left / 32)
        }
    };
    Some(cap.max(1)).filter(|&cap| cap < size)
}

/// Demand lifts a cap: a pool may hold twice what it has issued since the last loss.
pub fn target(job: &Job, state: &Snapshot, cap: Option<u64>) -> u64 {
    cap.map_or(job.size, |cap| cap.max(2 * state.popped()).min(job.size))
}

pub fn is_low(job: &Job, state: &Snapshot, cap: Option<u64>) -> bool {
    let low_water = job.low_water() * target(job, state, cap) / job.size;
    state.waiting() < low_water.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_each_second_all_day_leaves_a_good_part_of_the_space() {
        for (size, least_left) in [
            (100_000, 24_000_000),
            (1_000_000, 20_000_000),
            (5_000_000, 1_000_000),
        ] {
            let mut left = 33_554_432;
            for second in 0..86_400 {
                let load = cap_after(second.min(MEMORY_SECONDS as u32), size, left).unwrap_or(size);
                assert!(load > 0);
                left -= load;
            }
            assert!(left > least_left, "{left} left at size {size}");
        }
    }
}
