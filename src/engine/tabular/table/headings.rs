//! Finding the row of headings among a table's first rows.

use super::row::{Cell, Row, SCHEMA_LINE};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use crate::text::quoted;

/// In these first rows, a number that fits the format may be part of a title, as `2026-12` is.
const TITLE_ROWS: usize = 10;

/// Of the rows above the codes, the one that is most like headings.
pub fn find<'r>(reading: Reading<'_>, rows: &'r [Row]) -> Option<&'r Row> {
    let likeness = |row: &&Row| {
        let mut texts = row.cells.iter().map(|cell| &cell.text);
        let naming = texts.clone().map(|text| reading.naming(text)).max();
        let is_chosen = reading.source.column.is_some() && naming == Some(Naming::Vouches);
        let is_declared = row.line == SCHEMA_LINE || is_chosen;
        let has_no_number = texts.all(|text| text.parse::<u64>().is_err());
        let speaks_of_codes = naming > Some(Naming::Silent);
        (
            is_declared,
            has_no_number,
            row.cells.len(),
            speaks_of_codes,
            !row.has_code(),
        )
    };
    let heads_a_column = |row: &&Row| {
        row.cells.iter().any(|cell| {
            let has_code = |other: &&Row| other.cell(cell.column).is_some_and(|own| own.is_code);
            let mut with_codes = rows.iter().filter(has_code);
            let is_below = |other: &Row| other.line > row.line;
            match reading.naming(&cell.text) {
                Naming::Silent => false,
                Naming::Suggests => with_codes.next().is_some_and(is_below),
                Naming::Vouches => with_codes.any(is_below),
            }
        })
    };
    let above_codes = rows
        .iter()
        .take_while(|row| !row.has_convincing_code(reading.searcher));
    let below_titles = rows.iter().take(TITLE_ROWS).find(heads_a_column);
    let candidates = below_titles.into_iter().chain(above_codes);
    candidates
        .filter(|row| row.may_be_headings())
        .max_by_key(likeness)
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
