//! Where in a line a value stands, as far as that shows without knowing the file's grammar.

const QUOTES: [char; 3] = ['"', '\'', '`'];
const LONGEST_KEY: usize = 64;

pub struct Place {
    /// As in `"code": "…"`, `code=…` or `<code>…`.
    pub key: Option<String>,
    pub is_quoted: bool,
}

impl Place {
    /// `before` is the line up to the value.
    pub fn after(before: &str) -> Self {
        Self {
            key: key_ending(before).map(str::to_owned),
            is_quoted: before.ends_with(QUOTES),
        }
    }
}

/// It reads backwards: the value's quote, spaces, the sign, the key's quote, and the key.
fn key_ending(text: &str) -> Option<&str> {
    let text = text.trim_end_matches(QUOTES);
    let text = text.trim_end_matches(' ');
    let text = text.strip_suffix([':', '=', '>'])?;
    let text = text.trim_end_matches([' ', '=']);
    let joiners = if text.ends_with(QUOTES) { "_- " } else { "_-" };
    let text = text.trim_end_matches(QUOTES);
    let backwards = text.char_indices().rev().take(LONGEST_KEY);
    let in_key = backwards.take_while(|(_, c)| c.is_alphanumeric() || joiners.contains(*c));
    let (start, _) = in_key.last()?;
    let key = text[start..].trim_matches(['-', ' ']);
    key.starts_with(char::is_alphabetic).then_some(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_before_a_value_is_found_in_any_grammar() {
        for (before, key) in [
            (r#"{"id": 7, "verify_code": ""#, Some("verify_code")),
            ("GET /r?id=7&code=", Some("code")),
            ("<row><核销码>", Some("核销码")),
            ("'code' => '", Some("code")),
            (r#"{"store code": "#, Some("store code")),
            ("redeem --store-code=", Some("store-code")),
            ("(7,'", None),
            ("10:00:", None),
        ] {
            assert_eq!(key_ending(before), key);
        }
    }
}
