//! The rule for any text that is no table: SQL, JSON, XML, a log, what `redis-cli` prints.
//!
//! It knows none of their grammars. Whatever fits the format is noted with its *place*: the key in
//! front of it, or else whether it is in quotes. A dump has its codes in one kind of place, so a
//! number or word that fits is judged by whether undoubted codes stand in the same.

use super::cell::{is_named, promises_codes, suggests_codes};
use super::garbled;
use super::harvest::{Harvest, Haul, check_count};
use super::input::unreadable;
use super::read::{LookAlikes, Reading};
use super::search::{CODES_PER_LOOK_ALIKE, Hit, Likelihood};
use super::text::{decode, for_each_piece};
use crate::engine::console::Progress;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::{commas, quoted};
use std::collections::BTreeMap;
use std::io::Read;

/// Past this many, keys are taken for data, as in a map from customers to codes.
const MAX_KEYS: usize = 100;
const LONGEST_KEY: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// As in `"code": "…"`, `code=…` or `<code>…`.
    Key(String),
    Quoted,
    Unquoted,
}

#[derive(Default)]
struct Sighted {
    /// Written as they were issued, and with both letters and digits.
    sure: Haul,
    /// Those that lack either, or are written in another way.
    doubtful: Haul,
    first_doubtful_line: u64,
    /// Such as a word in lower case, or a date.
    unlikely: u64,
}

pub fn read(reading: Reading<'_>, input: impl Read) -> Result<Harvest> {
    let mut reader = Reader {
        reading,
        places: BTreeMap::new(),
        count: 0,
    };
    for_each_piece(decode(input)?, |line, piece| {
        let text = String::from_utf8_lossy(piece);
        reader.add(line, &reading.searcher.normalize(&text))?;
        let progress = Progress::Count(reader.count);
        reading.console.progress("reading", progress);
        check_count(reading.format, reader.count)
    })?;
    reader.choose()
}

impl Place {
    /// `before` is the text up to the code.
    fn after(before: &str) -> Self {
        const QUOTES: [char; 3] = ['"', '\'', '`'];
        let is_padding = |c: char| c == ' ' || QUOTES.contains(&c);
        let before_value = before.trim_end_matches(QUOTES);
        let sign = before_value
            .strip_suffix(' ')
            .unwrap_or(before_value)
            .strip_suffix([':', '=', '>']);
        let key_end = sign.map(|text| text.trim_end_matches(|c| is_padding(c) || c == '='));
        let is_in_key = |c: &char| c.is_alphanumeric() || *c == '_';
        let key = key_end.and_then(|text| {
            let length: usize = text
                .chars()
                .rev()
                .take_while(is_in_key)
                .take(LONGEST_KEY)
                .map(char::len_utf8)
                .sum();
            Some(&text[text.len() - length..]).filter(|key| key.starts_with(char::is_alphabetic))
        });
        match key {
            Some(key) => Self::Key(key.to_owned()),
            None if before.ends_with(QUOTES) => Self::Quoted,
            None => Self::Unquoted,
        }
    }

    /// What the user calls it, to choose it.
    fn name(&self) -> &str {
        match self {
            Self::Key(key) => key,
            Self::Quoted => "quoted",
            Self::Unquoted => "unquoted",
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Key(key) => format!("after the key {}", quoted(key)),
            _ => format!("in {} text", self.name()),
        }
    }
}

struct Reader<'a> {
    reading: Reading<'a>,
    places: BTreeMap<Place, Sighted>,
    count: u64,
}

impl Reader<'_> {
    fn add(&mut self, mut line: u64, text: &str) -> Result<()> {
        let searcher = self.reading.searcher;
        let lines_in = |text: &str| text.bytes().filter(|&byte| byte == b'\n').count() as u64;
        for (line, text) in (line..).zip(text.lines()) {
            let refuse = |fault| Err(unreadable(format!("it {fault}")).at(format!("line {line}")));
            if text.contains('\0') {
                return refuse("is binary, or changes its encoding: dump the codes as text");
            } else if garbled::is_two_codes(searcher, text.trim()) {
                return refuse(garbled::RUN_TOGETHER);
            }
        }
        let mut counted = 0;
        for hit in searcher.find(text) {
            line += lines_in(&text[counted..hit.span.start]);
            counted = hit.span.start;
            let mut place = Place::after(&text[..hit.span.start]);
            if self.places.len() >= MAX_KEYS && !self.places.contains_key(&place) {
                place = Place::Quoted;
            }
            self.note(line, place, &hit);
        }
        Ok(())
    }

    fn note(&mut self, line: u64, place: Place, hit: &Hit) {
        let least = match self.is_vouched_for(&place) {
            true => Likelihood::Faint,
            false => Likelihood::Embedded,
        };
        let sighted = self.places.entry(place).or_default();
        let haul = if hit.likelihood == Likelihood::Sure {
            &mut sighted.sure
        } else if hit.likelihood >= least {
            if sighted.doubtful.count == 0 {
                sighted.first_doubtful_line = line;
            }
            &mut sighted.doubtful
        } else {
            sighted.unlikely += 1;
            return;
        };
        self.count += u64::from(haul.add(self.reading.format, &hit.code).is_ok());
    }

    fn is_chosen(&self, place: &Place) -> bool {
        self.reading
            .source
            .column
            .is_some_and(|name| is_named(place.name(), name))
    }

    fn is_vouched_for(&self, place: &Place) -> bool {
        matches!(place, Place::Key(key) if promises_codes(key) || self.is_chosen(place))
    }

    /// The places that the codes are in.
    fn places_of_codes(&self) -> Result<Vec<Place>> {
        let with = |has: fn(&Place, &Sighted) -> bool| -> Vec<Place> {
            let places = self
                .places
                .iter()
                .filter(|(place, sighted)| has(place, sighted));
            places.map(|(place, _)| place.clone()).collect()
        };
        let mut places = with(|_, sighted| sighted.sure.count + sighted.doubtful.count > 0);
        let unclear = |fact: String, places: &[Place]| {
            let names: Vec<_> = places
                .iter()
                .take(10)
                .map(|place| quoted(place.name()))
                .collect();
            let error = Error::input(fact)
                .hint(format!("What fits the format is at: {}.", names.join(", ")));
            Err(error.caused_by(Obstacle::UnclearColumn))
        };
        if let Some(name) = self.reading.source.column {
            let all = places.clone();
            places.retain(|place| self.is_chosen(place));
            return match places.is_empty() && !all.is_empty() {
                true => unclear(
                    format!(
                        "it is no table, and has no codes after a key {}",
                        quoted(name)
                    ),
                    &all,
                ),
                false => Ok(places),
            };
        }
        let likely = with(|place, sighted| {
            sighted.sure.count > 0 || (sighted.doubtful.count > 0 && promises_codes(place.name()))
        });
        if !likely.is_empty() {
            places = likely;
        }
        // A list may have a code in quotes or after its name here and there. But two keys, or a key
        // beside quoted text, are two fields.
        let fields = places
            .iter()
            .filter(|place| **place != Place::Unquoted)
            .count();
        let is_keyed = |place: &Place| matches!(place, Place::Key(key) if !suggests_codes(key));
        let are_one_kind =
            self.reading.searcher.is_mixed && fields <= 1 && !places.iter().any(is_keyed);
        let keys = places.iter().filter(|place| matches!(place, Place::Key(_)));
        let uses = Vec::from_iter(keys.map(|key| self.places[key].sure.count));
        let is_a_map = uses.len() > 3 && uses.iter().all(|&count| count == 1);
        match places.len() > 1 && !are_one_kind && !is_a_map {
            true => unclear("it may have codes in more than one place".into(), &places),
            false => Ok(places),
        }
    }

    fn takes_doubtful(&self, place: &Place, sighted: &Sighted) -> Result<bool> {
        let Sighted { sure, doubtful, .. } = sighted;
        if let Some(choice) = self.reading.source.look_alikes {
            return Ok(choice == LookAlikes::Take);
        }
        let are_like_the_rest = doubtful.count <= 1 + sure.count / CODES_PER_LOOK_ALIKE
            && doubtful
                .by_date
                .keys()
                .all(|date| sure.by_date.contains_key(date));
        if self.is_vouched_for(place) || are_like_the_rest || !self.reading.searcher.is_mixed {
            return Ok(true);
        }
        Err(Error::input(format!(
            "{} number(s) or word(s) {}, from line {} on, fit the format {}, but may be ids or names",
            commas(doubtful.count),
            place.describe(),
            sighted.first_doubtful_line,
            self.reading.format.name(),
        ))
        .caused_by(Obstacle::LookAlikes))
    }

    fn choose(mut self) -> Result<Harvest> {
        let chosen = self.places_of_codes()?;
        let mut harvest = Harvest::default();
        let mut look_alikes = 0;
        for (place, mut sighted) in std::mem::take(&mut self.places) {
            let (description, doubtful) = (place.describe(), sighted.doubtful.count);
            look_alikes += sighted.unlikely;
            let takes_all = self.reading.source.look_alikes == Some(LookAlikes::Take)
                && self.reading.source.column.is_none();
            if !chosen.contains(&place) && !takes_all {
                look_alikes += doubtful;
                harvest.left_out += sighted.sure.count;
                let left_out = format!(
                    "left out {} code(s) {description}",
                    commas(sighted.sure.count)
                );
                harvest
                    .warnings
                    .extend((sighted.sure.count > 0).then_some(left_out));
                continue;
            }
            if doubtful > 0 && self.takes_doubtful(&place, &sighted)? {
                let count = commas(doubtful);
                harvest.warnings.push(format!(
                    "took {count} number(s) or word(s) {description} for codes"
                ));
                sighted.sure.merge(sighted.doubtful);
            } else {
                look_alikes += doubtful;
            }
            harvest
                .places
                .extend((sighted.sure.count > 0).then_some((description, sighted.sure.count)));
            harvest.haul.merge(sighted.sure);
        }
        harvest.warn_of_look_alikes(look_alikes, "in the text");
        Ok(harvest)
    }
}
