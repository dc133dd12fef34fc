//! One cell of a table, with what a search finds in it.

use super::numbers::is_code_as_number;
use super::search::{Hit, Searcher, is_date};
use crate::text::quoted;

pub const RUN_TOGETHER: &str =
    "two lines may be run together, as when files are joined: put a line break between";

const FIRST_CHINESE: char = '一';

pub struct Cell<'t> {
    pub column: usize,
    pub text: &'t str,
    pub hits: Vec<Hit>,
    /// Whether its one hit is the whole of it.
    pub is_code: bool,
}

impl<'t> Cell<'t> {
    /// `None` for an empty one, as that of an order with no code is.
    pub fn new(searcher: &Searcher<'_>, column: usize, text: &'t str) -> Option<Self> {
        let text = unwrap(text);
        if matches!(text, "" | "NULL" | "null" | "\\N") {
            return None;
        }
        let whole = searcher.whole(text);
        Some(Self {
            column,
            text,
            is_code: whole.is_some(),
            hits: whole.map_or_else(|| searcher.hits(text), |hit| vec![hit]),
        })
    }

    pub fn code(&self) -> Option<&Hit> {
        self.hits.first().filter(|_| self.is_code)
    }

    pub fn has_hit(&self) -> bool {
        self.hits.iter().any(Hit::may_be_code)
    }

    /// Whether it is a code gone wrong, and not a title, a heading or a count of rows.
    pub fn resembles_a_code(&self, searcher: &Searcher<'_>) -> bool {
        let (text, (shortest, longest)) = (self.text, searcher.lengths);
        let length = text.bytes().filter(u8::is_ascii_alphanumeric).count();
        let is_near = length + 2 >= shortest && length <= longest + 2;
        let is_one_word = text.is_ascii() && !text.contains([' ', ':']) && !text.starts_with('_');
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        (is_near && is_one_word && has_digit && !is_date(text)) || self.is_joined(searcher, "")
    }

    /// Whether it is written as titles and footers are, and has no code's worth of capitals and digits.
    pub fn is_prose(&self, searcher: &Searcher<'_>) -> bool {
        let text = self.text;
        let may_be_code = |word: &str| {
            let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
            let digits = word.bytes().filter(u8::is_ascii_digit).count();
            capitals > 2 && capitals + digits + 2 >= searcher.lengths.0
        };
        let has_words = text.contains(|c: char| c.is_ascii_lowercase() || c >= FIRST_CHINESE);
        let has_only_words =
            text.is_ascii() && !text.contains(|c: char| c.is_ascii_digit() || c == '-');
        has_only_words || (has_words && !text.split(' ').any(may_be_code))
    }

    /// Whether it may be a title or a heading, with nothing lost.
    pub fn is_mere_text(&self, searcher: &Searcher<'_>) -> bool {
        self.is_prose(searcher) && !self.has_hit() && !self.resembles_a_code(searcher)
    }

    /// Whether it is a code with another, or the column's heading, straight after it.
    pub fn is_joined(&self, searcher: &Searcher<'_>, heading: &str) -> bool {
        let codes = searcher.format.codes_starting(self.text);
        let mut rests = codes.map(|code| &self.text[code.len()..]);
        rests.any(|rest| rest == heading || searcher.whole(rest).is_some())
    }

    /// Whether a code starts or ends it, with nothing to part that from the rest.
    pub fn runs_into_a_code(&self, searcher: &Searcher<'_>) -> bool {
        self.text.char_indices().any(|(at, _)| {
            let (before, after) = self.text.split_at(at);
            before.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric)
                && (searcher.is_as_issued(before) || searcher.is_as_issued(after))
        })
    }

    /// Says why it is no code.
    pub fn fault(&self, searcher: &Searcher<'_>, heading: &str) -> String {
        let cause = match searcher.format.parse(self.text) {
            _ if is_code_as_number(searcher, self.text) => "looks like a code that a spreadsheet turned into a number: export the column as text".into(),
            _ if is_formula(self.text) => "is a formula with no value: open the file in a spreadsheet, and save it".into(),
            _ if self.is_joined(searcher, heading) => format!("is no code, and {RUN_TOGETHER}"),
            Err(fault) if !self.has_hit() => format!("is not a code: {fault}"),
            _ => "may have a code among other text".into(),
        };
        format!("{} {cause}", quoted(self.text))
    }
}

/// Takes off what people put around text to keep a spreadsheet from changing it, and the `.0` that
/// pandas puts after a whole number.
pub fn unwrap(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let is_number = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
    let pairs = [("=\"", "\""), ("\"", "\""), ("'", "'"), ("'", "")];
    let inside = pairs
        .iter()
        .find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close));
    inside
        .or(cell.strip_suffix(".0").filter(is_number))
        .unwrap_or(cell)
}

/// Other than one that only quotes some text.
pub fn is_formula(cell: &str) -> bool {
    let text = unwrap(cell);
    text.starts_with('=') || (cell.starts_with('=') && text.contains('"'))
}

/// As a cell has after a quote that is mere text. A remark may have lines too, but no codes as cells.
pub fn may_have_swallowed_rows(searcher: &Searcher<'_>, cell: &str) -> bool {
    let is_code = |part: &str| searcher.whole(unwrap(part)).is_some();
    // MySQL escapes a quote in that way, and CSV does not.
    cell.contains('\n')
        && (cell.contains("\\\"") || cell.split([',', '\t', ';', '\n']).any(is_code))
}
