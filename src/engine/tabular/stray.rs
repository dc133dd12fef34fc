//! Telling a code that has strayed from its column from what may stand beside a row's code.

use super::cell::{resembles_a_code, unwrap};
use super::column::Layout;
use super::garbled;
use super::search::{Hit, Likelihood, Searcher};

/// One row of a table.
pub struct RowAtHand<'a> {
    pub searcher: &'a Searcher<'a>,
    pub layout: &'a Layout,
    pub cells: &'a [&'a str],
    /// The cell that should be its code. A title has none.
    pub position: Option<usize>,
    /// What that cell gave.
    pub code: Option<&'a [u8]>,
    /// Whether delimiters say where its cells are, so that one too many can move them.
    pub is_text: bool,
}

impl RowAtHand<'_> {
    /// What else fits the format in it, each with its column. The error is how a code has strayed.
    pub fn other_hits(&self) -> Result<Vec<(usize, Hit)>, &'static str> {
        let mut others = Vec::new();
        for (column, cell) in self.cells.iter().enumerate() {
            if self.code.is_some() && Some(column) == self.position {
                continue;
            }
            for hit in self.hits_in(cell) {
                if !self.has_strayed(column, &hit) {
                    others.push((column, hit));
                } else if Some(column) == self.position {
                    return Err("it has a code among other text");
                } else {
                    return Err("it holds a code, but not in the column of codes");
                }
            }
            if self.swallows_codes(cell) {
                return Err("a quote is not closed, so the next lines were read as one cell");
            }
        }
        Ok(others)
    }

    /// A cell that hides a code which can't be read, and how it came to.
    pub fn garbled_cell(&self) -> Option<(&str, &'static str)> {
        let (Layout { column, width, .. }, count) = (self.layout, self.cells.len());
        if let Some(cell) = self.cell_of_two_rows() {
            return Some((cell, garbled::RUN_TOGETHER));
        }
        let may_hide_code = |at: &usize| match self.position {
            Some(position) => *at == position && self.code.is_none(),
            None => Some(*at) == *column || count != *width,
        };
        (0..count).filter(may_hide_code).find_map(|at| {
            let (cell, heading) = (self.cell(at), self.layout.heading_over(at));
            Some((cell, garbled::diagnose(self.searcher, cell, heading)?))
        })
    }

    /// Rows that have lost the line break between them share a cell, so they have one too few. This
    /// gives the cell of the code that was not read: the first row's, or else the second's.
    fn cell_of_two_rows(&self) -> Option<&str> {
        let (format, column, width) =
            (self.searcher.format, self.layout.column?, self.layout.width);
        if !self.is_out_of_shape() || width < 2 || self.cells.len() != 2 * width - 1 {
            return None;
        }
        let [first, second] = [column, column + width - 1].map(|at| self.cell(at));
        match self.code {
            None if garbled::starts_with_code(format, first) => Some(first),
            // That is one row, whose code a delimiter too many has pushed on.
            None if format.parse(second).is_ok() => None,
            _ => garbled::ends_with_code(format, second).then_some(second),
        }
    }

    /// For a row whose cell is no code: whether it should have been one, and a search finds none there.
    pub fn has_spoiled_code(&self) -> bool {
        let has_other_code = self.cells.iter().any(|cell| self.searcher.has_code(cell));
        let is_expected = match (self.is_out_of_shape(), has_other_code) {
            // Its code has moved, and an amount may stand in its place.
            (true, true) => false,
            (false, false) if self.layout.is_vouched_for => true,
            _ => resembles_a_code(self.searcher.format, self.own_cell()),
        };
        let is_buried = |hit: &Hit| hit.likelihood == Likelihood::Buried;
        is_expected && self.searcher.hits(self.own_cell()).iter().all(is_buried)
    }

    /// A real code may lack a letter or a digit, but is then likely written as it was issued.
    pub fn has_doubtful_code(&self) -> bool {
        let is_retyped = self.code != Some(self.own_cell().as_bytes());
        let headings = self.layout.headings.len();
        let is_unlike_headings = self.is_text && headings > 0 && self.cells.len() != headings;
        (self.is_out_of_shape() || is_unlike_headings || is_retyped) && !self.has_clear_code()
    }

    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| unwrap(cell))
    }

    fn own_cell(&self) -> &str {
        self.position.map_or("", |position| self.cell(position))
    }

    fn has_clear_code(&self) -> bool {
        self.searcher.has_code(self.own_cell())
    }

    fn is_out_of_shape(&self) -> bool {
        self.is_text && self.layout.column.is_some() && self.cells.len() != self.layout.width
    }

    /// An export for a printer has the row's own code in its URL too.
    fn hits_in(&self, text: &str) -> Vec<Hit> {
        let mut hits = self.searcher.hits(text);
        hits.retain(|hit| Some(hit.code.as_bytes()) != self.code);
        hits
    }

    /// False for a hit that may belong where it stands, as an id or in another column of codes.
    fn has_strayed(&self, column: usize, hit: &Hit) -> bool {
        let is_convincing = self.searcher.is_convincing(hit);
        match self.position {
            Some(own) if own == column => hit.likelihood > Likelihood::Buried,
            None if is_convincing => true,
            _ if hit.likelihood < Likelihood::Plain => false,
            // A delimiter too many may have pushed the row's code on, and an id into its place.
            Some(own) if self.has_clear_code() => {
                self.is_text
                    && self.cells.len() > self.layout.width
                    && column > own
                    && is_convincing
            }
            _ => self.is_out_of_shape() || self.may_have_moved(column, hit),
        }
    }

    /// Whether a number in a row of the usual width may be its code all the same.
    fn may_have_moved(&self, column: usize, hit: &Hit) -> bool {
        self.is_text
            && self.searcher.is_mixed
            && (self.position.is_none() || !self.layout.has_all_headings())
            && self.layout.column.is_some()
            && !self.layout.columns_of_ids.contains(&column)
            && hit.likelihood != Likelihood::Retyped
            && hit.code.contains(|c: char| c.is_ascii_digit())
    }

    /// Whether a cell goes on over lines that have codes, as they would be found in rows.
    fn swallows_codes(&self, cell: &str) -> bool {
        let has_code = |(number, line): (usize, &str)| {
            line.split([',', '\t', ';', '|']).any(|field| {
                // A remark may well mention a code or a number, but not between delimiters.
                let is_like_a_row = field != line || !self.layout.has_all_headings();
                self.hits_in(field).iter().any(|hit| {
                    (number > 0 && self.searcher.is_convincing(hit))
                        || (is_like_a_row && hit.likelihood >= Likelihood::Plain)
                })
            })
        };
        self.is_text && cell.contains('\n') && cell.lines().enumerate().any(has_code)
    }
}
