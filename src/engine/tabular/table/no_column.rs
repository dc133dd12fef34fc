//! Rows whose sample shows no column of codes. Codes may start further down, or stand among words.

use crate::engine::tabular::findings::{Findings, NO_COLUMN};
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::Row;
use crate::engine::tabular::rows::cell::place;
use crate::engine::tabular::search::Grade;
use crate::error::Result;

pub fn read(reading: Reading<'_>, rows: impl Iterator<Item = Result<Row>>) -> Result<Findings<'_>> {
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
                    Some(_) if is_convincing => findings.rivals.add(line, place(cell.column, None)),
                    _ => findings.add_elsewhere(line, hit, place(cell.column, None)),
                }
            }
        }
    }
    Ok(findings)
}
