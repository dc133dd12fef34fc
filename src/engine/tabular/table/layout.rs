//! What a table's first rows show: its column of codes, where its rows start, and their shape.

use super::choice;
use super::column::{self, Column};
use super::rank::MAX_TITLES;
use super::top::Top;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::cell::place;
use crate::engine::tabular::rows::{Cell, Row};
use crate::engine::tabular::search::Hit;
use crate::error::Result;
use std::collections::BTreeMap;

/// Fewer rows with no headings may line up by chance.
const ROWS_OF_A_SURE_TABLE: usize = 20;

/// ```text
/// Spring sale     Title
/// id,code         Title
/// number,text     Margin
/// 1,K81C28XP      Row
/// 2,W81C28XQ,x    RaggedRow
/// (2 rows)        (a frame)
/// End of report   Margin
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Headings that speak of codes, and all above them.
    Title,
    /// Above the first code or below the table, where a title or a malformed code may stand.
    Margin,
    Row,
    /// It has more or fewer cells than the other rows.
    RaggedRow,
}

pub struct Layout {
    /// That of the codes, counted from 0.
    pub column: usize,
    pub heading: String,
    /// Such as `in column 2 ("code")`.
    pub place: String,
    /// Those of all columns that have a heading. Each of millions of hits may need one.
    places: BTreeMap<usize, String>,
    pub top: Top,
    /// Whether its heading, or its being a bare list, says that even plain numbers are codes.
    pub expects_numbers: bool,
    /// Those that have no codes so far, and may yet have better ones than a column of mere numbers.
    late_columns: Vec<usize>,
    /// Whether it may be other text, whose delimiters happen to line up.
    pub is_guess: bool,
    /// The line below which codes stand among words, so that a number there is no part of a title.
    crowded_below: Option<u64>,
    /// The cells that a row should have. `None` where the file's format says where its cells are.
    pub width: Option<usize>,
    /// With those that most rows leave out, as they are empty.
    full_width: usize,
}

impl Layout {
    /// `None` for rows with no column of codes, as on a workbook's cover sheet.
    pub fn find(reading: Reading<'_>, rows: &[Row], width: Option<usize>) -> Result<Option<Self>> {
        let columns = column::all(reading, rows, width);
        let Some(column) = choice::of_codes(reading, &columns)? else {
            return Ok(None);
        };
        choice::check_heading(reading, column, &columns)?;
        choice::check_number(reading, column, &columns)?;

        let top = Top::find(rows, column);
        let is_headed = top.has_sure_headings && top.headings_width == width;
        let is_chosen = reading.source.column.is_some();
        let is_small_text = width.is_some() && rows.len() < ROWS_OF_A_SURE_TABLE;
        let is_bare_list = top.headings_width.is_none() && rows.iter().all(|row| row.width <= 1);
        Ok(Some(Self {
            column: column.index,
            heading: column.heading_text().to_owned(),
            place: column.to_string(),
            places: column.places_beside(),
            expects_numbers: column.naming() == Naming::Codes || is_chosen || is_bare_list,
            late_columns: choice::may_fill_later(reading, column, &columns),
            is_guess: is_small_text && !is_headed && !is_chosen && reading.searcher.is_mixed,
            crowded_below: crowded_below(reading, rows, column, &top),
            width,
            full_width: width.max(top.headings_width).unwrap_or_default(),
            top,
        }))
    }

    pub fn part(&self, row: &Row) -> Part {
        match Some(row.line) {
            line if line <= self.top.last_title => Part::Title,
            line if line <= self.top.last_margin => Part::Margin,
            _ if self.width.is_some_and(|width| width != row.width) => Part::RaggedRow,
            _ => Part::Row,
        }
    }

    pub fn place_of(&self, cell: &Cell) -> String {
        let headed = self.places.get(&cell.column).cloned();
        headed.unwrap_or_else(|| place(cell.column, None))
    }

    pub fn code_of<'r>(&self, row: &'r Row) -> Option<&'r Hit> {
        row.code(self.column)
    }

    /// The row's cell in the column of codes, if it is neither empty nor read as codes.
    pub fn other_text<'r>(&self, row: &'r Row) -> Option<&'r Cell> {
        row.cell(self.column).filter(|cell| !cell.yields_codes())
    }

    /// Whether it is in the column of codes, where those stand among words.
    pub fn is_crowded(&self, row: &Row, cell: &Cell) -> bool {
        cell.column == self.column && self.crowded_below.is_some_and(|line| row.line > line)
    }

    /// Whether it stands in a column that had no codes in the first rows, but may be the one.
    pub fn is_late(&self, row: &Row, cell: &Cell) -> bool {
        self.part(row) > Part::Margin && self.late_columns.contains(&cell.column)
    }

    /// Rows that have lost the line break between them share a cell.
    pub fn may_be_two_rows(&self, row: &Row) -> bool {
        self.part(row) == Part::RaggedRow && row.width + 1 >= 2 * self.full_width
    }
}

fn crowded_below(
    reading: Reading<'_>,
    rows: &[Row],
    column: &Column<'_>,
    top: &Top,
) -> Option<u64> {
    let cell_of = |row| Row::cell(row, column.index);
    // What passes for its heading may be a remark among the rows, or a copy below them.
    let is_mention = |cell: &Cell| reading.naming(&cell.text) > Naming::Nothing;
    let first_mention = rows.iter().find(|row| cell_of(row).is_some_and(is_mention));
    let heading = column.heading_line().filter(|_| top.has_sure_headings);
    let starts = first_mention.map(|row| row.line).into_iter().chain(heading);
    let start = starts.min().unwrap_or_default();

    let below = rows.iter().filter(|row| row.line > start);
    let is_crowded = |cell: &&Cell| !cell.is_code && cell.has_plausible_hit();
    let crowded = Vec::from_iter(below.filter_map(cell_of).filter(is_crowded));
    let are_rows = crowded.len() > MAX_TITLES || crowded.iter().any(|cell| cell.yields_codes());
    are_rows.then_some(start)
}
