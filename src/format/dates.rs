//! From a code's date characters back to its date.

use super::pattern::{self, Field, Slot};
use super::{Format, Layout, Space, short};
use crate::period::{Date, Period};

/// One date character of a code.
struct Digit {
    field: Field,
    place: u32,
    character: u8,
}

impl Format {
    /// The characters of a canonical code that decide its space.
    pub fn date_chars(&self, code: &[u8]) -> Vec<u8> {
        let Layout::Pattern(slots) = &self.layout else {
            return code[..code.len() - short::RANDOM].to_vec();
        };
        let positions = code.iter().zip(slots);
        let dated = positions.filter(|(_, slot)| matches!(slot, Slot::Date { .. }));
        dated.map(|(byte, _)| *byte).collect()
    }

    /// The space that has these date characters, and its period if they leave no doubt.
    pub(super) fn dated(&self, chars: &[u8]) -> Option<(Space, Option<Period>)> {
        match &self.layout {
            Layout::Short => {
                let periods = short::periods(str::from_utf8(chars).ok()?);
                let first = *periods.first()?;
                Some((
                    self.space(first).ok()?,
                    (periods.len() == 1).then_some(first),
                ))
            }
            Layout::Pattern(slots) => {
                let (date, hour) = self.date_that_renders(slots, chars)?;
                let period = (!self.recurs()).then(|| Period::new(self.grain(), date, hour));
                Some((self.space_on(date, hour), period))
            }
        }
    }

    /// Fields that the pattern lacks get any value that fits.
    fn date_that_renders(&self, slots: &[Slot], chars: &[u8]) -> Option<(Date, u32)> {
        let digits = digits_of(slots, chars)?;
        let value = |field| value_of(field, &digits);
        let year_field = pattern::fields(slots)
            .into_iter()
            .find(|field| field.is_year());
        let years = match year_field.and_then(value) {
            Some(year) => vec![year],
            // A leap year and a common one.
            None => vec![2024, 2025],
        };
        let hour = value(Field::Hour).unwrap_or(0);
        let (month, day) = (
            value(Field::Month).unwrap_or(1),
            value(Field::Day).unwrap_or(1),
        );
        let date_in = |year| match value(Field::Ordinal).or(value(Field::CompactOrdinal)) {
            Some(ordinal) => Date::from_ordinal(year, ordinal),
            None => Date::new(year, month, day),
        };
        // Two fields may contradict each other, so the date is rendered again and compared.
        let renders_them = |date: &Date| {
            let renders =
                |&Digit {
                     field,
                     place,
                     character,
                 }| { field.digit(field.value(*date, hour), place) == character };
            self.years().contains(&date.year()) && hour < 24 && digits.iter().all(renders)
        };
        let date = years.into_iter().filter_map(date_in).find(renders_them)?;
        Some((date, hour))
    }
}

/// `None` if the pattern has another number of date characters.
fn digits_of(slots: &[Slot], chars: &[u8]) -> Option<Vec<Digit>> {
    let mut chars = chars.iter().copied();
    let mut digits = Vec::new();
    for slot in slots {
        if let Slot::Date { field, place } = *slot {
            let character = chars.next()?;
            digits.push(Digit {
                field,
                place,
                character,
            });
        }
    }
    chars.next().is_none().then_some(digits)
}

/// `None` if the field is absent, or has a character that is none of its digits.
fn value_of(field: Field, digits: &[Digit]) -> Option<u32> {
    let radix = field.digits().len() as u32;
    let mut value = None;
    for digit in digits.iter().filter(|digit| digit.field == field) {
        let number = field
            .digits()
            .iter()
            .position(|&known| known == digit.character)?;
        *value.get_or_insert(field.origin()) += number as u32 * radix.pow(digit.place);
    }
    value
}
