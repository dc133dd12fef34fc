//! What a table's first rows show of each column.

use super::alignment::Shape;
use super::headings::{self, Candidate, Heading};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::cell::{may_have_any_code, place};
use crate::engine::tabular::rows::{Cell, Row};
use crate::engine::tabular::search::Grade;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;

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

    /// The columns that its heading may be for, if there are too few headings or too many.
    pub fn heading_reach(&self) -> Option<RangeInclusive<usize>> {
        self.heading?.offset?.reach(self.index)
    }

    /// `None` too for one that may be for another column, and would mislead in a message.
    fn own_heading(&self) -> Option<Heading<'_>> {
        self.heading.filter(|_| self.heading_reach().is_none())
    }

    /// The columns, named by the row of its heading. That row may be data, so no text with a code is used.
    pub fn places_beside(&self) -> BTreeMap<usize, String> {
        let heading = self.own_heading();
        let cells = heading.iter().flat_map(|heading| &heading.row.cells);
        let words = cells.filter(|cell| cell.hits.is_empty() && !may_have_any_code(&cell.text));
        let named = |cell: &Cell| (cell.column, place(cell.column, Some(&cell.text)));
        words.map(named).collect()
    }

    /// Whether its heading is in a row with fewer words than that of the `other`, as a title is.
    pub fn has_lesser_heading_than(&self, other: &Self) -> bool {
        self.heading.map(|it| it.worded_columns) < other.heading.map(|it| it.worded_columns)
    }

    /// Whether its heading names codes, even if it may not be its own.
    pub fn is_headed_as_codes(&self) -> bool {
        self.heading.is_some_and(|it| it.naming == Naming::Codes)
    }

    /// False if the heading may be another column's.
    pub fn is_surely_headed_as_ids(&self) -> bool {
        let heading = self.own_heading();
        heading.is_some_and(|it| it.naming == Naming::Ids)
    }

    /// Unlike `is_headed_as_codes`, this holds too where the text was taken for a title or a remark.
    pub fn is_under_a_name_of_codes(&self, reading: Reading<'_>) -> bool {
        reading.naming(self.heading_text()) == Naming::Codes
    }

    /// What its heading says of it. One that may not be its own is only a mention.
    pub fn naming(&self) -> Naming {
        let naming = self.heading.map_or(Naming::Nothing, |it| it.naming);
        match self.has_second_heading || self.heading_reach().is_some() {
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
        let heading = self.own_heading().map(|it| it.text);
        f.write_str(&place(self.index, heading))
    }
}

/// `width` is the cells that a row should have, unless the file's format says where its cells are.
pub fn all<'r>(reading: Reading<'_>, rows: &'r [Row], width: Option<usize>) -> Vec<Column<'r>> {
    let rows = Vec::from_iter(rows.iter().filter(|row| !row.is_frame()));
    let sample = Sample::new(&rows, width);
    let mut indexes = columns_of(&rows);
    // The user may choose one that is empty so far.
    let widest = sample.in_shape.iter().map(|row| row.width).max();
    indexes.extend(reading.column_number().filter(|&it| Some(it) < widest));
    indexes
        .into_iter()
        .map(|index| sample.column(reading, index))
        .collect()
}

/// A table's first rows.
struct Sample<'r> {
    /// Those that have the usual number of cells.
    in_shape: Vec<&'r Row>,
    /// Of those, the ones with a cell that fits the format.
    data: Vec<&'r Row>,
    candidates: Vec<Candidate<'r>>,
}

impl<'r> Sample<'r> {
    fn new(rows: &[&'r Row], width: Option<usize>) -> Self {
        let mut in_shape = rows.to_vec();
        in_shape.retain(|row| width.is_none_or(|width| width == row.width));
        let mut data = in_shape.clone();
        data.retain(|row| row.has_code());
        let typical = if data.is_empty() { &in_shape } else { &data };
        let data_columns = columns_of(typical);
        let shape = width.and_then(|_| Shape::of(typical, &data_columns));
        let candidates = rows
            .iter()
            .map(|row| Candidate::new(row, &data_columns, shape.as_ref()));
        Self {
            in_shape,
            data,
            candidates: candidates.collect(),
        }
    }

    fn column(&self, reading: Reading<'_>, index: usize) -> Column<'r> {
        let mut fits = self.data.clone();
        fits.retain(|row| row.code(index).is_some());
        let is_clear = |row: &&Row| {
            row.code(index)
                .is_some_and(|hit| hit.grade >= Grade::Retyped)
        };

        let first_data = || self.data.iter().find(|row| !row.may_be_headings());
        let start = fits.first().or_else(first_data).map(|row| row.line);
        let heading = headings::over(reading, &self.candidates, index, start);

        let values = self.values_under(heading, index);
        let starts_with_text = values.first().is_some_and(|(row, _)| !row.has_code());
        let others = values.iter().filter(|(_, cell)| !cell.is_code);
        Column {
            index,
            heading,
            is_clear: fits.iter().any(is_clear),
            other_values: others.map(|(_, cell)| cell.text.as_str()).collect(),
            has_second_heading: !fits.is_empty() && starts_with_text,
            fits,
        }
    }

    /// The cells of a column that are not empty, and do not repeat its heading.
    fn values_under(&self, heading: Option<Heading<'_>>, index: usize) -> Vec<(&'r Row, &'r Cell)> {
        let is_value = |(row, cell): &(&Row, &Cell)| {
            heading.is_none_or(|it| row.line > it.row.line && cell.text != it.text)
        };
        let cells = self
            .in_shape
            .iter()
            .filter_map(|&row| Some((row, row.cell(index)?)));
        cells.filter(is_value).collect()
    }
}

fn columns_of(rows: &[&Row]) -> BTreeSet<usize> {
    let cells = rows.iter().flat_map(|row| &row.cells);
    cells.map(|cell| cell.column).collect()
}
