//! Choosing the column of codes in a table's first rows.

use super::row::{Cell, Row};
use super::spoiled::is_code_as_number;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use crate::text::quoted;
use std::collections::BTreeSet;
use std::fmt;

/// Ids that happen to fit are usually far fewer than the codes.
pub const CODES_PER_CHANCE_FIT: u64 = 4;

#[derive(Clone)]
pub struct Column {
    /// Counted from 0.
    pub index: usize,
    pub heading: String,
    pub naming: Naming,
    /// Its cells that fit the format.
    count: u64,
    best: Option<Grade>,
    /// Whether it has nothing below its heading so far.
    is_empty: bool,
}

impl Column {
    pub fn fits_as_well_as(&self, main: &Self) -> bool {
        self.count > 0 && self.best >= main.best.min(Some(Grade::Retyped))
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, heading) = (self.index + 1, quoted(&self.heading));
        match self.heading.is_empty() {
            true => write!(f, "in column {number}"),
            false => write!(f, "in column {number} ({heading})"),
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
        let is_awaited = column.is_empty && column.naming > Naming::Silent;
        column.naming == Naming::Vouches
            || (is_free_to_choose && (column.count > 0 || is_awaited || is_spoiled))
    };
    let candidates = columns.iter().rev().filter(is_candidate);
    let Some(main) = candidates.max_by_key(evidence) else {
        return Ok(None);
    };
    for other in columns {
        if is_free_to_choose && other.index != main.index {
            compare(reading, main, other)?;
        }
    }
    Ok(Some(main.clone()))
}

/// Refuses the table if the other column may as well be the one.
fn compare(reading: Reading<'_>, main: &Column, other: &Column) -> Result<()> {
    let has_only_numbers = main.best == Some(Grade::LookAlike) && main.naming < Naming::Vouches;
    let only_numbers = |doubt: &str| {
        unclear(format!(
            "only the numbers or words {main} fit the format, and {doubt}"
        ))
    };
    if is_rival(other, main) {
        return Err(unclear(format!("it has codes {main}, and also {other}")));
    } else if has_only_numbers && other.naming == Naming::Vouches && !main.heading.is_empty() {
        return Err(only_numbers(&format!(
            "those {other}, which is headed as codes, do not"
        )));
    } else if has_only_numbers && main.naming == Naming::Silent && reading.searcher.is_mixed {
        return Err(only_numbers("they may be ids"));
    } else if other.naming == Naming::Vouches {
        reading.warn(format!("took no codes {other}"));
    }
    Ok(())
}

fn is_rival(other: &Column, main: &Column) -> bool {
    let has_plain_numbers = other.best < Some(Grade::Retyped) && other.naming == Naming::Silent;
    let is_weaker = has_plain_numbers || other.count < main.count;
    let are_ids = other.naming < main.naming && is_weaker;
    let has_as_many = other.count * CODES_PER_CHANCE_FIT >= main.count;
    other.fits_as_well_as(main) && !are_ids && (has_as_many || other.naming > Naming::Silent)
}

/// The columns with no codes so far that may yet have better ones than the `main` one has shown.
pub fn late(reading: Reading<'_>, columns: &[Column], main: &Column) -> Vec<usize> {
    let is_in_doubt = main.best < Some(Grade::Retyped) && reading.source.column.is_none();
    let is_late = |other: &&Column| {
        let is_better_named = other.count == 0 && other.naming > main.naming;
        let is_awaited = other.is_empty && (other.naming == main.naming || main.is_empty);
        is_in_doubt && (is_better_named || is_awaited)
    };
    columns
        .iter()
        .filter(is_late)
        .map(|other| other.index)
        .collect()
}

pub fn all(reading: Reading<'_>, rows: &[&Row], headings: Option<&Row>) -> Vec<Column> {
    let width = rows.iter().map(|row| row.width).max().unwrap_or_default();
    let number = reading.column_number().filter(|index| *index < width);
    let below = || {
        rows.iter()
            .filter(move |row| headings.is_none_or(|own| own.line < row.line))
    };
    let cells = below().chain(&headings).flat_map(|row| &row.cells);
    let indexes: BTreeSet<usize> = cells.map(|cell| cell.column).chain(number).collect();
    // One cell above several columns is a title, unless the user has named it.
    let is_title =
        |row: &&Row| !row.has_columns() && indexes.len() > 1 && reading.source.column.is_none();
    let headings = headings.filter(|row| !is_title(row));
    let column = |&index: &usize| {
        let heading = headings.and_then(|row| row.cell(index));
        let heading = heading.map(|cell| cell.text.clone()).unwrap_or_default();
        let codes = below().filter_map(|row| row.cell(index).and_then(Cell::code));
        Column {
            index,
            naming: match number {
                Some(number) if number == index => Naming::Vouches,
                Some(_) => Naming::Silent,
                None => reading.naming(&heading),
            },
            heading,
            is_empty: below().all(|row| row.cell(index).is_none()),
            count: codes.clone().count() as u64,
            best: codes.map(|code| code.grade).max(),
        }
    };
    indexes.iter().map(column).collect()
}
