//! The codes that a reserve holds for one period. Nothing here does I/O.

use super::fetch::Fetched;
use super::sizing::{Demand, Supply};
use crate::period::Period;
use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::time::Duration;

/// About half a millisecond of Redis's time.
const MAX_PIECE: usize = 2000;

pub struct Shelf {
    pub period: Period,
    /// In Unix seconds. A format without a date has none.
    span: Option<Range<i64>>,
    codes: VecDeque<String>,
    /// Every stamp seen. A rollback can bring an earlier one back, which is no news.
    stamps: HashSet<String>,
    /// How often the codes have been dropped.
    drops: u64,
    supply: Supply,
    target: usize,
    /// The spare codes that fetches in flight have asked for.
    on_order: usize,
    /// With fewer codes than this, the next fetch should not wait for its time.
    alarm_level: usize,
}

/// A fetch that is in flight.
pub struct Order {
    pub spare: usize,
    drops_before: u64,
}

impl Shelf {
    pub fn new(period: Period, span: Option<Range<i64>>) -> Self {
        Self {
            period,
            span,
            codes: VecDeque::new(),
            stamps: HashSet::new(),
            drops: 0,
            supply: Supply::default(),
            target: 0,
            on_order: 0,
            alarm_level: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn is_for(&self, now: i64) -> bool {
        self.span.as_ref().is_none_or(|span| span.contains(&now))
    }

    /// Takes `count` codes, or as many as there are.
    pub fn take(&mut self, count: usize) -> impl Iterator<Item = String> {
        self.codes.drain(..count.min(self.codes.len()))
    }

    pub fn drop_codes(&mut self) {
        self.codes.clear();
        self.drops += 1;
    }

    /// True only once, until codes have arrived again.
    pub fn has_run_low(&mut self) -> bool {
        let is_low = self.codes.len() < self.alarm_level;
        if is_low {
            self.alarm_level = 0;
        }
        is_low
    }

    pub fn set_target(&mut self, demand: Demand, length: Duration, now: i64) {
        let time_left = self
            .span
            .as_ref()
            .map(|span| Duration::from_secs((span.end - now).max(0) as u64));
        self.target = demand.target(length, self.supply, time_left);
    }

    pub fn order(&mut self) -> Order {
        let lacking = self.target.saturating_sub(self.codes.len() + self.on_order);
        let spare = lacking.min(MAX_PIECE);
        self.on_order += spare;
        Order {
            spare,
            drops_before: self.drops,
        }
    }

    /// For a fetch that has failed.
    pub fn cancel(&mut self, order: Order) {
        self.on_order = self.on_order.saturating_sub(order.spare);
        self.alarm_level = 0;
    }

    /// Returns whether another fetch at once is likely to bring more.
    pub fn receive(&mut self, order: Order, fetched: Fetched) -> bool {
        // The codes have been dropped meanwhile, and these may be as bad.
        let was_overtaken = self.drops != order.drops_before;
        let (asked, brought) = (order.spare, fetched.codes.len());
        self.cancel(order);
        let is_restamped = fetched.stamp.is_some_and(|stamp| self.stamps.insert(stamp));
        if is_restamped {
            self.drop_codes();
        }
        if !was_overtaken {
            self.codes.extend(fetched.codes);
        }

        let has_grown = fetched.supply.refilled > self.supply.refilled;
        self.supply = fetched.supply;
        if brought > 0 || asked == 0 {
            self.alarm_level = self.target.div_ceil(2);
        }
        let was_only_a_piece = brought > 0 && (brought < asked || asked == MAX_PIECE);
        was_only_a_piece || is_restamped || has_grown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fetched(code: &str, stamp: Option<&str>) -> Fetched {
        Fetched {
            codes: vec![code.to_owned()],
            is_stale: false,
            stamp: stamp.map(str::to_owned),
            supply: Supply::default(),
        }
    }

    #[test]
    fn only_a_stamp_not_seen_before_drops_the_codes() {
        let mut shelf = Shelf::new(Period::ALL, None);
        for (code, stamp, held) in [
            ("a", None, 1),
            ("b", Some("first"), 1),
            ("c", Some("first"), 2),
            ("d", Some("second"), 1),
            ("rolled back", Some("first"), 2),
            ("emptied", None, 3),
        ] {
            let order = shelf.order();
            shelf.receive(order, fetched(code, stamp));
            assert_eq!(shelf.len(), held, "{code}");
        }
    }

    #[test]
    fn a_late_reply_brings_no_codes_from_before_a_stamp() {
        for old_stamp in [None, Some("not seen yet")] {
            let mut shelf = Shelf::new(Period::ALL, None);
            let (slow, quick) = (shelf.order(), shelf.order());
            shelf.receive(quick, fetched("new", Some("latest")));
            shelf.receive(slow, fetched("imported", old_stamp));
            assert!(shelf.take(2).all(|code| code != "imported"));
        }
    }
}
