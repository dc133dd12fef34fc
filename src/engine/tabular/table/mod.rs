//! The rule for tables: each cell of one column is a code, is empty, or makes a bad row.
//!
//! `layout` finds the column in the first rows.

mod choice;
mod column;
mod headings;
mod layout;
mod sections;

use super::findings::{Findings, NO_COLUMN};
use super::naming::Naming;
use super::reading::Reading;
use super::rows::cell::is_formula;
use super::rows::{Cell, Row, SAMPLE_ROWS};
use super::search::spoiled::{self, is_joined, is_long_enough, resembles_a_code};
use super::search::{Grade, Searcher};
use crate::error::Result;
use layout::{Layout, Part};
use sections::Sections;

/// Where rows are long, the layout is found in fewer of them.
const SAMPLE_BYTES: usize = 8 << 20;

const RAGGED: &str =
    "some rows have more or fewer cells than the rest, so a malformed code may go unnoticed";
const CROWDED: &str = "some cells have more than a code, so a malformed one may go unnoticed";
const ABOVE: &str = "took a code from above the headings, but it may be part of a title";
const TITLE: &str = "took some text for a title, but it may be a malformed code";
const LATE_HEADING: &str =
    "may be the heading, but what is above it fits the format: delete any titles";

const FORMULA: &str =
    "is a formula with no value: recalculate the file in a spreadsheet, and save it";

struct Table<'a> {
    layout: Layout,
    findings: Findings<'a>,
    sections: Sections,
}

/// `width` is the cells that a row should have, unless the file's format says where its cells are.
pub fn read(
    reading: Reading<'_>,
    rows: impl Iterator<Item = Result<Row>>,
    width: Option<usize>,
) -> Result<Findings<'_>> {
    let mut rest = rows.fuse();
    let sample = take_sample(&mut rest)?;
    let layout = Layout::find(reading, &sample, width)?;
    let rows = sample.into_iter().map(Ok).chain(rest);
    let Some(layout) = layout else {
        return read_without_column(reading, rows);
    };
    let mut findings = Findings::new(reading);
    findings.place = Some(layout.place.clone());
    findings.expects_numbers = layout.expects_numbers;
    let mut table = Table {
        layout,
        findings,
        sections: Sections::default(),
    };
    for row in rows {
        table.read_row(&row?)?;
    }
    Ok(table.findings)
}

fn take_sample(rows: &mut impl Iterator<Item = Result<Row>>) -> Result<Vec<Row>> {
    let (mut sample, mut bytes) = (Vec::new(), 0);
    while sample.len() < SAMPLE_ROWS
        && bytes < SAMPLE_BYTES
        && let Some(row) = rows.next().transpose()?
    {
        let size = |cell: &Cell| size_of::<Cell>() + cell.text.len();
        bytes += row.cells.iter().map(size).sum::<usize>();
        sample.push(row);
    }
    Ok(sample)
}

/// Codes may still start below the sample.
fn read_without_column(
    reading: Reading<'_>,
    rows: impl Iterator<Item = Result<Row>>,
) -> Result<Findings<'_>> {
    let mut findings = Findings::new(reading);
    for row in rows {
        let Row { line, cells, .. } = row?;
        for cell in cells {
            findings.check_text(line, &cell.text)?;
            for hit in &cell.hits {
                let is_convincing = cell.is_code && reading.searcher.is_convincing(hit.grade);
                match reading.source.column {
                    None if cell.is_code || hit.grade == Grade::Sure => {
                        findings.caution(line, NO_COLUMN);
                        findings.add_loose(line, hit)?;
                    }
                    Some(_) if is_convincing => findings.rivals.add(line, cell.place()),
                    _ => findings.leave_out(line, hit, cell.place()),
                }
            }
        }
    }
    Ok(findings)
}

impl Table<'_> {
    fn read_row(&mut self, row: &Row) -> Result<()> {
        if row.is_frame() {
            if row.has_hit() {
                self.findings
                    .look_alikes
                    .add(row.line, "in a count of rows".into());
            }
            self.sections.pass_frame(&self.layout, row);
            return Ok(());
        }
        let part = self
            .sections
            .pass_row(&self.layout, &mut self.findings, row)?;
        self.sort_hits(row)?;
        if part == Part::RaggedRow && !row.cells.is_empty() {
            self.findings.caution(row.line, RAGGED);
            self.check_seam(row);
        }
        match row.cell(self.layout.column) {
            Some(cell) if !cell.is_read() => self.check_cell(row, cell, part),
            Some(_) if part == Part::Title => self.findings.caution(row.line, ABOVE),
            Some(cell) if !cell.is_code => self.findings.caution(row.line, CROWDED),
            _ => {}
        }
        Ok(())
    }

    /// Every hit of the row is kept or counted.
    fn sort_hits(&mut self, row: &Row) -> Result<()> {
        let (layout, findings) = (&self.layout, &mut self.findings);
        let own = layout.code_of(row);
        for cell in &row.cells {
            findings.check_text(row.line, &cell.text)?;
            let is_own = cell.column == layout.column;
            for hit in &cell.hits {
                if is_own && cell.is_read() {
                    findings.add_in_place(row.line, hit)?;
                } else if own.is_some_and(|own| own.code == hit.code) {
                    // An export for a printer has the row's own code in its URL too.
                } else if layout.part(row) == Part::Title && hit.grade < Grade::Sure {
                    findings.leave_out(row.line, hit, cell.place());
                } else if layout.may_have_moved(row, cell, hit)
                    || (is_own && hit.grade == Grade::Sure)
                {
                    findings.add_loose(row.line, hit)?;
                } else if cell.is_code && layout.is_late(row, cell) {
                    findings.rivals.add(row.line, cell.place());
                } else {
                    findings.leave_out(row.line, hit, cell.place());
                }
            }
        }
        Ok(())
    }

    /// A code in the cell that two rows share can no longer be told from the rest of that cell.
    fn check_seam(&mut self, row: &Row) {
        let (layout, findings) = (&self.layout, &mut self.findings);
        let is_whole = |cell: &Cell| cell.is_code && layout.usual_grades.contains_key(&cell.column);
        if layout.may_be_two_rows(row)
            && let Some(seam) = row.cell(row.width / 2).filter(|cell| !is_whole(cell))
            && is_joined(findings.reading.searcher, &seam.text, |_| true)
        {
            findings
                .bad_rows
                .add(row.line, &seam.text, spoiled::RUN_TOGETHER, true);
        }
    }

    /// Judges a cell of the column of codes that is no code.
    fn check_cell(&mut self, row: &Row, cell: &Cell, part: Part) {
        let (findings, heading) = (&mut self.findings, &self.layout.heading);
        let (searcher, text) = (findings.reading.searcher, &cell.text);
        let is_heading = part <= Part::Margin && findings.reading.naming(text) > Naming::Nothing;
        let part = if is_heading { Part::Title } else { part };

        let may_be_malformed =
            text.contains(char::is_numeric) || (is_long_enough(searcher, text) && !is_heading);
        let cause = match part {
            Part::Title => None,
            // An amount may have moved into the code's place.
            Part::RaggedRow if row.cells.len() > 1 => None,
            _ => spoiled::cause(searcher, text, heading),
        };
        if let Some(cause) = cause {
            findings.bad_rows.add(row.line, text, cause, true);
        } else if part == Part::Row || (part != Part::Title && resembles_a_code(searcher, text)) {
            let fault = match heading.is_empty() && findings.reading.is_explicit(text) {
                true => LATE_HEADING.into(),
                false => fault(searcher, cell),
            };
            findings
                .bad_rows
                .add(row.line, text, &fault, cell.has_hit());
        } else if part != Part::RaggedRow && may_be_malformed {
            findings.caution(row.line, TITLE);
        }
    }
}

/// Why any other cell is no code.
fn fault(searcher: &Searcher<'_>, cell: &Cell) -> String {
    match searcher.format.parse(&cell.text) {
        _ if is_formula(&cell.text) => FORMULA.into(),
        Err(fault) if !cell.has_hit() => format!("is not a code: {fault}"),
        _ => "may have a code among other text".into(),
    }
}
