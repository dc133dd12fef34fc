//! Telling a table's rows from what follows a rule or a count of rows: a footer, or another table.

use super::layout::{Layout, Part};
use crate::engine::tabular::findings::bad_rows::BadRows;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::rows::{Cell, Row};
use crate::engine::tabular::search::spoiled::resembles_a_code;
use crate::error::{Error, Result};
use std::collections::BTreeMap;

const OTHER_TABLE: &str =
    "is not a code: if it heads another table, give that as a file of its own";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Rows,
    /// The table's own, which may be repeated. A rule below them ends nothing.
    Headings,
    Footer,
}

pub struct Sections<'a> {
    reading: Reading<'a>,
    layout: &'a Layout,
    current: Section,
    /// The line and text of a footer in the column of codes. It was none if more codes follow.
    footer: Option<(u64, String)>,
    /// The lines of headings of codes that stand over other columns than before, by column.
    moved_headings: BTreeMap<usize, u64>,
}

impl<'a> Sections<'a> {
    pub fn new(reading: Reading<'a>, layout: &'a Layout) -> Self {
        Self {
            reading,
            layout,
            current: Section::Rows,
            footer: None,
            moved_headings: BTreeMap::new(),
        }
    }

    pub fn pass_frame(&mut self, row: &Row) {
        self.current = match self.current {
            _ if row.is_count_of_rows() => Section::Footer,
            Section::Headings => Section::Rows,
            _ if self.layout.part(row) > Part::Margin => Section::Footer,
            unchanged => unchanged,
        };
    }

    /// Gives the part of the table that a row is in. A footer and repeated headings are its margin.
    pub fn pass_row(&mut self, row: &Row, bad_rows: &mut BadRows) -> Result<Part> {
        self.refuse_moved_codes(row)?;
        self.note_moved_headings(row);

        let (layout, searcher) = (self.layout, self.reading.searcher);
        let part = layout.part(row);
        let is_label =
            |cell: &Cell| self.is_heading(cell) || layout.top.labels.contains(&cell.text);
        if layout.other_text(row).is_some_and(is_label) {
            (self.current, self.footer) = (Section::Headings, None);
            return Ok(part.min(Part::Margin));
        }

        let has_own_code = layout.code_of(row).is_some();
        if (has_own_code || row.has_convincing_code(searcher))
            && let Some((line, text)) = self.footer.take()
        {
            bad_rows.add(line, &text, OTHER_TABLE);
        }

        let may_be_code =
            |cell: &Cell| cell.has_plausible_hit() || resembles_a_code(searcher, &cell.text);
        if has_own_code || self.current != Section::Footer {
            self.current = Section::Rows;
        } else if !row.cells.iter().any(may_be_code) {
            if let Some(cell) = layout.other_text(row) {
                self.footer.get_or_insert((row.line, cell.text.clone()));
            }
            return Ok(part.min(Part::Margin));
        }
        Ok(part)
    }

    fn names_codes(&self, cell: &Cell) -> bool {
        !cell.has_plausible_hit() && self.reading.naming(&cell.text) == Naming::Codes
    }

    /// After a footer, any name of codes heads a table.
    fn is_heading(&self, cell: &Cell) -> bool {
        cell.text == self.layout.heading
            || (self.current == Section::Footer && self.names_codes(cell))
    }

    fn note_moved_headings(&mut self, row: &Row) {
        let (layout, other_text) = (self.layout, self.layout.other_text(row));
        if other_text.is_some_and(|cell| self.is_heading(cell)) {
            return self.moved_headings.clear();
        } else if layout.code_of(row).is_some() {
            return;
        }
        // `Coupon` may be a mere remark, but not in a row that has text in its code's place.
        let is_odd_row = other_text.is_some() && layout.part(row) > Part::Margin;
        for cell in row.cells.iter().filter(|cell| cell.column != layout.column) {
            let is_no_remark = || is_odd_row || self.reading.is_explicit(&cell.text);
            if self.is_heading(cell) || (self.names_codes(cell) && is_no_remark()) {
                self.moved_headings.insert(cell.column, row.line);
            }
        }
    }

    fn refuse_moved_codes(&self, row: &Row) -> Result<()> {
        let mut codes = row.convincing_cells(self.reading.searcher);
        match codes.find_map(|cell| self.moved_headings.get(&cell.column)) {
            Some(&line) => Err(another_table(line)),
            None => Ok(()),
        }
    }
}

pub fn another_table(line: u64) -> Error {
    unclear("another table starts here, with its codes in another column".into())
        .at(format!("line {line}"))
        .hint("Give each table as a file of its own, unless the first is only titles.")
}
