//! Suspecting a rollback of a Redis that does not show them. Nothing here does I/O.

use crate::engine::pools::Visit;
use crate::period::Period;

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
            Self::NotWatchedBefore => "while no watcher ran",
            Self::LostTouch => "while it did not answer",
            Self::OtherServer => "in a failover",
            Self::CountWentBack => "just now",
        }
    }
}

/// What a watcher's visits to one job's current pool have shown.
#[derive(Default)]
pub struct Visits {
    /// It stays until the pool has been condemned.
    pub doubt: Option<Doubt>,
    /// The pool's latest condemnation from before the doubt.
    pub condemned_ms: Option<i64>,
    last: Option<(Period, Visit)>,
}

impl Visits {
    /// `None` for a visit that failed.
    pub fn add(&mut self, period: Period, visit: Option<Visit>) {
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
        if self.doubt.is_none() {
            self.condemned_ms = self.condemned_ms.max(visit.condemned_ms);
        }
        self.last = Some((period, visit));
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
            Some(Visit {
                server,
                count,
                condemned_ms: None,
            })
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
            let mut visits = Visits::default();
            visits.add(today.parse().unwrap(), on(1, Some(5)));
            for (period, visit) in later_visits.clone() {
                visits.add(period.parse().unwrap(), visit);
            }
            assert_eq!(visits.doubt, doubt, "{later_visits:?}");
        }
    }
}
