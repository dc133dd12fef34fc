//! Telling from a text's start whether it is a table, and what parts its cells.

use super::cell::unwrap;
use super::delimited::{Dialect, Quoting};
use super::read::Reading;
use super::search::Grade;

const DELIMITERS: [char; 4] = [',', '\t', ';', '|'];
const ROWS_SAMPLED: usize = 2000;

/// One of a text's first rows.
struct Row {
    cells: Vec<String>,
    /// Of the cells that are codes.
    grades: Vec<Grade>,
}

/// How to cut a text that starts with `sample`, and the cells in a row. `None` if it is no table.
pub fn of_table(reading: Reading<'_>, sample: &[u8], quoting: Quoting) -> Option<(Dialect, usize)> {
    let dialects = DELIMITERS.map(|delimiter| Dialect { delimiter, quoting });
    let readings = dialects.map(|dialect| (dialect, first_rows(reading, dialect, sample)));
    // The delimiter that shows the most codes, or failing that the most cells.
    let score = |(_, rows): &(Dialect, Vec<Row>)| {
        let codes: usize = rows.iter().map(|row| row.grades.len()).sum();
        // The semicolon after `&#45` is part of an escape.
        let cut_off = rows.iter().flat_map(|row| row.cells.iter().rev().skip(1));
        (codes, cut_off.filter(|cell| !cell.contains('&')).count())
    };
    let (dialect, rows) = readings.into_iter().rev().max_by_key(score)?;

    let has_codes = rows.iter().any(Row::has_code);
    let typical = rows.iter().filter(|row| row.has_code() == has_codes);
    let mut widths = Vec::from_iter(typical.map(|row| row.cells.len()));
    widths.sort_unstable();
    let width = *widths.get(widths.len().saturating_sub(1) / 2)?;
    is_table(reading, dialect, &rows, width).then_some((dialect, width))
}

fn first_rows(reading: Reading<'_>, dialect: Dialect, sample: &[u8]) -> Vec<Row> {
    let grade_of = |cell: &&str| Some(reading.searcher.whole(unwrap(cell))?.grade);
    let mut rows = Vec::new();
    let mut keep = |_, cells: &[&str]| {
        rows.extend((rows.len() < ROWS_SAMPLED).then(|| Row {
            cells: cells.iter().map(|cell| cell.to_string()).collect(),
            grades: cells.iter().filter_map(grade_of).collect(),
        }));
        Ok(())
    };
    // The sample may end within a character.
    dialect.split(sample, &mut keep).ok();
    rows
}

/// False for text that only happens to have codes between commas or bars.
fn is_table(reading: Reading<'_>, dialect: Dialect, rows: &[Row], width: usize) -> bool {
    let (with_codes, others): (Vec<&Row>, Vec<&Row>) = rows.iter().partition(|row| row.has_code());
    let has_code_in_text = |row: &Row| {
        let hits = reading.searcher.hits(&row.cells.join("\t"));
        hits.iter().any(|hit| hit.grade >= Grade::LookAlike)
    };
    let is_heading = |cell: &String| {
        let cell = unwrap(cell);
        !cell.contains([' ', ':', '=', '<', '(']) && reading.speaks_of_codes(cell)
    };
    let above_codes = rows.iter().take_while(|row| !row.has_code());
    let mut headings = above_codes.filter(|row| row.cells.len() == width && !has_code_in_text(row));
    let column = reading.source.column;
    let Some(first) = with_codes.first() else {
        let is_numbered = column.is_some_and(|name| name.parse::<usize>().is_ok());
        return (is_numbered && !rows.iter().any(has_code_in_text))
            || headings.any(|row| row.cells.iter().any(is_heading));
    };

    let is_json = rows[0].opens_bracket() && rows[0].cells[0].starts_with(['[', '{']);
    let is_sql = with_codes.iter().all(|row| row.opens_bracket());
    // As `psql -x` prints them: the field's name, a bar, and its value.
    let is_line_per_field = dialect.delimiter == '|' && width == 2 && is_heading(&first.cells[0]);
    if is_json || is_sql || is_line_per_field {
        return false;
    }
    let is_mostly_text =
        others.iter().filter(|row| has_code_in_text(row)).count() >= with_codes.len();
    // Two codes on a line may be two columns, if the user names one.
    let has_several = first.grades.len() > 2 || (first.grades.len() == 2 && column.is_none());
    let is_one_line = with_codes.len() == 1 && first.grades.len() * 2 >= first.filled();
    let is_list = has_several && (is_one_line || with_codes.iter().all(|row| row.has_only_codes()));
    headings.any(|row| width > 1 || is_heading(&row.cells[0])) || !(is_mostly_text || is_list)
}

impl Row {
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
        let count = |brackets: [char; 3]| self.cells[0].matches(brackets).count();
        count(['(', '[', '{']) > count([')', ']', '}'])
    }
}
