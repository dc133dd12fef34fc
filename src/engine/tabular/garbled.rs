//! Codes that a file's history has garbled. They can't be read, so their row must not be skipped.

use super::input::{Input, unreadable};
use super::search::{Hit, Likelihood, Searcher};
use super::text::{for_each_piece, guess_encoding, sample};
use crate::error::Result;
use crate::format::Format;
use encoding_rs::UTF_8;
use std::collections::HashSet;

pub const TURNED_INTO_A_NUMBER: &str =
    "looks like a code that a spreadsheet turned into a number: export the column as text";
pub const FORMULA: &str = "is a formula with no value: open the file in a spreadsheet, and save it";

/// Longer than any code, however it is typed.
const LONGEST_CELL: usize = 400;
/// Fewer bytes of Chinese text are too often all printable.
const SHORTEST_LINE: usize = 8;
const CHANGES_ENCODING: &str = "is where the file changes its encoding: give its parts one by one";
pub const RUN_TOGETHER: &str =
    "is two lines run together, as when files are joined: put a line break between";

/// How a cell that is no code came to hide some, and the way out, in words to follow the cell.
///
/// This is asked only of cells about to be passed over, where a false alarm costs little.
pub fn diagnose(searcher: &Searcher<'_>, cell: &str, heading: &str) -> Option<&'static str> {
    let format = searcher.format;
    if cell.is_empty() {
        None
    } else if is_misread_as_utf_16(searcher, cell) {
        Some(CHANGES_ENCODING)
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
    if is_misread_as_utf_16(searcher, text) {
        return Some((0, CHANGES_ENCODING));
    }
    // Elsewhere than at a line's start, such a word is more likely a hash than two codes.
    let mut at = 0;
    text.split_inclusive('\n').find_map(|line| {
        at += line.len();
        is_joined(searcher, line.trim(), "").then(|| (at - line.len(), RUN_TOGETHER))
    })
}

/// In GBK and its kin a character's second byte may be a letter, so Western text that is taken for
/// them loses the letter after a no-break space or an accent. This refuses a file whose code would.
pub fn check_encoding(searcher: &Searcher<'_>, input: &mut Input) -> Result<()> {
    let encoding = guess_encoding(&sample(input.restart()?)?);
    if encoding.output_encoding() == UTF_8 || encoding.is_single_byte() {
        return Ok(());
    }
    let loses_code = |bytes: &[u8]| {
        let (decoded, _) = encoding.decode_without_bom_handling(bytes);
        let seen: HashSet<_> = searcher
            .hits(&decoded)
            .into_iter()
            .map(|hit| hit.code)
            .collect();
        let is_lost = |hit: &Hit| searcher.is_convincing(hit) && !seen.contains(&hit.code);
        let as_ascii = |&byte: &u8| char::from(if byte.is_ascii() { byte } else { b'?' });
        let undecoded: String = bytes.iter().map(as_ascii).collect();
        searcher.find(&undecoded).iter().any(is_lost)
    };
    for_each_piece(input.restart()?, |first_line, piece| {
        let mut lines = (first_line..).zip(piece.split(|&byte| byte == b'\n'));
        let Some((line, _)) = lines.find(|(_, text)| !text.is_ascii() && loses_code(text)) else {
            return Ok(());
        };
        let name = encoding.name();
        let fact = format!("it has a code here unless its encoding is {name}, as it seems to be");
        let error = unreadable(fact).at(format!("line {line}"));
        Err(error.hint("Save it as UTF-8."))
    })
}

/// Whether lines of single bytes, with codes on them, were decoded in pairs.
fn is_misread_as_utf_16(searcher: &Searcher<'_>, text: &str) -> bool {
    // An odd last byte, which may be part of a code, is decoded as a replacement character.
    let whole_pairs = text.trim_end().strip_suffix('\u{FFFD}');
    let hides_codes = |split: fn(u16) -> [u8; 2]| {
        let units = whole_pairs.unwrap_or(text).encode_utf16();
        let bytes: Vec<u8> = units.filter(|unit| *unit > 0xFF).flat_map(split).collect();
        let is_plain = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let is_a_line = bytes.len() >= SHORTEST_LINE && bytes.iter().all(is_plain);
        let has_code = || searcher.has_code(&String::from_utf8_lossy(&bytes));
        (is_a_line && whole_pairs.is_some())
            || ((is_a_line || bytes.contains(&b'\n')) && has_code())
    };
    !text.is_ascii() && (hides_codes(u16::to_le_bytes) || hides_codes(u16::to_be_bytes))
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
