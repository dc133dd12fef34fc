//! A file's rows of cells, whatever its format.
//!
//! They come from `workbook`, `parquet`, or `delimited` once `dialect` has judged a text to be a table.

pub mod cell;
mod delimited;
pub mod dialect;
mod panics;
pub mod parquet;
mod parquet_values;
mod wiki;
pub mod workbook;
mod workbook_zip;

use super::search::{Hit, Searcher};
pub use cell::Cell;

/// Guesses about a table go by this many of its first rows.
pub const SAMPLE_ROWS: usize = 2000;

pub struct Row {
    pub line: u64,
    /// Those that are not empty, from left to right.
    pub cells: Vec<Cell>,
    /// How many cells it has, with the empty ones.
    pub width: usize,
    /// Without the blank ones at its end. `NULL` and `NA` are empty, but not blank.
    pub written_width: usize,
}

impl Row {
    fn empty(line: u64) -> Self {
        Self {
            line,
            cells: Vec::new(),
            width: 0,
            written_width: 0,
        }
    }

    pub fn new(searcher: &Searcher<'_>, line: u64, texts: &[&str]) -> Self {
        let mut row = Self::empty(line);
        for (column, text) in texts.iter().enumerate() {
            row.put(searcher, column, text);
        }
        row
    }

    fn put(&mut self, searcher: &Searcher<'_>, column: usize, text: &str) {
        self.cells.extend(Cell::new(searcher, column, text));
        self.width = self.width.max(column + 1);
        if !text.trim().is_empty() {
            self.written_width = self.written_width.max(column + 1);
        }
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

    pub fn has_plausible_hit(&self) -> bool {
        self.cells.iter().any(Cell::has_plausible_hit)
    }

    pub fn starts_with(&self, starts: &[&str]) -> bool {
        self.cell(0)
            .is_some_and(|cell| starts.iter().any(|start| cell.text.starts_with(start)))
    }

    /// As `INSERT INTO t VALUES (7,'K81C28XP')` does in its first cell.
    pub fn opens_bracket(&self) -> bool {
        self.cell(0).is_some_and(Cell::opens_bracket)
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
            .all(|cell| !cell.has_plausible_hit() || cell.is_word())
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
