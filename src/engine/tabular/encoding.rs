//! A text is decoded in one encoding. This refuses a text in which that would hide a code.

use super::input::{Input, unreadable};
use super::search::Likelihood::{Embedded, Faint, Fragment};
use super::search::{Hit, Searcher};
use super::text::{decode, for_each_piece, guess_encoding, sample};
use crate::error::Result;
use encoding_rs::{Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE};
use std::collections::HashSet;
use std::io::Read;

pub fn check(searcher: &Searcher<'_>, input: &mut Input) -> Result<()> {
    let encoding = guess_encoding(&sample(input.restart()?)?);
    match encoding == UTF_16LE || encoding == UTF_16BE {
        true => check_utf_16(searcher, input),
        false => check_other_readings(searcher, input, encoding),
    }
}

/// Text that was appended in another encoding is decoded as if it were Chinese, without a fault.
fn check_utf_16(searcher: &Searcher<'_>, input: &mut Input) -> Result<()> {
    let is_narrow = |line: &Line<'_>| has_narrow_code(searcher, line);
    let is_swapped = |line: &Line<'_>| has_swapped_text(searcher, line);
    if find_line(input.restart()?, is_narrow)?.is_some()
        || find_line(decode(input.restart()?)?, is_swapped)?.is_some()
    {
        let error = unreadable("it changes its encoding, as when files are joined");
        return Err(error.hint("Give its parts one by one."));
    }
    Ok(())
}

/// Whether the bytes of UTF-16 have a code in an encoding of one byte a letter.
fn has_narrow_code(searcher: &Searcher<'_>, line: &Line<'_>) -> bool {
    // UTF-16 has a zero byte beside each ASCII character, so narrow text is a run with none.
    let mut runs = line.bytes.rsplit(|&byte| byte == 0).enumerate();
    let may_be_code = |hit: &Hit| !matches!(hit.likelihood, Fragment | Faint);
    runs.any(|(from_end, run)| {
        // A bare code now and then passes for Chinese, and the end is where one is appended.
        let is_suspect = (line.is_last && from_end == 0) || !is_chinese(run);
        is_suspect && searcher.hits(&with_separators(run)).iter().any(may_be_code)
    })
}

/// Whether every second byte is the high byte of a symbol, or of a character from 一 on.
fn is_chinese(bytes: &[u8]) -> bool {
    let is_high = |byte: &u8| matches!(byte, 0x20..=0x2B | 0x30 | 0x31 | 0x4E..);
    (0..2).any(|first| bytes.iter().skip(first).step_by(2).all(is_high))
}

/// Whether decoded UTF-16 has a part that was read one byte off, or in the wrong order.
fn has_swapped_text(searcher: &Searcher<'_>, line: &Line<'_>) -> bool {
    let line = String::from_utf8_lossy(line.bytes);
    let swapped: String = line.chars().map(with_bytes_swapped).collect();
    // An ideographic space swaps to a zero.
    let is_code = |hit: &Hit| hit.code.contains(|c| c != '0');
    swapped.contains('\n') || searcher.hits(&swapped).iter().any(is_code)
}

/// The ASCII character that gives this one when its two bytes are swapped.
fn with_bytes_swapped(c: char) -> char {
    match u32::from(c).to_be_bytes() {
        // The first may have half of a byte order mark in place of its zero.
        [0, 0, high, 0 | 0xFE] if high.is_ascii() => char::from(high),
        _ => '?',
    }
}

/// The encoding is a guess from the text's start, and a wrong one spoils a code's dashes. In GBK a
/// character's second byte may be a letter, so it also swallows the letter after a no-break space.
fn check_other_readings(
    searcher: &Searcher<'_>,
    input: &mut Input,
    encoding: &'static Encoding,
) -> Result<()> {
    let loses_code = |line: &Line<'_>| hides_code(searcher, line.bytes, encoding);
    let Some(number) = find_line(input.restart()?, loses_code)? else {
        return Ok(());
    };
    let name = encoding.name();
    let fact = format!("it has a code here unless its encoding is {name}, as it seems to be");
    let error = unreadable(fact).at(format!("line {number}"));
    Err(error.hint("Save it as UTF-8."))
}

fn hides_code(searcher: &Searcher<'_>, line: &[u8], encoding: &'static Encoding) -> bool {
    if line.is_ascii() || (encoding == UTF_8 && str::from_utf8(line).is_ok()) {
        return false;
    }
    let (decoded, _) = encoding.decode_without_bom_handling(line);
    let seen: HashSet<_> = (searcher.hits(&decoded).into_iter().map(|hit| hit.code)).collect();
    let shows_unseen = |text: &str, may_be_embedded: bool| {
        searcher.hits(text).iter().any(|hit| {
            let is_embedded = may_be_embedded && hit.likelihood == Embedded;
            (searcher.is_convincing(hit) || is_embedded) && !seen.contains(&hit.code)
        })
    };
    let (plain, grouped) = (as_ascii(line), with_separators(line));
    shows_unseen(&plain, false)
        // In a sentence, a code with spaces in it is less than convincing.
        || (grouped != plain && shows_unseen(&grouped, true))
        // GBK passes for UTF-8 if the text starts with enough ASCII.
        || (encoding == UTF_8 && shows_unseen(&GBK.decode_without_bom_handling(line).0, false))
}

/// As [`as_ascii`], but with the dashes and spaces of Windows-1252, GBK and UTF-8.
fn with_separators(bytes: &[u8]) -> String {
    let runs = bytes.chunk_by(|one, next| one.is_ascii() == next.is_ascii());
    let text_of = |run: &[u8]| match run {
        b"\x96" | b"\x97" | b"\xAD" | b"\xA3\xAD" | b"\xA1\xAA" | b"\xE2\x80\x93" => "-".to_owned(),
        b"\xA0" | b"\xA1\xA1" | b"\xC2\xA0" => " ".to_owned(),
        _ => as_ascii(run),
    };
    runs.map(text_of).collect()
}

struct Line<'a> {
    bytes: &'a [u8],
    is_last: bool,
}

/// The number of the first line that `is_wanted`.
fn find_line(input: impl Read, is_wanted: impl Fn(&Line<'_>) -> bool) -> Result<Option<u64>> {
    let mut found = None;
    for_each_piece(input, |piece| {
        let lines = piece.bytes.split_inclusive(|&byte| byte == b'\n');
        let mut lines = (piece.first_line..).zip(lines).peekable();
        while let Some((number, bytes)) = lines.next().filter(|_| found.is_none()) {
            let is_last = piece.is_last && lines.peek().is_none();
            found = is_wanted(&Line { bytes, is_last }).then_some(number);
        }
        Ok(())
    })?;
    Ok(found)
}

/// Control bytes go too, or those of Cyrillic in UTF-16 would join its other bytes into words.
fn as_ascii(bytes: &[u8]) -> String {
    let char_of = |&byte: &u8| {
        char::from(if matches!(byte, b' '..=b'~') {
            byte
        } else {
            b'?'
        })
    };
    bytes.iter().map(char_of).collect()
}
