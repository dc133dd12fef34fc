//! Finding the column of codes in a table's first rows, among its titles and headings.

use super::cell::{is_named, promises_codes, resembles_a_code, suggests_codes, unwrap};
use super::search::{Likelihood, Searcher};
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::quoted;
use std::collections::BTreeSet;

/// A line number and its cells.
pub type Row = (u64, Vec<String>);

#[derive(Default)]
pub struct Layout {
    /// `None` for a table without codes.
    pub column: Option<usize>,
    /// The sample's first row of data.
    pub first_row: usize,
    /// The cells that most rows with a code have.
    pub width: usize,
    /// The row above the data, if there is one.
    pub headings: Vec<String>,
    /// Its heading or the user says that the column holds codes.
    pub is_vouched_for: bool,
    /// Nothing but the format says that the column's numbers or words are codes.
    pub is_doubtful: bool,
    /// Those that have a number beside every code, where the codes are more than numbers.
    pub columns_of_ids: BTreeSet<usize>,
}

impl Layout {
    pub fn heading_over(&self, column: usize) -> &str {
        self.headings.get(column).map_or("", |cell| unwrap(cell))
    }

    /// Without them, nothing tells a row with a delimiter too many from the others.
    pub fn has_all_headings(&self) -> bool {
        let has_heading = |column| !self.heading_over(column).is_empty();
        self.headings.len() == self.width
            && (self.is_vouched_for || (0..self.width).all(has_heading))
    }

    pub fn name(&self) -> Option<String> {
        let column = self.column?;
        Some(match self.heading_over(column) {
            "" => format!("column {}", column + 1),
            heading => format!("column {}, {}", column + 1, quoted(heading)),
        })
    }
}

/// A table's first rows.
pub struct Sample<'a> {
    searcher: &'a Searcher<'a>,
    rows: &'a [Row],
    /// A heading, or a number from 1.
    named: Option<&'a str>,
    /// For each column, the rows that have a code there.
    code_rows: Vec<Vec<usize>>,
    /// For each column, the row that speaks of codes there, or has the user's name for it.
    heading_rows: Vec<Option<usize>>,
}

pub fn unclear(fact: String) -> Error {
    Error::input(fact).caused_by(Obstacle::UnclearColumn)
}

impl<'a> Sample<'a> {
    pub fn new(searcher: &'a Searcher<'a>, rows: &'a [Row], named: Option<&'a str>) -> Self {
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let (mut code_rows, mut heading_rows) = (vec![Vec::new(); width], vec![None; width]);
        for (row, (_, cells)) in rows.iter().enumerate() {
            for (column, cell) in cells.iter().map(|cell| unwrap(cell)).enumerate() {
                let is_heading =
                    || suggests_codes(cell) || named.is_some_and(|name| is_named(cell, name));
                if !cell.is_empty() && searcher.format.parse(cell).is_ok() {
                    code_rows[column].push(row);
                } else if code_rows[column].is_empty() && is_heading() {
                    // The last one above the codes counts, as a title may mention codes too.
                    heading_rows[column] = Some(row);
                }
            }
        }
        Self {
            searcher,
            rows,
            named,
            code_rows,
            heading_rows,
        }
    }

    /// False for text that may only happen to have codes between commas or bars.
    pub fn is_plainly_a_table(&self) -> bool {
        let opens_bracket = |row: usize| self.cell(row, 0).contains(['(', '[', '{']);
        let Some(column) = self.likeliest_column() else {
            return false;
        };
        let (rows, heading) = (&self.code_rows[column], self.heading_rows[column]);
        let Some(&first_code) = rows.first() else {
            return heading.is_some() && !opens_bracket(0) && !self.cell(0, 0).contains('<');
        };
        let width = self.cells(first_code).len();
        let has_headings = width > 1
            && heading.is_some_and(|row| !opens_bracket(row) && self.cells(row).len() == width);
        let is_json_array = opens_bracket(0) && self.cell(0, 0).len() == 1;
        let is_sql = rows.iter().all(|&row| opens_bracket(row));
        // As `psql -x` prints them: the field's name, a bar, and its value.
        let has_a_line_for_each_field =
            width == 2 && rows.iter().any(|&row| suggests_codes(self.cell(row, 0)));
        has_headings || !(is_json_array || is_sql || has_a_line_for_each_field || self.is_a_list())
    }

    /// Whether it has no headings, and several codes on a line that are no columns.
    fn is_a_list(&self) -> bool {
        let Some(&row) = self.code_rows.iter().flatten().min() else {
            return false;
        };
        let has_headings = row > 0 && self.cells(row - 1).len() == self.cells(row).len();
        let has_code = |at: &usize| self.code_rows[*at].first() == Some(&row);
        let is_last = row + 1 == self.rows.len();
        let may_be_ids = |at: &usize| !is_last && !self.has_clear_code(*at);
        let codes = self.columns().filter(|at| has_code(at) && !may_be_ids(at));
        let mut others = self.columns().filter(|at| !has_code(at));
        let has_only_codes = others.all(|at| self.cell(row, at).is_empty());
        !has_headings
            && match codes.count() {
                0 | 1 => false,
                2 => has_only_codes && self.named.is_none(),
                _ => has_only_codes || is_last,
            }
    }

    pub fn layout(&self) -> Result<Layout> {
        if self.is_a_list() {
            let fact = "its codes are spread along its lines, not down one column";
            return Err(Error::input(fact).hint("Save it as CSV, and name no column."));
        }
        let column = match self.named {
            Some(name) => self.named_column(name)?,
            None => self.likeliest_column(),
        };
        let Some(column) = column else {
            return Ok(Layout::default());
        };
        let (code_rows, first_row) = (&self.code_rows[column], self.first_data_row(column));
        let headings = self.heading_rows[column].filter(|_| self.is_headed(column));
        let headings = headings.or(first_row.checked_sub(1));
        let headings = headings.filter(|&row| self.columns().len() == 1 || !self.is_title(row));
        let headings = headings.map_or(&[][..], |row| self.cells(row));
        let mut widths = Vec::from_iter(code_rows.iter().map(|&row| self.cells(row).len()));
        widths.sort_unstable();
        let median_width = widths.get(widths.len().saturating_sub(1) / 2);
        let is_vouched_for = self.named.is_some() || self.is_promised(column);
        let is_clear = self.has_clear_code(column);
        let holds_ids = |other: &usize| {
            let has_number = |&row: &usize| self.cell(row, *other).parse::<u128>().is_ok();
            is_clear && code_rows.iter().all(has_number)
        };
        Ok(Layout {
            column: Some(column),
            first_row,
            width: median_width.copied().unwrap_or(headings.len()),
            headings: headings.to_vec(),
            is_vouched_for,
            is_doubtful: !is_vouched_for && self.is_doubtful(column)?,
            columns_of_ids: self.columns().filter(holds_ids).collect(),
        })
    }

    fn columns(&self) -> std::ops::Range<usize> {
        0..self.code_rows.len()
    }

    fn cells(&self, row: usize) -> &[String] {
        &self.rows[row].1
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        self.cells(row).get(column).map_or("", |cell| unwrap(cell))
    }

    fn best_code(&self, column: usize) -> Option<Likelihood> {
        let rows = self.code_rows[column].iter();
        let hits = rows.flat_map(|&row| self.searcher.hits(self.cell(row, column)));
        hits.map(|hit| hit.likelihood).max()
    }

    /// Whether any of its codes is more than a number or a word.
    fn has_clear_code(&self, column: usize) -> bool {
        self.best_code(column) >= Some(Likelihood::Retyped)
    }

    /// Several words with nothing beside them, or one cell above several columns.
    fn is_title(&self, row: usize) -> bool {
        let mut filled = self.cells(row).iter().map(|cell| cell.trim());
        let first = filled.find(|cell| !cell.is_empty());
        (first.is_some_and(|cell| cell.contains(' ')) && filled.all(str::is_empty))
            || (self.cells(row).len() == 1 && self.columns().len() > 1)
    }

    /// A title that mentions codes says nothing of the first of several columns.
    fn is_headed(&self, column: usize) -> bool {
        self.heading_rows[column]
            .is_some_and(|row| self.columns().len() == 1 || !self.is_title(row))
    }

    fn heading(&self, column: usize) -> &str {
        self.heading_rows[column].map_or("", |row| self.cell(row, column))
    }

    fn is_promised(&self, column: usize) -> bool {
        self.is_headed(column) && promises_codes(self.heading(column))
    }

    /// `None` for a table that has neither that column nor any code, like a workbook's cover sheet.
    fn named_column(&self, name: &str) -> Result<Option<usize>> {
        let width = self.columns().len();
        let numbered = name.parse().ok().filter(|at| (1..=width).contains(at));
        let has_name = |at: &usize| is_named(self.heading(*at), name);
        let by_name = || {
            let columns = self.columns().filter(has_name);
            columns.max_by_key(|&column| self.code_rows[column].len())
        };
        let column = numbered.map(|number| number - 1).or_else(by_name);
        if column.is_none() && self.code_rows.iter().any(|rows| !rows.is_empty()) {
            let name = quoted(name);
            return Err(unclear(format!(
                "there is no column {name} among its {width}"
            )));
        }
        Ok(column)
    }

    /// Whether another column has codes too is left to the reading of the rows.
    fn likeliest_column(&self) -> Option<usize> {
        let evidence = |column: usize| {
            let count = self.code_rows[column].len();
            let is_promised = count > 0 && self.is_promised(column);
            (
                is_promised,
                self.best_code(column)
                    .filter(|best| *best > Likelihood::Plain),
                count,
                self.is_headed(column),
            )
        };
        // With no good code at all, the bad ones are still worth explaining.
        let is_list_of_bad_codes = self.columns().len() == 1
            && resembles_a_code(self.searcher.format, self.cell(self.rows.len() - 1, 0));
        let best = self.columns().rev().max_by_key(|&column| evidence(column));
        best.filter(|&column| evidence(column) != Default::default() || is_list_of_bad_codes)
    }

    /// For a column that nothing vouches for. Where codes are usually more than numbers, or another
    /// column should have them, doubt is an error.
    fn is_doubtful(&self, column: usize) -> Result<bool> {
        let (is_mixed, is_alone) = (self.searcher.is_mixed, self.columns().len() == 1);
        if self.code_rows[column].is_empty() || self.has_clear_code(column) {
            return Ok(false);
        }
        let (number, name) = (column + 1, self.searcher.format.name());
        let fact = format!("only the numbers or words of column {number} fit the format {name}");
        match self.columns().find(|&other| self.is_promised(other)) {
            Some(other) => Err(unclear(format!(
                "{fact}, and column {}, which is headed as codes, does not",
                other + 1
            ))),
            None if is_mixed && !is_alone => Err(unclear(format!("{fact}, and they may be ids"))),
            None => Ok(is_mixed || !is_alone || self.first_data_row(column) > 0),
        }
    }

    fn first_data_row(&self, column: usize) -> usize {
        let heading = self.heading_rows[column];
        let below = heading.map_or(0, |row| row + 1);
        // More titles may follow a title, but not a row of headings.
        if heading.is_some_and(|row| !self.is_title(row)) {
            return below;
        }
        let starts_data = |row: &usize| {
            self.code_rows[column].first() == Some(row)
                || resembles_a_code(self.searcher.format, self.cell(*row, column))
        };
        let end = self.rows.len();
        let first = (below..end).find(starts_data).unwrap_or(end);
        // The first orders may have no code.
        let is_an_order = |row: &usize| {
            first < end
                && self.cell(*row, column).is_empty()
                && self.cells(*row).len() == self.cells(first).len()
                && !self.is_title(*row)
        };
        first - (below..first).rev().take_while(is_an_order).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Format;

    /// Rows are parted by `/`, and `*` stands for a code. Gives the column and its first row.
    fn layout(table: &str, named: Option<&str>) -> Result<(Option<usize>, usize)> {
        let table = table.replace('*', "K81C28XP");
        let cells = |row: &str| row.split(',').map(str::to_owned).collect();
        let rows: Vec<Row> = (1..).zip(table.split('/').map(cells)).collect();
        let format = Format::built_in("verify").unwrap();
        let layout = Sample::new(&Searcher::new(&format), &rows, named).layout()?;
        Ok((layout.column, layout.first_row))
    }

    #[test]
    fn the_column_and_its_first_row_are_found() {
        for (table, named, column, first_row) in [
            ("*/*", None, Some(0), 0),
            ("id,code/1,*/2,*", None, Some(1), 1),
            ("订单,核销码/1,*", None, Some(1), 1),
            ("Our codes for May/printed today/*", None, Some(0), 2),
            ("code/K81C28X/*", None, Some(0), 1),
            ("K81C28X/*", None, Some(0), 0),
            ("核销码导出/id,token/1,*", None, Some(1), 2),
            ("id,token/1,/2,*", None, Some(1), 1),
            ("ref,code/*,*", None, Some(1), 1),
            ("a,b/*,*/x,*/x,*/x,*/x,*", None, Some(1), 1),
            ("12345671,*/12345672,*", None, Some(1), 0),
            ("old,new/*,*", Some("NEW"), Some(1), 1),
            ("*,*", Some("2"), Some(1), 0),
            ("id,code/1,nonsense", None, Some(1), 1),
            ("a cover,sheet", Some("code"), None, 0),
        ] {
            assert_eq!(
                layout(table, named).unwrap(),
                (column, first_row),
                "{table}"
            );
        }
    }

    #[test]
    fn an_unclear_table_is_refused_with_the_cause() {
        for (table, named, cause) in [
            ("*,*/*,*", None, "spread along its lines"),
            (
                "id,coupon/12345671,SALE-8R3M-K4G6",
                None,
                "column 2, which is headed as codes, does not",
            ),
            ("12345671,paid", None, "they may be ids"),
            ("id,code/1,*", Some("3"), "no column \"3\""),
        ] {
            let error = layout(table, named).unwrap_err().to_string();
            assert!(error.contains(cause), "{table}: {error}");
        }
    }
}
