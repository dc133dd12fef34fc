//! Noticing a code that a client has split over two lines, to fit a screen.
//!
//! The parts are not joined. In ordinary logs, words often meet by chance that make a code together.

use super::drawing::cells;
use crate::engine::tabular::search::Searcher;

pub const SPLIT: &str =
    "two lines together make a code, so a client may have split one in two: dump it as CSV";
/// Each is tried with each of the next line's.
const MAX_CELLS: usize = 32;

#[derive(Default)]
pub struct Wrapping {
    /// The last words of the cells in the line before.
    ends: Vec<String>,
}

impl Wrapping {
    /// Whether one of its cells starts with the rest of a code that the line before began.
    pub fn completes_a_code(
        &mut self,
        searcher: &Searcher<'_>,
        line: &str,
        has_code: bool,
    ) -> bool {
        let parts_words = |c: char| c != '-' && !searcher.counts(c);
        let (earlier_ends, mut completes) = (std::mem::take(&mut self.ends), false);
        for cell in cells(line).take(MAX_CELLS) {
            let cell = without_marks(cell);
            let unescaped = searcher.unescaped(cell);
            // What seems to be an escape may be the code's own start, as in `LIKE '%2831`.
            let other_reading = (unescaped != cell).then(|| unescaped.trim());
            for text in std::iter::once(cell).chain(other_reading) {
                let start = text
                    .trim_start()
                    .split(parts_words)
                    .next()
                    .unwrap_or_default();
                let makes_a_code = |end: &String| searcher.is_as_issued(&format!("{end}{start}"));
                completes |= !start.is_empty() && earlier_ends.iter().any(makes_a_code);
                let end = text.rsplit(parts_words).next().unwrap_or_default();
                // In a row with a code of its own, a lone word is more likely a seat or a product.
                if !end.is_empty() && (end != cell || (!has_code && may_be_cut_off(line, end))) {
                    self.ends.push(end.to_owned());
                }
            }
        }
        completes
    }
}

/// `psql` puts a dot on either side of a break, or a semicolon after it. Mail puts `=` before it.
fn without_marks(text: &str) -> &str {
    text.trim_start_matches(['.', ';'])
        .trim_end_matches(['.', '='])
}

/// A cell of one `word` is too short to have been wrapped, but a long cell may have a wide gap in it.
fn may_be_cut_off(line: &str, word: &str) -> bool {
    let is_plain = word.chars().all(char::is_alphabetic) || word.chars().all(char::is_numeric);
    !is_plain && without_marks(line.trim_end()).ends_with(word)
}
