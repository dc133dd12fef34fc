//! Suspecting a rollback of a Redis that does not show them. Nothing here does I/O or reads a clock.

use crate::client::condemn::AFTERMATH;
use crate::engine::pools::Visit;
use crate::period::Period;
use std::time::{Duration, Instant};

/// Why a job's pools must be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    NotWatchedBefore,
    LostTouch,
    OtherServer,
    CountWentBack,
}

impl Doubt {
    pub fn cause(self) -> &'static str {
        match self {
            Self::NotWatchedBefore => "before this watcher began",
            Self::LostTouch => "while it did not answer",
            Self::OtherServer => "in a failover",
            Self::CountWentBack => "just now",
        }
    }
}

/// What a watcher's visits to one job's current pool have shown.
pub struct Visits {
    /// It stays until the pools have been declared stale.
    pub doubt: Option<Doubt>,
    last: Option<(Period, Visit)>,
    last_without_doubt: Option<Instant>,
}

impl Visits {
    pub fn new() -> Self {
        Self {
            doubt: Some(Doubt::NotWatchedBefore),
            last: None,
            last_without_doubt: None,
        }
    }

    /// `None` for a visit that failed.
    pub fn add(&mut self, period: Period, visit: Option<Visit>, now: Instant) {
        let Some(mut visit) = visit else {
            self.doubt.get_or_insert(Doubt::LostTouch);
            return;
        };
        if let Some((_, last)) = self.last.as_ref().filter(|(last, _)| *last == period) {
            if visit.server != last.server {
                self.doubt.get_or_insert(Doubt::OtherServer);
            } else if visit.count.is_some() && visit.count <= last.count {
                self.doubt.get_or_insert(Doubt::CountWentBack);
            }
            visit.count = visit.count.or(last.count);
        }
        self.last = Some((period, visit));
        if self.doubt.is_none() {
            self.last_without_doubt = Some(now);
        }
    }

    /// If another watcher has declared a pool stale this lately, it was for the same rollback.
    pub fn time_in_doubt(&self, now: Instant) -> Duration {
        self.last_without_doubt
            .map_or(Duration::ZERO, |then| AFTERMATH.min(now - then))
    }
}

#[cfg(test)]
mod tests {
    use super::Doubt::*;
    use super::*;
    use crate::redis::Address;

    #[test]
    fn only_a_count_that_rises_on_one_server_leaves_no_doubt() {
        let on = |port, count| {
            let server = Address::Tcp("redis".into(), port);
            Some(Visit { server, count })
        };
        let (today, tomorrow) = ("2026-12-26", "2026-12-27");
        for (later_visits, doubt) in [
            (vec![(today, on(1, Some(6)))], None),
            (vec![(today, on(1, Some(5)))], Some(CountWentBack)),
            (vec![(today, on(2, Some(6)))], Some(OtherServer)),
            (
                vec![(today, None), (today, on(1, Some(6)))],
                Some(LostTouch),
            ),
            (vec![(tomorrow, on(2, Some(1)))], None),
            (vec![(today, on(1, None)), (today, on(1, Some(6)))], None),
            (
                vec![(today, on(1, None)), (today, on(1, Some(2)))],
                Some(CountWentBack),
            ),
        ] {
            let (mut visits, now) = (Visits::new(), Instant::now());
            visits.add(today.parse().unwrap(), on(1, Some(5)), now);
            assert_eq!(visits.doubt.take(), Some(NotWatchedBefore));
            for (period, visit) in later_visits.clone() {
                visits.add(period.parse().unwrap(), visit, now);
            }
            assert_eq!(visits.doubt, doubt, "{later_visits:?}");
        }
    }
}
