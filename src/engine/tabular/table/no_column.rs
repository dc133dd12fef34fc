//! Rows whose sample shows no column of codes. Codes may start further down, or stand among words.

use super::check_gap;
use crate::engine::tabular::findings::{Findings, NO_COLUMN};
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::cell::place;
use crate::engine::tabular::rows::{Cell, Row};
use crate::engine::tabular::search::shortened::{SHORTENED, has_ellipsis};
use crate::engine::tabular::search::{Grade, Hit};
use crate::error::Result;
use std::collections::BTreeSet;

/// `width` is the cells that a row should have, unless the file's format says where its cells are.
pub fn read(
    reading: Reading<'_>,
    sample: Vec<Row>,
    rest: impl Iterator<Item = Result<Row>>,
    width: Option<usize>,
) -> Result<Findings<'_>> {
    let with_codes = columns_with_codes_among_words(&sample, width);
    let is_kept = |cell: &Cell, hit: &Hit| {
        let is_among_codes = hit.may_be_code() && with_codes.contains(&cell.column);
        cell.is_code || hit.grade == Grade::Sure || is_among_codes
    };
    let mut findings = Findings::new(reading);
    for row in sample.into_iter().map(Ok).chain(rest) {
        let row = row?;
        let line = row.line;
        // A workbook or a Parquet file is not cut to fit a screen.
        if width.is_some() {
            check_shortened(&mut findings, &row);
        }
        for cell in row.cells {
            findings.check_text(line, &cell.text)?;
            for hit in &cell.hits {
                let is_convincing = cell.is_code && reading.searcher.is_convincing(hit.grade);
                match reading.source.column {
                    None if is_kept(&cell, hit) => {
                        findings.caution(line, NO_COLUMN);
                        findings.add_loose(line, hit)?;
                    }
                    Some(_) if is_convincing => findings.rivals.add(line, place(cell.column, None)),
                    _ => findings.add_elsewhere(line, hit, place(cell.column, None)),
                }
            }
        }
    }
    Ok(findings)
}

fn check_shortened(findings: &mut Findings<'_>, row: &Row) {
    // Beside a code, a word such as `more` is part of a remark.
    if !row.cells.iter().any(has_sure_code) {
        check_gap(findings, row);
    }
    if row.cells.iter().any(|cell| has_ellipsis(&cell.text)) {
        findings.caution(row.line, SHORTENED);
    }
}

fn has_sure_code(cell: &Cell) -> bool {
    cell.hits.iter().any(|hit| hit.grade == Grade::Sure)
}

/// A number in one of these may be a code that happens to have no letter. In another column, it is
/// only counted.
fn columns_with_codes_among_words(sample: &[Row], width: Option<usize>) -> BTreeSet<usize> {
    let cells = sample.iter().flat_map(|row| &row.cells);
    let with_codes = cells.filter(|cell| has_sure_code(cell));
    let mut columns = BTreeSet::from_iter(with_codes.map(|cell| cell.column));
    // Where only spaces part the columns, as under `ID CODE`, each line is one cell.
    if width == Some(1) {
        columns.insert(0);
    }
    columns
}
