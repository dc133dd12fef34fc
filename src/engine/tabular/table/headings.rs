//! Telling a column's heading from the titles and remarks that may stand above its codes too.
//!
//! The headings are the last row that has words for the most columns. That may be a wrong guess, so
//! any other text above a column that speaks of codes counts too, but only as a mention.

use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::cell::may_have_any_code;
use crate::engine::tabular::rows::{Cell, Row};
use std::collections::BTreeSet;

#[derive(Clone, Copy)]
pub struct Heading<'r> {
    pub row: &'r Row,
    pub text: &'r str,
    pub naming: Naming,
    /// As `Candidate::words`, for its row.
    pub words: Option<usize>,
}

/// A row that may be the headings.
pub struct Candidate<'r> {
    row: &'r Row,
    /// How many of the table's columns it has a word for. `None` for a title in a cell of its own.
    words: Option<usize>,
}

impl<'r> Candidate<'r> {
    /// `columns` are those that the table's data is in.
    pub fn new(row: &'r Row, columns: &BTreeSet<usize>) -> Self {
        let is_word = |cell: &&Cell| {
            let has_letter = cell.text.contains(char::is_alphabetic);
            columns.contains(&cell.column) && has_letter && !may_have_any_code(&cell.text)
        };
        let is_title = !row.has_columns() && columns.last() > Some(&0);
        let words = (!is_title).then(|| row.cells.iter().filter(is_word).count());
        Self { row, words }
    }
}

/// The heading of a column whose data starts on the line `start`, if it has any.
pub fn over<'r>(
    reading: Reading<'_>,
    candidates: &[Candidate<'r>],
    column: usize,
    start: Option<u64>,
) -> Option<Heading<'r>> {
    let heading = |&Candidate { row, words }: &Candidate<'r>| {
        let text = &row.cell(column).filter(|cell| !cell.is_code)?.text;
        let naming = reading.naming(text);
        Some(Heading {
            row,
            text,
            naming,
            words,
        })
    };
    if reading.is_column_named() {
        let texts = candidates.iter().rev().filter_map(heading);
        let chosen = texts.filter(|text| text.naming == Naming::Codes);
        return chosen.max_by_key(|text| text.words);
    }
    let above = candidates
        .iter()
        .take_while(|it| start.is_none_or(|start| it.row.line < start));
    let texts = Vec::from_iter(above.filter(|it| it.words.is_some()).filter_map(heading));
    let last = texts.iter().max_by_key(|text| text.words)?;
    // A long table may repeat its headings.
    let is_same = |it: &&Heading<'_>| (it.text, it.words) == (last.text, last.words);
    let &fullest = texts.iter().find(is_same)?;
    match texts.iter().rfind(|text| text.naming > Naming::Nothing) {
        Some(&mention) if fullest.naming <= Naming::Nothing => Some(Heading {
            naming: Naming::MaybeCodes,
            ..mention
        }),
        _ => Some(fullest),
    }
}
