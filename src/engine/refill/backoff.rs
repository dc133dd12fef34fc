//! Keeps unattended refills from burning a period's codes on a Redis that keeps losing them.
//!
//! Losses are counted from the ledger, so watchers and cron jobs on any host agree on them.

use crate::engine::claim::Claimer;
use crate::engine::draw::Supply;
use crate::engine::model::{Generation, Kind};
use crate::engine::pools::Pool;
use crate::job::Job;
use std::collections::HashSet;

/// How long a lost load counts.
const MEMORY_SECONDS: i64 = 3600;
/// How long a cap stands before it is worked out again.
pub const CAP_SECONDS: i64 = 60;

/// The size to hold a pool to, if it has lately lost load after load.
pub fn cap(
    job: &Job,
    pool: &Pool,
    claimer: &Claimer<Supply>,
    live: &Generation,
    now: i64,
) -> Option<u64> {
    let newest_first = claimer.ledger.headers().rev();
    let recent = newest_first.take_while(|header| header.created > now - MEMORY_SECONDS);
    // A loss is a generation that has been replaced, or a lease that did not push all it claimed.
    let mut losses = HashSet::new();
    for header in recent {
        let origin = &header.origin;
        let is_own = origin.job == pool.keys.job && origin.period == Some(pool.period());
        if is_own && let Kind::Refill { generation, lease } = &origin.kind {
            if *generation != live.id {
                losses.insert(generation);
            } else if live.pushed_of(&header.id) < header.rows {
                losses.insert(lease);
            }
        }
    }
    cap_after(losses.len() as u32, job.size, claimer.space_left())
}

/// One loss is an ordinary failover. A roomy space forgives a few more. After those, each loss
/// halves the load.
fn cap_after(losses: u32, size: u64, space_left: u64) -> Option<u64> {
    let forgiven = (space_left / size / 32).clamp(2, 6) as u32;
    let cap = match losses {
        0 | 1 => size,
        _ if losses <= forgiven => space_left / 4,
        _ => {
            let least = (size / 1000).min(100);
            size.checked_shr(losses - forgiven)
                .unwrap_or(0)
                .max(least)
                .min(space_left / 32)
        }
    };
    Some(cap.max(1)).filter(|&cap| cap < size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_more_loads_a_space_has_room_for_the_more_losses_it_forgives() {
        for (loads_left, losses, cap) in [
            (3, 1, None),
            (3, 2, Some(750)),
            (50, 2, None),
            (50, 3, Some(500)),
            (100, 3, None),
            (300, 6, None),
            (300, 7, Some(500)),
            (1_000_000, 8, Some(250)),
        ] {
            assert_eq!(
                cap_after(losses, 1000, loads_left * 1000),
                cap,
                "{losses} of {loads_left}"
            );
        }
    }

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
