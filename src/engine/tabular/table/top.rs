//! What stands above a table's rows: titles, headings, and a margin of other text.

use super::column::Column;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::rows::Row;
use std::collections::BTreeSet;

pub struct Top {
    /// The line of the headings, if they speak of codes.
    pub last_title: Option<u64>,
    /// The last line that is not yet a row of the table.
    pub last_margin: Option<u64>,
    /// The texts up to that line in the column of codes, which a long table may repeat.
    pub labels: BTreeSet<String>,
    /// The cells in the row of headings, if there is one.
    pub headings_width: Option<usize>,
    /// Whether there are several, or one word that speaks of codes. Other text may be a title.
    pub has_sure_headings: bool,
}

impl Top {
    /// `column` is that of the codes.
    pub fn find(rows: &[Row], column: &Column<'_>) -> Self {
        let is_named = column.naming() > Naming::Nothing;
        // Text beside a number that fits may as well be a row whose code has moved.
        let headings = column.heading.map(|heading| heading.row);
        let headings = headings.filter(|row| is_named || row.fits_only_in_words());
        let headings_line = headings.map(|row| row.line);
        let are_several = headings.is_some_and(|row| row.cells.len() > 1);
        let is_one_name = is_named && !column.heading_text().contains(' ');
        let has_sure_headings = are_several || is_one_name;

        let below = rows.iter().filter(|row| Some(row.line) > headings_line);
        let rows_follow = is_named && has_sure_headings;
        let last_margin = margin_end(below, column.index, rows_follow).or(headings_line);
        let top = rows.iter().take_while(|row| Some(row.line) <= last_margin);
        let labels = top.filter_map(|row| row.cell(column.index));
        Self {
            last_title: headings_line.filter(|_| is_named),
            last_margin,
            labels: labels.map(|cell| cell.text.clone()).collect(),
            headings_width: headings.map(|row| row.width),
            has_sure_headings,
        }
    }
}

/// The margin reaches to the first code, as any text may follow a title. Where `rows_follow` the
/// headings, it has only rules and words, so that a malformed first code is a bad row.
fn margin_end<'r>(
    rows: impl Iterator<Item = &'r Row> + Clone,
    column: usize,
    rows_follow: bool,
) -> Option<u64> {
    let ends_empty_table = |row: &Row| rows_follow && row.is_count_of_rows();
    let above_codes = rows.take_while(|row| row.code(column).is_none() && !ends_empty_table(row));
    let words = above_codes
        .clone()
        .take_while(|row| !rows_follow || !row.has_digit());
    let rules = above_codes.filter(|row| row.is_frame());
    words.chain(rules).map(|row| row.line).max()
}
