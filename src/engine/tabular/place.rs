//! Where in a file a value stands, as far as that shows without knowing the file's grammar.

const QUOTES: [char; 3] = ['"', '\'', '`'];
const LONGEST_KEY: usize = 64;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Counted from 0.
    Column(usize),
    /// As in `"code": "…"`, `code=…` or `<code>…`.
    Key(String),
    Quoted,
    #[default]
    Unquoted,
}

impl Place {
    /// In text that is no table, where `before` is the line up to the value.
    pub fn after(before: &str) -> Self {
        match key_ending(before) {
            Some(key) => Self::Key(key.to_owned()),
            None if before.ends_with(QUOTES) => Self::Quoted,
            None => Self::Unquoted,
        }
    }

    pub fn is_column(&self) -> bool {
        matches!(self, Self::Column(_))
    }

    pub fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            _ => None,
        }
    }

    /// What the user can call it, to choose it. A column may have a heading too.
    pub fn name(&self) -> String {
        match self {
            Self::Column(column) => (column + 1).to_string(),
            Self::Key(key) => key.clone(),
            Self::Quoted => "quoted".into(),
            Self::Unquoted => "unquoted".into(),
        }
    }
}

/// It reads backwards: the value's quote, spaces, the sign, the key's quote, and the key.
fn key_ending(text: &str) -> Option<&str> {
    let text = text.trim_end_matches(QUOTES);
    let text = text.trim_end_matches(' ');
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
            assert_eq!(Place::after(before).name(), name);
        }
    }
}
