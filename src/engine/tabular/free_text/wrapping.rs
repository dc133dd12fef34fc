//! Joining the two parts of a code that a client has wrapped to fit a screen.

use super::drawing::cells;
use crate::engine::model::Obstacle;
use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::findings::kept::Kept;
use crate::engine::tabular::reading::{LookAlikes, Surplus};
use crate::engine::tabular::search::{Grade, Hit, Searcher};
use crate::error::{Error, Result};
use crate::text::commas;
use std::collections::BTreeSet;

const SPLIT: &str =
    "two lines together make a code, so a client may have split one in two: dump it as CSV";
/// `psql` puts a dot on either side of a break, or a semicolon after it. Mail puts `=` before it.
const MARKS_OF_BREAKS: [char; 3] = ['.', ';', '='];
/// Each is tried with each of the next line's.
const MAX_CELLS: usize = 32;

#[derive(Default)]
pub struct Wrapping {
    /// The last words of the cells in the line before.
    ends: Vec<String>,
    /// What two lines make together, and is like no number or word.
    joined: Kept,
    first_joined_line: Option<u64>,
}

impl Wrapping {
    pub fn check(&mut self, findings: &mut Findings<'_>, number: u64, line: &str) -> Result<()> {
        let searcher = findings.reading.searcher;
        let words = self.words_completed_by(searcher, line);
        for hit in words.iter().filter_map(|word| searcher.whole(word)) {
            // Two numbers often make a third that fits.
            if hit.grade == Grade::Sure {
                self.first_joined_line.get_or_insert(number);
                self.joined
                    .add(findings.reading, number, &hit, Grade::Sure)?;
            } else {
                findings.caution(number, SPLIT);
            }
        }
        Ok(())
    }

    /// Takes the codes that were joined, unless it matters that their parts may have met by chance.
    pub fn settle(self, findings: &mut Findings<'_>) -> Result<()> {
        let (reading, Some(line)) = (findings.reading, self.first_joined_line) else {
            return Ok(());
        };
        // With no others, it may be the wrong file or the wrong job.
        let has_whole_codes = findings.in_place.clear.count + findings.loose.clear.count > 0;
        match reading.source.look_alikes {
            Some(LookAlikes::Skip) => findings.caution(line, SPLIT),
            None if reading.surplus == Surplus::Harmful || !has_whole_codes => {
                let refusal = Error::input(SPLIT).at(format!("line {line}"));
                return Err(refusal.caused_by(Obstacle::LookAlikes));
            }
            _ => {
                reading.warn(format!(
                    "from line {line} on, took {} code(s) that two lines make together, as a client may have split one in two: others may be lost, so dump it as CSV",
                    commas(self.joined.count())
                ));
                findings.loose.merge(self.joined);
            }
        }
        Ok(())
    }

    /// Those that the line before began and a cell of this one ends, if they are written as codes.
    fn words_completed_by(&mut self, searcher: &Searcher<'_>, line: &str) -> BTreeSet<String> {
        let parts_words = |c: char| c != '-' && !searcher.counts(c);
        let (earlier_ends, mut completed) = (std::mem::take(&mut self.ends), BTreeSet::new());
        for cell in cells(line).take(MAX_CELLS) {
            let cell = without_marks(cell);
            let unescaped = searcher.unescaped(cell);
            // What seems to be an escape may be the code's own start, as in `LIKE '%2831`.
            let other_reading = (unescaped != cell).then(|| unescaped.trim());
            for text in std::iter::once(cell).chain(other_reading) {
                let start = text.split(parts_words).next().unwrap_or_default();
                let words = earlier_ends.iter().map(|end| format!("{end}{start}"));
                completed
                    .extend(words.filter(|word| !start.is_empty() && searcher.is_as_issued(word)));
                let end = text.rsplit(parts_words).next().unwrap_or_default();
                if !end.is_empty() && (end != cell || may_be_cut_off(searcher, line, end)) {
                    self.ends.push(end.to_owned());
                }
            }
        }
        completed
    }
}

/// It takes one off each end, as what stands before three dots goes on nowhere.
fn without_marks(text: &str) -> &str {
    let text = text.strip_prefix(MARKS_OF_BREAKS).unwrap_or(text);
    text.strip_suffix(MARKS_OF_BREAKS).unwrap_or(text).trim()
}

/// A cell of one `word` is too short to have been wrapped, but a long cell may have a wide gap in it.
fn may_be_cut_off(searcher: &Searcher<'_>, line: &str, word: &str) -> bool {
    let is_plain = word.chars().all(char::is_alphabetic) || word.chars().all(char::is_numeric);
    let is_last = || without_marks(line.trim()).ends_with(word);
    // In a row with a code of its own, it is more likely a seat or a product.
    !is_plain && is_last() && !searcher.hits(line).iter().any(Hit::may_be_code)
}
