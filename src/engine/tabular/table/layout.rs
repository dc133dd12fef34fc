//! What a table's first rows show: its column of codes, where its rows start, and their shape.

use super::choice;
use super::column;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::{Cell, Row};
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
    /// That of the codes, counted from 0.
    pub column: usize,
    pub heading: String,
    /// Such as `in column 2 ("code")`.
    pub place: String,
    /// The column's heading and titles, which a long table may repeat.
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
        let columns = column::all(reading, rows, width);
        let Some(column) = choice::of_codes(reading, &columns)? else {
            return Ok(None);
        };
        choice::check_next(reading, column, &columns)?;

        let is_named = column.naming() > Naming::Nothing;
        // Text beside a number that fits may as well be a row whose code has moved.
        let headings = column.heading.map(|heading| heading.row);
        let headings = headings.filter(|row| is_named || row.fits_only_in_words());
        let headings_line = headings.map(|row| row.line);
        let are_several = headings.is_some_and(|row| row.cells.len() > 1);
        // More titles may follow a title that speaks of codes. Only words follow real headings.
        let starts_rows = is_named && (are_several || !column.heading_text().contains(' '));
        let below = rows.iter().filter(|row| Some(row.line) > headings_line);
        let is_above_codes = |row: &&Row| {
            row.code(column.index).is_none() && !(starts_rows && row.is_count_of_rows())
        };
        let above_codes = below.take_while(is_above_codes);
        let words = above_codes
            .clone()
            .take_while(|row| !starts_rows || !row.has_digit());
        let margin = words.chain(above_codes.filter(|row| row.is_frame()));
        let last_margin = margin.map(|row| row.line).max().or(headings_line);
        let top = rows.iter().take_while(|row| Some(row.line) <= last_margin);
        let labels = top.filter_map(|row| row.cell(column.index));

        let headings_width = headings.map(|row| row.width);
        let is_headed = headings_width == width && (starts_rows || are_several);
        let is_chosen = reading.source.column.is_some();
        let is_small_text = width.is_some() && rows.len() < ROWS_OF_A_SURE_TABLE;
        let is_bare_list = headings.is_none() && rows.iter().all(|row| row.width <= 1);
        let mut layout = Self {
            column: column.index,
            heading: column.heading_text().to_owned(),
            place: column.to_string(),
            labels: labels.map(|cell| cell.text.clone()).collect(),
            expects_numbers: column.naming() == Naming::Codes || is_chosen || is_bare_list,
            late_columns: choice::late(reading, column, &columns),
            usual_grades: BTreeMap::new(),
            is_broken: false,
            last_title: headings_line.filter(|_| is_named),
            last_margin,
            is_guess: is_small_text && !is_headed && !is_chosen && reading.searcher.is_mixed,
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
        row.code(self.column)
    }

    /// Whether it stands in a column that had no codes in the first rows, but may be the one.
    pub fn is_late(&self, row: &Row, cell: &Cell) -> bool {
        self.part(row) > Part::Margin && self.late_columns.contains(&cell.column)
    }

    /// False if a stray delimiter or line break may have moved its code, and put an id in its place.
    fn is_settled(&self, row: &Row) -> bool {
        let is_lone_number = row.width == 1 && row.has_code() && !row.fits_only_in_words();
        match self.code_of(row) {
            Some(code) if code.grade >= Grade::Retyped => !self.may_be_two_rows(row),
            None if is_lone_number && self.part(row) == Part::Margin => false,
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
        let (own, column) = (self.column, cell.column);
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
