//! Signs that a client printed only some of its rows or values, to fit a screen.

pub const SHORTENED: &str =
    "an ellipsis or a notice may stand for codes that were not printed: dump all of them, as CSV";
/// What pandas and R's data.table print in each column, between their first rows and their last.
const MARKS_OF_GAPS: [&str; 3] = ["...", "..", "---"];
/// As in `Type "it" for more` and `only showing top 20 rows`.
const WORDS_OF_NOTICES: [&str; 6] = ["more", "omitted", "showed", "showing", "shown", "truncated"];
/// pandas cuts a value at 50 characters, which may be in a word before its code.
const SHORTEST_CUT_LINE: usize = 50;

pub fn is_ellipsis(text: &str) -> bool {
    matches!(text, "..." | "…" | "·")
}

pub fn has_only_marks_of_gaps(line: &str) -> bool {
    let mut words = line.split_whitespace().peekable();
    words.peek().is_some() && words.all(|word| MARKS_OF_GAPS.contains(&word))
}

pub fn has_ellipsis(line: &str) -> bool {
    let cuts_a_value = |(at, dots): (usize, &str)| {
        let (before, after) = (&line[..at], &line[at + dots.len()..]);
        match ends_in_prose(before) {
            true => {
                line.len() >= SHORTEST_CUT_LINE && (after.is_empty() || after.starts_with("  "))
            }
            false => !after.starts_with(char::is_alphanumeric),
        }
    };
    let mut dots = line.match_indices("...").chain(line.match_indices('…'));
    // A table's marks are padded, unlike those between YAML's documents or in a list of files.
    (!matches!(line, "---" | "..") && has_only_marks_of_gaps(line)) || dots.any(cuts_a_value)
}

/// Such as `wait` and `to db `, but not a code or the start of one.
fn ends_in_prose(text: &str) -> bool {
    let text = text.strip_suffix(' ').unwrap_or(text);
    let mut words = text.rsplit(|c: char| !c.is_alphanumeric());
    let word = words.next().unwrap_or_default();
    word.ends_with(|c: char| !c.is_ascii_uppercase()) && !word.contains(char::is_numeric)
}

/// Whether a line may say that there is more.
pub fn is_notice(line: &str) -> bool {
    let is_telling = |word: &str| {
        WORDS_OF_NOTICES
            .iter()
            .any(|it| it.eq_ignore_ascii_case(word))
    };
    let tells = line.split([' ', '(', ')']).any(is_telling) || line.contains("limited to");
    // A row of SQL or JSON may have such a word in a remark.
    tells && !line.ends_with([',', ';', '}'])
}

/// Whether a notice is worded as a client's is, and as a remark such as `no more ice` is not.
pub fn speaks_of_output(notice: &str) -> bool {
    notice.contains(" row") || notice.contains("\"it\"")
}
