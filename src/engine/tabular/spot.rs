//! Where a value stands in a text that is no table, as far as that shows without knowing its grammar.

use crate::text::quoted;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const LONGEST_KEY: usize = 64;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    /// As in `"code": "…"`, `code=…` or `<code>…`.
    Key(String),
    Quoted,
    Unquoted,
}

impl Spot {
    /// `before` is the text up to the value.
    pub fn after(before: &str) -> Self {
        match key_ending(before) {
            Some(key) => Self::Key(key.to_owned()),
            None if before.ends_with(QUOTES) => Self::Quoted,
            None => Self::Unquoted,
        }
    }

    pub fn is_key(&self) -> bool {
        matches!(self, Self::Key(_))
    }

    /// What the user calls it, to choose it.
    pub fn name(&self) -> &str {
        match self {
            Self::Key(key) => key,
            Self::Quoted => "quoted",
            Self::Unquoted => "unquoted",
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Key(key) => format!("after the key {}", quoted(key)),
            _ => format!("in {} text", self.name()),
        }
    }
}

/// It reads backwards: the value's quote, a space, the sign, the key's quote, and the key.
fn key_ending(text: &str) -> Option<&str> {
    let text = text.trim_end_matches(QUOTES);
    let text = text.strip_suffix(' ').unwrap_or(text);
    let text = text.strip_suffix([':', '=', '>'])?;
    let text = text.trim_end_matches(|c| c == ' ' || c == '=' || QUOTES.contains(&c));
    let backwards = text.char_indices().rev().take(LONGEST_KEY);
    let in_key = backwards.take_while(|(_, c)| c.is_alphanumeric() || *c == '_');
    let (start, first) = in_key.last()?;
    first.is_alphabetic().then(|| &text[start..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_before_a_value_is_found_in_any_grammar() {
        for (before, name) in [
            (r#"{"id": 7, "verify_code": ""#, "verify_code"),
            ("GET /r?id=7&code=", "code"),
            ("<row><核销码>", "核销码"),
            ("'code' => '", "code"),
            ("(7,'", "quoted"),
            ("10:00:", "unquoted"),
        ] {
            assert_eq!(Spot::after(before).name(), name);
        }
    }
}
