//! Finding the codes in a table that has titles, headings and other columns.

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
    pub fn has_heading(&self) -> bool {
        self.heading.is_some()
    }

    pub fn has_heading_over(&self, column: usize) -> bool {
        self.headings
            .get(column)
            .is_some_and(|heading| !heading.trim().is_empty())
    }

    /// Which of a row's cells should be its code. In a row too short for the column, it is the last.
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

/// `named` is a heading, or a number from 1.
pub fn find(format: &Format, rows: &[Row], named: Option<&str>) -> Result<Layout> {
    let cell = |row: usize, column: usize| rows[row].1.get(column).map_or("", |cell| unwrap(cell));
    let width = rows.iter().map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let is_code = |row: usize, column: usize| format.parse(cell(row, column)).is_ok();
    let counts: Vec<usize> = (0..width)
        .map(|column| (0..rows.len()).filter(|&row| is_code(row, column)).count())
        .collect();
    let first_code = |column: usize| (0..rows.len()).find(|&row| is_code(row, column));
    // The last that fits above the codes, as a title may mention codes too.
    let heading_row = |column: usize, fits: &dyn Fn(&str) -> bool| {
        let fits = |&row: &usize| fits(cell(row, column)) && !is_code(row, column);
        first_code(column).map_or_else(
            || (0..rows.len()).find(fits),
            |first| (0..first).rfind(fits),
        )
    };
    let is_named = |cell: &str| {
        named.is_some_and(|name| plain(cell).to_lowercase() == plain(name).to_lowercase())
    };
    let is_heading = |cell: &str| is_named(cell) || suggests_codes(cell);

    let column = if let Some(name) = named {
        let by_number = name
            .parse::<usize>()
            .ok()
            .filter(|number| (1..=width).contains(number))
            .map(|number| number - 1);
        let by_heading = || {
            (0..width)
                .filter(|&column| heading_row(column, &is_named).is_some())
                .max_by_key(|&column| counts[column])
        };
        match by_number.or_else(by_heading) {
            None if counts.iter().any(|&count| count > 0) => {
                return Err(
                    Error::input(format!("--column: there is no column {}", quoted(name)))
                        .hint(format!("Give a heading, or a number from 1 to {width}.")),
                );
            }
            column => column,
        }
    } else {
        let best = counts.iter().copied().max().unwrap_or(0);
        let headed = |column: &usize| heading_row(*column, &suggests_codes).is_some();
        let likely: Vec<usize> = (0..width)
            .filter(|&column| counts[column] > 0 && (counts[column] * 4 >= best || headed(&column)))
            .collect();
        match (
            &likely[..],
            &likely
                .iter()
                .copied()
                .filter(|column| counts[*column] == best && headed(column))
                .collect::<Vec<_>>()[..],
        ) {
            ([only], _) | (_, [only]) => Some(*only),
            // With no good code at all, the bad ones are still worth explaining.
            ([], _) => (0..width)
                .find(headed)
                .or((width == 1 && resembles_a_code(format, cell(rows.len() - 1, 0))).then_some(0)),
            ([_, _, third, ..], _)
                if first_code(*third)
                    .is_some_and(|row| row == 0 || cell(row - 1, *third).is_empty()) =>
            {
                return Err(super::left_out::spread_along_lines());
            }
            ([first, second, ..], _) => {
                return Err(Error::input(format!(
                    "columns {} and {} both hold codes",
                    first + 1,
                    second + 1
                ))
                .hint("Choose one with --column, by its heading or number."));
            }
        }
    };
    let Some(column) = column else {
        return Ok(Layout {
            column: None,
            first_row: 0,
            heading: None,
            headings: Vec::new(),
            width,
        });
    };
    let heading = heading_row(column, &is_heading);
    let after_heading = heading.map_or(0, |row| row + 1);
    let starts_data =
        |&row: &usize| is_code(row, column) || resembles_a_code(format, cell(row, column));
    // Under a lone title that mentions codes there may be more titles, but not under a row of headings.
    let is_table = heading.is_some_and(|row| {
        rows[row]
            .1
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
            > 1
            || !cell(row, column).contains(' ')
    });
    let first_row = if is_table {
        after_heading
    } else {
        (after_heading..rows.len())
            .find(starts_data)
            .unwrap_or(rows.len())
    };
    let mut widths: Vec<usize> = rows[first_row..]
        .iter()
        .map(|(_, cells)| cells.len())
        .collect();
    widths.sort_unstable();
    let width = widths
        .get(widths.len().saturating_sub(1) / 2)
        .copied()
        .unwrap_or(width);
    Ok(Layout {
        column: Some(column),
        first_row,
        width,
        headings: first_row
            .checked_sub(1)
            .map_or(Vec::new(), |row| rows[row].1.clone()),
        heading: heading.map(|row| cell(row, column).to_owned()),
    })
}
