//! Deciding how many codes to add to a pool. Nothing here does I/O.

use super::Allowance;
use crate::engine::pools::Summary;
use crate::job::Job;

/// Redis's buffers for a push count towards `maxmemory` too.
const BUFFER_BYTES: u64 = 1 << 20;

/// How full a pool is, and how full it should be.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    waiting: u64,
    /// Since the list was last replaced.
    popped: u64,
    size: u64,
    low_water: u64,
    /// See `backoff`.
    cap: Option<u64>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct LoadPlan {
    pub count: u64,
    /// How many more would be needed, and are left undrawn because Redis would refuse them.
    pub without_room: u64,
}

impl Level {
    pub fn of(job: &Job, summary: &Summary, cap: Option<u64>) -> Self {
        Self {
            waiting: summary.waiting(),
            popped: summary.popped(),
            size: job.size,
            low_water: job.low_water(),
            cap,
        }
    }

    /// Demand lifts a cap: a pool may hold twice what it has issued since the last loss.
    fn target(self) -> u64 {
        match self.cap {
            Some(cap) => cap.max(2 * self.popped).min(self.size),
            None => self.size,
        }
    }

    pub fn is_low(self) -> bool {
        let low_water = self.low_water * self.target() / self.size;
        self.waiting < low_water.max(1)
    }

    /// `room` is how many codes Redis has memory for, if it refuses writes when it is full.
    pub fn plan(self, if_low: bool, allowance: Option<Allowance>, room: Option<u64>) -> LoadPlan {
        let wanted = match if_low && !self.is_low() {
            true => 0,
            false => self.target().saturating_sub(self.waiting),
        };
        let wanted = allowance.map_or(wanted, |allowance| allowance.codes.min(wanted));
        let count = room.map_or(wanted, |room| room.min(wanted));
        LoadPlan {
            count,
            without_room: wanted - count,
        }
    }
}

/// How many codes surely fit in the memory that Redis has free.
pub fn codes_that_fit(free_bytes: u64, bytes_per_code: f64) -> u64 {
    free_bytes.saturating_sub(BUFFER_BYTES) / bytes_per_code.ceil() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pool_of_1000_gets_what_it_lacks_within_its_cap_and_the_room() {
        for (case, waiting, popped, cap, if_low, room, count, without_room) in [
            ("empty", 0, 0, None, false, None, 1000, 0),
            ("nearly full", 900, 100, None, false, None, 100, 0),
            ("over its size", 1200, 0, None, false, None, 0, 0),
            ("at low water", 500, 500, None, true, None, 0, 0),
            ("below low water", 499, 501, None, true, None, 501, 0),
            ("short of memory", 0, 0, None, false, Some(300), 300, 700),
            (
                "short of memory, not low",
                600,
                0,
                None,
                true,
                Some(0),
                0,
                0,
            ),
            ("capped", 0, 0, Some(100), true, None, 100, 0),
            ("capped, half full", 50, 50, Some(100), true, None, 0, 0),
            ("capped at 1", 0, 0, Some(1), true, None, 1, 0),
            ("capped, in demand", 0, 150, Some(100), true, None, 300, 0),
            (
                "capped, in great demand",
                0,
                900,
                Some(100),
                true,
                None,
                1000,
                0,
            ),
        ] {
            let level = Level {
                waiting,
                popped,
                size: 1000,
                low_water: 500,
                cap,
            };
            assert_eq!(
                level.plan(if_low, None, room),
                LoadPlan {
                    count,
                    without_room
                },
                "{case}"
            );
        }
    }
}
