//! Finding the codes in a table that has titles, headings and other columns.

use super::left_out::spread_along_lines;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::text::{plain, quoted};

/// A line number and its cells.
pub type Row = (u64, Vec<String>);

const HEADING_WORDS: [&str; 6] = ["code", "coupon", "voucher", "verify", "码", "券"];

pub struct Layout {
    /// `None` for a table without codes.
    pub column: Option<usize>,
    /// The sample's first row of data.
    pub first_row: usize,
    heading: Option<String>,
    /// The whole row of headings, if there is one.
    headings: Vec<String>,
    /// The cells that most rows have.
    width: usize,
}

impl Layout {
    pub fn heading(&self) -> Option<&str> {
        self.heading.as_deref()
    }

    pub fn has_heading_over(&self, column: usize) -> bool {
        self.headings
            .get(column)
            .is_some_and(|heading| !heading.trim().is_empty())
    }

    /// Which of a row's cells should be its code. In a row that is too short, it is the last.
    pub fn position(&self, cells: &[&str]) -> Option<usize> {
        Some(self.column?.min(cells.len().checked_sub(1)?))
    }

    /// Whether a stray delimiter may have moved a code from the column to `position`.
    pub fn is_shifted(&self, cells: &[&str], position: usize) -> bool {
        self.column.is_some_and(|column| match position > column {
            true => cells.len() > self.width,
            false => cells.len() < self.width,
        })
    }

    /// What should be a row's code. An order without one, or a repeated heading, has none.
    pub fn cell<'a>(&self, cells: &[&'a str]) -> Option<&'a str> {
        let cell = unwrap(cells[self.position(cells)?]);
        let blank =
            matches!(cell, "" | "NULL" | "null" | "\\N") || self.heading.as_deref() == Some(cell);
        (!blank).then_some(cell)
    }
}

/// Takes off what people put around text to keep a spreadsheet from changing it.
pub fn unwrap(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let pairs = [("=\"", "\""), ("\"", "\""), ("'", "'"), ("'", "")];
    pairs
        .iter()
        .find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close))
        .unwrap_or(cell)
}

/// Blank rows, and the rules and footer that the `mysql` client prints.
pub fn is_decoration(cells: &[&str]) -> bool {
    let mut filled = cells
        .iter()
        .map(|cell| cell.trim())
        .filter(|cell| !cell.is_empty());
    match (filled.next(), filled.next()) {
        (None, _) => true,
        (Some(only), None) => {
            let is_rule = only.starts_with("+-") && only.ends_with("-+");
            is_rule
                || only == "\u{1A}"
                || (only.contains(' ') && (only.contains(" in set") || only.starts_with("mysql>")))
        }
        _ => false,
    }
}

pub fn is_mangled_number(format: &Format, cell: &str) -> bool {
    let number = cell.replace(',', ".");
    let is_number =
        number.starts_with(|c: char| c.is_ascii_digit()) && number.parse::<f64>().is_ok();
    let length = format.clean(cell).len();
    is_number
        && (number.contains(['.', '+'])
            || cell.ends_with('0')
            || !(format.lengths().0..=format.lengths().1).contains(&length))
}

/// Whether a cell above the first good code is a bad code, rather than a title.
fn resembles_a_code(format: &Format, cell: &str) -> bool {
    let (chars, (shortest, longest)) = (format.clean(cell), format.lengths());
    let near = (shortest.saturating_sub(2)..=longest + 2).contains(&chars.len())
        && !cell.contains([' ', '_']);
    let is_date = cell.contains(['-', '/']) && cell.parse::<crate::Period>().is_ok();
    let code_like = near
        && !is_date
        && chars.iter().all(char::is_ascii_alphanumeric)
        && chars.iter().any(char::is_ascii_digit);
    code_like || (is_mangled_number(format, cell) && !is_date)
}

fn suggests_codes(cell: &str) -> bool {
    let cell = plain(cell).to_lowercase();
    HEADING_WORDS.iter().any(|word| cell.contains(word))
}

/// Works out a table's layout from its first rows. `named` is a heading, or a number from 1.
pub fn find(format: &Format, rows: &[Row], named: Option<&str>) -> Result<Layout> {
    let sample = Sample::new(format, rows);
    let column = match named {
        Some(name) => sample.named_column(name)?,
        None => sample.likeliest_column()?,
    };
    let Some(column) = column else {
        return Ok(Layout {
            column: None,
            first_row: 0,
            heading: None,
            headings: Vec::new(),
            width: sample.width,
        });
    };
    let is_heading =
        |cell: &str| named.is_some_and(|name| is_named(cell, name)) || suggests_codes(cell);
    let heading_row = sample.heading_row(column, is_heading);
    let first_row = sample.first_data_row(column, heading_row);
    let mut widths: Vec<usize> = rows[first_row..]
        .iter()
        .map(|(_, cells)| cells.len())
        .collect();
    widths.sort_unstable();
    let median_width = widths.get(widths.len().saturating_sub(1) / 2);
    Ok(Layout {
        column: Some(column),
        first_row,
        heading: heading_row.map(|row| sample.cell(row, column).to_owned()),
        headings: rows[..first_row]
            .last()
            .map_or(Vec::new(), |(_, cells)| cells.clone()),
        width: median_width.copied().unwrap_or(sample.width),
    })
}

fn is_named(cell: &str, name: &str) -> bool {
    plain(cell).to_lowercase() == plain(name).to_lowercase()
}

/// A table's first rows.
struct Sample<'a> {
    format: &'a Format,
    rows: &'a [Row],
    /// Of the widest row.
    width: usize,
    /// For each column, the rows that have a code there.
    code_rows: Vec<Vec<usize>>,
}

impl<'a> Sample<'a> {
    fn new(format: &'a Format, rows: &'a [Row]) -> Self {
        let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
        let mut code_rows = vec![Vec::new(); width];
        for (row, (_, cells)) in rows.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                if format.parse(unwrap(cell)).is_ok() {
                    code_rows[column].push(row);
                }
            }
        }
        Self {
            format,
            rows,
            width,
            code_rows,
        }
    }

    fn cell(&self, row: usize, column: usize) -> &str {
        self.rows[row].1.get(column).map_or("", |cell| unwrap(cell))
    }

    fn code_count(&self, column: usize) -> usize {
        self.code_rows[column].len()
    }

    /// The last row above a column's codes that fits, as a title may mention codes too.
    fn heading_row(&self, column: usize, fits: impl Fn(&str) -> bool) -> Option<usize> {
        let fits = |row: &usize| fits(self.cell(*row, column));
        match self.code_rows[column].first() {
            Some(&first_code) => (0..first_code).rfind(fits),
            None => (0..self.rows.len()).find(fits),
        }
    }

    /// `None` for a table that has neither that column nor any code, like a workbook's cover sheet.
    fn named_column(&self, name: &str) -> Result<Option<usize>> {
        let width = self.width;
        if let Some(number) = name
            .parse()
            .ok()
            .filter(|number| (1..=width).contains(number))
        {
            return Ok(Some(number - 1));
        }
        let has_name = |column: &usize| {
            self.heading_row(*column, |cell| is_named(cell, name))
                .is_some()
        };
        let column = (0..width)
            .filter(has_name)
            .max_by_key(|&column| self.code_count(column));
        if column.is_none() && (0..width).any(|column| self.code_count(column) > 0) {
            return Err(Error::input(format!("there is no column {}", quoted(name)))
                .hint(format!("The table has {width} column(s)."))
                .caused_by(Obstacle::UnclearColumn));
        }
        Ok(column)
    }

    fn likeliest_column(&self) -> Result<Option<usize>> {
        let columns = || 0..self.width;
        let most = columns()
            .map(|column| self.code_count(column))
            .max()
            .unwrap_or(0);
        let is_headed = |column: usize| self.heading_row(column, suggests_codes).is_some();
        // A few of a column's ids or names may fit the format by chance.
        let is_likely = |&column: &usize| {
            let count = self.code_count(column);
            count > 0 && (count * 4 >= most || is_headed(column))
        };
        let likely: Vec<usize> = columns().filter(is_likely).collect();
        let mut clear_winners = likely.clone();
        clear_winners.retain(|&column| self.code_count(column) == most && is_headed(column));

        match (&likely[..], &clear_winners[..]) {
            ([only], _) | (_, [only]) => Ok(Some(*only)),
            // With no good code at all, the bad ones are still worth explaining.
            ([], _) => {
                let is_list_of_bad_codes = self.width == 1
                    && resembles_a_code(self.format, self.cell(self.rows.len() - 1, 0));
                let headed = columns().find(|&column| is_headed(column));
                Ok(headed.or(is_list_of_bad_codes.then_some(0)))
            }
            ([_, _, third, ..], _) if self.has_nothing_above_codes(*third) => {
                Err(spread_along_lines())
            }
            ([first, second, ..], _) => {
                let fact = format!("columns {} and {} both hold codes", first + 1, second + 1);
                Err(Error::input(fact)
                    .hint("Choose one.")
                    .caused_by(Obstacle::UnclearColumn))
            }
        }
    }

    fn has_nothing_above_codes(&self, column: usize) -> bool {
        let first_code = self.code_rows[column].first();
        first_code.is_some_and(|&row| row == 0 || self.cell(row - 1, column).is_empty())
    }

    fn first_data_row(&self, column: usize, heading_row: Option<usize>) -> usize {
        // More titles may follow a lone title that mentions codes, but not a row of headings.
        if let Some(row) = heading_row {
            let filled = self.rows[row]
                .1
                .iter()
                .filter(|cell| !cell.trim().is_empty());
            if filled.count() > 1 || !self.cell(row, column).contains(' ') {
                return row + 1;
            }
        }
        let starts_data = |row: &usize| {
            self.code_rows[column].first() == Some(row)
                || resembles_a_code(self.format, self.cell(*row, column))
        };
        let mut candidates = heading_row.map_or(0, |row| row + 1)..self.rows.len();
        candidates.find(starts_data).unwrap_or(self.rows.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rows are parted by `/`, and `*` stands for a code. Gives the column and its first row.
    fn layout(table: &str, named: Option<&str>) -> Result<(Option<usize>, usize)> {
        let table = table.replace('*', "K81C28XP");
        let cells = |row: &str| row.split(',').map(str::to_owned).collect();
        let rows: Vec<Row> = (1..).zip(table.split('/').map(cells)).collect();
        let layout = find(&Format::built_in("verify")?, &rows, named)?;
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
            ("ref,code/*,*", None, Some(1), 1),
            ("a,b/*,*/x,*/x,*/x,*/x,*", None, Some(1), 1),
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
            ("old,new/*,*", None, "columns 1 and 2 both hold codes"),
            ("*,*,*", None, "spread along its lines"),
            ("id,code/1,*", Some("3"), "no column \"3\""),
        ] {
            let error = layout(table, named).unwrap_err().to_string();
            assert!(error.contains(cause), "{table}: {error}");
        }
    }
}
