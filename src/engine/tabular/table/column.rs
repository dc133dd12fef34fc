//! What a table's first rows show of each column.

use super::headings::{self, Candidate, Heading};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::cell::may_have_any_code;
use crate::engine::tabular::rows::{Cell, Row};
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
    /// Whether there are too few headings. R writes none over the numbers of the rows, so each
    /// stands left of its column.
    pub may_be_shifted: bool,
}

impl Column<'_> {
    pub fn heading_line(&self) -> Option<u64> {
        self.heading.map(|heading| heading.row.line)
    }

    pub fn heading_text(&self) -> &str {
        self.heading.map_or("", |heading| heading.text)
    }

    /// Whether its heading is in a row with fewer words than that of the `other`, as a title is.
    pub fn has_lesser_heading_than(&self, other: &Self) -> bool {
        self.heading.map(|it| it.words) < other.heading.map(|it| it.words)
    }

    /// Whether its heading names codes, even if it may not be its own.
    pub fn is_headed_as_codes(&self) -> bool {
        self.heading.is_some_and(|it| it.naming == Naming::Codes)
    }

    /// Unlike `is_headed_as_codes`, this holds too where the text was taken for a title or a remark.
    pub fn has_name_of_codes(&self, reading: Reading<'_>) -> bool {
        reading.naming(self.heading_text()) == Naming::Codes
    }

    /// What its heading says of it. One that may not be its own is only a mention.
    pub fn naming(&self) -> Naming {
        let naming = self.heading.map_or(Naming::Nothing, |it| it.naming);
        match self.has_second_heading || self.may_be_shifted {
            true => naming.min(Naming::MaybeCodes),
            false => naming,
        }
    }

    /// Whether it has what may be ids that do not fit, codes of another format, or spoiled ones.
    pub fn has_misfits(&self) -> bool {
        self.other_values.iter().any(|text| may_have_any_code(text))
    }

    /// Whether it seems to have names of promotions, of which `SPRING26` fits and `WELCOME10` does not.
    pub fn has_only_names(&self) -> bool {
        let mut cells = self.fits.iter().filter_map(|row| row.cell(self.index));
        let has_letters = cells.all(|cell| cell.text.contains(char::is_alphabetic));
        has_letters && !self.is_clear && self.has_misfits()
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
    // Some programs end each row with a delimiter, which adds no column.
    let full_width = width.and(data_columns.last()).map_or(0, |last| last + 1);
    let first_data = data.iter().find(|row| !row.may_be_headings());

    let column = |index: usize| {
        let mut fits = data.clone();
        fits.retain(|row| row.code(index).is_some());
        let start = fits.first().or(first_data).map_or(u64::MAX, |row| row.line);
        let heading = headings::over(reading, &candidates, index, start);
        let line = heading.map(|heading| heading.row.line);
        let is_value = |cell: &&Cell| heading.is_none_or(|heading| heading.text != cell.text);
        let below = in_shape.iter().filter(|row| Some(row.line) > line);
        let values = below.filter_map(|row| Some((row, row.cell(index).filter(is_value)?)));
        let starts_with_text = values
            .clone()
            .next()
            .is_some_and(|(row, _)| !row.has_code());
        let others = values.map(|(_, cell)| cell).filter(|cell| !cell.is_code);
        let mut codes = fits.iter().filter_map(|row| row.code(index));
        Column {
            index,
            heading,
            is_clear: codes.any(|hit| hit.grade >= Grade::Retyped),
            other_values: others.map(|cell| cell.text.as_str()).collect(),
            has_second_heading: !fits.is_empty() && starts_with_text,
            may_be_shifted: heading.is_some_and(|heading| heading.row.width < full_width),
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
