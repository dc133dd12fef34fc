//! A table's rows and cells, with what a search finds in them.

use crate::engine::tabular::search::{Grade, Hit, Searcher, is_date};
use jiff::civil::DateTime;

const SHORTEST_USUAL_CODE: usize = 6;

pub struct Row {
    pub line: u64,
    /// Those that are not empty, from left to right.
    pub cells: Vec<Cell>,
    /// How many cells it has, with the empty ones.
    pub width: usize,
}

pub struct Cell {
    /// Counted from 0.
    pub column: usize,
    pub text: String,
    pub hits: Vec<Hit>,
    /// Whether its one hit is the whole of it.
    pub is_code: bool,
}

impl Row {
    pub fn new(searcher: &Searcher<'_>, line: u64, texts: &[&str]) -> Self {
        let mut row = Self {
            line,
            cells: Vec::new(),
            width: 0,
        };
        for (column, text) in texts.iter().enumerate() {
            row.put(searcher, column, text);
        }
        row
    }

    pub fn put(&mut self, searcher: &Searcher<'_>, column: usize, text: &str) {
        self.cells.extend(Cell::new(searcher, column, text));
        self.width = self.width.max(column + 1);
    }

    pub fn cell(&self, column: usize) -> Option<&Cell> {
        let found = self.cells.binary_search_by_key(&column, |cell| cell.column);
        found.ok().map(|at| &self.cells[at])
    }

    pub fn code(&self, column: usize) -> Option<&Hit> {
        self.cell(column)?.code()
    }

    pub fn codes(&self) -> impl Iterator<Item = &Hit> {
        self.cells.iter().filter_map(Cell::code)
    }

    pub fn has_code(&self) -> bool {
        self.codes().next().is_some()
    }

    pub fn convincing_cells(&self, searcher: &Searcher<'_>) -> impl Iterator<Item = &Cell> {
        let is_convincing = |hit: &Hit| searcher.is_convincing(hit.grade);
        self.cells
            .iter()
            .filter(move |cell| cell.code().is_some_and(is_convincing))
    }

    pub fn has_convincing_code(&self, searcher: &Searcher<'_>) -> bool {
        self.convincing_cells(searcher).next().is_some()
    }

    pub fn has_digit(&self) -> bool {
        self.cells
            .iter()
            .any(|cell| cell.text.contains(char::is_numeric))
    }

    pub fn has_hit(&self) -> bool {
        self.cells.iter().any(Cell::has_hit)
    }

    pub fn starts_with(&self, starts: &[&str]) -> bool {
        self.cell(0)
            .is_some_and(|cell| starts.iter().any(|start| cell.text.starts_with(start)))
    }

    /// As `INSERT INTO t VALUES (7,'K81C28XP')` does in its first cell.
    pub fn opens_bracket(&self) -> bool {
        let text = self.cell(0).map_or("", |cell| &cell.text);
        let before_quotes = text.split(['"', '\'']).next().unwrap_or_default();
        let count = |brackets: [char; 3]| before_quotes.matches(brackets).count();
        count(['(', '[', '{']) > count([')', ']', '}'])
    }

    /// One of them may be a word that fits the format, as `Merchant` does.
    pub fn may_be_headings(&self) -> bool {
        let is_wordlike = |cell: &Cell| !cell.is_code || cell.is_word();
        let has_text = self.cells.iter().any(|cell| !cell.is_code);
        has_text && self.cells.iter().all(is_wordlike) && !self.is_frame()
    }

    /// Whether nothing in it may be a code, but for a word such as `Merchant`.
    pub fn fits_only_in_words(&self) -> bool {
        self.cells
            .iter()
            .all(|cell| !cell.has_hit() || cell.is_word())
    }

    /// Whether it starts and ends with a delimiter, as `| 1 | K81C28XP |` does.
    pub fn has_border(&self) -> bool {
        self.width > 2 && self.cell(0).is_none() && self.cell(self.width - 1).is_none()
    }

    /// False for a title, which has nothing after its first cell.
    pub fn has_columns(&self) -> bool {
        self.cells.iter().any(|cell| cell.column > 0)
    }

    /// Whether it is a rule or a count of rows, as database clients draw around a table.
    pub fn is_frame(&self) -> bool {
        let is_drawing = |c: char| " -+=:|*_~.\\".contains(c) || ('─'..='╿').contains(&c);
        let is_rule = |cell: &Cell| cell.hits.is_empty() && cell.text.chars().all(is_drawing);
        self.is_count_of_rows() || (!self.cells.is_empty() && self.cells.iter().all(is_rule))
    }

    pub fn is_count_of_rows(&self) -> bool {
        matches!(&self.cells[..], [only] if !only.is_code && only.is_count_of_rows())
    }
}

impl Cell {
    /// `None` for an empty one, as that of an order with no code is.
    fn new(searcher: &Searcher<'_>, column: usize, text: &str) -> Option<Self> {
        let text = unwrap(text);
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

    /// Whether it is a code, or has only what are clearly codes among its words.
    pub fn is_read(&self) -> bool {
        self.is_code || (self.has_hit() && self.hits.iter().all(|hit| hit.grade == Grade::Sure))
    }

    /// Such as `6 rows in set`, or `(6 rows)` in any language. The count itself may fit the format.
    fn is_count_of_rows(&self) -> bool {
        let mut words = self
            .text
            .split([' ', '(', ')'])
            .filter(|word| !word.is_empty());
        let (count, unit) = (
            words.next().unwrap_or_default(),
            words.next().unwrap_or_default(),
        );
        let is_in_brackets = self.text.starts_with('(') && words.next().is_none();
        let is_unit = matches!(unit, "row" | "rows" | "record" | "records")
            || (is_in_brackets && unit.chars().all(char::is_alphabetic) && !unit.is_empty());
        let is_no_code = |hit: &Hit| hit.code == count || hit.grade == Grade::Faint;
        is_unit && count.parse::<u64>().is_ok() && self.hits.iter().all(is_no_code)
    }

    pub fn place(&self) -> String {
        format!("in column {}", self.column + 1)
    }

    pub fn has_hit(&self) -> bool {
        self.hits.iter().any(Hit::may_be_code)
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
/// `.00` after a code.
fn is_amount(text: &str) -> bool {
    let cents = text.split_once('.').map(|(_, cents)| cents);
    cents.is_some_and(|cents| matches!(cents.len(), 1 | 2) && cents != "00")
        && text.parse::<f64>().is_ok()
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
