//! The rule for any text that is no table: SQL, JSON, XML, a log, what `redis-cli` prints.
//!
//! All that is clearly a code is taken. Keys and quotes only help to tell ids from codes.

mod drawing;
mod wrapping;

use super::findings::kept::Kept;
use super::findings::tally::Tally;
use super::findings::{Findings, NO_COLUMN};
use super::input::text::lines_of;
use super::input::unreadable;
use super::naming::Naming;
use super::reading::{LookAlikes, Reading, unclear};
use super::rows::SAMPLE_ROWS;
use super::rows::dialect::BARS;
use super::search::hex::undo_hex;
use super::search::shortened::{SHORTENED, has_ellipsis, is_notice, speaks_of_output};
use super::search::{Grade, Hit, VALUES_PER_CHANCE_FIT};
use crate::engine::model::Obstacle;
use crate::error::Result;
use crate::text::quoted;
use drawing::Drawing;
use std::io::Read;
use std::mem::take;
use wrapping::{SPLIT, Wrapping};

/// With this many keys, and one code after each, it is a map from customers to codes.
const FEWEST_KEYS_OF_A_MAP: usize = 4;

struct Text<'a> {
    /// Its codes in place are those after a key that names codes.
    findings: Findings<'a>,
    quoted: Kept,
    unquoted: Kept,
    named_keys: Tally,
    other_keys: Tally,
    drawing: Drawing,
    wrapping: Wrapping,
    /// A line below the last code so far, which may say that there is more.
    notice: Option<u64>,
}

pub fn read<'a>(reading: Reading<'a>, input: impl Read) -> Result<Findings<'a>> {
    let mut text = Text {
        findings: Findings::new(reading),
        quoted: Kept::default(),
        unquoted: Kept::default(),
        named_keys: Tally::default(),
        other_keys: Tally::default(),
        drawing: Drawing::default(),
        wrapping: Wrapping::default(),
        notice: None,
    };
    for line in lines_of(input) {
        let (number, line) = line?;
        text.read_line(number, &line)?;
    }
    if let Some(line) = text.notice {
        text.findings.caution(line, SHORTENED);
    }
    text.refuse_several_keys()?;
    if reading.source.look_alikes != Some(LookAlikes::Take) {
        text.leave_out_ids();
    }
    Ok(text.into_findings())
}

/// The name in a line such as `code | K81C28XP`, if the user chose it. Any other text before a bar
/// is as likely a value.
fn chosen_field<'l>(reading: Reading<'_>, line: &'l str) -> Option<&'l str> {
    if !reading.is_column_named() {
        return None;
    }
    let name = line.split_once(BARS)?.0.trim();
    (reading.naming(name) == Naming::Codes).then_some(name)
}

impl<'a> Text<'a> {
    fn read_line(&mut self, number: u64, line: &str) -> Result<()> {
        let searcher = self.findings.reading.searcher;
        if line.contains('\0') {
            return Err(
                unreadable("it is binary or damaged, or changes its encoding")
                    .at(format!("line {number}"))
                    .caused_by(Obstacle::BinaryFile),
            );
        }
        self.findings.check_text(number, line)?;
        let line = &undo_hex(searcher, line);
        let mut hits = searcher.hits(line);
        if let Some(name) = chosen_field(self.findings.reading, line) {
            for hit in &mut hits {
                hit.place.key = Some(name.to_owned());
            }
        }
        let has_code = hits.iter().any(Hit::may_be_code);
        self.drawing.check(&mut self.findings, number, line);
        if self.wrapping.completes_a_code(searcher, line, has_code) {
            self.findings.caution(number, SPLIT);
        }
        if has_ellipsis(line) {
            self.findings.caution(number, SHORTENED);
        }
        if has_code {
            self.notice = None;
        } else if is_notice(line) {
            match speaks_of_output(line) {
                true => self.findings.caution(number, SHORTENED),
                false => self.notice = Some(number),
            }
        }
        hits.iter().try_for_each(|hit| self.add(number, hit))
    }

    fn add(&mut self, line: u64, hit: &Hit) -> Result<()> {
        let (reading, findings) = (self.findings.reading, &mut self.findings);
        let key = hit.place.key.as_deref();
        let place = || match key {
            Some(key) => format!("after the key {}", quoted(&key.to_lowercase())),
            None => "after no key".to_owned(),
        };
        let naming = key.map_or(Naming::Nothing, |key| reading.naming(key));
        if naming == Naming::Codes && hit.grade > Grade::Fragment {
            findings.place.get_or_insert_with(place);
            self.named_keys.add(line, place());
            findings.add_in_place(line, hit)
        } else if reading.source.column.is_some() || !hit.may_be_code() {
            findings.add_elsewhere(line, hit, place());
            Ok(())
        } else {
            let is_first = self.quoted.count() + self.unquoted.count() == 0;
            // It may be a table whose column of codes was added later.
            if is_first && key.is_none() && line > SAMPLE_ROWS as u64 {
                findings.caution(line, NO_COLUMN);
            }
            if key.is_some() && (hit.grade == Grade::Sure || !reading.searcher.is_mixed) {
                match naming {
                    Naming::Ids | Naming::Nothing => self.other_keys.add(line, place()),
                    _ => self.named_keys.add(line, place()),
                }
            }
            match hit.place.is_quoted {
                true => self.quoted.add(reading, line, hit, Grade::Sure),
                false => self.unquoted.add(reading, line, hit, Grade::Sure),
            }
        }
    }

    /// Codes after two keys are as ambiguous as codes in two columns.
    fn refuse_several_keys(&mut self) -> Result<()> {
        let (reading, keys) = (self.findings.reading, &mut self.named_keys);
        // Where every code is a number, a key that names codes says that the others have ids.
        if reading.searcher.is_mixed || self.findings.place.is_none() {
            keys.places.append(&mut self.other_keys.places);
        }
        let repeated = keys.places.values().filter(|key| key.count > 1);
        let is_map = keys.places.len() >= FEWEST_KEYS_OF_A_MAP && repeated.count() <= 1;
        match keys.places.len() > 1 && !is_map && reading.source.column.is_none() {
            true => Err(unclear(format!(
                "it has codes after several keys: {}",
                keys.list("code(s)")
            ))),
            false => Ok(()),
        }
    }

    /// Beside a key of codes, other numbers are ids. So are unquoted ones beside quoted codes.
    fn leave_out_ids(&mut self) {
        let (named, quoted) = (&self.findings.in_place, &mut self.quoted);
        let (unquoted, look_alikes) = (&mut self.unquoted, &mut self.findings.look_alikes);
        let others = quoted.count() + unquoted.count();
        if named.clear.count > 0 || named.count() * VALUES_PER_CHANCE_FIT >= others {
            quoted.drop_doubtful(look_alikes);
            unquoted.drop_doubtful(look_alikes);
        } else if quoted.clear.count > 0
            || quoted.count() > unquoted.count() * VALUES_PER_CHANCE_FIT
        {
            unquoted.drop_doubtful(look_alikes);
        }
    }

    fn into_findings(mut self) -> Findings<'a> {
        let mut findings = self.findings;
        // A key may be only the end of a phrase, as in `zip code: 94105`.
        findings.expects_numbers = findings.reading.source.column.is_some();
        let has_key_of_codes = findings.place.is_some();
        // Where every code is a number and no key says more, only quotes are left to go by.
        if !findings.reading.searcher.is_mixed && !has_key_of_codes {
            findings.in_place = match self.quoted.count() {
                0 => take(&mut self.unquoted),
                _ => take(&mut self.quoted),
            };
        }
        findings.loose.merge(self.quoted);
        findings.loose.merge(self.unquoted);
        findings
    }
}
