//! Codes that a file's history has garbled. They can't be read, so their row must not be skipped.

use super::search::{Likelihood, Searcher};
use crate::format::Format;

pub const TURNED_INTO_A_NUMBER: &str =
    "looks like a code that a spreadsheet turned into a number: export the column as text";
pub const FORMULA: &str = "is a formula with no value: open the file in a spreadsheet, and save it";

/// Longer than any code, however it is typed.
const LONGEST_CELL: usize = 400;
pub const RUN_TOGETHER: &str =
    "is two lines run together, as when files are joined: put a line break between";

/// How a cell that is no code came to hide some, and the way out, in words to follow the cell.
///
/// This is asked only of cells about to be passed over, where a false alarm costs little.
pub fn diagnose(searcher: &Searcher<'_>, cell: &str, heading: &str) -> Option<&'static str> {
    let format = searcher.format;
    if cell.is_empty() {
        None
    } else if is_joined(searcher, cell, heading) {
        Some(RUN_TOGETHER)
    } else if is_code_as_number(format, cell) {
        Some(TURNED_INTO_A_NUMBER)
    } else {
        None
    }
}

/// The same for any text, where a number is no cause for alarm. Gives the fault's offset too.
pub fn find_in_text(searcher: &Searcher<'_>, text: &str) -> Option<(usize, &'static str)> {
    if let Some(at) = text.find('\0') {
        return Some((
            at,
            "is binary, or changes its encoding: dump the codes as text",
        ));
    }
    // Elsewhere than at a line's start, such a word is more likely a hash than two codes.
    let mut at = 0;
    text.split_inclusive('\n').find_map(|line| {
        at += line.len();
        is_joined(searcher, line.trim(), "").then(|| (at - line.len(), RUN_TOGETHER))
    })
}

/// With nothing between it and the text before.
pub fn ends_with_code(searcher: &Searcher<'_>, cell: &str) -> bool {
    let starts = cell.char_indices().rev().take(LONGEST_CELL);
    has_hidden_code(searcher, cell, starts.map(|(at, _)| &cell[at..]))
}

/// With nothing between it and the text after.
pub fn starts_with_code(searcher: &Searcher<'_>, cell: &str) -> bool {
    let ends = cell.char_indices().take(LONGEST_CELL);
    has_hidden_code(searcher, cell, ends.map(|(at, _)| &cell[..at]))
}

/// Whether one of a cell's `parts` is a code that a search of the cell would not take.
fn has_hidden_code<'a>(
    searcher: &Searcher<'_>,
    cell: &str,
    parts: impl Iterator<Item = &'a str>,
) -> bool {
    let mut seen = searcher.hits(cell);
    seen.retain(|hit| hit.likelihood >= Likelihood::Embedded);
    let mut codes = parts.filter_map(|part| searcher.format.parse(part).ok());
    codes.any(|(code, _)| seen.iter().all(|hit| hit.code != code.as_str()))
}

/// A code with another code, or the heading, straight after it.
fn is_joined(searcher: &Searcher<'_>, cell: &str, heading: &str) -> bool {
    let format = searcher.format;
    let is_code = |text: &str| text.len() <= LONGEST_CELL && format.parse(text).is_ok();
    let before_heading = cell.strip_suffix(heading).filter(|_| !heading.is_empty());
    let halves = cell.split_at_checked(cell.len() / 2);
    let is_two_codes = halves.is_some_and(|(first, second)| {
        is_code(first)
            && is_code(second)
            && !first.ends_with(char::is_whitespace)
            && !second.starts_with(char::is_whitespace)
    });
    // The halves of `1823 V8VCJA53 PAID` fit too.
    (is_two_codes && !searcher.has_code(cell)) || before_heading.is_some_and(is_code)
}

/// Such as `2.83E+10` for `283146E5`, or `42` for `0042`.
fn is_code_as_number(format: &Format, cell: &str) -> bool {
    let is_number = cell.starts_with(|c: char| c.is_ascii_digit())
        && cell.replace(',', ".").parse::<f64>().is_ok();
    let (_, length) = format.lengths();
    is_number && (cell.contains("E+") || format.parse(&format!("{cell:0>length$}")).is_ok())
}

/// From `largest_exact` on a float has lost digits, so it is shown in a form that is no code.
pub fn number_as_text(number: f64, largest_exact: f64) -> String {
    match number.abs() < largest_exact {
        true => number.to_string(),
        false => format!("{number:.14E}").replace('E', "E+"),
    }
}
