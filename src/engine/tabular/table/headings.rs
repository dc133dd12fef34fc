//! Finding the row of headings among a table's first rows.

use super::column::Column;
use super::row::{Cell, Row, SCHEMA_LINE};
use crate::engine::tabular::naming::{Naming, says_code};
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use crate::text::quoted;
use std::collections::BTreeSet;

/// In these first rows, a number that fits the format may be part of a title, as `2026-12` is.
const TITLE_ROWS: usize = 10;

/// Of the rows above the codes, the one that is most like headings.
pub fn find<'r>(reading: Reading<'_>, rows: &'r [Row]) -> Option<&'r Row> {
    if rows.first()?.line == SCHEMA_LINE {
        return rows.first().filter(|row| row.may_be_headings());
    }
    let has_code = |row: &Row| row.has_convincing_code(reading.searcher);
    let start = first_named_code(reading, rows).or_else(|| rows.iter().position(has_code));
    let (above, below) = rows.split_at(start.unwrap_or(rows.len()));
    let codes = below
        .iter()
        .flat_map(|row| &row.cells)
        .filter(|cell| cell.is_code);
    let fitting = BTreeSet::from_iter(codes.map(|cell| cell.column));
    let likeness = |row: &&Row| {
        let naming = |cell: &Cell| reading.naming(&cell.text);
        // Totals and stray remarks further down would favour a wide title.
        let is_over_value = |cell: &&Cell| {
            below
                .first()
                .is_none_or(|row| row.cell(cell.column).is_some())
        };
        let is_over_code = |cell: &&Cell| fitting.contains(&cell.column);
        let over_codes = || row.cells.iter().filter(is_over_code);
        let vouches = |cell: &Cell| naming(cell) == Naming::Vouches;
        let is_name = |cell: &Cell| naming(cell) > Naming::Silent;
        (
            reading.source.column.is_some() && row.cells.iter().any(vouches),
            !row.has_number(),
            row.cells.iter().filter(is_over_value).count(),
            // `Coupon` may as well be a title or a remark.
            over_codes().any(|cell| vouches(cell) && says_code(&cell.text)),
            over_codes().any(is_name),
            row.cells.iter().any(is_name),
            !row.has_code(),
        )
    };
    let candidates = above.iter().filter(|row| row.may_be_headings());
    let best = candidates.max_by_key(likeness)?;
    // What stands between repeated headings is rows, and no titles.
    above.iter().find(|row| row.texts().eq(best.texts()))
}

/// The first row with a code that has a name of codes above it. A title's number seldom has.
fn first_named_code(reading: Reading<'_>, rows: &[Row]) -> Option<usize> {
    let is_name = |cell: &&Cell| match (reading.naming(&cell.text), reading.column_number()) {
        (Naming::Silent, _) => false,
        (_, Some(chosen)) => cell.column == chosen,
        (naming, None) => naming == Naming::Vouches || reading.source.column.is_none(),
    };
    let mut named = BTreeSet::new();
    for (at, row) in rows.iter().enumerate() {
        let mut codes = row.convincing_cells(reading.searcher);
        let may_be_title = at < TITLE_ROWS && row.codes().all(|hit| hit.grade < Grade::Retyped);
        if row.may_be_headings() {
            named.extend(row.cells.iter().filter(is_name).map(|cell| cell.column));
        } else if codes.any(|cell| named.contains(&cell.column)) {
            return Some(at);
        } else if row.has_convincing_code(reading.searcher) && !may_be_title {
            break;
        }
    }
    None
}

/// Whether a row above the codes is more of the `headings`, as `Number` may stand below `Voucher`.
pub fn go_on_in(reading: Reading<'_>, headings: &Row, row: &Row, column: usize) -> bool {
    let has_digit = |cell: &Cell| cell.text.contains(char::is_numeric);
    let is_all_words = row.has_columns() && !row.cells.iter().any(has_digit);
    let vouches = |cell: &Cell| reading.naming(&cell.text) == Naming::Vouches;
    let is_repeat = row.texts().eq(headings.texts());
    (is_all_words && row.line == headings.line + 1)
        || (!is_repeat && row.cell(column).is_some_and(vouches))
}

/// A title, the headings and their second row are easily taken for each other. So none of them may
/// name another column that fits as well as the `main` one.
pub fn refuse_if_disputed(
    reading: Reading<'_>,
    rows: &[Row],
    headings: &Row,
    main: &Column,
    other: &Column,
) -> Result<()> {
    if reading.column_number().is_some() || !other.fits_as_well_as(main) {
        return Ok(());
    }
    let is_above_codes = |row: &&Row| row.cell(main.index).is_none_or(|cell| !cell.is_code);
    let is_clearly_title =
        |row: &&Row| row.line + 1 < headings.line && row.cells.len() < headings.cells.len();
    let above = rows.iter().take_while(is_above_codes);
    for row in above.filter(|row| row.may_be_headings() && !is_clearly_title(row)) {
        let Some(name) = row.cell(other.index) else {
            continue;
        };
        let naming = reading.naming(&name.text);
        let own = row.cell(main.index).map_or("", |cell| &cell.text);
        let may_be_as_good = match own {
            // Below the headings it is a remark, or a second row beside merged cells.
            "" => row.line > headings.line && naming >= main.naming,
            _ => reading.source.column.is_none() || naming == Naming::Vouches,
        };
        // `Code` outranks `Spring coupon`, unless it stands below `Store`.
        let is_outranked = main.naming == Naming::Vouches
            && says_code(&main.heading)
            && !says_code(&name.text)
            && reading.naming(&format!("{own} {}", main.heading)) > Naming::Silent;
        if naming > other.naming && may_be_as_good && !is_outranked {
            let (name, number) = (quoted(&name.text), other.index + 1);
            let fact = format!("the codes may be {main}, or in column {number} ({name})");
            return Err(unclear(fact));
        }
    }
    Ok(())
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
