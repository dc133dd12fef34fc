//! Noticing a table that was drawn for a screen, where a cell may be wrapped or cut off.

use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::rows::dialect::BARS;
use crate::engine::tabular::search::{Hit, Searcher};

const CROWDED: &str = "a drawn table has codes among other text, so its client may have split one in two or cut it off: dump it as CSV";
const SHORTEST_RULE: usize = 4;

#[derive(Default)]
pub struct Drawing {
    /// Whether there has been a rule, as clients draw under a table's headings.
    is_drawn: bool,
    /// Whether the line before starts with a word as short as `id`.
    follows_short_heading: bool,
}

impl Drawing {
    pub fn check(&mut self, findings: &mut Findings<'_>, number: u64, line: &str) {
        let searcher = findings.reading.searcher;
        // SQL dumps have rules in their comments, but PowerShell draws the same under `id`.
        let is_comment =
            line.starts_with("-- ") && !line.starts_with("--  ") && !self.follows_short_heading;
        self.is_drawn = self.is_drawn || (is_rule(line) && !is_comment);
        self.follows_short_heading =
            line.starts_with(char::is_alphabetic) && line.chars().nth(2) == Some(' ');
        if self.is_drawn && has_crowded_cell(searcher, line) {
            findings.caution(number, CROWDED);
        }
    }
}

/// A remark may have a rule in it too, but seldom at the end of the line.
fn is_rule(line: &str) -> bool {
    let is_stroke = |c: char| "-=".contains(c) || ('─'..='╿').contains(&c);
    let ends_in_drawing = line
        .trim_end()
        .ends_with(|c| is_stroke(c) || "+|".contains(c));
    let mut strokes = line.split(|c| !is_stroke(c));
    // Logs have banners of equals signs, which no gap or cross parts into columns.
    let is_banner = line.trim().chars().all(|c| c == '=');
    ends_in_drawing && !is_banner && strokes.any(|run| run.chars().count() >= SHORTEST_RULE)
}

fn has_crowded_cell(searcher: &Searcher<'_>, line: &str) -> bool {
    cells(line).any(|cell| {
        searcher.whole(cell).is_none() && searcher.hits(cell).iter().any(Hit::may_be_code)
    })
}

/// Bars or wide gaps part them.
pub fn cells(line: &str) -> impl Iterator<Item = &str> {
    let cells = line.split(BARS).flat_map(|part| part.split("  "));
    cells.map(str::trim).filter(|cell| !cell.is_empty())
}
