//! Calendar sums that only the pipeline needs.

use super::{Date, Grain, Period, Zone};
use chrono::TimeDelta;
use jiff::Timestamp;

impl Date {
    pub fn plus(self, days: i64) -> Option<Self> {
        Self::checked(self.0.checked_add_signed(TimeDelta::try_days(days)?))
    }
}

impl Zone {
    pub fn name(&self) -> &str {
        self.iana_name().unwrap_or("an unnamed zone")
    }

    pub fn iana_name(&self) -> Option<&str> {
        self.0.iana_name()
    }

    /// In seconds.
    pub fn utc_offset(&self, instant: i64) -> i32 {
        let instant = Timestamp::from_second(instant).unwrap_or(Timestamp::MAX);
        self.0.to_offset(instant).seconds()
    }

    /// A day's periods. An hour that the clock repeats comes once, and one that it skips never.
    pub fn periods_of(&self, grain: Grain, date: Date) -> Vec<Period> {
        let hours = if grain == Grain::Hour { 0..24 } else { 0..1 };
        let happens = |period: &Period| {
            self.span(*period)
                .is_none_or(|span| self.period_at(grain, span.start) == *period)
        };
        hours
            .map(|hour| Period::new(grain, date, hour))
            .filter(happens)
            .collect()
    }

    pub fn has_ended(&self, period: Period, now: i64) -> bool {
        self.end(period).is_some_and(|end| end <= now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_hour_has_one_pool_and_a_skipped_hour_none() {
        let zone = Zone::named("America/New_York").unwrap();
        let hours = |month, day| -> Vec<u32> {
            let periods = zone.periods_of(Grain::Hour, Date::new(2026, month, day).unwrap());
            periods
                .iter()
                .map(|period| period.hour().unwrap())
                .collect()
        };
        assert_eq!(hours(11, 1), (0..24).collect::<Vec<_>>());
        assert_eq!(
            hours(3, 8),
            (0..24).filter(|&hour| hour != 2).collect::<Vec<_>>()
        );
    }
}
