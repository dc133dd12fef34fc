//! Undoing the escapes of URLs, HTML, quoted strings and terminals, which may stand in or before a code.

use std::borrow::Cow;

/// The characters that an escape starts with.
const SIGNS: [char; 5] = ['%', '+', '\\', '&', '\x1B'];
/// Text is escaped once more for each wrapping, as a URL in a URL in a JSON string is.
const MAX_WRAPPINGS: usize = 4;

/// `is_literal` is given the text from a sign on, and can say that it is no escape.
pub fn unescape(text: &str, is_literal: impl Fn(&str) -> bool) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_WRAPPINGS {
        match unescape_once(&text, &is_literal) {
            Some(plainer) => text = Cow::Owned(plainer),
            None => break,
        }
    }
    text
}

/// Whether it starts with an escape that has letters or digits in it, which may be a code's instead.
pub fn is_ambiguous_escape(text: &str) -> bool {
    text.starts_with(['%', '\\']) && escape_at("", text).is_some()
}

/// `None` for text that has no escapes.
fn unescape_once(text: &str, is_literal: impl Fn(&str) -> bool) -> Option<String> {
    let (mut bytes, mut copied) = (Vec::new(), 0);
    for (at, _) in text.match_indices(SIGNS) {
        let (before, rest) = text.split_at(at);
        let escape = (at >= copied).then(|| escape_at(before, rest)).flatten();
        let Some((length, meaning)) = escape.filter(|_| !is_literal(rest)) else {
            continue;
        };
        bytes.extend(text[copied..at].bytes());
        // A tab parts words as any of these would, and keeps the lines' numbers.
        let tame = |byte: u8| if byte.is_ascii_control() { b'\t' } else { byte };
        bytes.extend(meaning.into_iter().map(tame));
        copied = at + length;
    }
    (copied > 0).then(|| String::from_utf8_lossy(&bytes).into_owned() + &text[copied..])
}

/// The length of the escape that `text` starts with, and the bytes of UTF-8 that it stands for.
fn escape_at(before: &str, text: &str) -> Option<(usize, Vec<u8>)> {
    let hex = |start: usize, end: usize| {
        let digits = text
            .get(start..end)
            .filter(|digits| !digits.starts_with('+'));
        u32::from_str_radix(digits?, 16).ok()
    };
    Some(match text.as_bytes() {
        [b'%', ..] => (3, vec![hex(1, 3)? as u8]),
        [b'+', ..] if !ends_with_time_or_fraction(before) => (1, vec![b' ']),
        [b'\\', b'x', ..] => (4, vec![hex(2, 4)? as u8]),
        [b'\\', b'u', ..] => {
            // Half of a surrogate pair is no character, and no part of a code.
            let c = char::from_u32(hex(2, 6)?).unwrap_or(char::REPLACEMENT_CHARACTER);
            (6, c.to_string().into_bytes())
        }
        [b'\\', b'a' | b'b' | b't' | b'n' | b'r', ..] => (2, vec![b'\t']),
        [b'\\', sign, ..] if sign.is_ascii_punctuation() => (2, vec![*sign]),
        [b'&', name @ ..] => {
            let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
            let entity = text.get(..name.iter().take_while(is_in_name).count() + 2)?;
            let meaning = html_escape::decode_html_entities(entity);
            (meaning != entity).then(|| (entity.len(), meaning.as_bytes().to_vec()))?
        }
        // A terminal's change of colour takes no room, and may stand inside a code.
        [0x1B, b'[', rest @ ..] => {
            let is_setting = |byte: &u8| matches!(byte, b'0'..=b'9' | b';');
            let letter = rest.iter().position(|byte| !is_setting(byte))?;
            match rest[letter] {
                b'm' | b'K' => (letter + 3, Vec::new()),
                other => (other.is_ascii_alphabetic()).then(|| (letter + 3, vec![b'\t']))?,
            }
        }
        _ => return None,
    })
}

/// After those a `+` starts a time zone or an exponent, where in a URL it stands for a space.
fn ends_with_time_or_fraction(text: &str) -> bool {
    let before_digits = text.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'E');
    let before_point = before_digits.strip_suffix(['.', ':']);
    before_point.is_some_and(|text| text.ends_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_undone_and_other_text_is_kept() {
        for (text, expected) in [
            ("a%2Db%252Dc+d", "a-b-c d"),
            ("%E6%A0%B8\\xe9\\x94\\x80\\u7801", "核销码"),
            ("a&#45;b&amp;#x2D;c&ndash;&quot;", "a-b-c–\""),
            ("a\\nb\\\\u002Dc\\-%00", "a\tb-c-\t"),
            ("\x1B[1;32mo\x1B[m\x1B[Kk\x1B[5C", "ok\t"),
        ] {
            assert_eq!(unescape(text, |_| false), expected);
        }
        for text in [
            "50% off, R&D; &K81C28XP;",
            "10:00:02+08 2.83E+10",
            "\\u码 %码 &码 \\",
        ] {
            assert_eq!(unescape(text, |_| false), text);
        }
    }
}
