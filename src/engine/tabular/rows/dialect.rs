//! Telling from a text's start whether it is a table, and what parts its cells.

use super::delimited::Dialect;
use super::{Cell, Row, SAMPLE_ROWS};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::Grade;
use crate::engine::tabular::search::spoiled::resembles_a_code;
use crate::error::Result;
use std::cmp::Reverse;

/// What database clients draw between columns.
const BARS: [char; 5] = ['|', '│', '┃', '║', '┆'];

/// How to cut a text that starts with `start`, and the cells in a row. `None` if it is no table.
pub fn of_table(reading: Reading<'_>, start: &str) -> Option<(Dialect, usize)> {
    let cut = |dialect: Dialect| {
        let rows = dialect.rows(reading.searcher, start.as_bytes());
        let rows: Vec<Row> = rows.take(SAMPLE_ROWS).collect::<Result<_>>().ok()?;
        Some((dialect, usual_width(reading, &rows)?, rows))
    };
    let csv = cut(Dialect::Quoted(b','));
    // Otherwise this would part a quoted address from its postcode, which may fit the format.
    let may_lack_quotes = csv.is_none() || start.contains("\\,") || start.contains("\\\n");
    // With no backslash, a dialect that has escapes reads as the one before it that has none.
    let cut_if_escaped = |dialect| start.contains('\\').then(|| cut(dialect)).flatten();
    let readings = [
        csv,
        may_lack_quotes
            .then(|| cut(Dialect::Escaped(',')))
            .flatten(),
        cut_if_escaped(Dialect::Enclosed),
        cut(Dialect::Unquoted(&['\t'])),
        cut(Dialect::Quoted(b'\t')),
        cut_if_escaped(Dialect::Escaped('\t')),
        cut(Dialect::Quoted(b';')),
        cut(Dialect::Unquoted(&BARS)),
    ];
    // Of those that do equally well, this takes the first.
    let (dialect, width, rows) = readings
        .into_iter()
        .flatten()
        .rev()
        .max_by_key(|(_, width, rows)| score(reading, rows, *width))?;
    is_table(reading, &rows, width).then_some((dialect, width))
}

/// The right dialect lines up the most codes in one column. The rest only breaks ties.
fn score(reading: Reading<'_>, rows: &[Row], width: usize) -> impl Ord + use<> {
    let filled = rows.iter().filter(|row| !row.cells.is_empty());
    let (lined_up, ragged): (Vec<_>, Vec<_>) = filled.partition(|row| row.width == width);
    let mut codes_by_column = vec![0; width];
    // An id and the `NULL` in the next column may make up a code.
    let is_code = |cell: &&Cell| cell.is_code && !cell.text.contains('\t');
    for cell in lined_up.iter().flat_map(|row| &row.cells).filter(is_code) {
        codes_by_column[cell.column] += 1;
    }
    let longest_column = codes_by_column.into_iter().max();
    let codes = rows
        .iter()
        .flat_map(|row| &row.cells)
        .filter(is_code)
        .count();
    let named = possible_headings(reading, rows).filter(|row| has_a_name(reading, row));
    let named_width = named.map(|row| row.width).max();
    let is_headed = width > 1 && named_width == Some(width);
    let columns = named_width.unwrap_or_default().max(width);
    let shape = (is_headed, columns, Reverse(ragged.len()));
    (longest_column, codes, shape)
}

/// The median of the rows that have codes, or else that of the headings.
fn usual_width(reading: Reading<'_>, rows: &[Row]) -> Option<usize> {
    // A title may have a number that fits.
    let convincing = rows
        .iter()
        .filter(|row| row.has_convincing_code(reading.searcher));
    let mut widths = Vec::from_iter(convincing.map(|row| row.width));
    if widths.is_empty() {
        widths.extend(
            rows.iter()
                .filter(|row| row.has_code())
                .map(|row| row.width),
        );
    }
    widths.sort_unstable();
    let median = widths.get(widths.len().saturating_sub(1) / 2).copied();
    let fullest = || possible_headings(reading, rows).min_by_key(|row| Reverse(row.cells.len()));
    median.or_else(|| Some(fullest()?.width))
}

fn possible_headings<'r>(reading: Reading<'r>, rows: &'r [Row]) -> impl Iterator<Item = &'r Row> {
    let above_codes = rows
        .iter()
        .take_while(move |row| !row.has_convincing_code(reading.searcher));
    above_codes.filter(|row| row.may_be_headings())
}

/// False for text that only happens to have codes between commas or bars.
fn is_table(reading: Reading<'_>, rows: &[Row], width: usize) -> bool {
    let (with_codes, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.has_code());
    let lacks_a_code = |row: &Row| row.width == width && row.cells.len() < width;
    let (with_text, others): (Vec<_>, Vec<_>) = others
        .into_iter()
        .partition(|row| row.has_hit() && !lacks_a_code(row));
    let headings = Vec::from_iter(
        possible_headings(reading, rows)
            .filter(|row| row.width == width && row.fits_only_in_words() && !row.opens_bracket()),
    );
    let is_named = headings.iter().any(|row| has_a_name(reading, row));
    let is_bad = |row: &&Row| {
        let is_malformed = |cell: &Cell| resembles_a_code(reading.searcher, &cell.text);
        row.width == width && row.cells.iter().any(is_malformed)
    };
    match with_codes.first() {
        // JSON, or the line for each field that `psql -x` prints.
        _ if rows[0].opens_bracket() && rows[0].starts_with(&["[", "{"]) => false,
        _ if rows[0].starts_with(&["-["]) => false,
        None => is_named || (with_text.is_empty() && reading.column_number().is_some()),
        Some(_) if is_named => true,
        Some(first) if first.opens_bracket() => false,
        Some(_) if !headings.is_empty() && width > 1 => true,
        Some(_) if is_a_list(reading, &with_codes) => false,
        Some(_) => with_codes.len() + others.into_iter().filter(is_bad).count() > with_text.len(),
    }
}

/// Whether a cell names a column of codes. False for a line of JSON or SQL that mentions them.
fn has_a_name(reading: Reading<'_>, row: &Row) -> bool {
    row.cells.iter().any(|Cell { text, .. }| {
        let is_plain = !text.contains([':', '=', '<', '(', '`']) && text.split(' ').count() <= 2;
        match reading.naming(text) {
            Naming::Ids | Naming::Nothing => false,
            Naming::Codes if reading.source.column.is_some() => true,
            _ => is_plain,
        }
    })
}

/// Whether the codes are spread along the lines. Two on each are more likely two columns.
fn is_a_list(reading: Reading<'_>, rows: &[&Row]) -> bool {
    let (codes, cells) = (rows[0].codes().count(), rows[0].cells.len());
    let sure = rows[0].codes().filter(|hit| hit.grade == Grade::Sure);
    match rows {
        [_] if codes == 2 => cells == 2 && reading.source.column.is_none(),
        // A sorted set has a score after each.
        [_] => codes > 2 && codes * 2 >= cells,
        _ => codes == cells && sure.count() > 2,
    }
}
