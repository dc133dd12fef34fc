//! Codes that a text's bytes show, and its decoding does not.
//!
//! UTF-16 makes Chinese of any text that was appended in another encoding. GBK, which may be a wrong
//! guess, makes one character of a no-break space or a dash and the letter after it.

use super::spoiled::is_long_enough;
use super::{Grade, Hit, Searcher};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// `text` was decoded from `encoding`.
pub fn hides_code(searcher: &Searcher<'_>, text: &str, encoding: &'static Encoding) -> bool {
    let wide = |split: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(split));
    if encoding == UTF_8 || encoding.is_single_byte() || text.is_ascii() {
        false
    } else if encoding == UTF_16LE {
        has_narrow_code(searcher, &wide(u16::to_le_bytes)) || has_swapped_text(searcher, text)
    } else if encoding == UTF_16BE {
        has_narrow_code(searcher, &wide(u16::to_be_bytes)) || has_swapped_text(searcher, text)
    } else {
        let seen =
            hashbrown::HashSet::<_>::from_iter(searcher.hits(text).into_iter().map(|hit| hit.code));
        let hits = plain_hits(searcher, &encoding.encode(text).0);
        hits.iter()
            .any(|hit| hit.may_be_code() && !seen.contains(&hit.code))
    }
}

/// UTF-16 has a zero byte beside each ASCII character, so other text is a run of bytes with none.
fn has_narrow_code(searcher: &Searcher<'_>, bytes: &[u8]) -> bool {
    let is_high_byte = |byte: &u8| matches!(byte, 0x20..=0x2B | 0x30 | 0x31 | 0x4E..);
    let is_chinese = |run: &[u8]| (0..2).any(|at| run.iter().skip(at).step_by(2).all(is_high_byte));
    let is_code = |run: &[u8]| searcher.is_as_issued(&String::from_utf8_lossy(run));
    let mut runs = bytes
        .split(|&byte| byte == 0 || byte == b'\n')
        .filter(|run| !is_chinese(run) || is_code(run));
    runs.any(|run| {
        // An odd byte at the end, which may be a code's last, was decoded to U+FFFD.
        let is_cut = run.ends_with(&[0xFD, 0xFF]) || run.ends_with(&[0xFF, 0xFD]);
        (is_cut && is_long_enough(searcher, &String::from_utf8_lossy(run)))
            || plain_hits(searcher, run)
                .iter()
                .any(|hit| hit.grade != Grade::Faint)
    })
}

/// Whether decoded UTF-16 has a part that was read one byte off, or in the wrong order.
fn has_swapped_text(searcher: &Searcher<'_>, text: &str) -> bool {
    let swap = |unit: u16| u8::try_from(unit.swap_bytes()).unwrap_or(b'?');
    let swapped = Vec::from_iter(text.encode_utf16().map(swap));
    // An ideographic space swaps to a zero.
    let is_code = |hit: &Hit| hit.code.contains(|c| c != '0');
    swapped.contains(&b'\n') || plain_hits(searcher, &swapped).iter().any(is_code)
}

/// Reads one character a byte, and of those only what a code may have.
fn plain_hits(searcher: &Searcher<'_>, bytes: &[u8]) -> Vec<Hit> {
    let text = WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let is_foreign = |c: char| !matches!(c, ' '..='~' | '\u{A0}' | '–' | '—');
    searcher.hits(&text.replace(is_foreign, "?"))
}
