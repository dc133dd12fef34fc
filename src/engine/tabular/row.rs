//! One row of a table, with what a search finds in its cells.

use super::cell::{is_code_as_number, is_formula, resembles_a_code, unwrap};
use super::search::{Grade, Hit, Searcher};
use crate::text::quoted;

pub const RUN_TOGETHER: &str =
    "two lines may be run together, as when files are joined: put a line break between";

pub struct Row<'t> {
    pub line: u64,
    /// Those that are not empty.
    pub cells: Vec<Cell<'t>>,
    /// Whether it has more or fewer cells than the table's other rows.
    pub is_ragged: bool,
}

pub struct Cell<'t> {
    pub column: usize,
    pub text: &'t str,
    pub hits: Vec<Hit>,
    /// Whether its one hit is the whole of it.
    pub is_code: bool,
}

impl Row<'_> {
    /// Several words with nothing beside them, or one cell across several columns.
    pub fn is_caption(&self) -> bool {
        matches!(&self.cells[..], [only] if self.is_ragged || only.text.contains(' '))
    }

    /// Counts up to its last cell that is not empty.
    pub fn length(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.column + 1)
    }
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
        self.hits.iter().any(|hit| hit.grade >= Grade::LookAlike)
    }

    /// False for what a title, a heading or a count of rows may be.
    pub fn is_data(&self, searcher: &Searcher<'_>) -> bool {
        self.has_hit() || resembles_a_code(searcher, self.text) || self.is_joined(searcher, "")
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
