//! What a table's first rows show of each column.

use super::headings::{self, Candidate, Heading};
use super::row::{Row, may_have_any_code};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::Grade;
use crate::text::quoted;
use std::collections::BTreeSet;
use std::fmt;

pub struct Column<'r> {
    /// Counted from 0.
    pub index: usize,
    pub heading: Option<Heading<'r>>,
    /// The rows in which it has a cell that fits the format.
    pub fits: Vec<&'r Row>,
    /// Whether one of those cells is like no number or word.
    pub is_clear: bool,
    /// Its other texts below the heading, once each.
    pub other_values: BTreeSet<&'r str>,
    /// Whether text stands between its heading and its first code, and may be the real heading.
    has_second_heading: bool,
}

impl Column<'_> {
    pub fn heading_line(&self) -> Option<u64> {
        self.heading.map(|heading| heading.row.line)
    }

    pub fn heading_text(&self) -> &str {
        self.heading.map_or("", |heading| heading.text)
    }

    /// What its heading says of it. One that may not be its own is only a mention.
    pub fn naming(&self) -> Naming {
        let naming = self.heading.map_or(Naming::Silent, |it| it.naming);
        match self.has_second_heading || self.may_be_shifted() {
            true => naming.min(Naming::Mentions),
            false => naming,
        }
    }

    /// Whether it has what may be ids that do not fit, codes of another format, or spoiled ones.
    pub fn has_misfits(&self) -> bool {
        self.other_values.iter().any(|text| may_have_any_code(text))
    }

    /// R writes no heading over the numbers of the rows, so each stands left of its column.
    pub fn may_be_shifted(&self) -> bool {
        let last_cell = self.fits.first().and_then(|row| row.cells.last());
        let both = self.heading.zip(last_cell);
        both.is_some_and(|(heading, last)| heading.row.width <= last.column)
    }
}

impl fmt::Display for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.index + 1;
        match self.heading {
            None => write!(f, "in column {number}"),
            Some(heading) => write!(f, "in column {number} ({})", quoted(heading.text)),
        }
    }
}

/// `width` is the cells that a row should have, unless the file's format says where its cells are.
pub fn all<'r>(reading: Reading<'_>, sample: &'r [Row], width: Option<usize>) -> Vec<Column<'r>> {
    let rows = Vec::from_iter(sample.iter().filter(|row| !row.is_frame()));
    let mut in_shape = rows.clone();
    in_shape.retain(|row| width.is_none_or(|width| width == row.width));
    let mut data = in_shape.clone();
    data.retain(|row| row.has_code());
    let data_columns = columns_of(if data.is_empty() { &in_shape } else { &data });
    let candidates = Vec::from_iter(rows.iter().map(|row| Candidate::new(row, &data_columns)));
    let first_data = data.iter().find(|row| !row.may_be_headings());

    let column = |index: usize| {
        let mut fits = data.clone();
        fits.retain(|row| row.code(index).is_some());
        let start = fits.first().or(first_data).map_or(u64::MAX, |row| row.line);
        let heading = headings::over(reading, &candidates, index, start);
        let line = heading.map(|heading| heading.row.line);
        let below = in_shape.iter().filter(|row| Some(row.line) > line);
        let mut cells = Vec::from_iter(below.filter_map(|row| row.cell(index)));
        cells.retain(|cell| heading.is_none_or(|heading| heading.text != cell.text));
        let others = cells.iter().filter(|cell| !cell.is_code);
        Column {
            index,
            heading,
            is_clear: cells
                .iter()
                .any(|cell| cell.code().is_some_and(|hit| hit.grade >= Grade::Retyped)),
            other_values: others.map(|cell| cell.text.as_str()).collect(),
            has_second_heading: !fits.is_empty() && cells.first().is_some_and(|it| !it.is_code),
            fits,
        }
    };
    let widest = in_shape.iter().map(|row| row.width).max();
    let mut indexes = columns_of(&rows);
    indexes.extend(reading.column_number().filter(|&it| Some(it) < widest));
    indexes.into_iter().map(column).collect()
}

fn columns_of(rows: &[&Row]) -> BTreeSet<usize> {
    let cells = rows.iter().flat_map(|row| &row.cells);
    cells.map(|cell| cell.column).collect()
}
