//! How many codes a reserve should hold. Nothing here does I/O.
//!
//! The Java client does the same sums, and `tests/vectors/reserve.csv` holds both to them.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

const MAX_CODES: u64 = 100_000;
/// A quiet service holds this share of the pool, but no more than [`MAX_FLOOR`].
const FLOOR_SHARE: u64 = 200;
const MAX_FLOOR: u64 = 100;
/// Fewer calls than this say nothing of a rate.
const FEW_CALLS: u64 = 20;
/// A rush is taken to go on, so that the reserve is built in seconds. In case it does not, it
/// may claim only this share of the codes that are waiting.
const RUSH: Duration = Duration::from_secs(3);
const RUSH_SHARE: u64 = 4;
/// What is held for a period that is about to end lasts this much longer than the period.
const MARGIN: Duration = Duration::from_secs(5);
const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

/// The codes that a service has issued lately.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Demand {
    /// In as long as the reserve should last.
    pub sustained: u64,
    /// In the last [`RUSH`].
    pub rush: u64,
}

/// The length of a pool's list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Supply {
    /// When it was last refilled.
    pub refilled: u64,
    pub waiting: u64,
}

impl Demand {
    /// `time_left` is how long the pool's period goes on, if it ends.
    pub fn target(self, length: Duration, supply: Supply, time_left: Option<Duration>) -> usize {
        let counted = |codes: u64| if codes < FEW_CALLS { 0 } else { codes };
        let if_rush_goes_on =
            scale(counted(self.rush), length, RUSH).min(supply.waiting / RUSH_SHARE);
        let for_whole_length = counted(self.sustained).max(if_rush_goes_on);
        let needed_for = time_left.map_or(length, |left| length.min(left + MARGIN));
        let floor = supply.refilled.div_ceil(FLOOR_SHARE).min(MAX_FLOOR);
        scale(for_whole_length, needed_for, length).clamp(floor, MAX_CODES) as usize
    }
}

/// `codes` × `to` ÷ `from`.
fn scale(codes: u64, to: Duration, from: Duration) -> u64 {
    (u128::from(codes) * to.as_millis() / from.as_millis().max(1)) as u64
}

/// Works out the demand from a running count of issued codes.
pub struct DemandMeter {
    length: Duration,
    /// When the count was read, and what it was. There is at least one.
    samples: VecDeque<(Instant, u64)>,
}

impl DemandMeter {
    pub fn new(length: Duration, start: Instant) -> Self {
        Self {
            length,
            samples: [(start, 0)].into(),
        }
    }

    pub fn read(&mut self, now: Instant, issued: u64) -> Demand {
        let demand = Demand {
            sustained: self.issued_within(self.length, now, issued),
            rush: self.issued_within(RUSH, now, issued),
        };
        if self
            .samples
            .back()
            .is_some_and(|(last, _)| now - *last >= SAMPLE_INTERVAL)
        {
            self.samples.push_back((now, issued));
        }
        let longest = self.length.max(RUSH);
        while self
            .samples
            .get(1)
            .is_some_and(|(second, _)| now - *second >= longest)
        {
            self.samples.pop_front();
        }
        demand
    }

    fn issued_within(&self, window: Duration, now: Instant, issued: u64) -> u64 {
        let before_window = self
            .samples
            .partition_point(|(time, _)| now - *time >= window);
        let (since, issued_then) = self.samples[before_window.saturating_sub(1)];
        // While Redis hangs, samples are far apart, and this one may be well before the window.
        scale(issued - issued_then, window, window.max(now - since))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_match_the_vectors() {
        for line in include_str!("../../../tests/vectors/reserve.csv")
            .lines()
            .skip(1)
        {
            let cells: Vec<Option<u64>> = line.split(',').map(|cell| cell.parse().ok()).collect();
            let [
                _,
                Some(length),
                Some(sustained),
                Some(rush),
                Some(refilled),
                Some(waiting),
                left,
                Some(target),
            ] = cells[..]
            else {
                panic!("{line}");
            };
            let (length, left) = (Duration::from_secs(length), left.map(Duration::from_secs));
            let found =
                Demand { sustained, rush }.target(length, Supply { refilled, waiting }, left);
            assert_eq!(found as u64, target, "{line}");
        }
    }

    #[test]
    fn demand_is_seen_at_once_and_forgotten_after_the_reserves_length() {
        let start = Instant::now();
        let mut meter = DemandMeter::new(Duration::from_secs(60), start);
        let mut at = |second, issued| {
            let Demand { sustained, rush } =
                meter.read(start + Duration::from_secs(second), issued);
            (sustained, rush)
        };
        let busy: Vec<_> = (1..=100).map(|second| at(second, 200 * second)).collect();
        assert_eq!(
            [busy[0], busy[9], busy[99]],
            [(200, 200), (2000, 600), (12_000, 600)]
        );
        assert_eq!(at(109, 21_800), (12_000, 600), "after a gap in the samples");
        let idle: Vec<_> = (110..=169).map(|second| at(second, 21_800)).collect();
        assert_eq!([idle[29], idle[59]], [(6000, 0), (0, 0)]);
    }
}
