//! Refusing a text whose bytes show a code that its decoding does not.
//!
//! UTF-16 makes Chinese of any text that was appended in another encoding. GBK, which may be a wrong
//! guess, makes one character of a no-break space or a dash and the letter after it.

use super::input::{Input, unreadable};
use super::search::{Grade, Hit, Searcher};
use super::text::{decode, for_each_line};
use crate::error::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::collections::HashSet;

pub fn check(
    searcher: &Searcher<'_>,
    input: &mut Input,
    encoding: &'static Encoding,
) -> Result<()> {
    let refuse_if = |hides_code: bool, line: u64| {
        let name = encoding.name();
        let fact = || format!("it changes its encoding here, or is not the {name} that it seems");
        let hint = "Save it as UTF-8. If it was joined from several files, give those.";
        match hides_code {
            true => Err(unreadable(fact()).at(format!("line {line}")).hint(hint)),
            false => Ok(()),
        }
    };
    if encoding == UTF_16LE || encoding == UTF_16BE {
        for_each_line(input.restart()?, |line, bytes| {
            refuse_if(has_narrow_code(searcher, bytes), line)
        })?;
        for_each_line(decode(input.restart()?, encoding), |line, bytes| {
            refuse_if(has_swapped_text(searcher, bytes), line)
        })?;
    } else if encoding != UTF_8 && !encoding.is_single_byte() {
        for_each_line(input.restart()?, |line, bytes| {
            refuse_if(
                !bytes.is_ascii() && swallows_code(searcher, bytes, encoding),
                line,
            )
        })?;
    }
    Ok(())
}

fn swallows_code(searcher: &Searcher<'_>, line: &[u8], encoding: &'static Encoding) -> bool {
    let decoded = encoding.decode_without_bom_handling(line).0;
    let seen: HashSet<_> = (searcher.hits(&decoded).into_iter().map(|hit| hit.code)).collect();
    let is_lost = |hit: &Hit| hit.may_be_code() && !seen.contains(&hit.code);
    plain_hits(searcher, line).iter().any(is_lost)
}

/// UTF-16 has a zero byte beside each ASCII character, so other text is a run of bytes with none.
fn has_narrow_code(searcher: &Searcher<'_>, line: &[u8]) -> bool {
    let is_high_byte = |byte: &u8| matches!(byte, 0x20..=0x2B | 0x30 | 0x31 | 0x4E..);
    let is_chinese = |run: &[u8]| (0..2).any(|at| run.iter().skip(at).step_by(2).all(is_high_byte));
    let runs = line.split(|&byte| byte == 0).filter(|run| !is_chinese(run));
    let mut hits = runs.flat_map(|run| plain_hits(searcher, run));
    hits.any(|hit| hit.grade != Grade::Faint)
}

/// Whether decoded UTF-16 has a part that was read one byte off, or in the wrong order.
fn has_swapped_text(searcher: &Searcher<'_>, line: &[u8]) -> bool {
    let swap = |unit: u16| u8::try_from(unit.swap_bytes()).unwrap_or(b'?');
    let swapped = Vec::from_iter(String::from_utf8_lossy(line).encode_utf16().map(swap));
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
