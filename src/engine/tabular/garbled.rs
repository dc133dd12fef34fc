//! Codes that a file's history has garbled. They can't be read, so their row must not be skipped.

use super::search::Searcher;
use crate::format::Format;

pub const TURNED_INTO_A_NUMBER: &str =
    "looks like a code that a spreadsheet turned into a number: export the column as text";

/// How a cell that is no code came to hide some, and the way out, in words to follow the cell.
///
/// This is asked only of cells about to be passed over, where a false alarm costs little.
pub fn diagnose(
    format: &Format,
    searcher: &Searcher<'_>,
    cell: &str,
    heading: Option<&str>,
) -> Option<&'static str> {
    let has_codes = |text: &str| searcher.search(text).codes > 0;
    if misread_as_utf_16(cell).iter().any(|text| has_codes(text)) {
        Some("is where the file changes its encoding: import its parts one by one")
    } else if cell.contains('\\') && has_codes(&unescaped(cell)) {
        Some("has a code beside an escape such as \\t: trim the codes when you dump them")
    } else if is_joined(format, cell, heading) {
        Some("is two lines run together, as when files are joined: put a line break between")
    } else if is_code_as_number(format, cell) {
        Some(TURNED_INTO_A_NUMBER)
    } else {
        None
    }
}

/// Lines of single bytes that were decoded in pairs, taken apart again in both byte orders.
fn misread_as_utf_16(cell: &str) -> Vec<String> {
    let pairs: Vec<u16> = cell.encode_utf16().filter(|unit| *unit > 0xFF).collect();
    let take_apart = |split: fn(u16) -> [u8; 2]| {
        let bytes: Vec<u8> = pairs.iter().copied().flat_map(split).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let readings = [u16::to_le_bytes, u16::to_be_bytes].map(take_apart);
    readings
        .into_iter()
        .filter(|text| text.contains('\n'))
        .collect()
}

fn unescaped(cell: &str) -> String {
    let escapes = ["\\t", "\\n", "\\r", "\\0"];
    escapes
        .iter()
        .fold(cell.to_owned(), |text, escape| text.replace(escape, "\n"))
}

/// A code with another code, or the heading, straight after it.
fn is_joined(format: &Format, cell: &str, heading: Option<&str>) -> bool {
    let is_code = |text: &str| format.parse(text).is_ok();
    let before_heading = heading.and_then(|heading| cell.strip_suffix(heading));
    let halves = cell.split_at_checked(cell.len() / 2);
    let is_two_codes = halves.is_some_and(|(first, second)| is_code(first) && is_code(second));
    is_two_codes || before_heading.is_some_and(is_code)
}

/// Such as `2.83E+10` for `283146E5`, or `42` for `0042`.
fn is_code_as_number(format: &Format, cell: &str) -> bool {
    let is_number = cell.starts_with(|c: char| c.is_ascii_digit())
        && cell.replace(',', ".").parse::<f64>().is_ok();
    let (_, length) = format.lengths();
    is_number && (cell.contains("E+") || format.parse(&format!("{cell:0>length$}")).is_ok())
}
