//! Judging a cell in the column of codes that is no code.

use super::layout::{Layout, Part};
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::rows::cell::{is_amount, is_formula};
use crate::engine::tabular::rows::{Cell, Row};
use crate::engine::tabular::search::Searcher;
use crate::engine::tabular::search::shortened::is_ellipsis;
use crate::engine::tabular::search::spoiled::{self, is_long_enough, resembles_a_code};

const FORMULA: &str =
    "is a formula with no value: recalculate the file in a spreadsheet, and save it";
const GAP: &str = "may stand for rows that were not printed: dump all of them, as CSV";
const LATE_HEADING: &str =
    "may be the heading, but what is above it fits the format: delete any titles";

/// A fault is in words to follow the cell.
pub enum OtherText {
    /// A title or a footer, or a piece of a ragged row.
    Harmless,
    /// A title or a footer that may yet be a malformed code.
    Doubtful,
    /// It makes a bad row, which the user may skip.
    Malformed(String),
    /// It has a code that can't be read, so its row may not be skipped.
    HidesCode(String),
}

impl OtherText {
    pub fn judge(
        reading: Reading<'_>,
        layout: &Layout,
        row: &Row,
        cell: &Cell,
        part: Part,
    ) -> Self {
        let (searcher, text) = (reading.searcher, &cell.text);
        let is_heading = part <= Part::Margin && reading.naming(text) > Naming::Nothing;
        let part = if is_heading { Part::Title } else { part };
        // In a ragged row, an amount may have moved into the code's place.
        let may_be_spoiled =
            part != Part::Title && (part != Part::RaggedRow || row.cells.len() == 1);
        let is_like_a_code =
            || text.contains(char::is_numeric) || (is_long_enough(searcher, text) && !is_heading);

        if may_be_spoiled && let Some(cause) = spoiled::cause(searcher, text, &layout.heading) {
            Self::HidesCode(cause.into())
        } else if part == Part::Row || (part != Part::Title && resembles_a_code(searcher, text)) {
            let fault = fault(reading, layout, cell);
            match cell.has_plausible_hit() && !is_total(searcher, text) {
                true => Self::HidesCode(fault),
                false => Self::Malformed(fault),
            }
        } else if part != Part::RaggedRow && is_like_a_code() {
            Self::Doubtful
        } else {
            Self::Harmless
        }
    }
}

fn fault(reading: Reading<'_>, layout: &Layout, cell: &Cell) -> String {
    match reading.searcher.format.parse(&cell.text) {
        _ if layout.heading.is_empty() && reading.is_explicit(&cell.text) => LATE_HEADING.into(),
        _ if is_ellipsis(&cell.text) => GAP.into(),
        _ if is_formula(&cell.text) => FORMULA.into(),
        Err(fault) if !cell.has_plausible_hit() => format!("is not a code: {fault}"),
        _ => "may have a code among other text".into(),
    }
}

/// A label and an amount, such as `Total,12345.5`. The lines of a bare list are not cut into cells.
fn is_total(searcher: &Searcher<'_>, text: &str) -> bool {
    let Some((label, sum)) = text.rsplit_once([',', ';', '\t']) else {
        return false;
    };
    searcher.hits(label).is_empty() && is_amount(sum.trim_matches('"'))
}
