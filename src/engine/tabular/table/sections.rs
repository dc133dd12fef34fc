//! Telling a table's rows from what follows a rule or a count of rows: a footer, or another table.

use super::layout::{Layout, Part};
use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::unclear;
use crate::engine::tabular::rows::{Cell, Row};
use crate::engine::tabular::search::Searcher;
use crate::engine::tabular::search::spoiled::resembles_a_code;
use crate::error::{Error, Result};
use std::collections::BTreeMap;

const OTHER_TABLE: &str =
    "is not a code: if it heads another table, give that as a file of its own";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Rows,
    /// The table's own, which may be repeated. A rule below them ends nothing.
    Headings,
    Footer,
}

#[derive(Default)]
pub struct Sections {
    current: Section,
    /// The line and text of a footer in the column of codes. It was none if more codes follow.
    footer: Option<(u64, String)>,
    /// The lines of headings of codes that stand over other columns than before, by column.
    moved_headings: BTreeMap<usize, u64>,
}

impl Sections {
    pub fn pass_frame(&mut self, layout: &Layout, row: &Row) {
        self.current = match self.current {
            _ if row.is_count_of_rows() => Section::Footer,
            Section::Headings => Section::Rows,
            _ if layout.part(row) > Part::Margin => Section::Footer,
            unchanged => unchanged,
        };
    }

    /// Gives the part of the table that a row is in.
    pub fn pass_row(
        &mut self,
        layout: &Layout,
        findings: &mut Findings<'_>,
        row: &Row,
    ) -> Result<Part> {
        self.refuse_moved_codes(findings.reading.searcher, row)?;
        let (reading, column, part) = (findings.reading, layout.column, layout.part(row));
        let is_in_footer = self.current == Section::Footer;
        let names_codes =
            |cell: &Cell| !cell.has_hit() && reading.naming(&cell.text) == Naming::Codes;
        let is_heading =
            |cell: &Cell| cell.text == layout.heading || (is_in_footer && names_codes(cell));
        let other_text = row.cell(column).filter(|cell| !cell.is_read());
        let has_own_code = layout.code_of(row).is_some();
        if other_text.is_some_and(is_heading) {
            self.moved_headings.clear();
        } else if !has_own_code {
            let is_odd_row = other_text.is_some() && part > Part::Margin;
            let heads_codes = |cell: &&Cell| {
                is_heading(cell)
                    || (names_codes(cell) && (is_odd_row || reading.is_explicit(&cell.text)))
            };
            let others = row.cells.iter().filter(|cell| cell.column != column);
            self.moved_headings.extend(
                others
                    .filter(heads_codes)
                    .map(|cell| (cell.column, row.line)),
            );
        }
        if other_text.is_some_and(|cell| is_heading(cell) || layout.top.labels.contains(&cell.text))
        {
            (self.current, self.footer) = (Section::Headings, None);
            return Ok(part.min(Part::Margin));
        }

        if (has_own_code || row.has_convincing_code(reading.searcher))
            && let Some((line, text)) = self.footer.take()
        {
            findings.bad_rows.add(line, &text, OTHER_TABLE);
        }
        if has_own_code || !is_in_footer {
            self.current = Section::Rows;
            return Ok(part);
        }

        let may_be_code =
            |cell: &Cell| cell.has_hit() || resembles_a_code(reading.searcher, &cell.text);
        if row.cells.iter().any(may_be_code) {
            return Ok(part);
        } else if let Some(cell) = other_text {
            self.footer.get_or_insert((row.line, cell.text.clone()));
        }
        Ok(part.min(Part::Margin))
    }

    fn refuse_moved_codes(&self, searcher: &Searcher<'_>, row: &Row) -> Result<()> {
        let mut codes = row.convincing_cells(searcher);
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
