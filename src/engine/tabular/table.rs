//! The rule for tables: a cell's place is its column, and a column has a heading and bad rows.

use super::cell::{Cell, RUN_TOGETHER, may_have_swallowed_rows};
use super::census::Census;
use super::input::unreadable;
use super::numbers::is_code_as_number;
use super::place::Place;
use super::read::Reading;
use super::search::{Grade, Hit};
use crate::error::Result;

/// A title may have a number that fits, so headings are looked for until there are this many codes.
const CODES_BELOW_HEADINGS: u64 = 3;
const RAGGED: &str =
    "some rows have more or fewer cells than the rest, so a malformed code may go unnoticed";

pub struct Table<'a> {
    pub census: Census<'a>,
    /// The cells that a row should have. `None` for a file whose format says where its cells are.
    width: Option<usize>,
    /// The cells that are codes, in rows of that width.
    codes_in_place: u64,
    /// Whether some row is not of that width, or has a cell that may have swallowed other rows.
    pub is_odd: bool,
    /// The length of the row that the columns are named after.
    headings: usize,
    /// Whether it has had a rule, as those that database clients draw do.
    is_drawn: bool,
}

struct Row<'t> {
    line: u64,
    /// Those that are not empty.
    cells: Vec<Cell<'t>>,
    /// Whether it has more or fewer cells than the table's other rows.
    is_ragged: bool,
}

impl Row<'_> {
    /// Several words with nothing beside them, or one cell across several columns.
    fn is_caption(&self) -> bool {
        matches!(&self.cells[..], [only] if self.is_ragged || only.text.contains(' '))
    }

    /// Counts up to its last cell that is not empty.
    fn length(&self) -> usize {
        self.cells.last().map_or(0, |cell| cell.column + 1)
    }
}

impl<'a> Table<'a> {
    pub fn new(reading: Reading<'a>, width: Option<usize>) -> Self {
        Self {
            census: Census::new(reading),
            width,
            codes_in_place: 0,
            is_odd: false,
            headings: 0,
            is_drawn: false,
        }
    }

    /// The most codes that one column has. A table that is cut wrongly has fewer.
    pub fn longest_column(&self) -> Option<u64> {
        self.census.places.values().map(|seen| seen.in_place).max()
    }

    pub fn row(&mut self, line: u64, texts: &[&str]) -> Result<()> {
        let searcher = self.census.reading.searcher;
        self.is_odd |= texts
            .iter()
            .any(|text| may_have_swallowed_rows(searcher, text));
        let cell = |(column, text)| Cell::new(searcher, column, text);
        let row = Row {
            line,
            cells: texts.iter().copied().enumerate().filter_map(cell).collect(),
            is_ragged: self.width.is_some_and(|width| width != texts.len()),
        };
        let is_drawing = |c: char| " -+=:|*_~.\\".contains(c) || ('─'..='╿').contains(&c);
        if (row.cells.iter()).all(|cell| cell.hits.is_empty() && cell.text.chars().all(is_drawing))
        {
            let is_rule = |text: &&str| text.contains("--") || text.contains(['─', '━', '═']);
            self.is_drawn |= texts.iter().any(is_rule);
            return Ok(());
        }
        if row.is_ragged {
            self.note_ragged(&row, texts);
        }
        if self.codes_in_place < CODES_BELOW_HEADINGS {
            self.note_headings(&row);
        }
        let own = self.code_of(&row);
        for cell in &row.cells {
            self.note_hits(&row, cell, own)?;
            self.note_if_bad(&row, cell);
        }
        Ok(())
    }

    /// The cell that is the row's code, if that is beyond doubt.
    fn code_of<'r>(&mut self, row: &'r Row<'r>) -> Option<&'r Cell<'r>> {
        // A delimiter too many may have pushed the row's code on, and an id into its place.
        let has_grown = self
            .width
            .is_some_and(|width| row.length() > width.max(self.headings));
        let may_be_number = !self.census.reading.searcher.is_mixed && !has_grown;
        let evidence = |cell: &'r Cell<'r>| {
            let grade = cell.code()?.grade;
            let is_vouched_for = self.census.at(&Place::Column(cell.column)).is_vouched_for;
            let is_clear = grade >= Grade::Retyped || (is_vouched_for && may_be_number);
            is_clear.then_some(((is_vouched_for, grade), cell))
        };
        let candidates = row.cells.iter().rev().filter_map(evidence);
        let (_, cell) = candidates.max_by_key(|(rank, _)| *rank)?;
        Some(cell)
    }

    fn note_ragged(&mut self, row: &Row<'_>, texts: &[&str]) {
        let searcher = self.census.reading.searcher;
        self.census.note_damage(row.line, &texts.join(" "));
        let caption = row.cells.first().filter(|_| row.is_caption());
        if caption.is_some_and(|cell| cell.is_mere_text(searcher)) {
            return;
        }
        self.census.caution(row.line, RAGGED);
        if caption.is_none_or(Cell::has_hit) {
            self.is_odd = true;
            self.census.is_ragged = true;
        }

        // Rows that have lost the line break between them share a cell, so they have one too few.
        let is_seam = |cell: &&Cell<'_>| {
            self.width == Some(cell.column + 1) && texts.len() == 2 * cell.column + 1
        };
        if let Some(seam) = row.cells.iter().find(is_seam)
            && !(seam.is_code && self.census.at(&Place::Column(seam.column)).count() > 0)
            && seam.runs_into_a_code(searcher)
        {
            let refusal = unreadable(RUN_TOGETHER).at(format!("line {}", row.line));
            self.census.refusal.get_or_insert(refusal);
        }
    }

    /// That may be a title instead.
    fn has_lone_heading(&self) -> bool {
        self.headings == 1
    }

    /// The first row of mere text names the columns, unless a later one speaks of codes.
    fn note_headings(&mut self, row: &Row<'_>) {
        let reading = self.census.reading;
        let is_above_data = self.codes_in_place == 0;
        if is_above_data && self.has_lone_heading() && row.length() > 1 {
            // One cell above several columns was a title.
            self.headings = 0;
            if reading.source.column.is_none() {
                self.census.at(&Place::Column(0)).rename(reading, "");
            }
        }
        let mut codes = row.cells.iter().filter_map(Cell::code);
        if reading.source.column.is_none()
            && codes.any(|code| reading.searcher.is_convincing(code.grade))
        {
            return;
        }
        let is_text = row
            .cells
            .iter()
            .all(|cell| cell.is_mere_text(reading.searcher));
        let has_lone_heading = self.has_lone_heading();
        let is_first = is_above_data && self.headings == 0 && is_text;
        for cell in row.cells.iter().filter(|cell| !cell.has_hit()) {
            let seen = self.census.at(&Place::Column(cell.column));
            let is_open = (has_lone_heading && reading.source.column.is_none())
                || !reading.vouches_for(&seen.name);
            let is_better =
                reading.vouches_for(cell.text) || (is_open && reading.suggests(cell.text));
            if (is_first && seen.bad_rows.first_line.is_none())
                || (is_better && (is_above_data || seen.count() == 0))
            {
                seen.rename(reading, cell.text);
                seen.bad_rows.take_for_titles();
                if !cell.is_prose(reading.searcher) && reading.source.column.is_none() {
                    seen.bad_rows.odd_title.get_or_insert(row.line);
                }
                self.headings = self.headings.max(row.length());
            }
        }
    }

    /// `own` is the row's code.
    fn note_hits(&mut self, row: &Row<'_>, cell: &Cell<'_>, own: Option<&Cell<'_>>) -> Result<()> {
        let own = own.filter(|own| own.column != cell.column);
        let beside = own.and_then(Cell::code);
        self.codes_in_place += u64::from(cell.is_code && !row.is_ragged);
        // An export for a printer has the row's own code in its URL too.
        let is_other = |hit: &&Hit| beside.is_none_or(|own| own.code != hit.code);
        for hit in cell.hits.iter().filter(is_other) {
            // In a row that is out of shape, such a cell may be any part of a remark.
            let is_loose = row.is_ragged && !cell.is_code;
            let place = if is_loose {
                Place::Unquoted
            } else {
                Place::Column(cell.column)
            };
            let seen = self.census.at(&place);
            let is_clear =
                hit.grade == Grade::Sure || (cell.is_code && hit.grade == Grade::Retyped);
            let may_be_code = (cell.is_code || row.is_ragged) && hit.may_be_code();
            let is_an_id = beside.is_some() && !seen.is_suggested;
            seen.in_place += u64::from(cell.is_code && !row.is_ragged && !is_an_id);
            seen.has_own_codes |= is_clear && !row.is_ragged;
            match is_clear || (may_be_code && !is_an_id) {
                true => self.census.keep(row.line, &place, hit, is_clear)?,
                false => self.census.unlikely += 1,
            }
        }
        Ok(())
    }

    /// Any column may turn out to be that of the codes, so each has its own bad rows.
    fn note_if_bad(&mut self, row: &Row<'_>, cell: &Cell<'_>) {
        let (searcher, has_lone_heading) = (self.census.reading.searcher, self.has_lone_heading());
        let seen = self.census.at(&Place::Column(cell.column));
        let is_read = cell.is_code
            || (cell.has_hit() && cell.hits.iter().all(|hit| hit.grade == Grade::Sure));
        // Headings may be repeated.
        if is_read || cell.text == seen.name {
            return;
        }
        let is_joined = cell.is_joined(searcher, &seen.name);
        // In a row that is out of shape, an amount may stand in the code's place.
        let is_number =
            (!row.is_ragged || row.is_caption()) && is_code_as_number(searcher, cell.text);
        let is_spoiled = is_joined || is_number || cell.resembles_a_code(searcher);

        let has_heading = seen.is_suggested && !seen.name.is_empty();
        let is_under_title = has_lone_heading && seen.name.contains(' ');
        let has_begun = seen.count() > 0 || (has_heading && !is_under_title);
        // A client may print the columns' types above its rows, and their count below.
        let is_footer = row.is_caption() && (self.is_drawn || cell.text.starts_with('('));
        let is_frame =
            (is_footer || (self.is_drawn && seen.count() == 0)) && cell.is_prose(searcher);

        if is_spoiled || (has_begun && !row.is_ragged && !is_frame) {
            let holds_code = is_joined || is_number || cell.has_hit();
            let fault = || cell.fault(searcher, &seen.name);
            seen.bad_rows.add(row.line, holds_code, fault);
        } else if !has_begun && !cell.is_prose(searcher) {
            seen.bad_rows.odd_title.get_or_insert(row.line);
        }
    }
}
