//! Undoing the escapes of URLs, HTML, quoted strings and terminals, which may stand in or before a code.

/// The characters that an escape starts with.
pub const SIGNS: [char; 5] = ['%', '+', '\\', '&', '\x1B'];
/// Text is escaped once more for each wrapping, as a URL in a URL in a JSON string is.
const MAX_WRAPPINGS: usize = 4;

/// Undoes those that start with one of the `signs`. `None` for text that has none.
pub fn unescape(text: &str, signs: &[char]) -> Option<String> {
    let once = |text: &str| unescape_once(text, signs);
    let steps = std::iter::successors(once(text), |text| once(text));
    steps.take(MAX_WRAPPINGS).last()
}

fn unescape_once(text: &str, signs: &[char]) -> Option<String> {
    let (mut bytes, mut copied) = (Vec::new(), 0);
    for (at, _) in text.match_indices(signs) {
        if let Some((length, meaning)) = escape_at(&text[at..]).filter(|_| at >= copied) {
            bytes.extend(text[copied..at].bytes());
            // A tab parts words as any of these would.
            let tame = |byte: u8| if byte.is_ascii_control() { b'\t' } else { byte };
            bytes.extend(meaning.into_iter().map(tame));
            copied = at + length;
        }
    }
    (copied > 0).then(|| String::from_utf8_lossy(&bytes).into_owned() + &text[copied..])
}

/// The length of the escape that `text` starts with, and the bytes of UTF-8 that it stands for.
fn escape_at(text: &str) -> Option<(usize, Vec<u8>)> {
    let number = |start, end, radix| u32::from_str_radix(text.get(start..end)?, radix).ok();
    Some(match text.as_bytes() {
        [b'\\' | b'%', b'u', ..] => {
            // Half of a surrogate pair is no character, and no part of a code.
            let c = char::from_u32(number(2, 6, 16)?).unwrap_or('?');
            (6, c.to_string().into_bytes())
        }
        [b'%', ..] => (3, vec![number(1, 3, 16)? as u8]),
        [b'+', ..] => (1, vec![b' ']),
        [b'\\', b'x', ..] => (4, vec![number(2, 4, 16)? as u8]),
        [b'\\', b'0'..=b'3', ..] => (4, vec![number(1, 4, 8)? as u8]),
        [b'\\', b'a' | b'b' | b't' | b'n' | b'r', ..] => (2, vec![b'\t']),
        [b'\\', sign, ..] if sign.is_ascii_punctuation() => (2, vec![*sign]),
        [b'&', name @ ..] => {
            let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'#';
            let entity = text.get(..name.iter().take_while(is_in_name).count() + 2)?;
            let meaning = html_escape::decode_html_entities(entity);
            (meaning != entity).then(|| (entity.len(), meaning.as_bytes().to_vec()))?
        }
        // A terminal's change of colour may stand before a code, or inside it, as a space may.
        [0x1B, b'[', rest @ ..] => {
            let letter = rest
                .iter()
                .position(|byte| !b"0123456789;".contains(byte))?;
            (rest[letter].is_ascii_alphabetic()).then(|| (letter + 3, vec![b' ']))?
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_are_undone_and_other_text_is_kept() {
        for (text, expected) in [
            ("a%2Db%252Dc+d%u2013", "a-b-c d–"),
            ("%E6%A0%B8\\xe9\\x94\\x80\\u7801", "核销码"),
            ("a&#45;b&amp;#x2D;c&ndash;&quot;", "a-b-c–\""),
            ("a\\nb\\\\u002Dc\\-%00\\055", "a\tb-c-\t-"),
            ("\x1B[1;32mok\x1B[K", " ok "),
        ] {
            assert_eq!(unescape(text, &SIGNS).unwrap(), expected);
        }
        for text in ["50% off, R&D; &K81C28XP;", "\\u码 %码 &码 \\"] {
            assert_eq!(unescape(text, &SIGNS), None);
        }
    }
}
