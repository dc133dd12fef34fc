//! Formats: the shape of a code, and the code space of each period.

mod alphabet;
mod filter;
mod pattern;
mod short;
mod space;
#[cfg(test)]
pub mod tests;
mod typed;

pub use filter::{CompiledFilter, FilterConfig, spreadsheet_misreads};
pub use space::Space;
pub use typed::{Cause, Code, Fault};

use crate::error::{Error, Result};
use crate::period::{Date, Grain, Period};
use crate::text::{check_name, quoted};
use alphabet::Alphabet;
use pattern::{Field, Slot};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A format as a job file gives it and an archive records it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    /// Absent for the two built-in formats.
    pub pattern: Option<String>,
    #[serde(default = "verify_alphabet")]
    pub alphabet: String,
    #[serde(default)]
    pub case_sensitive: bool,
}

fn verify_alphabet() -> String {
    alphabet::VERIFY.to_owned()
}

#[derive(Clone, Debug)]
pub struct Format {
    definition: Definition,
    alphabet: Arc<Alphabet>,
    /// Empty for `short`, whose codes vary in length.
    slots: Vec<Slot>,
    /// For each length of code, the characters that each position can hold.
    shapes: Vec<Vec<Vec<u8>>>,
}

impl Format {
    pub fn built_in(name: &str) -> Result<Self> {
        let alphabet = if name == "short" {
            alphabet::DIGITS
        } else {
            alphabet::VERIFY
        };
        Self::new(Definition {
            name: name.into(),
            pattern: None,
            alphabet: alphabet.into(),
            case_sensitive: false,
        })
    }

    pub fn new(definition: Definition) -> Result<Self> {
        let name = definition.name.as_str();
        let slots = match (name, &definition.pattern) {
            ("verify", None) => pattern::verify(),
            ("short", None) => Vec::new(),
            (_, None) => {
                return Err(Error::input(format!("{} is not a built-in format", quoted(name)))
                    .hint("Use \"verify\" or \"short\", or a [format] table with a name and a pattern."));
            }
            ("verify" | "short", Some(_)) => {
                return Err(Error::input(format!("{name:?} is a built-in format"))
                    .hint("Give your pattern another name."));
            }
            (_, Some(pattern)) => pattern::parse(pattern)?,
        };
        check_name("a format's name", name)?;
        let alphabet = Arc::new(Alphabet::new(
            &definition.alphabet,
            definition.case_sensitive,
        )?);
        let choices = |slot: &Slot| match *slot {
            Slot::Literal(byte) => vec![byte],
            Slot::Random | Slot::Check => alphabet.chars.clone(),
            Slot::Date { field, place } => {
                let occurs = |digit: &u8| {
                    field
                        .range()
                        .any(|value| field.digit(value, place) == *digit)
                };
                field.digits().iter().copied().filter(occurs).collect()
            }
        };
        let unguarded = |slot: &Slot| {
            matches!(slot, Slot::Date { .. })
                && choices(slot)
                    .iter()
                    .any(|&byte| alphabet.value(byte).is_none())
        };
        if slots.contains(&Slot::Check) && slots.iter().any(unguarded) {
            return Err(Error::input(
                "the check character cannot guard date characters that the alphabet lacks",
            )
            .hint(
                "With the default alphabet use {y} and {d}. The other fields need 0 to 9 in the alphabet.",
            ));
        }
        let shapes = if slots.is_empty() {
            short::LENGTHS.map(short::shape).collect()
        } else {
            vec![slots.iter().map(choices).collect()]
        };
        Ok(Self {
            definition,
            alphabet,
            slots,
            shapes,
        })
    }

    pub fn name(&self) -> &str {
        &self.definition.name
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    fn is_short(&self) -> bool {
        self.slots.is_empty()
    }

    fn fields(&self) -> impl Iterator<Item = Field> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Date { field, place: 0 } => Some(*field),
            _ => None,
        })
    }

    fn has(&self, wanted: Field) -> bool {
        self.fields().any(|field| field == wanted)
    }

    pub fn grain(&self) -> Grain {
        if self.is_short() || self.has(Field::Hour) {
            Grain::Hour
        } else if self.fields().next().is_some() {
            Grain::Day
        } else {
            Grain::All
        }
    }

    /// Whether two periods can share a ledger.
    pub fn recurs(&self) -> bool {
        let names_the_day = self.has(Field::Ordinal)
            || self.has(Field::CompactOrdinal)
            || (self.has(Field::Month) && self.has(Field::Day));
        self.grain() != Grain::All && !(names_the_day && self.fields().any(Field::is_year))
    }

    /// The codes in each of its spaces, or `u64::MAX` if there are more than that.
    pub fn capacity(&self) -> u64 {
        self.space_on(leap_day(), 0).left(0)
    }

    fn years(&self) -> RangeInclusive<u32> {
        let all = if self.is_short() {
            short::YEARS
        } else {
            1..=9999
        };
        let ranges = self
            .fields()
            .filter(|field| field.is_year())
            .map(Field::range);
        ranges.fold(all, |a, b| {
            *a.start().max(b.start())..=*a.end().min(b.end())
        })
    }

    pub fn space(&self, period: Period) -> Result<Space> {
        let Some(date) = period.date() else {
            return Ok(self.space_on(leap_day(), 0));
        };
        let years = self.years();
        if !years.contains(&date.year()) {
            return Err(Error::input(format!(
                "the format {} has no codes for {date}",
                self.name()
            ))
            .hint(format!(
                "Its years are {} to {}.",
                years.start(),
                years.end()
            )));
        }
        Ok(self.space_on(date, period.hour().unwrap_or(0)))
    }

    fn space_on(&self, date: Date, hour: u32) -> Space {
        let mut slots = self.slots.clone();
        let mut ledger = String::new();
        if self.is_short() {
            ledger = short::prefix(date, hour);
            slots = ledger
                .bytes()
                .map(Slot::Literal)
                .chain([Slot::Random; short::RANDOM])
                .collect();
        }
        let mut blank = vec![b'#'; slots.len()];
        for (byte, slot) in blank.iter_mut().zip(&slots) {
            match *slot {
                Slot::Literal(literal) => *byte = literal,
                Slot::Date { field, place } => {
                    *byte = field.digit(field.value(date, hour), place);
                    ledger.push(char::from(*byte));
                }
                Slot::Random | Slot::Check => {}
            }
        }
        if !self.recurs() {
            ledger = Period::new(self.grain(), date, hour).to_string();
        }
        Space::new(ledger, self.alphabet.clone(), &slots, blank)
    }

    /// The space that a ledger of this name records.
    pub fn space_named(&self, ledger: &str) -> Option<Space> {
        let space = if self.recurs() {
            self.dated(ledger.as_bytes())?.0
        } else {
            self.space(ledger.parse().ok()?).ok()?
        };
        (space.ledger == ledger).then_some(space)
    }

    /// The space that has these date characters, and its period if they leave no doubt.
    fn dated(&self, chars: &[u8]) -> Option<(Space, Option<Period>)> {
        if self.is_short() {
            let periods = short::periods(str::from_utf8(chars).ok()?);
            let first = *periods.first()?;
            return Some((
                self.space(first).ok()?,
                (periods.len() == 1).then_some(first),
            ));
        }
        let digits = self.slots.iter().filter_map(|slot| match slot {
            Slot::Date { field, place } => Some((*field, *place)),
            _ => None,
        });
        let value = |wanted: Field| -> Option<u32> {
            let mut own = digits
                .clone()
                .zip(chars)
                .filter(|((field, _), _)| *field == wanted)
                .peekable();
            own.peek()?;
            own.try_fold(wanted.origin(), |sum, ((_, place), byte)| {
                let digit = wanted.digits().iter().position(|digit| digit == byte)?;
                Some(sum + (digit * wanted.digits().len().pow(place)) as u32)
            })
        };
        let year = self.fields().find(|field| field.is_year()).and_then(value);
        let hour = value(Field::Hour).unwrap_or(0);
        let date_in = |year: u32| match value(Field::Ordinal).or(value(Field::CompactOrdinal)) {
            Some(ordinal) => Date::from_ordinal(year, ordinal),
            None => Date::new(
                year,
                value(Field::Month).unwrap_or(1),
                value(Field::Day).unwrap_or(1),
            ),
        };
        let renders_them = |date: &Date| {
            let rendered = digits
                .clone()
                .map(|(field, place)| field.digit(field.value(*date, hour), place));
            self.years().contains(&date.year()) && hour < 24 && rendered.eq(chars.iter().copied())
        };
        // Without a year, try a leap year and a common one.
        let date = year
            .map_or([2024, 2025], |year| [year; 2])
            .into_iter()
            .filter_map(date_in)
            .find(renders_them)?;
        let period = (!self.recurs()).then(|| Period::new(self.grain(), date, hour));
        Some((self.space_on(date, hour), period))
    }

    /// Whether some code could belong to both formats, ignoring case and dashes. It errs on the side of yes.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.definition.pattern.is_none() && other.definition.pattern.is_none() {
            // `verify` and `short` name different things.
            return false;
        }
        let share = |(a, b): (&Vec<u8>, &Vec<u8>)| {
            a.iter()
                .any(|a| b.iter().any(|b| a.eq_ignore_ascii_case(b)))
        };
        let mut pairs = self
            .shapes
            .iter()
            .flat_map(|a| other.shapes.iter().map(move |b| (a, b)));
        let alike = |a: &[Vec<u8>], b: &[Vec<u8>]| a.len() == b.len() && a.iter().zip(b).all(share);
        pairs.any(|(a, b)| alike(a, b) || alike(&self.ungrouped(a), &other.ungrouped(b)))
    }
}

/// Stands in where the date makes no difference.
fn leap_day() -> Date {
    Date::new(2024, 2, 29).expect("2024 is a leap year")
}
