//! Calendars and time zones. Instants are Unix seconds, and the caller supplies "now".

#[cfg(feature = "cli")]
mod date_spec;
#[cfg(feature = "cli")]
mod schedule;
mod typed;
mod zone;

#[cfg(feature = "cli")]
pub use date_spec::DateSpec;
pub use zone::{Zone, show_instant};

use crate::error::{Error, Result};
use chrono::{Datelike, NaiveDate, TimeDelta};
use std::{fmt, str::FromStr};

/// How long one pool of a format lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    All,
    Day,
    Hour,
}

/// A calendar date in the years 1 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(NaiveDate);

impl Date {
    pub fn new(year: u32, month: u32, day: u32) -> Option<Self> {
        Self::checked(NaiveDate::from_ymd_opt(year.try_into().ok()?, month, day))
    }

    pub fn from_ordinal(year: u32, ordinal: u32) -> Option<Self> {
        Self::checked(NaiveDate::from_yo_opt(year.try_into().ok()?, ordinal))
    }

    fn checked(date: Option<NaiveDate>) -> Option<Self> {
        date.filter(|date| (1..=9999).contains(&date.year()))
            .map(Self)
    }

    pub fn year(self) -> u32 {
        self.0.year().unsigned_abs()
    }

    pub fn month(self) -> u32 {
        self.0.month()
    }

    pub fn day(self) -> u32 {
        self.0.day()
    }

    /// 1 January is 1.
    pub fn ordinal(self) -> u32 {
        self.0.ordinal()
    }

    /// Sunday is 1.
    pub fn weekday(self) -> u32 {
        self.0.weekday().number_from_sunday()
    }

    /// The week of the year as Java's `Calendar` counts it: from Sunday, and week 1 has 1 January.
    pub fn week(self) -> u32 {
        let saturday = self.0 + TimeDelta::days((7 - self.weekday()).into());
        saturday.ordinal().div_ceil(7)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The day or hour that a code is for. It prints as in a pool's key: `2026-12-26`,
/// `2026-12-26T14`, or `all` for a format without a date.
///
/// ```
/// let period: codepool::Period = "2028-02-29T23".parse()?;
/// assert_eq!((period.ymd(), period.hour()), (Some((2028, 2, 29)), Some(23)));
/// # Ok::<(), codepool::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Period {
    date: Option<Date>,
    hour: Option<u32>,
}

impl Period {
    pub(crate) const ALL: Self = Self {
        date: None,
        hour: None,
    };

    pub(crate) fn new(grain: Grain, date: Date, hour: u32) -> Self {
        Self {
            date: (grain != Grain::All).then_some(date),
            hour: (grain == Grain::Hour).then_some(hour),
        }
    }

    pub(crate) fn date(self) -> Option<Date> {
        self.date
    }

    /// The year, month and day, if the format has a date.
    pub fn ymd(self) -> Option<(u32, u32, u32)> {
        self.date
            .map(|date| (date.year(), date.month(), date.day()))
    }

    /// The hour, 0 to 23, if the format is hourly.
    pub fn hour(self) -> Option<u32> {
        self.hour
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.date, self.hour) {
            (Some(date), Some(hour)) => write!(f, "{date}T{hour:02}"),
            (Some(date), None) => date.fmt(f),
            (None, _) => f.write_str("all"),
        }
    }
}

impl FromStr for Period {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "all" {
            return Ok(Self::ALL);
        }
        let (date, hour) = typed::parse_date(text)?;
        Ok(Self {
            date: Some(date),
            hour,
        })
    }
}

impl serde::Serialize for Period {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Period {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}
