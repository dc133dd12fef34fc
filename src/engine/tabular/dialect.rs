//! Telling from a text's start whether it is a table, and what parts its cells.

use super::cell::{Cell, unwrap};
use super::delimited::{Dialect, Quoting};
use super::read::Reading;
use super::search::{Grade, Hit};

const DELIMITERS: [char; 4] = [',', '\t', ';', '|'];
const ROWS_SAMPLED: usize = 2000;

/// One of a text's first rows.
struct Sampled {
    cells: Vec<String>,
    /// Of the cells that are codes.
    grades: Vec<Grade>,
}

/// A text's first rows, as one dialect cuts them.
struct Sample<'a> {
    reading: Reading<'a>,
    dialect: Dialect,
    rows: Vec<Sampled>,
}

/// How to cut a text that starts with `start`, and the cells in a row. `None` if it is no table.
pub fn of_table(reading: Reading<'_>, start: &[u8], quoting: Quoting) -> Option<(Dialect, usize)> {
    let cut_at = |delimiter| Sample::new(reading, Dialect { delimiter, quoting }, start);
    let samples = DELIMITERS.into_iter().rev().map(cut_at);
    let sample = samples.max_by_key(Sample::score)?;
    let width = sample.width()?;
    sample.is_table(width).then_some((sample.dialect, width))
}

impl<'a> Sample<'a> {
    fn new(reading: Reading<'a>, dialect: Dialect, start: &[u8]) -> Self {
        let grade_of = |cell: &&str| Some(reading.searcher.whole(unwrap(cell))?.grade);
        let mut rows = Vec::new();
        let mut keep = |_, cells: &[&str]| {
            rows.extend((rows.len() < ROWS_SAMPLED).then(|| Sampled {
                cells: cells.iter().map(|cell| cell.to_string()).collect(),
                grades: cells.iter().filter_map(grade_of).collect(),
            }));
            Ok(())
        };
        // The sample may end within a character.
        dialect.split(start, &mut keep).ok();
        Self {
            reading,
            dialect,
            rows,
        }
    }

    /// The right delimiter shows the most codes, or failing that the most cells.
    fn score(&self) -> (usize, usize) {
        let codes = self.rows.iter().map(|row| row.grades.len()).sum();
        let cut_off = self
            .rows
            .iter()
            .flat_map(|row| row.cells.iter().rev().skip(1));
        // The semicolon after `&#45` is part of an escape.
        (codes, cut_off.filter(|cell| !cell.contains('&')).count())
    }

    /// The median of the rows that have codes, if any do.
    fn width(&self) -> Option<usize> {
        let has_codes = self.rows.iter().any(Sampled::has_code);
        let typical = self.rows.iter().filter(|row| row.has_code() == has_codes);
        let mut widths = Vec::from_iter(typical.map(|row| row.cells.len()));
        widths.sort_unstable();
        widths.get(widths.len().saturating_sub(1) / 2).copied()
    }

    /// False for text that only happens to have codes between commas or bars.
    fn is_table(&self, width: usize) -> bool {
        let with_codes = Vec::from_iter(self.rows.iter().filter(|row| row.has_code()));
        let above_codes = self.rows.iter().take_while(|row| !row.has_code());
        let mut headings =
            above_codes.filter(|row| row.cells.len() == width && !self.has_code_in_text(row));
        if with_codes.is_empty() {
            let column = self.reading.source.column;
            let is_numbered = column.is_some_and(|name| name.parse::<usize>().is_ok());
            return (is_numbered && !self.rows.iter().any(|row| self.has_code_in_text(row)))
                || headings.any(|row| row.cells.iter().any(|cell| self.is_heading(cell)));
        }
        let has_headings = headings.any(|row| width > 1 || self.is_heading(&row.cells[0]));
        !self.has_another_grammar(&with_codes)
            && (has_headings || !(self.is_a_list(&with_codes) || self.is_mostly_text(width)))
    }

    fn has_code_in_text(&self, row: &Sampled) -> bool {
        let hits = || self.reading.searcher.hits(&row.cells.join("\t"));
        !row.has_code() && hits().iter().any(Hit::may_be_code)
    }

    /// False for a line of JSON or SQL that mentions codes.
    fn is_heading(&self, cell: &str) -> bool {
        let (reading, cell) = (self.reading, unwrap(cell));
        let is_plain = !cell.contains([':', '=', '<', '(', '`']) && cell.split(' ').count() <= 2;
        let is_named = reading.source.column.is_some() && reading.vouches_for(cell);
        is_named || (is_plain && reading.suggests(cell))
    }

    fn has_another_grammar(&self, with_codes: &[&Sampled]) -> bool {
        let is_json = self.rows[0].opens_bracket() && self.rows[0].cells[0].starts_with(['[', '{']);
        let is_sql = with_codes.iter().all(|row| row.opens_bracket());
        // As `psql -x` prints them: the field's name, a padded bar, and its value.
        let is_line_per_field = match &with_codes[0].cells[..] {
            [name, _] if self.dialect.delimiter == '|' => {
                name.ends_with(' ') && !name.starts_with(' ') && self.is_heading(name)
            }
            _ => false,
        };
        is_json || is_sql || is_line_per_field
    }

    /// Whether the codes are spread along the lines. Two on each are more likely two columns.
    fn is_a_list(&self, with_codes: &[&Sampled]) -> bool {
        let (codes, filled) = (with_codes[0].grades.len(), with_codes[0].filled());
        match with_codes {
            [_] if codes == 2 => filled == 2 && self.reading.source.column.is_none(),
            // A sorted set has a score after each.
            [_] => codes > 2 && codes * 2 >= filled,
            _ => codes > 2 && with_codes.iter().all(|row| row.has_only_codes()),
        }
    }

    /// Whether as many lines have a code among other text as have a good or bad one in a cell.
    fn is_mostly_text(&self, width: usize) -> bool {
        let searcher = self.reading.searcher;
        let is_bad = |text: &String| {
            Cell::new(searcher, 0, text).is_some_and(|cell| cell.resembles_a_code(searcher))
        };
        let is_row = |row: &&Sampled| {
            row.has_code() || (row.cells.len() == width && row.cells.iter().any(is_bad))
        };
        let (texts, others): (Vec<_>, Vec<_>) =
            self.rows.iter().partition(|row| self.has_code_in_text(row));
        texts.len() >= others.into_iter().filter(is_row).count()
    }
}

impl Sampled {
    fn has_code(&self) -> bool {
        !self.grades.is_empty()
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// An id may fit too, so most must be more than numbers.
    fn has_only_codes(&self) -> bool {
        let sure = self.grades.iter().filter(|grade| **grade == Grade::Sure);
        self.grades.len() == self.filled() && sure.count() * 2 > self.filled()
    }

    /// As the first cell of `INSERT INTO t VALUES (7,'K81C28XP')` does.
    fn opens_bracket(&self) -> bool {
        let before_quotes = self.cells[0].split(['"', '\'']).next().unwrap_or_default();
        let count = |brackets: [char; 3]| before_quotes.matches(brackets).count();
        count(['(', '[', '{']) > count([')', ']', '}'])
    }
}
