//! The rule for tables: each cell of one column is a code, is empty, or makes a bad row.
//!
//! The first rows give the `layout`: `column`, `headings` and `alignment` describe each column,
//! `choice` picks that of the codes by their `rank`, and `top` says where its rows start. Then each row
//! is read: `sections` notices footers and second tables, `shifts` codes that have moved, and
//! `other_text` bad cells. Rows with no layout go to `no_column`.

mod alignment;
mod choice;
mod column;
mod headings;
mod layout;
mod no_column;
mod other_text;
mod rank;
mod sections;
mod shifts;
mod top;

use super::findings::Findings;
use super::reading::Reading;
use super::rows::{Cell, Row, SAMPLE_ROWS};
use super::search::shortened::{
    SHORTENED, has_ellipsis, has_only_marks_of_gaps, is_ellipsis, is_notice,
};
use super::search::spoiled::{RUN_TOGETHER, is_joined, may_include_an_id};
use super::search::{Grade, Hit};
use crate::error::Result;
use layout::{Layout, Part};
use other_text::OtherText;
use sections::Sections;
use shifts::Shifts;

/// Where rows are long, the layout is found in fewer of them.
const SAMPLE_BYTES: usize = 8 << 20;

const RAGGED: &str =
    "some rows have more or fewer cells than the rest, so a malformed code may go unnoticed";
const CROWDED: &str = "some cells have more than a code, so a malformed one may go unnoticed";
const ABOVE: &str = "took a code from above the headings, but it may be part of a title";
const TITLE: &str = "took some text for a title, but it may be a malformed code";
const WITH_ID: &str =
    "took a number for part of a code, but it may be an id beside another: dump only the codes";

struct Table<'a, 'l> {
    layout: &'l Layout,
    shifts: Shifts<'l>,
    sections: Sections<'l>,
    findings: Findings<'a>,
}

/// `width` is the cells that a row should have, unless the file's format says where its cells are.
pub fn read(
    reading: Reading<'_>,
    rows: impl Iterator<Item = Result<Row>>,
    width: Option<usize>,
) -> Result<Findings<'_>> {
    let mut rest = rows.fuse();
    let sample = take_sample(&mut rest)?;
    let Some(layout) = &Layout::find(reading, &sample, width)? else {
        return no_column::read(reading, sample, rest, width);
    };
    let mut findings = Findings::new(reading);
    findings.place = Some(layout.place.clone());
    findings.expects_numbers = layout.expects_numbers;
    let mut table = Table {
        layout,
        shifts: Shifts::new(layout, &sample),
        sections: Sections::new(reading, layout),
        findings,
    };
    for row in sample.into_iter().map(Ok).chain(rest) {
        let row = row?;
        table.read_row(&row)?;
        table.shifts.pass_row(&row);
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

/// Warns if the `row` stands for others that were not printed.
fn check_gap(findings: &mut Findings<'_>, row: &Row) {
    // Dashes on the second line underline a heading, unless a code stands above them.
    let may_follow_a_row = row.line > 2 || findings.in_place.count() > 0;
    let is_sign =
        |text: &str| is_notice(text) || (may_follow_a_row && has_only_marks_of_gaps(text));
    let is_gap = match &row.cells[..] {
        [] => false,
        [only] if only.column == 0 && is_sign(&only.text) => true,
        cells => cells.iter().all(|cell| is_ellipsis(&cell.text)),
    };
    if is_gap {
        findings.caution(row.line, SHORTENED);
    }
}

impl Table<'_, '_> {
    fn read_row(&mut self, row: &Row) -> Result<()> {
        check_gap(&mut self.findings, row);
        if row.is_frame() {
            if row.has_plausible_hit() {
                let place = "in a count of rows".into();
                self.findings.look_alikes.add(row.line, place);
            }
            self.sections.pass_frame(row);
            return Ok(());
        }
        let part = self.sections.pass_row(row, &mut self.findings.bad_rows)?;
        for cell in &row.cells {
            self.findings.check_text(row.line, &cell.text)?;
            for hit in &cell.hits {
                self.add_hit(row, cell, hit)?;
            }
        }
        if part == Part::RaggedRow && !row.cells.is_empty() {
            self.check_ragged_row(row);
        }
        if let Some(cell) = row.cell(self.layout.column) {
            self.check_cell(row, cell, part);
        }
        Ok(())
    }

    /// Every hit is kept or counted, unless it only repeats its row's code.
    fn add_hit(&mut self, row: &Row, cell: &Cell, hit: &Hit) -> Result<()> {
        let (layout, findings) = (self.layout, &mut self.findings);
        let (is_in_column, is_sure) = (cell.column == layout.column, hit.grade == Grade::Sure);
        if is_in_column && cell.yields_codes() {
            findings.add_in_place(row.line, hit)?;
        } else if layout.code_of(row).is_some_and(|own| own.code == hit.code) {
            // An export for a printer has the row's own code in its URL too.
            if cell.is_code {
                findings.copies.add(row.line, layout.place_of(cell));
            }
        } else if layout.is_crowded(row, cell) && hit.may_be_code() {
            findings.add_loose(row.line, hit)?;
        } else if layout.part(row) == Part::Title && !is_sure {
            findings.add_elsewhere(row.line, hit, layout.place_of(cell));
        } else if self.shifts.may_have_moved(row, cell, hit) || (is_in_column && is_sure) {
            findings.add_loose(row.line, hit)?;
        } else if cell.is_code && layout.is_late(row, cell) {
            findings.rivals.add(row.line, layout.place_of(cell));
        } else {
            findings.add_elsewhere(row.line, hit, layout.place_of(cell));
        }
        Ok(())
    }

    fn check_ragged_row(&mut self, row: &Row) {
        let findings = &mut self.findings;
        findings.caution(row.line, RAGGED);
        // A code in the cell that two rows share can no longer be told from the rest of that cell.
        if let Some(seam) = self.shifts.seam(row)
            && is_joined(findings.reading.searcher, &seam.text, |_| true)
        {
            findings
                .bad_rows
                .add_with_code(row.line, &seam.text, RUN_TOGETHER);
        }
    }

    /// `cell` is the row's in the column of codes.
    fn check_cell(&mut self, row: &Row, cell: &Cell, part: Part) {
        let (findings, line) = (&mut self.findings, row.line);
        if !cell.yields_codes() {
            match OtherText::judge(findings.reading, self.layout, row, cell, part) {
                OtherText::Harmless => {}
                OtherText::Doubtful => findings.caution(line, TITLE),
                OtherText::Malformed(fault) => findings.bad_rows.add(line, &cell.text, &fault),
                OtherText::HidesCode(fault) => {
                    findings.bad_rows.add_with_code(line, &cell.text, &fault)
                }
            }
        } else if part == Part::Title {
            // It is taken all the same: the rows of an earlier, narrower export stand here too.
            findings.caution(line, ABOVE);
        } else if !cell.is_code {
            findings.caution(line, CROWDED);
            if has_ellipsis(&cell.text) {
                findings.caution(line, SHORTENED);
            }
        } else if may_include_an_id(findings.reading.searcher, &cell.text) {
            findings.caution(line, WITH_ID);
        }
    }
}
