//! Choosing the column of codes in a table's first rows.

use super::headings::{Heading, Headings};
use super::row::{Cell, Row};
use super::sections::another_table;
use super::spoiled::is_code_as_number;
use crate::engine::tabular::naming::{Naming, is_for_customers, says_code};
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use crate::text::quoted;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// Ids that happen to fit are usually far fewer than the codes.
pub const CODES_PER_CHANCE_FIT: u64 = 4;
/// More rows with numbers that fit are a table of their own.
const MOST_TITLES: usize = 2;

#[derive(Clone)]
pub struct Column {
    /// Counted from 0.
    pub index: usize,
    pub heading: Option<Heading>,
    pub naming: Naming,
    /// Its cells that fit the format.
    count: u64,
    best: Option<Grade>,
    first_code_line: Option<u64>,
    /// Its cells below the heading that are not empty, and do not repeat it.
    values: u64,
    /// Whether it has names, as one headed `Coupon` may have, and so no codes of any format.
    has_names: bool,
    /// Whether it may have codes of another format, or spoiled ones.
    may_have_any_codes: bool,
}

impl Column {
    pub fn heading_line(&self) -> Option<u64> {
        self.heading.as_ref().map(|heading| heading.line)
    }

    /// Its line, if so. It then heads another table.
    fn heading_below_codes_of(&self, other: &Self) -> Option<u64> {
        let (line, first_code) = (self.heading_line()?, other.first_code_line?);
        (self.naming >= Naming::Suggests && line > first_code).then_some(line)
    }

    pub fn is_vouched_for(&self) -> bool {
        self.naming == Naming::Vouches && !self.may_be_under_title()
    }

    fn may_be_under_title(&self) -> bool {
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

/// `None` where there is none, as on a workbook's cover sheet.
pub fn of_codes(
    reading: Reading<'_>,
    columns: &[Column],
    last_row: Option<&Row>,
) -> Result<Option<Column>> {
    let evidence = |column: &&Column| {
        let is_promised = column.naming == Naming::Vouches && column.count > 0;
        (is_promised, column.best, column.count, column.naming)
    };
    // A list whose codes are all spoiled is still worth explaining.
    let last = last_row.and_then(|row| row.cells.first());
    let is_spoiled = columns.len() == 1
        && last.is_some_and(|cell| is_code_as_number(reading.searcher, &cell.text));
    let is_free_to_choose = reading.source.column.is_none();
    let is_candidate = |column: &&Column| {
        let is_awaited = column.values == 0 && column.naming >= Naming::Suggests;
        column.naming == Naming::Vouches
            || (is_free_to_choose && (column.count > 0 || is_awaited || is_spoiled))
    };
    let candidates = columns.iter().rev().filter(is_candidate);
    let Some(main) = candidates.max_by_key(evidence) else {
        return Ok(None);
    };
    for other in columns {
        let has_the_name_too =
            other.naming == Naming::Vouches && other.heading_line() != main.heading_line();
        if other.index != main.index && (is_free_to_choose || has_the_name_too) {
            compare(reading, main, other)?;
        }
    }
    Ok(Some(main.clone()))
}

/// Refuses the table if the other column may as well be the one.
fn compare(reading: Reading<'_>, main: &Column, other: &Column) -> Result<()> {
    let has_only_numbers = main.best == Some(Grade::LookAlike) && !main.is_vouched_for();
    let only_numbers = |doubt: &str| {
        unclear(format!(
            "only the numbers or words {main} fit the format, and {doubt}"
        ))
    };
    if is_rival(other, main) {
        let heading_below = main.heading_below_codes_of(other);
        return Err(match heading_below.or(other.heading_below_codes_of(main)) {
            Some(line) => another_table(line),
            None => unclear(format!("it has codes {main}, and also {other}")),
        });
    } else if has_only_numbers && should_have_codes(reading, other, main) && main.heading.is_some()
    {
        return Err(only_numbers(&format!(
            "those {other}, which is headed as codes, do not"
        )));
    } else if has_only_numbers && main.naming < Naming::Suggests && reading.searcher.is_mixed {
        return Err(only_numbers("they may be ids"));
    } else if other.naming == Naming::Vouches {
        reading.warn(format!("took no codes {other}"));
    }
    Ok(())
}

/// Whether its heading promises codes more than that of the `main` one does.
fn should_have_codes(reading: Reading<'_>, other: &Column, main: &Column) -> bool {
    let heading = other.heading_text();
    if other.naming == Naming::Vouches {
        return says_code(heading) || !other.has_names;
    }
    let is_named = reading.naming(heading) == Naming::Vouches || is_for_customers(heading);
    let is_as_well_named = other.naming >= main.naming || main.may_be_under_title();
    is_named && is_as_well_named && other.count == 0 && other.may_have_any_codes
}

/// Whether it has what may be the codes, and nothing shows them to be ids.
fn is_rival(other: &Column, main: &Column) -> bool {
    let is_in_title =
        other.count == 1 && other.heading.is_none() && main.heading_below_codes_of(other).is_some();
    if other.count == 0 || is_in_title || other.best < main.best.min(Some(Grade::Retyped)) {
        return false;
    }
    let has_as_many = other.count * CODES_PER_CHANCE_FIT >= main.count;
    // A title may be taken for headings, but seldom reaches as far. pandas heads no first column.
    let has_heading = (other.heading.is_some() || other.index == 0)
        && (main.is_vouched_for() || !other.may_be_under_title());
    let has_plain_numbers = other.best < Some(Grade::Retyped) && other.naming <= Naming::Silent;
    let is_weaker = has_heading && (has_plain_numbers || other.count < main.count);
    // Most orders may have no code. Ids that fit by chance stand among those that do not.
    let may_be_few_codes =
        other.heading.is_some() && other.count == other.values && other.count < main.count;
    match (main.naming, other.naming) {
        (_, Naming::Vouches) => true,
        (_, Naming::Mentions) if may_be_few_codes => true,
        (Naming::Vouches, _) | (Naming::Suggests | Naming::Mentions, Naming::Denies)
            if is_weaker =>
        {
            false
        }
        (_, Naming::Silent) if may_be_few_codes => true,
        (Naming::Suggests, Naming::Silent)
            if is_weaker && is_for_customers(main.heading_text()) =>
        {
            other.count > main.count
        }
        (Naming::Suggests, Naming::Mentions) => has_as_many,
        (_, Naming::Suggests | Naming::Mentions) => true,
        _ => has_as_many,
    }
}

/// The columns with no codes so far that may yet have better ones than the `main` one has shown.
pub fn late(reading: Reading<'_>, columns: &[Column], main: &Column) -> Vec<usize> {
    let is_in_doubt = main.best < Some(Grade::Retyped) && reading.source.column.is_none();
    let is_late = |other: &&Column| {
        let is_better_named = other.count == 0 && other.naming > main.naming.max(Naming::Silent);
        let is_as_well_named = other.naming.max(Naming::Silent) >= main.naming;
        let is_awaited = other.values == 0 && (is_as_well_named || main.values == 0);
        is_in_doubt && (is_better_named || is_awaited)
    };
    columns
        .iter()
        .filter(is_late)
        .map(|other| other.index)
        .collect()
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
    let mut lines = Vec::new();
    for row in rows {
        if !row.may_be_headings() {
            lines.extend(row.has_code().then_some(row.line));
        } else if row.has_name_of_codes(reading) && (row.has_columns() || !lines.is_empty()) {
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
