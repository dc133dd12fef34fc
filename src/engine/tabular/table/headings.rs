//! Finding the row of headings among a table's first rows.

use super::row::{Cell, Row, SCHEMA_LINE};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use crate::text::quoted;
use std::collections::BTreeMap;

/// In these first rows, a number that fits the format may be part of a title, as `2026-12` is.
const TITLE_ROWS: usize = 10;

/// Of the rows above the codes, the one that is most like headings.
pub fn find<'r>(reading: Reading<'_>, rows: &'r [Row]) -> Option<&'r Row> {
    let likeness = |row: &&Row| {
        let is_name = |cell: &Cell| reading.naming(&cell.text) > Naming::Silent;
        let speaks_of_codes = row.cells.iter().any(is_name);
        (
            has_chosen_name(reading, row),
            !row.has_number(),
            row.cells.len(),
            speaks_of_codes,
            !row.has_code(),
        )
    };
    let above_codes = || {
        rows.split(|row| row.has_convincing_code(reading.searcher))
            .next()
    };
    let candidates = match rows.first()?.line {
        SCHEMA_LINE => &rows[..1],
        _ => from_name_to_code(reading, rows).or_else(above_codes)?,
    };
    let candidates = candidates.iter().filter(|row| row.may_be_headings());
    candidates.max_by_key(likeness)
}

/// The rows above the first code that has a name of codes over it, from the last such name on.
/// That leaves out titles, which may have numbers that fit, and may speak of codes too.
fn from_name_to_code<'r>(reading: Reading<'_>, rows: &'r [Row]) -> Option<&'r [Row]> {
    let is_name = |cell: &&Cell| reading.naming(&cell.text) > Naming::Silent;
    let (mut last_name_in, mut chosen) = (BTreeMap::new(), None);
    for (at, row) in rows.iter().enumerate() {
        if row.may_be_headings() && !row.has_number() {
            let names = row.cells.iter().filter(is_name);
            last_name_in.extend(names.map(|cell| (cell.column, at)));
            chosen = has_chosen_name(reading, row).then_some(at).or(chosen);
            continue;
        }
        let codes = row.convincing_cells(reading.searcher);
        if let Some(&name) = codes
            .filter_map(|cell| last_name_in.get(&cell.column))
            .max()
        {
            return Some(&rows[chosen.unwrap_or(name)..at]);
        }
        let may_be_title = at < TITLE_ROWS && row.codes().all(|hit| hit.grade < Grade::Retyped);
        if row.has_convincing_code(reading.searcher) && !may_be_title {
            break;
        }
    }
    None
}

fn has_chosen_name(reading: Reading<'_>, row: &Row) -> bool {
    let vouches = |cell: &Cell| reading.naming(&cell.text) == Naming::Vouches;
    reading.source.column.is_some() && row.cells.iter().any(vouches)
}

/// Whether a row above the codes is more of the `headings`, as `Number` may stand below `Voucher`.
pub fn go_on_in(reading: Reading<'_>, headings: &Row, row: &Row, column: usize) -> bool {
    let has_digit = |cell: &Cell| cell.text.contains(char::is_numeric);
    let is_all_words = row.has_columns() && !row.cells.iter().any(has_digit);
    let vouches = |cell: &Cell| reading.naming(&cell.text) == Naming::Vouches;
    (is_all_words && row.line == headings.line + 1) || row.cell(column).is_some_and(vouches)
}

/// R writes no heading over the rows' numbers, so each heading stands left of its column.
pub fn refuse_if_shifted(reading: Reading<'_>, headings: &Row, rows: &[&Row]) -> Result<()> {
    let has_one_more =
        |row: &&Row| row.width == headings.width + 1 && row.cell(headings.width).is_some();
    if !headings.has_columns()
        || reading.column_number().is_some()
        || !rows.iter().any(has_one_more)
    {
        return Ok(());
    }
    let is_in_doubt = |heading: &&Cell| {
        let has_two_that_fit = |row: &&Row| {
            let below = row.cell(heading.column).and_then(Cell::code);
            let next = row.cell(heading.column + 1);
            below.is_some_and(|hit| hit.grade == Grade::LookAlike)
                && next.is_some_and(|cell| cell.is_code || cell.text == "NA")
        };
        reading.naming(&heading.text) > Naming::Silent && rows.iter().any(has_two_that_fit)
    };
    let Some(Cell { text, column, .. }) = headings.cells.iter().find(is_in_doubt) else {
        return Ok(());
    };
    let (name, left, right) = (quoted(text), column + 1, column + 2);
    let fact = format!("it has one heading too few, so {name} may be column {left} or {right}");
    Err(unclear(fact).hint("Choose the column by its number."))
}
