//! A text is decoded in one encoding. This refuses a text in which that would hide a code.

use super::input::{Input, unreadable};
use super::search::Likelihood::{Faint, Fragment};
use super::search::{Hit, Searcher};
use super::text::{decode, for_each_piece, guess_encoding, sample};
use crate::error::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::collections::HashSet;
use std::io::Read;

/// It starts a file, and so stands where two were joined.
const BYTE_ORDER_MARK: char = '\u{FEFF}';

pub fn check(searcher: &Searcher<'_>, input: &mut Input) -> Result<()> {
    let encoding = guess_encoding(&sample(input.restart()?)?);
    if encoding == UTF_8 || encoding.is_single_byte() {
        Ok(())
    } else if encoding == UTF_16LE || encoding == UTF_16BE {
        check_utf_16(searcher, input)
    } else {
        check_double_byte(searcher, input, encoding)
    }
}

/// Text that was appended in another encoding is decoded as if it were Chinese, without a fault.
fn check_utf_16(searcher: &Searcher<'_>, input: &mut Input) -> Result<()> {
    const FACT: &str = "it changes its encoding here, as when files are joined";
    const WAY_OUT: &str = "Give its parts one by one.";
    // Chinese often gives a word that fits, but hardly ever more.
    let may_be_code = |hit: &Hit| !matches!(hit.likelihood, Fragment | Faint);
    refuse_line(input.restart()?, FACT, WAY_OUT, |line, is_last| {
        // UTF-16 has a zero byte beside each ASCII character, so the first may be a line feed's.
        let narrow_end = line.rsplit(|&byte| byte == 0).next().unwrap_or(line);
        let is_all_narrow = narrow_end.len() + 1 >= line.len();
        (is_all_narrow || is_last) && searcher.hits(&as_ascii(narrow_end)).iter().any(may_be_code)
    })?;
    refuse_line(decode(input.restart()?)?, FACT, WAY_OUT, |line, _| {
        let line = String::from_utf8_lossy(line);
        let swapped: String = line.chars().map(with_bytes_swapped).collect();
        // An ideographic space swaps to a zero.
        let is_code = |hit: &Hit| hit.code.contains(|c| c != '0');
        let mut marks = line.match_indices(BYTE_ORDER_MARK);
        marks.any(|(at, _)| line[..at].ends_with(|c: char| !c.is_ascii() && c != BYTE_ORDER_MARK))
            || swapped.contains('\n')
            || searcher.hits(&swapped).iter().any(is_code)
    })
}

/// The ASCII character that gives this one when UTF-16 is read one byte off, or in the wrong order.
fn with_bytes_swapped(c: char) -> char {
    match u32::from(c).to_be_bytes() {
        // The first may have half of a byte order mark in place of its zero.
        [0, 0, high, 0 | 0xFE] if high.is_ascii() => char::from(high),
        _ => '?',
    }
}

/// In GBK and its kin a character's second byte may be a letter, so Western text that is taken for
/// them loses the letter after a no-break space or an accent.
fn check_double_byte(
    searcher: &Searcher<'_>,
    input: &mut Input,
    encoding: &'static Encoding,
) -> Result<()> {
    let name = encoding.name();
    let fact = format!("it has a code here unless its encoding is {name}, as it seems to be");
    refuse_line(input.restart()?, &fact, "Save it as UTF-8.", |line, _| {
        if line.is_ascii() {
            return false;
        }
        let (decoded, _) = encoding.decode_without_bom_handling(line);
        let hits = searcher.hits(&decoded);
        let seen: HashSet<_> = hits.iter().map(|hit| &hit.code).collect();
        let is_lost = |hit: &Hit| searcher.is_convincing(hit) && !seen.contains(&hit.code);
        searcher.hits(&as_ascii(line)).iter().any(is_lost)
    })
}

/// Fails at the first line that `is_at_fault`, which is also told whether it is a piece's last.
fn refuse_line(
    input: impl Read,
    fact: &str,
    way_out: &str,
    is_at_fault: impl Fn(&[u8], bool) -> bool,
) -> Result<()> {
    for_each_piece(input, |first_line, piece| {
        let lines = piece.split_inclusive(|&byte| byte == b'\n');
        let mut lines = (first_line..).zip(lines).peekable();
        while let Some((number, line)) = lines.next() {
            if is_at_fault(line, lines.peek().is_none()) {
                return Err(unreadable(fact).at(format!("line {number}")).hint(way_out));
            }
        }
        Ok(())
    })
}

fn as_ascii(bytes: &[u8]) -> String {
    let char_of = |&byte: &u8| char::from(if byte.is_ascii() { byte } else { b'?' });
    bytes.iter().map(char_of).collect()
}
