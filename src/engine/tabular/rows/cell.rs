//! One cell of a table, with what a search finds in it.

use crate::engine::tabular::search::hex::undo_hex;
use crate::engine::tabular::search::{Grade, Hit, Searcher, is_date};
use crate::format::to_latin;
use crate::text::quoted;
use jiff::civil::DateTime;

const SHORTEST_USUAL_CODE: usize = 6;
/// R's missing value, and an empty one in hex. Unlike `NULL`, these give way to a code of two characters.
const NO_VALUES: [&str; 6] = ["NA", "0x", "x''", "X''", "\\x", "\\\\x"];
/// The words around a count of rows in Firebird's client, and in SQL*Plus and Db2's in Chinese.
const AROUND_COUNTS: [(&str, &str); 3] = [
    ("Records affected:", ""),
    ("已选择", "行。"),
    ("", "条记录已选择。"),
];

pub struct Cell {
    /// Counted from 0.
    pub column: usize,
    pub text: String,
    pub hits: Vec<Hit>,
    /// Whether the whole of it fits the format, as an id may too. That is then its one hit.
    pub is_code: bool,
}

impl Cell {
    /// `None` for an empty one, as that of an order with no code is.
    pub(super) fn new(searcher: &Searcher<'_>, column: usize, text: &str) -> Option<Self> {
        let text = undo_hex(searcher, text);
        let text = unwrap(&text);
        if matches!(text, "" | "-" | "NULL" | "null" | "\\N" | "\x1A") {
            return None;
        }
        let whole = searcher.whole(text);
        Some(Self {
            column,
            text: text.to_owned(),
            is_code: whole.is_some(),
            hits: match whole {
                Some(hit) => vec![hit],
                None if NO_VALUES.contains(&text) || is_null(text) => return None,
                None if is_timestamp(text) => Vec::new(),
                None if is_amount(text) => searcher
                    .hits(text)
                    .into_iter()
                    .map(Hit::into_fragment)
                    .collect(),
                None => searcher.hits(text),
            },
        })
    }

    pub fn code(&self) -> Option<&Hit> {
        self.hits.first().filter(|_| self.is_code)
    }

    pub fn is_word(&self) -> bool {
        self.text.chars().all(char::is_alphabetic)
    }

    /// Whether one is still open at its end, or at its first quote.
    pub fn opens_bracket(&self) -> bool {
        let before_quotes = self.text.split(['"', '\'']).next().unwrap_or_default();
        let count = |brackets: [char; 3]| before_quotes.matches(brackets).count();
        count(['(', '[', '{']) > count([')', ']', '}'])
    }

    /// Whether it is a code, or has only what are clearly codes among its words.
    pub fn yields_codes(&self) -> bool {
        self.is_code
            || (self.has_plausible_hit() && self.hits.iter().all(|hit| hit.grade == Grade::Sure))
    }

    /// The count itself may fit the format.
    pub(super) fn is_count_of_rows(&self) -> bool {
        let count = count_before_unit(&self.text).or_else(|| count_in_sentence(&self.text));
        count.is_some_and(|count| {
            let is_no_code = |hit: &Hit| hit.code == count || hit.grade == Grade::Faint;
            count.parse::<u64>().is_ok() && self.hits.iter().all(is_no_code)
        })
    }

    pub fn has_plausible_hit(&self) -> bool {
        self.hits.iter().any(Hit::may_be_code)
    }
}

/// The `6` of `6 rows in set`, `(6 rows, 2 ms)`, or `(6 rows)` in any language.
fn count_before_unit(text: &str) -> Option<&str> {
    let mut words = text.split([' ', '(', ')']).filter(|word| !word.is_empty());
    let (count, unit) = (words.next()?, words.next()?.trim_end_matches(','));
    let is_in_brackets = text.starts_with('(') && words.next().is_none();
    let is_unit = matches!(unit, "row" | "rows" | "record" | "records")
        || (is_in_brackets && unit.chars().all(char::is_alphabetic) && !unit.is_empty());
    is_unit.then_some(count)
}

/// Only whole sentences are known, as a heading such as `核销码（共6行）` may give a count too.
fn count_in_sentence(text: &str) -> Option<&str> {
    AROUND_COUNTS
        .iter()
        .find_map(|(before, after)| text.strip_prefix(before)?.strip_suffix(after))
        .map(str::trim)
}

/// Such as `in column 2 ("code")`. `column` is counted from 0.
pub fn place(column: usize, heading: Option<&str>) -> String {
    let number = column + 1;
    match heading {
        None => format!("in column {number}"),
        Some(heading) => format!("in column {number} ({})", quoted(heading)),
    }
}

/// Whether it may have a code of another format, or a spoiled one.
pub fn may_have_any_code(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_graphic());
    words.any(|word| {
        word.len() >= SHORTEST_USUAL_CODE && word.contains(char::is_numeric) && !is_date(word)
    })
}

/// Such as `12345.50`, whose whole part may fit a format of digits. A spreadsheet may put
/// `.0` or `.00` after a code.
pub fn is_amount(text: &str) -> bool {
    let cents = text.split_once('.').map(|(_, cents)| cents);
    cents.is_some_and(|cents| matches!(cents.len(), 1 | 2) && !matches!(cents, "0" | "00"))
        && text.parse::<f64>().is_ok()
}

/// As clients show it: `<null>`, `(Null)`, `[NULL]`, or in full-width letters.
fn is_null(text: &str) -> bool {
    let word = text.trim_matches(['<', '>', '(', ')', '[', ']']);
    word.len() <= "ｎｕｌｌ".len() && to_latin(word).eq_ignore_ascii_case("null")
}

/// Parts of most would fit a format of digits. A comma may start a fraction, or the next cell.
fn is_timestamp(text: &str) -> bool {
    let has_its_signs =
        text.get(4..5) == Some("-") && text.contains(':') && !text.contains([',', '[']);
    has_its_signs && text.trim_end_matches('Z').parse::<DateTime>().is_ok()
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

/// From `largest_exact` on a float has lost digits, so it is shown as a spreadsheet rounds it.
pub fn number_as_text(number: f64, largest_exact: f64) -> String {
    if number.abs() < largest_exact {
        return number.to_string();
    }
    let text = format!("{number:.14E}");
    match text.split_once('E') {
        Some((digits, power)) => format!("{digits}E+{power:0>2}"),
        None => text,
    }
}

/// Other than one that only quotes some text.
pub fn is_formula(cell: &str) -> bool {
    let text = unwrap(cell);
    text.starts_with('=') || (cell.starts_with('=') && text.contains('"'))
}
