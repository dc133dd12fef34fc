//! Telling a column's heading from the titles and remarks that may stand above its codes too.
//!
//! The headings are the last row that has words for the most columns. That may be a wrong guess, so
//! any other text above a column that speaks of codes counts too, but only as a mention.

use super::alignment::{Offset, Shape};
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
    /// As `Candidate::worded_columns`, for its row.
    pub worded_columns: Option<usize>,
    /// That of its row.
    pub offset: Option<Offset>,
}

/// A row that may be the headings.
pub struct Candidate<'r> {
    row: &'r Row,
    /// How many of the table's columns it has a word for. `None` for a title in a cell of its own.
    worded_columns: Option<usize>,
    offset: Option<Offset>,
}

impl<'r> Candidate<'r> {
    /// `columns` are those that the table's data is in. It has no `shape` where the file's format
    /// says where its cells are.
    pub fn new(row: &'r Row, columns: &BTreeSet<usize>, shape: Option<&Shape<'_>>) -> Self {
        let is_word = |cell: &&Cell| {
            let has_letter = cell.text.contains(char::is_alphabetic);
            columns.contains(&cell.column) && has_letter && !may_have_any_code(&cell.text)
        };
        let is_title = !row.has_columns() && columns.last() > Some(&0);
        let worded_columns = (!is_title).then(|| row.cells.iter().filter(is_word).count());
        Self {
            row,
            worded_columns,
            offset: shape.and_then(|shape| shape.offset(row)),
        }
    }

    fn heading(&self, reading: Reading<'_>, column: usize) -> Option<Heading<'r>> {
        let text = &self.row.cell(column).filter(|cell| !cell.is_code)?.text;
        Some(Heading {
            row: self.row,
            text,
            naming: reading.naming(text),
            worded_columns: self.worded_columns,
            offset: self.offset,
        })
    }
}

/// The heading of a column whose data starts on the line `start`, if it has any.
pub fn over<'r>(
    reading: Reading<'_>,
    candidates: &[Candidate<'r>],
    column: usize,
    start: Option<u64>,
) -> Option<Heading<'r>> {
    let heading = |candidate: &Candidate<'r>| candidate.heading(reading, column);
    if reading.is_column_named() {
        let texts = candidates.iter().rev().filter_map(heading);
        let chosen = texts.filter(|text| text.naming == Naming::Codes);
        return chosen.max_by_key(|text| text.worded_columns);
    }
    let above = candidates
        .iter()
        .take_while(|it| start.is_none_or(|start| it.row.line < start));
    let texts = Vec::from_iter(
        above
            .filter(|it| it.worded_columns.is_some())
            .filter_map(heading),
    );
    let fullest = texts.iter().max_by_key(|text| text.worded_columns)?;
    // A long table may repeat its headings, so take their first copy.
    let is_copy =
        |it: &&Heading<'_>| (it.text, it.worded_columns) == (fullest.text, fullest.worded_columns);
    let &likeliest = texts.iter().find(is_copy)?;
    match texts.iter().rfind(|text| text.naming > Naming::Nothing) {
        Some(&mention) if likeliest.naming <= Naming::Nothing => Some(Heading {
            naming: Naming::MaybeCodes,
            ..mention
        }),
        _ => Some(likeliest),
    }
}
