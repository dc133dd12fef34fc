//! All that fits the format in one table or text, by the place where it stands.

use super::bad_rows::BadRows;
use super::haul::{Haul, check_count};
use super::heading::is_named;
use super::input::unreadable;
use super::numbers::is_rounded_number;
use super::place::Place;
use super::read::Reading;
use super::search::{Grade, Hit};
use crate::engine::console::Progress;
use crate::error::{Error, Result};
use crate::text::{commas, quoted};
use std::collections::BTreeMap;
use std::fmt;

/// Past this many, keys are taken for data, as in a map from customers to codes.
const MAX_KEYS: usize = 100;
const HITS_BETWEEN_REPORTS: u64 = 100_000;

pub struct Census<'a> {
    pub reading: Reading<'a>,
    pub places: BTreeMap<Place, Seen>,
    /// Whether some rows have too many cells or too few, so that a code may be in any column.
    pub is_ragged: bool,
    /// The hits that are too unlikely to be kept, and are only counted.
    pub unlikely: u64,
    /// What may hide a code from the search, with the first line that has it.
    pub cautions: BTreeMap<&'static str, u64>,
    /// It waits until this is known to be the right way to read the file.
    pub refusal: Option<Error>,
    kept: u64,
}

/// What one place holds.
#[derive(Default)]
pub struct Seen {
    pub place: Place,
    /// Its heading or its key.
    pub name: String,
    /// Its name speaks of codes, as `store_code` does too.
    pub is_suggested: bool,
    /// The user has named it, or else its name leaves no doubt.
    pub is_vouched_for: bool,
    pub clear: Haul,
    /// What may be an id or a word.
    pub doubtful: Haul,
    pub best: Grade,
    first_line: Option<u64>,
    pub first_doubtful_line: Option<u64>,
    /// The cells that fit the format, in rows of the table's width.
    pub in_place: u64,
    /// A row of the table's width has a clear code here, so those in other rows have not strayed.
    pub has_own_codes: bool,
    pub bad_rows: BadRows,
}

impl Seen {
    pub fn count(&self) -> u64 {
        self.clear.count + self.doubtful.count
    }

    pub fn rename(&mut self, reading: Reading<'_>, name: &str) {
        let is_chosen = reading
            .source
            .column
            .is_some_and(|chosen| is_named(&self.place.name(), chosen));
        self.name = name.to_owned();
        self.is_vouched_for = is_chosen || reading.vouches_for(name);
        self.is_suggested = self.is_vouched_for || reading.suggests(name);
    }

    pub fn summary(&self) -> String {
        let (count, line) = (commas(self.count()), self.first_line.unwrap_or_default());
        format!("{count} code(s) {self}, from line {line}")
    }
}

impl fmt::Display for Seen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (place, name) = (self.place.name(), quoted(&self.name));
        match self.place {
            Place::Column(_) if self.name.is_empty() => write!(f, "in column {place}"),
            Place::Column(_) => write!(f, "in column {place} ({name})"),
            Place::Key(_) => write!(f, "after the key {name}"),
            Place::Quoted | Place::Unquoted => write!(f, "in {place} text"),
        }
    }
}

impl<'a> Census<'a> {
    pub fn new(reading: Reading<'a>) -> Self {
        Self {
            reading,
            places: BTreeMap::new(),
            is_ragged: false,
            unlikely: 0,
            cautions: BTreeMap::new(),
            refusal: None,
            kept: 0,
        }
    }

    pub fn at(&mut self, place: &Place) -> &mut Seen {
        self.places.entry(place.clone()).or_insert_with(|| {
            let mut seen = Seen {
                place: place.clone(),
                ..Seen::default()
            };
            seen.rename(self.reading, place.key().unwrap_or_default());
            seen
        })
    }

    pub fn keep(&mut self, line: u64, place: &Place, hit: &Hit, is_clear: bool) -> Result<()> {
        let format = self.reading.searcher.format;
        let seen = self.at(place);
        match is_clear {
            true => seen.clear.add(format, &hit.code),
            false => seen.doubtful.add(format, &hit.code),
        }
        seen.first_doubtful_line = seen.first_doubtful_line.or((!is_clear).then_some(line));
        seen.best = seen.best.max(hit.grade);
        seen.first_line.get_or_insert(line);
        self.kept += 1;
        if self.kept.is_multiple_of(HITS_BETWEEN_REPORTS) {
            let progress = Progress::Count(self.kept);
            self.reading.console.progress("reading", progress);
            check_count(format, self.kept)?;
        }
        Ok(())
    }

    pub fn caution(&mut self, line: u64, caution: &'static str) {
        self.cautions.entry(caution).or_insert(line);
    }

    /// The rule for any text that is no table: SQL, JSON, XML, a log, what `redis-cli` prints.
    pub fn search_line(&mut self, line: u64, text: &str) -> Result<()> {
        if text.contains('\0') {
            let cause = "it is binary, or changes its encoding: dump the codes as text";
            return Err(unreadable(cause).at(format!("line {line}")));
        }
        self.note_damage(line, text);
        for hit in self.reading.searcher.hits(text) {
            let is_new = self.places.len() >= MAX_KEYS && !self.places.contains_key(&hit.place);
            let place = if is_new { &Place::Quoted } else { &hit.place };
            let least = match place {
                Place::Key(_) if self.at(place).is_vouched_for => Grade::Faint,
                _ => Grade::LookAlike,
            };
            match hit.grade >= least {
                true => self.keep(line, place, &hit, hit.grade == Grade::Sure)?,
                false => self.unlikely += 1,
            }
        }
        Ok(())
    }

    /// For text in which no column says where a code should be, so a spoiled one is no bad row.
    pub fn note_damage(&mut self, line: u64, text: &str) {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && !".+".contains(c));
        if text.contains("E+") && words.any(is_rounded_number) {
            self.caution(
                line,
                "left out what may be a code that a spreadsheet turned into a number",
            );
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            self.caution(
                line,
                "some bytes are not in its encoding, and may hide a code: save it as UTF-8",
            );
        }
    }
}
