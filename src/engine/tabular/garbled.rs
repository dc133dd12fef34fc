//! Codes that a file's history has garbled. They can't be read, so their row must not be skipped.

use super::cell::{is_formula, is_mangled_number};
use super::search::Searcher;
use crate::format::{Fault, Format};

pub const TURNED_INTO_A_NUMBER: &str =
    "looks like a code that a spreadsheet turned into a number: export the column as text";
pub const RUN_TOGETHER: &str =
    "is two lines run together, as when files are joined: put a line break between";

/// Longer than any code, however it is typed.
const LONGEST_CELL: usize = 400;

/// How a cell that is no code came to hide some, and the way out, in words to follow the cell.
pub fn diagnose(searcher: &Searcher<'_>, cell: &str, heading: &str) -> Option<&'static str> {
    let before_heading = cell.strip_suffix(heading).filter(|_| !heading.is_empty());
    let is_code_and_heading = before_heading.is_some_and(|text| is_code(searcher.format, text));
    if is_code_and_heading || is_two_codes(searcher, cell) {
        Some(RUN_TOGETHER)
    } else if is_code_as_number(searcher.format, cell)
        || (!cell.contains(' ') && has_rounded_number(cell))
    {
        Some(TURNED_INTO_A_NUMBER)
    } else {
        None
    }
}

/// What is wrong with a cell that hides no code for certain, in words to follow the cell.
pub fn explain(format: &Format, cell: &str, fault: &Fault) -> String {
    // A count in a row of totals is far shorter than any code.
    if is_mangled_number(format, cell) && cell.len() + 2 >= format.lengths().0 {
        TURNED_INTO_A_NUMBER.into()
    } else if is_formula(cell) {
        "is a formula with no value: open the file in a spreadsheet, and save it".into()
    } else {
        format!("is not a code: {fault}")
    }
}

fn is_code(format: &Format, text: &str) -> bool {
    text.len() <= LONGEST_CELL && format.parse(text).is_ok()
}

pub fn starts_with_code(format: &Format, cell: &str) -> bool {
    (cell.char_indices()).any(|(at, _)| is_code(format, &cell[..at]))
}

pub fn ends_with_code(format: &Format, cell: &str) -> bool {
    (cell.char_indices()).any(|(at, _)| is_code(format, &cell[at..]))
}

/// With nothing between them.
pub fn is_two_codes(searcher: &Searcher<'_>, text: &str) -> bool {
    let Some((first, second)) = text.split_at_checked(text.len() / 2) else {
        return false;
    };
    let is_whole_code = |half: &str| half.trim() == half && is_code(searcher.format, half);
    // The halves of `1823 V8VCJA53 PAID` fit too.
    is_whole_code(first) && is_whole_code(second) && !searcher.has_code(text)
}

/// Whether any text has a number such as `2.83E+10`, which a spreadsheet may have made of a code.
pub fn has_rounded_number(text: &str) -> bool {
    // Java prints `1.5E+2`, where a spreadsheet would give two digits.
    let is_rounded = |word: &str| {
        let parts = word.split_once("E+");
        parts.is_some_and(|(digits, power)| digits.contains('.') && power.len() > 1)
            && word.parse::<f64>().is_ok()
    };
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '+');
    text.contains("E+") && text.split(|c| !is_in_word(c)).any(is_rounded)
}

/// Such as `2.83E+10` for `283146E5`, or `42` for `0042`.
fn is_code_as_number(format: &Format, cell: &str) -> bool {
    let is_number = cell.starts_with(|c: char| c.is_ascii_digit())
        && cell.replace(',', ".").parse::<f64>().is_ok();
    let (_, length) = format.lengths();
    let has_lost_zeros = || !is_code(format, cell) && is_code(format, &format!("{cell:0>length$}"));
    is_number && (cell.contains("E+") || has_lost_zeros())
}

/// From `largest_exact` on a float has lost digits, so it is shown in a form that is no code.
pub fn number_as_text(number: f64, largest_exact: f64) -> String {
    match number.abs() < largest_exact {
        true => number.to_string(),
        false => format!("{number:.14E}").replace('E', "E+"),
    }
}
