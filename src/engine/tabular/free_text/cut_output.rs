//! Noticing output that was laid out for a screen, where a code may be split in two.

use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::rows::dialect::BARS;
use crate::engine::tabular::search::{Hit, Searcher};

const WRAPPED: &str = "a drawn table has codes among other text, so its client may have split one in two or cut it off: dump it as CSV";
const RULES: [&str; 2] = ["----", "────"];

#[derive(Default)]
pub struct CutOutput {
    /// Whether there has been a rule, as clients draw under a table's headings.
    is_drawn: bool,
}

impl CutOutput {
    pub fn check(&mut self, findings: &mut Findings<'_>, number: u64, line: &str) {
        self.is_drawn = self.is_drawn || is_rule(line);
        if self.is_drawn && has_crowded_cell(findings.reading.searcher, line) {
            findings.caution(number, WRAPPED);
        }
    }
}

/// A remark may have a rule in it too, and so do the comments of `mysqldump`.
fn is_rule(line: &str) -> bool {
    let is_drawing = |c: char| "-+|".contains(c) || ('─'..='╿').contains(&c);
    line.trim_end().ends_with(is_drawing)
        && RULES.iter().any(|rule| line.contains(rule))
        && !line.starts_with("-- -")
}

/// Bars or wide gaps part the cells.
fn has_crowded_cell(searcher: &Searcher<'_>, line: &str) -> bool {
    let mut cells = line.split(BARS).flat_map(|part| part.split("  "));
    cells.any(|cell| {
        searcher.whole(cell.trim()).is_none() && searcher.hits(cell).iter().any(Hit::may_be_code)
    })
}
