//! The periods that a person asks for: `tomorrow`, `+3`, a date or a range.

use super::typed::parse_date;
use super::{Date, Grain, Period, Zone};
use crate::error::{Error, Result};
use crate::text::plain;
use std::str::FromStr;

const LONGEST_RANGE: usize = 366;

/// A day, an hour, or a range of days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateSpec {
    first: Day,
    last: Day,
    hour: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Day {
    FromToday(i64),
    On(Date),
}

impl DateSpec {
    /// Today and `days` more.
    pub fn through(days: u32) -> Self {
        Self {
            first: Day::FromToday(0),
            last: Day::FromToday(days.into()),
            hour: None,
        }
    }

    pub fn is_range(self) -> bool {
        self.first != self.last
    }

    /// The periods named, in order. There is at least one.
    pub fn periods(self, grain: Grain, zone: &Zone, now: i64) -> Result<Vec<Period>> {
        if grain == Grain::All {
            return Ok(vec![Period::ALL]);
        }
        if self.hour.is_some() && grain != Grain::Hour {
            return Err(
                Error::input("this job has one pool a day").hint("Give a date without an hour.")
            );
        }
        let resolve = |day| match day {
            Day::On(date) => Ok(date),
            Day::FromToday(days) => zone.local(now).0.plus(days).ok_or_else(|| {
                Error::input(format!("{days:+} days from today is off the calendar"))
            }),
        };
        let (first, last) = (resolve(self.first)?, resolve(self.last)?);
        let days: Vec<Date> = std::iter::successors(Some(first), |day| day.plus(1))
            .take_while(|day| *day <= last)
            .take(LONGEST_RANGE + 1)
            .collect();
        if !(1..=LONGEST_RANGE).contains(&days.len()) {
            return Err(
                Error::input(format!("{first}..{last} is not a usable range")).hint(format!(
                    "Put the earlier day first, and span at most {LONGEST_RANGE} days."
                )),
            );
        }
        let mut periods: Vec<Period> = days
            .iter()
            .flat_map(|day| zone.periods_of(grain, *day))
            .collect();
        periods.retain(|period| self.hour.is_none() || period.hour() == self.hour);
        if periods.is_empty() {
            return Err(Error::input(format!(
                "the clocks of {} skip that time on {first}",
                zone.name()
            )));
        }
        Ok(periods)
    }
}

impl FromStr for DateSpec {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let text = plain(typed).to_lowercase();
        let (first, last) = text.split_once("..").unwrap_or((&text, &text));
        let ((first, hour), (last, last_hour)) =
            (parse_day(first.trim())?, parse_day(last.trim())?);
        if hour != last_hour || (hour.is_some() && first != last) {
            return Err(Error::input("a range is of whole days")
                .hint("Write it like 2026-12-01..2026-12-25."));
        }
        Ok(Self { first, last, hour })
    }
}

fn parse_day(text: &str) -> Result<(Day, Option<u32>)> {
    let days = match text {
        "yesterday" => Some(-1),
        "today" => Some(0),
        "tomorrow" => Some(1),
        _ if text.starts_with(['+', '-']) => text.parse().ok(),
        _ => None,
    };
    match days {
        Some(days) => Ok((Day::FromToday(days), None)),
        None => parse_date(text).map(|(date, hour)| (Day::On(date), hour)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(typed: &str, zone: &str, now: &str) -> Result<String> {
        let now = now.parse::<jiff::Timestamp>().unwrap().as_second();
        let periods = typed
            .parse::<DateSpec>()?
            .periods(Grain::Day, &Zone::named(zone)?, now)?;
        Ok(periods
            .iter()
            .map(Period::to_string)
            .collect::<Vec<_>>()
            .join(" "))
    }

    #[test]
    fn tomorrow_follows_the_zone() {
        for (zone, now, tomorrow) in [
            ("Asia/Shanghai", "2026-12-25T15:59:59Z", "2026-12-26"),
            ("Asia/Shanghai", "2026-12-25T16:30:00Z", "2026-12-27"),
            ("Asia/Shanghai", "2026-12-30T16:00:00Z", "2027-01-01"),
            ("America/Los_Angeles", "2027-01-01T07:59:59Z", "2027-01-01"),
            ("UTC", "2028-02-28T12:00:00Z", "2028-02-29"),
            ("UTC", "2027-02-28T12:00:00Z", "2027-03-01"),
            // Adding 24 hours would skip a day in the first, and stay on one in the second.
            (
                "America/New_York",
                "2026-03-07T23:30:00-05:00",
                "2026-03-08",
            ),
            (
                "America/New_York",
                "2026-11-01T00:30:00-04:00",
                "2026-11-02",
            ),
        ] {
            assert_eq!(
                days("tomorrow", zone, now).unwrap(),
                tomorrow,
                "{now} in {zone}"
            );
        }
    }

    #[test]
    fn dates_are_read_as_typed() {
        let read = |typed| days(typed, "UTC", "2026-12-25T00:00:00Z");
        for typed in [
            "2026-12-26",
            "2026/12/26",
            "20261226",
            " Tomorrow ",
            "+1",
            "2026.12.26",
            "2026年12月26日",
            "２０２６－１２－２６",
        ] {
            assert_eq!(read(typed).unwrap(), "2026-12-26", "{typed}");
        }
        assert_eq!(read("-1..today").unwrap(), "2026-12-24 2026-12-25");
        for (typed, cause) in [
            ("01/02/2027", "ambiguous"),
            ("27-01-02", "ambiguous"),
            ("2027-02-29", "not in the calendar"),
            ("soon", "not a date"),
            ("", "not a date"),
            ("+99999999999", "off the calendar"),
            ("tomorrow..today", "earlier day first"),
            ("2026-12-26T14", "one pool a day"),
        ] {
            assert!(
                read(typed).unwrap_err().to_string().contains(cause),
                "{typed}"
            );
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_text_gives_periods_or_an_input_error(typed in "[0-9+./T日 -]{0,14}|\\PC{0,10}") {
            match days(&typed, "Pacific/Apia", "2026-12-25T00:00:00Z") {
                Ok(periods) => assert!(!periods.is_empty()),
                Err(error) => assert_eq!(error.kind(), crate::ErrorKind::Input),
            }
        }
    }
}
