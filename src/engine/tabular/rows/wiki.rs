//! Tables with double bars between the headings only, as in mycli's and pgcli's `jira` form.
//!
//! ```text
//! || id || code     ||
//! | 1   | K81C28XP |
//! ```

use super::Row;
use super::dialect::BARS;
use crate::engine::tabular::input::text::lines_of;
use crate::engine::tabular::search::Searcher;
use crate::error::Result;
use std::io::Read;

/// Whether a text that starts with `start` has one. False if its rows have double bars too.
pub fn is_table(searcher: &Searcher<'_>, start: &str) -> bool {
    let lines = Vec::from_iter(start.lines().filter(|line| line.contains('|')));
    let top_at = |at: usize| {
        let top = headings(searcher, 0, lines[at])?;
        // Below an echoed query or another table, `||ok||` may as well be a row.
        let lines_up = |next: &&str| next.split('|').count() == top.width;
        (at == 0 || lines.get(at + 1).is_some_and(lines_up)).then_some(top)
    };
    let Some(top) = (0..lines.len()).find_map(top_at) else {
        return false;
    };
    let is_like_top =
        |line: &&str| line.trim().starts_with("||") && line.split("||").count() == top.width;
    let mut like_top = lines.into_iter().filter(is_like_top);
    like_top.all(|line| headings(searcher, 0, line).is_some())
}

pub fn rows(searcher: &Searcher<'_>, text: impl Read) -> impl Iterator<Item = Result<Row>> {
    lines_of(text).map(move |line| {
        let (number, line) = line?;
        let plain_row = || Row::new(searcher, number, &Vec::from_iter(line.split(BARS)));
        Ok(headings(searcher, number, &line).unwrap_or_else(plain_row))
    })
}

/// `None` for `||K81C28XP||`, whose bars are double because its outer cells are empty.
fn headings(searcher: &Searcher<'_>, number: u64, line: &str) -> Option<Row> {
    let line = line.trim();
    if !line.starts_with("||") || !line.ends_with("||") {
        return None;
    }
    let row = Row::new(searcher, number, &Vec::from_iter(line.split("||")));
    (row.may_be_headings() && row.fits_only_in_words()).then_some(row)
}
