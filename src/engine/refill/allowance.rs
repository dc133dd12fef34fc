//! Keeps unattended refills from using up a period's codes before the period has begun. Each
//! restart of Redis burns every loaded pool, but nobody is waiting for the later ones.

use crate::format::Space;
use crate::job::Job;
use crate::period::Period;

/// From this long before its start, a period is refilled like the current one.
pub const LEAD_MINUTES: i64 = 15;

/// How many more codes may be drawn for a period, until the Unix second `until`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub codes: u64,
    pub until: i64,
}

impl Allowance {
    /// `None` if there is no limit. `drawn` is the total of the period's ledger.
    pub fn of(job: &Job, period: Period, space: &Space, drawn: u64, now: i64) -> Option<Self> {
        let until = job.zone.span(period)?.start - LEAD_MINUTES * 60;
        let limit = job.size.max(space.size()? / 2);
        let codes = limit.saturating_sub(drawn);
        (now < until).then_some(Self { codes, until })
    }

    /// Until when a pool gets no codes, if the allowance is used up.
    pub fn held_until(self) -> Option<i64> {
        (self.codes == 0).then_some(self.until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_space_is_saved_until_its_period_is_near() {
        let period: Period = "2026-12-26T14".parse().unwrap();
        for (size, drawn, minutes_before, codes) in [
            (200, 0, 600, Some(500)),
            (200, 400, 600, Some(100)),
            (200, 700, 16, Some(0)),
            (200, 700, 15, None),
            (200, 700, -30, None),
            (800, 0, 600, Some(800)),
            (800, 800, 600, Some(0)),
        ] {
            let file = format!("name = 'a'\nformat = 'short'\ntimezone = 'UTC'\nsize = {size}");
            let job = Job::from_toml(&file).unwrap();
            let space = job.format.space(period).unwrap();
            let now = job.zone.span(period).unwrap().start - minutes_before * 60;
            let allowance = Allowance::of(&job, period, &space, drawn, now);
            assert_eq!(
                allowance.map(|left| left.codes),
                codes,
                "{size}, {drawn}, {minutes_before}"
            );
        }
    }
}
