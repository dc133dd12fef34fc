//! What a table's first rows show: its headings, its shape and its column of codes.

use super::choice;
use super::column::{self, Column};
use super::headings;
use super::row::{Cell, Row};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::{Grade, Hit};
use crate::error::Result;
use std::collections::{BTreeMap, BTreeSet};

/// Fewer rows with no headings may line up by chance.
const ROWS_OF_A_SURE_TABLE: usize = 20;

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
    pub column: Column,
    /// Its heading and the titles above that, which a long table may repeat.
    pub labels: BTreeSet<String>,
    /// Whether its heading, or its being a bare list, says that even plain numbers are codes.
    pub expects_numbers: bool,
    /// The best that each column has, in rows with a code.
    pub usual_grades: BTreeMap<usize, Grade>,
    /// Those that have none so far, and may yet have better codes than a column of mere numbers.
    late_columns: Vec<usize>,
    last_title: Option<u64>,
    last_margin: Option<u64>,
    /// Whether it may be other text, whose delimiters happen to line up.
    is_guess: bool,
    /// Whether some rows are ragged, so that a piece of one may have the usual width by chance.
    is_broken: bool,
    /// The cells that a row should have. `None` where the file's format says where its cells are.
    width: Option<usize>,
    /// With those that most rows leave out, as they are empty.
    full_width: usize,
}

impl Layout {
    /// `None` for rows with no column of codes, as on a workbook's cover sheet.
    pub fn find(reading: Reading<'_>, rows: &[Row], width: Option<usize>) -> Result<Option<Self>> {
        let is_in_shape =
            |row: &&Row| !row.is_frame() && width.is_none_or(|width| width == row.width);
        let in_shape = Vec::from_iter(rows.iter().filter(is_in_shape));
        let columns = column::all(reading, rows, &in_shape);
        if width.is_some() {
            match reading.column_number() {
                Some(index) => choice::check_number(reading, index, &columns, &in_shape)?,
                None => headings::refuse_if_shifted(&columns, rows, &in_shape)?,
            }
        }
        let Some(column) = choice::of_codes(reading, &columns, in_shape.last().copied())? else {
            return Ok(None);
        };
        let headings_line = column.heading_line();
        let (top, below) =
            rows.split_at(rows.partition_point(|row| Some(row.line) <= headings_line));
        let headings = top.last();
        let is_named = reading.naming(column.heading_text()) > Naming::Silent;
        let are_several = headings.is_some_and(|row| row.cells.len() > 1);
        // More titles may follow a title that speaks of codes. Only a frame follows real headings.
        let starts_rows = is_named && (are_several || !column.heading_text().contains(' '));
        // As `Number` may stand below `Voucher`.
        let second_row = below
            .iter()
            .find(|row| !row.cells.is_empty())
            .filter(|row| {
                headings.is_some_and(Row::has_columns) && !row.has_digit() && !row.has_code()
            });
        let above_codes = below.iter().take_while(|row| !row.has_code());
        let margin = above_codes.filter(|row| !starts_rows || row.is_frame());
        let last_margin = headings
            .into_iter()
            .chain(second_row)
            .chain(margin)
            .map(|row| row.line)
            .max();
        let labels = top
            .iter()
            .chain(second_row)
            .filter_map(|row| row.cell(column.index));
        let labels = labels.map(|cell| cell.text.clone()).collect();

        let headings_width = headings.map(|row| row.width);
        let is_headed = headings_width == width && (starts_rows || are_several);
        let is_declared = is_headed || reading.source.column.is_some();
        let is_small_text = width.is_some() && rows.len() < ROWS_OF_A_SURE_TABLE;
        let is_bare_list = headings.is_none() && rows.iter().all(|row| row.width <= 1);
        let mut layout = Self {
            expects_numbers: column.is_vouched_for() || is_bare_list,
            late_columns: choice::late(reading, &columns, &column),
            column,
            labels,
            usual_grades: BTreeMap::new(),
            is_broken: false,
            last_title: headings_line.filter(|_| is_named),
            last_margin,
            is_guess: is_small_text && !is_declared && reading.searcher.is_mixed,
            width,
            full_width: width.max(headings_width).unwrap_or_default(),
        };
        layout.is_broken = rows
            .iter()
            .any(|row| row.width > 1 && layout.part(row) == Part::RaggedRow);
        for row in rows {
            if layout.code_of(row).is_some() && layout.is_settled(row) {
                layout.note_grades(row);
            }
        }
        Ok(Some(layout))
    }

    fn note_grades(&mut self, row: &Row) {
        for cell in &row.cells {
            for hit in &cell.hits {
                let best = self.usual_grades.entry(cell.column).or_default();
                *best = hit.grade.max(*best);
            }
        }
    }

    pub fn part(&self, row: &Row) -> Part {
        match Some(row.line) {
            line if line <= self.last_title => Part::Title,
            line if line <= self.last_margin => Part::Margin,
            _ if self.width.is_some_and(|width| width != row.width) => Part::RaggedRow,
            _ => Part::Row,
        }
    }

    pub fn code_of<'r>(&self, row: &'r Row) -> Option<&'r Hit> {
        row.code(self.column.index)
    }

    /// Whether it stands in a column that had no codes in the first rows, but may be the one.
    pub fn is_late(&self, row: &Row, cell: &Cell) -> bool {
        self.part(row) > Part::Margin && self.late_columns.contains(&cell.column)
    }

    /// False if a stray delimiter or line break may have moved its code, and put an id in its place.
    fn is_settled(&self, row: &Row) -> bool {
        match self.code_of(row) {
            Some(code) if code.grade >= Grade::Retyped => !self.may_be_two_rows(row),
            None if self.is_broken => self.part(row) <= Part::Margin,
            _ => self.part(row) != Part::RaggedRow,
        }
    }

    /// Rows that have lost the line break between them share a cell.
    pub fn may_be_two_rows(&self, row: &Row) -> bool {
        self.part(row) == Part::RaggedRow && row.width + 1 >= 2 * self.full_width
    }

    /// Whether a hit in another column may be a code that has moved there, and no id or remark.
    pub fn may_have_moved(&self, row: &Row, cell: &Cell, hit: &Hit) -> bool {
        let (own, column) = (self.column.index, cell.column);
        let is_number = hit.code.bytes().all(|byte| byte.is_ascii_digit());
        let mut words = cell
            .text
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let mut stands_alone = || cell.is_code || words.any(|word| word == hit.code);
        let is_in_doubt = !self.is_settled(row) || (self.is_guess && is_number && stands_alone());
        let is_usual = column != own && self.usual_grades.get(&column) >= Some(&hit.grade);
        let is_column_intact = match self.part(row) {
            // A line break moves the code left, but not to the line's start.
            _ if column == 0 && cell.is_code => true,
            _ if self.is_guess => false,
            Part::RaggedRow if row.width <= own => false,
            // A delimiter too many moves it right. A short row may only lack its empty cells.
            Part::RaggedRow => column < own || Some(row.width) < self.width,
            _ => true,
        };
        hit.may_be_code() && is_in_doubt && !(is_usual && is_column_intact)
    }
}
