//! Signs that a client printed only some of its rows or values, to fit a screen.

pub const SHORTENED: &str =
    "an ellipsis or a notice may stand for codes that were not printed: dump all of them, as CSV";
/// As in `Type "it" for more` and `only showing top 20 rows`.
const WORDS_OF_NOTICES: [&str; 5] = ["more", "omitted", "showed", "showing", "shown"];

pub fn is_ellipsis(text: &str) -> bool {
    matches!(text, "..." | "…" | "·")
}

pub fn has_ellipsis(line: &str) -> bool {
    let ends_value = |after: &str| !after.starts_with(char::is_alphanumeric);
    let mut dots = line.match_indices("...").chain(line.match_indices('…'));
    // R's data.table has dashes, indented as its rows' numbers are.
    (line.starts_with(' ') && line.trim() == "---")
        || dots
            .any(|(at, dots)| !ends_in_prose(&line[..at]) && ends_value(&line[at + dots.len()..]))
}

/// Such as `wait` and `to db `, but not a code or the start of one.
fn ends_in_prose(text: &str) -> bool {
    let text = text.strip_suffix(' ').unwrap_or(text);
    let mut words = text.rsplit(|c: char| !c.is_alphanumeric());
    let word = words.next().unwrap_or_default();
    word.ends_with(|c: char| !c.is_ascii_uppercase()) && !word.contains(char::is_numeric)
}

/// Whether a footer says that there is more.
pub fn is_notice(line: &str) -> bool {
    let is_telling = |word: &str| {
        WORDS_OF_NOTICES
            .iter()
            .any(|it| it.eq_ignore_ascii_case(word))
    };
    // A row of SQL or JSON may have such a word in a remark.
    !line.ends_with([',', ';', '}']) && line.split([' ', '(', ')']).any(is_telling)
}
