//! The prefix of a `short` code, whose unpadded fields make it vary in length.

use super::Shape;
use super::alphabet::DIGITS;
use crate::period::{Date, Grain, Period};
use std::ops::RangeInclusive;

pub const YEARS: RangeInclusive<u32> = 2020..=2119;
pub const RANDOM: usize = 3;
pub const LENGTHS: RangeInclusive<usize> = 5..=10;

pub fn prefix(date: Date, hour: u32) -> String {
    let year = date.year() - YEARS.start();
    let padded = format!("{year}{hour}{:02}{}", date.week(), date.weekday());
    padded.trim_start_matches('0').to_owned()
}

/// Every hour that has this prefix.
pub fn periods(text: &str) -> Vec<Period> {
    let Ok(number) = text.parse::<u32>() else {
        return Vec::new();
    };
    let (head, week) = (number / 1000, number / 10 % 100);
    let mut periods = Vec::new();
    for (year, hour) in [(head / 10, head % 10), (head / 100, head % 100)] {
        let year = YEARS.start() + year;
        // Week 1 also takes in the last days of December.
        let ordinals = (week.saturating_sub(2) * 7..=week * 7).chain(360..=366);
        let dates = ordinals.filter_map(|ordinal| Date::from_ordinal(year, ordinal));
        // Any id may be asked about, and comparing the weekday is far quicker than rendering.
        let may_fit =
            |date: &Date| date.weekday() == number % 10 && YEARS.contains(&year) && hour < 24;
        let fits = |date: &Date| may_fit(date) && prefix(*date, hour) == text;
        periods.extend(
            dates
                .filter(fits)
                .map(|date| Period::new(Grain::Hour, date, hour)),
        );
    }
    periods.sort();
    periods.dedup();
    periods
}

/// The characters that each position can hold in a code of this length.
pub fn shape(length: usize) -> Shape {
    let at = |index: usize| match length - index {
        4 => "1234567",
        6 => "012345",
        _ if index == 0 => &DIGITS[1..],
        _ => DIGITS,
    };
    (0..length).map(|index| at(index).into()).collect()
}
