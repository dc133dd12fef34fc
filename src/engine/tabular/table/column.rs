//! What a table's first rows show of each column.

use super::headings::{Heading, Headings};
use super::row::{Cell, Row};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::Grade;
use crate::text::quoted;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// More rows with numbers that fit are a table of their own.
const MOST_TITLES: usize = 2;

#[derive(Clone)]
pub struct Column {
    /// Counted from 0.
    pub index: usize,
    pub heading: Option<Heading>,
    pub naming: Naming,
    /// Its cells that fit the format.
    pub count: u64,
    pub best: Option<Grade>,
    first_code_line: Option<u64>,
    /// Its cells below the heading that are not empty, and do not repeat it.
    pub values: u64,
    /// Whether it has names, as one headed `Coupon` may have, and so no codes of any format.
    pub has_names: bool,
    /// Whether it may have codes of another format, or spoiled ones.
    pub may_have_any_codes: bool,
}

impl Column {
    pub fn heading_line(&self) -> Option<u64> {
        self.heading.as_ref().map(|heading| heading.line)
    }

    /// Its line, if so. It then heads another table.
    pub fn heading_below_codes_of(&self, other: &Self) -> Option<u64> {
        let (line, first_code) = (self.heading_line()?, other.first_code_line?);
        (self.naming > Naming::Silent && line > first_code).then_some(line)
    }

    pub fn is_vouched_for(&self) -> bool {
        self.naming == Naming::Vouches && !self.may_be_under_title()
    }

    pub fn may_be_under_title(&self) -> bool {
        self.heading.as_ref().is_some_and(|it| it.may_be_title)
    }

    pub fn heading_text(&self) -> &str {
        self.heading.as_ref().map_or("", |heading| &heading.text)
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.index + 1;
        match &self.heading {
            None => write!(f, "in column {number}"),
            Some(heading) => write!(f, "in column {number} ({})", quoted(&heading.text)),
        }
    }
}

/// `rows` are those of the `sample` that have the table's shape.
pub fn all(reading: Reading<'_>, sample: &[Row], rows: &[&Row]) -> Vec<Column> {
    let width = rows.iter().map(|row| row.width).max().unwrap_or_default();
    let number = reading.column_number().filter(|index| *index < width);
    let fits = fits_by_column(reading, rows);
    let fullest = fits
        .values()
        .max_by_key(|fits| (fits.best, fits.count, fits.first.line));
    let Some(example) = fullest.map(|fits| fits.first).or(rows.last().copied()) else {
        return Vec::new();
    };
    let headings = Headings::among(reading, sample, example);
    let column = |index: usize| {
        let own = fits.get(&index);
        let data = own.or(fullest).map_or(u64::MAX, |fits| fits.first.line);
        let heading = headings.over(index, data);
        let line = heading.as_ref().map(|heading| heading.line);
        let below = rows.iter().filter(|row| Some(row.line) > line);
        let is_value = |cell: &&Cell| heading.as_ref().is_none_or(|it| it.text != cell.text);
        let values = Vec::from_iter(below.filter_map(|row| row.cell(index)).filter(is_value));
        Column {
            index,
            naming: match (number, &heading) {
                (Some(number), _) if number == index => Naming::Vouches,
                (None, Some(heading)) => heading.naming,
                _ => Naming::Silent,
            },
            heading,
            count: own.map_or(0, |fits| fits.count),
            best: own.map(|fits| fits.best),
            first_code_line: own.map(|fits| fits.first.line),
            values: values.len() as u64,
            has_names: !values.is_empty() && values.iter().all(|cell| cell.is_name()),
            may_have_any_codes: values.iter().any(|cell| cell.may_have_any_code()),
        }
    };
    let cells = sample.iter().flat_map(|row| &row.cells);
    let indexes = BTreeSet::from_iter(cells.map(|cell| cell.column).chain(number));
    indexes.into_iter().map(column).collect()
}

/// The lines of the few rows that fit above a name of codes, as `Store,102345` may.
fn titles_with_numbers(reading: Reading<'_>, rows: &[&Row]) -> Vec<u64> {
    let is_headings = |row: &Row, is_below_number: bool| {
        let is_lone_name = is_below_number && !row.has_columns();
        (row.cells.len() > 1 || is_lone_name) && row.has_name_of_codes(reading)
    };
    let mut lines = Vec::new();
    for row in rows {
        if !row.may_be_headings() {
            lines.extend(row.has_code().then_some(row.line));
        } else if is_headings(row, !lines.is_empty()) {
            let has_codes_below = rows.iter().any(|it| it.line > row.line && it.has_code());
            return if has_codes_below { lines } else { Vec::new() };
        }
        if lines.len() > MOST_TITLES || row.codes().any(|hit| hit.grade >= Grade::Retyped) {
            break;
        }
    }
    Vec::new()
}

/// The cells of one column that fit the format.
struct Fits<'r> {
    first: &'r Row,
    count: u64,
    best: Grade,
}

fn fits_by_column<'r>(reading: Reading<'_>, rows: &[&'r Row]) -> BTreeMap<usize, Fits<'r>> {
    let mut by_column = BTreeMap::new();
    let titles = titles_with_numbers(reading, rows);
    for &row in rows.iter().filter(|row| !titles.contains(&row.line)) {
        // A heading may be a word that fits, as `Merchant` does.
        let names_codes = |cell: &Cell| reading.naming(&cell.text) > Naming::Silent;
        if row.may_be_headings()
            && !row.has_convincing_code(reading.searcher)
            && row.cells.iter().any(names_codes)
        {
            continue;
        }
        for cell in &row.cells {
            let Some(hit) = cell.code() else { continue };
            let fits = by_column.entry(cell.column).or_insert(Fits {
                first: row,
                count: 0,
                best: hit.grade,
            });
            fits.count += 1;
            fits.best = fits.best.max(hit.grade);
        }
    }
    by_column
}
