//! The rule for any text that is no table: SQL, JSON, XML, a log, what `redis-cli` prints.
//!
//! It knows none of their grammars. Whatever fits the format is noted with its [`Spot`]. A dump has
//! its codes in one kind of spot, so a number or word that fits is judged by whether undoubted codes
//! stand in the same.

use super::cell::{is_named, promises_codes, suggests_codes};
use super::garbled;
use super::harvest::{Harvest, Haul, check_count};
use super::input::unreadable;
use super::read::{LookAlikes, Reading};
use super::search::{CODES_PER_LOOK_ALIKE, Hit, Likelihood};
use super::spot::Spot;
use super::text::{decode, for_each_piece};
use crate::engine::console::Progress;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::{commas, quoted};
use std::collections::BTreeMap;
use std::io::Read;

/// Past this many, keys are taken for data, as in a map from customers to codes.
const MAX_KEYS: usize = 100;
/// With fewer keys, one code after each is as likely a single record.
const FEWEST_KEYS_OF_A_MAP: usize = 4;
const SPOTS_SHOWN: usize = 10;

/// What fits the format in one spot.
#[derive(Default)]
struct Sighted {
    /// Written as they were issued, and like no number or word.
    sure: Haul,
    /// Those that are written in another way, or may be a number or a word.
    doubtful: Haul,
    first_doubtful_line: u64,
    /// Such as a word in lower case, or a date.
    unlikely: u64,
}

struct Reader<'a> {
    reading: Reading<'a>,
    spots: BTreeMap<Spot, Sighted>,
    count: u64,
    /// The first with a number that may have been a code.
    rounded_line: Option<u64>,
}

pub fn read(reading: Reading<'_>, input: impl Read) -> Result<Harvest> {
    let mut reader = Reader {
        reading,
        spots: BTreeMap::new(),
        count: 0,
        rounded_line: None,
    };
    for_each_piece(decode(input)?, |piece| {
        let text = String::from_utf8_lossy(piece.bytes);
        let text = reading.searcher.normalize(&text);
        reader.check_lines(piece.first_line, &text)?;
        reader.search(piece.first_line, &text);
        let progress = Progress::Count(reader.count);
        reading.console.progress("reading", progress);
        check_count(reading.format, reader.count)
    })?;
    reader.into_harvest()
}

impl Reader<'_> {
    /// Looks for what may hide a code from the search.
    fn check_lines(&mut self, first_line: u64, text: &str) -> Result<()> {
        for (number, line) in (first_line..).zip(text.lines()) {
            if self.rounded_line.is_none() && garbled::has_rounded_number(line) {
                self.rounded_line = Some(number);
            }
            let fault = if line.contains('\0') {
                "is binary, or changes its encoding: dump the codes as text"
            } else if garbled::is_two_codes(self.reading.searcher, line.trim()) {
                garbled::RUN_TOGETHER
            } else {
                continue;
            };
            return Err(unreadable(format!("it {fault}")).at(format!("line {number}")));
        }
        Ok(())
    }

    fn search(&mut self, mut line: u64, text: &str) {
        let mut counted = 0;
        for hit in self.reading.searcher.find(text) {
            let passed = text[counted..hit.span.start].bytes();
            line += passed.filter(|&byte| byte == b'\n').count() as u64;
            counted = hit.span.start;
            let mut spot = Spot::after(&text[..hit.span.start]);
            if self.spots.len() >= MAX_KEYS && !self.spots.contains_key(&spot) {
                spot = Spot::Quoted;
            }
            self.note(line, spot, &hit);
        }
    }

    fn note(&mut self, line: u64, spot: Spot, hit: &Hit) {
        let least = match self.is_vouched_for(&spot) {
            true => Likelihood::Faint,
            false => Likelihood::Embedded,
        };
        let sighted = self.spots.entry(spot).or_default();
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

    fn is_named_by_user(&self, spot: &Spot) -> bool {
        let name = self.reading.source.column;
        name.is_some_and(|name| is_named(spot.name(), name))
    }

    fn is_vouched_for(&self, spot: &Spot) -> bool {
        spot.is_key() && (promises_codes(spot.name()) || self.is_named_by_user(spot))
    }

    fn spots_with(&self, has: impl Fn(&Spot, &Sighted) -> bool) -> Vec<Spot> {
        let spots = self.spots.iter().filter(|(spot, own)| has(spot, own));
        spots.map(|(spot, _)| spot.clone()).collect()
    }

    /// The spots that the codes are in.
    fn choose_spots(&self) -> Result<Vec<Spot>> {
        let all = self.spots_with(|_, sighted| sighted.sure.count + sighted.doubtful.count > 0);
        if let Some(name) = self.reading.source.column {
            let is_named = |spot: &&Spot| self.is_named_by_user(spot);
            let named = Vec::from_iter(all.iter().filter(is_named).cloned());
            if named.is_empty() && !all.is_empty() {
                let name = quoted(name);
                let fact = format!("it is no table, and has no codes after a key {name}");
                return Err(unclear(fact, &all));
            }
            return Ok(named);
        }
        let likely = self.spots_with(|spot, sighted| {
            sighted.sure.count > 0 || (sighted.doubtful.count > 0 && self.is_vouched_for(spot))
        });
        let spots = if likely.is_empty() { &all } else { &likely };
        if spots.len() > 1 && !self.are_one_list(spots) && !self.are_one_map(spots) {
            let fact = "it may have codes in more than one place";
            return Err(unclear(fact.into(), spots));
        }
        let takes_all = self.reading.source.look_alikes == Some(LookAlikes::Take);
        Ok(if takes_all { &all } else { spots }.clone())
    }

    /// A list may have a code in quotes or after its name here and there. But two keys, or a key
    /// beside quoted text, are two fields.
    fn are_one_list(&self, spots: &[Spot]) -> bool {
        let fields = spots.iter().filter(|spot| **spot != Spot::Unquoted);
        let is_other_field = |spot: &Spot| spot.is_key() && !suggests_codes(spot.name());
        self.reading.searcher.is_mixed && fields.count() <= 1 && !spots.iter().any(is_other_field)
    }

    /// As one from customers to codes is.
    fn are_one_map(&self, spots: &[Spot]) -> bool {
        let mut keys = spots.iter().filter(|spot| spot.is_key());
        keys.clone().count() >= FEWEST_KEYS_OF_A_MAP
            && keys.all(|key| self.spots[key].sure.count == 1)
    }

    fn takes_doubtful(&self, spot: &Spot, sighted: &Sighted) -> Result<bool> {
        let Sighted { sure, doubtful, .. } = sighted;
        if let Some(choice) = self.reading.source.look_alikes {
            return Ok(choice == LookAlikes::Take);
        }
        let are_few = doubtful.count <= 1 + sure.count / CODES_PER_LOOK_ALIKE;
        let mut dates = doubtful.by_date.keys();
        let are_like_the_rest = are_few && dates.all(|date| sure.by_date.contains_key(date));
        if self.is_vouched_for(spot) || are_like_the_rest || !self.reading.searcher.is_mixed {
            return Ok(true);
        }
        Err(Error::input(format!(
            "{} number(s) or word(s) {}, from line {} on, fit the format {}, but may be ids or names",
            commas(doubtful.count),
            spot.describe(),
            sighted.first_doubtful_line,
            self.reading.format.name(),
        ))
        .caused_by(Obstacle::LookAlikes))
    }

    /// Whatever was sighted is either taken or counted.
    fn into_harvest(mut self) -> Result<Harvest> {
        let chosen = self.choose_spots()?;
        let (mut harvest, mut look_alikes) = (Harvest::default(), 0);
        for (spot, mut sighted) in std::mem::take(&mut self.spots) {
            let (place, is_chosen) = (spot.describe(), chosen.contains(&spot));
            look_alikes += sighted.unlikely;
            if is_chosen && sighted.doubtful.count > 0 && self.takes_doubtful(&spot, &sighted)? {
                let count = commas(sighted.doubtful.count);
                let warning = format!("took {count} number(s) or word(s) {place} for codes");
                harvest.warnings.push(warning);
                sighted.sure.merge(sighted.doubtful);
            } else {
                look_alikes += sighted.doubtful.count;
            }
            let codes = sighted.sure;
            if codes.count > 0 && is_chosen {
                harvest.places.push((place, codes.count));
                harvest.haul.merge(codes);
            } else if codes.count > 0 {
                let warning = format!("left out {} code(s) {place}", commas(codes.count));
                harvest.warnings.push(warning);
                harvest.left_out += codes.count;
            }
        }
        if let [(keyed, _), (bare, count)] = &harvest.places[..]
            && chosen.iter().any(Spot::is_key)
        {
            // They may be a log's request ids.
            let count = commas(*count);
            let warning = format!("took {count} code(s) {bare}, besides those {keyed}");
            harvest.warnings.push(warning);
        }
        harvest.warn_of_look_alikes(look_alikes, "in the text");
        harvest.warnings.extend(self.rounded_line.map(|line| {
            format!(
                "from line {line} on, left out what {}",
                garbled::TURNED_INTO_A_NUMBER
            )
        }));
        Ok(harvest)
    }
}

fn unclear(fact: String, spots: &[Spot]) -> Error {
    let shown = spots.iter().take(SPOTS_SHOWN);
    let names = Vec::from_iter(shown.map(|spot| quoted(spot.name()))).join(", ");
    let error = Error::input(fact).hint(format!("What fits the format is at: {names}."));
    error.caused_by(Obstacle::UnclearColumn)
}
