//! Telling a column's heading from the titles and remarks that may stand above its codes too.

use super::column::Column;
use super::row::{Cell, Row, SCHEMA_LINE};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use crate::text::quoted;
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct Heading {
    /// Where it ends, if it has two rows.
    pub line: u64,
    pub text: String,
    pub naming: Naming,
    /// Whether a row with fewer cells, which may be the real headings, has a word below it.
    pub may_be_title: bool,
}

/// The rows that may be a table's headings.
pub struct Headings<'r> {
    reading: Reading<'r>,
    candidates: Vec<Candidate<'r>>,
    example: &'r Row,
}

struct Candidate<'r> {
    row: &'r Row,
    /// How many of the table's columns it has more than a number for. A lone title has none.
    fullness: usize,
    /// False if it has a digit, or repeats a word as a row of types does.
    is_like_headings: bool,
}

impl<'r> Headings<'r> {
    /// `example` is a row of the table's data.
    pub fn among(reading: Reading<'r>, rows: &'r [Row], example: &'r Row) -> Self {
        let has_columns = rows
            .iter()
            .any(|row| row.line >= example.line && row.has_columns());
        let candidate = |row: &'r Row| {
            let is_title = has_columns && !row.has_columns();
            let in_table = row.cells.iter().filter(|cell| cell.column < example.width);
            let labels = in_table.filter(|cell| !cell.is_number());
            Candidate {
                row,
                fullness: if is_title { 0 } else { labels.count() },
                is_like_headings: !row.has_digit() && !repeats_a_word(reading, row),
            }
        };
        let top = top(reading, rows).iter();
        let candidates = top.filter(|row| row.may_be_headings());
        Self {
            reading,
            candidates: candidates.map(candidate).collect(),
            example,
        }
    }

    /// The heading of a column whose codes start on the line `first_code`.
    pub fn over(&self, column: usize, first_code: u64) -> Option<Heading> {
        let label = |candidate: &Candidate<'_>| {
            let cell = candidate.row.cell(column).filter(|cell| !cell.is_code)?;
            Some(Heading {
                line: candidate.row.line,
                text: cell.text.clone(),
                naming: self.reading.naming(&cell.text),
                may_be_title: false,
            })
        };
        let vouches = |label: &Heading| label.naming == Naming::Vouches;
        let is_above = |candidate: &Candidate<'_>| candidate.row.line < first_code;
        let (above, below) = self
            .candidates
            .split_at(self.candidates.partition_point(is_above));
        if self.reading.is_column_named() {
            // A number in a title may pass for the first code.
            let mut labels = above.iter().rev().chain(below).filter_map(label);
            if let Some(chosen) = labels.find(vouches) {
                return Some(chosen);
            }
        }

        let headings = fullest(above)?;
        // Headings may have a second row.
        let lower = || above.iter().filter(|other| other.is_below(headings));
        let value = self.example.cell(column).map(|cell| &cell.text);
        let is_explicit =
            |label: &Heading| self.reading.is_explicit(&label.text) && Some(&label.text) != value;
        if let Some(name) = lower().filter_map(label).find(is_explicit) {
            return Some(name);
        }
        let own = label(headings).map(|own| Heading {
            may_be_title: lower().any(|other| other.is_like_headings && label(other).is_some()),
            ..own
        });

        let others = above.iter().filter(|other| !other.is_title_of(headings));
        let mention = match own.as_ref().map_or(Naming::Silent, |own| own.naming) {
            Naming::Silent => others
                .filter_map(label)
                .rfind(|label| label.naming > Naming::Silent),
            // As `Voucher` may stand above `ID`.
            Naming::Denies => others
                .filter(|other| other.fullness == headings.fullness)
                .filter_map(label)
                .rfind(vouches),
            _ => None,
        };
        let mention = mention.map(|label| Heading {
            line: label.line.max(headings.row.line),
            naming: Naming::Mentions,
            ..label
        });
        mention.or(own)
    }
}

impl Candidate<'_> {
    fn is_below(&self, headings: &Self) -> bool {
        self.row.line > headings.row.line && self.fullness > 0
    }

    /// False for a row that may be the real headings, or the first of two.
    fn is_title_of(&self, headings: &Self) -> bool {
        let is_next_to_them = self.row.line + 1 == headings.row.line && self.fullness > 0;
        self.row.line < headings.row.line && self.fullness < headings.fullness && !is_next_to_them
    }
}

/// False if any cell names codes or ids, as the headings of joined tables repeat words too.
fn repeats_a_word(reading: Reading<'_>, row: &Row) -> bool {
    let words = BTreeSet::from_iter(row.texts().map(|(_, text)| text));
    let is_silent = |word: &&str| reading.naming(word) == Naming::Silent;
    words.len() < row.cells.len() && words.iter().all(is_silent)
}

/// The rows above the first that shows a table to have begun, or ended.
fn top<'r>(reading: Reading<'_>, rows: &'r [Row]) -> &'r [Row] {
    if rows.first().is_some_and(|row| row.line == SCHEMA_LINE) {
        return &rows[..1];
    }
    let (mut is_below_name, mut is_in_table) = (false, false);
    for (index, row) in rows.iter().enumerate() {
        if row.codes().any(|hit| hit.grade >= Grade::Retyped)
            || (is_in_table && row.is_count_of_rows())
            || (index > 0 && has_value_below_name(reading, &rows[index - 1], row))
        {
            return &rows[..index];
        }
        let has_name = row.has_name_of_codes(reading);
        is_in_table |= (has_name && row.has_columns()) || (is_below_name && row.is_frame());
        is_below_name = has_name;
    }
    rows
}

/// As `K81C2` below `code` is.
fn has_value_below_name(reading: Reading<'_>, upper: &Row, lower: &Row) -> bool {
    let is_value = |cell: &Cell| {
        let has = |kind: fn(&u8) -> bool| cell.text.as_bytes().iter().any(kind);
        has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) && !cell.is_name()
    };
    let is_name = |cell: &Cell| !cell.is_code && reading.is_explicit(&cell.text);
    let mut values = lower.cells.iter().filter(|cell| is_value(cell));
    values.any(|value| upper.cell(value.column).is_some_and(is_name))
}

/// Of equals it is the last, as titles stand above the headings.
fn fullest<'c, 'r>(candidates: &'c [Candidate<'r>]) -> Option<&'c Candidate<'r>> {
    let untitled = candidates.iter().filter(|candidate| candidate.fullness > 0);
    let last = untitled.max_by_key(|candidate| (candidate.fullness, candidate.is_like_headings))?;
    // What stands between repeated headings is rows, and no titles.
    candidates
        .iter()
        .find(|first| first.row.texts().eq(last.row.texts()))
}

/// R writes no heading over the rows' numbers, so each heading stands left of its column.
pub fn refuse_if_shifted(columns: &[Column], sample: &[Row], rows: &[&Row]) -> Result<()> {
    let mut named = columns.iter().filter(|it| it.naming >= Naming::Suggests);
    named.try_for_each(|column| check_shift(column, sample, rows))
}

fn check_shift(column: &Column, sample: &[Row], rows: &[&Row]) -> Result<()> {
    let is_headings = |row: &&Row| Some(row.line) == column.heading_line() && row.has_columns();
    let Some(headings) = sample.iter().find(is_headings) else {
        return Ok(());
    };
    let has_one_more =
        |row: &&Row| row.width == headings.width + 1 && row.cell(headings.width).is_some();
    let has_two_that_fit = |row: &&Row| {
        let (below, next) = (row.code(column.index), row.cell(column.index + 1));
        below.is_some_and(|hit| hit.grade == Grade::LookAlike)
            && next.is_some_and(|cell| cell.is_code || cell.text == "NA")
    };
    if !rows.iter().any(has_one_more) || !rows.iter().any(has_two_that_fit) {
        return Ok(());
    }
    let (name, left) = (quoted(column.heading_text()), column.index + 1);
    let right = left + 1;
    let fact = format!("it has one heading too few, so {name} may be column {left} or {right}");
    Err(unclear(fact).hint("Choose the column by its number."))
}
