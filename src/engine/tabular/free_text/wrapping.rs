//! Noticing output that was laid out for a screen, where a code may be split in two.

use crate::engine::model::Obstacle;
use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::findings::kept::Kept;
use crate::engine::tabular::reading::{LookAlikes, Surplus};
use crate::engine::tabular::rows::dialect::BARS;
use crate::engine::tabular::search::{Grade, Hit, Searcher};
use crate::error::{Error, Result};
use std::collections::BTreeSet;

const CROWDED: &str = "a drawn table has codes among other text, so its client may have split one in two or cut it off: dump it as CSV";
const SPLIT: &str =
    "two lines together make a code, so a client may have split one in two: dump it as CSV";
const JOINED: &str = "took a code that two lines make together, as a client may have split one in two: others may be lost, so dump it as CSV";
/// `psql` puts a dot on either side of a break, or a semicolon after it. Mail puts `=` before it.
const MARKS_OF_BREAKS: [char; 3] = ['.', ';', '='];
/// Each is tried with each of the next line's.
const MAX_CELLS: usize = 32;
const SHORTEST_RULE: usize = 4;

#[derive(Default)]
pub struct Wrapping {
    /// Whether there has been a rule, as clients draw under a table's headings.
    is_drawn: bool,
    /// Whether the line before starts with a word as short as `id`.
    follows_short_heading: bool,
    /// The last words of the cells in the line before.
    ends: Vec<String>,
    /// What two lines make together, and is like no number or word.
    joined: Kept,
    first_joined_line: Option<u64>,
}

impl Wrapping {
    pub fn check(&mut self, findings: &mut Findings<'_>, number: u64, line: &str) -> Result<()> {
        let searcher = findings.reading.searcher;
        // SQL dumps have rules in their comments, but PowerShell draws the same under `id`.
        let is_comment =
            line.starts_with("-- ") && !line.starts_with("--  ") && !self.follows_short_heading;
        self.is_drawn = self.is_drawn || (is_rule(line) && !is_comment);
        self.follows_short_heading =
            line.starts_with(char::is_alphabetic) && line.chars().nth(2) == Some(' ');
        if self.is_drawn && has_crowded_cell(searcher, line) {
            findings.caution(number, CROWDED);
        }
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
                findings.caution(line, JOINED);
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

/// A remark may have a rule in it too, but seldom at the end of the line.
fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| "-=".contains(c) || ('─'..='╿').contains(&c);
    let ends_in_drawing = line
        .trim_end()
        .ends_with(|c| is_stroke(c) || "+|".contains(c));
    let mut strokes = line.split(|c| !is_stroke(c));
    // Logs have banners of equals signs, which no gap or cross parts into columns.
    let is_banner = line.trim().chars().all(|c| c == '=');
    ends_in_drawing && !is_banner && strokes.any(|run| run.chars().count() >= SHORTEST_RULE)
}

fn has_crowded_cell(searcher: &Searcher<'_>, line: &str) -> bool {
    cells(line).any(|cell| {
        searcher.whole(cell).is_none() && searcher.hits(cell).iter().any(Hit::may_be_code)
    })
}

/// Bars or wide gaps part them.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let cells = line.split(BARS).flat_map(|part| part.split("  "));
    cells.map(str::trim).filter(|cell| !cell.is_empty())
}
