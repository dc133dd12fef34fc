//! Where periods start and end on the clock.

use super::{Date, Grain, Period};
use crate::error::{Error, Result};
use crate::text::quoted;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp, civil};
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Zone(pub(super) TimeZone);

impl Zone {
    pub fn named(name: &str) -> Result<Self> {
        TimeZone::get(name.trim()).map(Self).map_err(|_| {
            Error::input(format!("{} is not a time zone", quoted(name)))
                .hint("Use an IANA name, such as \"Asia/Shanghai\" or \"UTC\".")
        })
    }

    /// The host's zone. A bare container has none, and is in UTC.
    pub fn system() -> Self {
        Self(TimeZone::try_system().unwrap_or(TimeZone::UTC))
    }

    /// The local date and hour.
    pub fn local(&self, instant: i64) -> (Date, u32) {
        let instant = Timestamp::from_second(instant.max(0)).unwrap_or(Timestamp::MAX);
        let local = self.0.to_datetime(instant);
        let ordinal = local.day_of_year().unsigned_abs();
        let date = Date::from_ordinal(local.year().unsigned_abs().into(), ordinal.into());
        (
            date.expect("a timestamp is before the year 10000"),
            local.hour().unsigned_abs().into(),
        )
    }

    pub fn period_at(&self, grain: Grain, instant: i64) -> Period {
        let (date, hour) = self.local(instant);
        Period::new(grain, date, hour)
    }

    /// From a period's first second to the one after its last. `all` has no span.
    pub fn span(&self, period: Period) -> Option<Range<i64>> {
        let (year, month, day) = period.ymd()?;
        let hour = period.hour().unwrap_or(0);
        let first = civil::datetime(year as i16, month as i8, day as i8, hour as i8, 0, 0, 0);
        let hours = if period.hour().is_some() { 1 } else { 24 };
        let next = first.saturating_add(SignedDuration::from_hours(hours));
        let seconds = |instant: Result<Timestamp, _>| instant.unwrap_or(Timestamp::MAX).as_second();
        let last = self
            .0
            .to_ambiguous_timestamp(next - SignedDuration::from_secs(1));
        let end = match last.offset() {
            AmbiguousOffset::Fold { .. } => seconds(last.later()) + 1,
            _ => seconds(self.0.to_timestamp(next)),
        };
        Some(seconds(self.0.to_timestamp(first))..end)
    }

    pub fn end(&self, period: Period) -> Option<i64> {
        self.span(period).map(|span| span.end)
    }
}

pub fn show_instant(instant: i64) -> String {
    Timestamp::from_second(instant)
        .unwrap_or(Timestamp::MAX)
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hours_in(zone: &str, period: &str) -> f64 {
        let span = Zone::named(zone)
            .unwrap()
            .span(period.parse().unwrap())
            .unwrap();
        (span.end - span.start) as f64 / 3600.0
    }

    #[test]
    fn daylight_saving_changes_the_length_of_a_period() {
        assert_eq!(hours_in("America/New_York", "2026-03-08"), 23.0);
        assert_eq!(hours_in("America/New_York", "2026-11-01"), 25.0);
        assert_eq!(hours_in("America/New_York", "2026-11-01T00"), 1.0);
        assert_eq!(hours_in("America/New_York", "2026-11-01T01"), 2.0);
        assert_eq!(hours_in("Australia/Lord_Howe", "2026-10-04T02"), 0.5);
        // Santiago changes its clocks at midnight.
        assert_eq!(hours_in("America/Santiago", "2024-09-08"), 23.0);
        assert_eq!(hours_in("America/Santiago", "2024-04-06"), 25.0);
    }
}
