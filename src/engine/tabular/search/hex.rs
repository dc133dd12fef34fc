//! The values of a binary column, which databases print in hex: `0x4B38314332385850`.

use super::Searcher;
use std::borrow::Cow;

/// What says that hex digits follow, and what takes its place. Unmarked digits may as well be an id.
const MARKS: [(&str, &str); 6] = [
    ("0x", "'"),
    ("x'", "'"),
    ("X'", "'"),
    ("\\\\x", ""),
    ("\\x", ""),
    ("hexBinary\">", ">"),
];

/// Only a value with a hit is decoded, as the `\x22` before a code may be an escaped quote.
pub fn undo_hex<'t>(searcher: &Searcher<'_>, text: &'t str) -> Cow<'t, str> {
    let (mut plain, mut copied, mut next) = (String::new(), 0, 0);
    for digits in text.as_bytes().split(|byte| !byte.is_ascii_hexdigit()) {
        let (start, end) = (next, next + digits.len());
        next = end + 1;
        if digits.len() >= 2 * searcher.lengths.0
            && let Some((mark, opening)) = MARKS
                .iter()
                .find(|(mark, _)| text[copied..start].ends_with(mark))
            && let Some(value) = decode(&text[start..end])
            && has_a_hit(searcher, &value)
        {
            plain.extend([&text[copied..start - mark.len()], opening, &value]);
            copied = end;
        }
    }
    match copied {
        0 => text.into(),
        _ => (plain + &text[copied..]).into(),
    }
}

/// In bytes that are no text, such as a picture's, much would fit by chance that is not as issued.
fn has_a_hit(searcher: &Searcher<'_>, value: &str) -> bool {
    let is_text = !value.contains(char::REPLACEMENT_CHARACTER);
    let hits = searcher.hits(value);
    hits.iter().any(|hit| is_text || value.contains(&hit.code))
}

/// `None` for an odd number of digits.
fn decode(digits: &str) -> Option<String> {
    let byte_at = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let bytes = (0..digits.len()).step_by(2).map(byte_at);
    let bytes: Vec<u8> = bytes.collect::<Option<_>>()?;
    let text = String::from_utf8_lossy(&bytes);
    // MySQL pads a value to its column's width with zeros.
    Some(text.trim_end_matches('\0').to_owned())
}
