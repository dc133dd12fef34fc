//! Which columns a heading may be for, where the headings are fewer or more than a row's cells.

use crate::engine::tabular::rows::Row;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// How a row of headings fails to line up with the cells below it.
#[derive(Clone, Copy)]
pub enum Offset {
    /// The cells may have moved right by up to this many columns.
    TooFew(usize),
    /// The headings after the column `cut` may have moved right by up to `surplus`.
    TooMany { surplus: usize, cut: usize },
}

impl Offset {
    /// The columns that the heading over `column` may be for. `None` if it has not moved.
    pub fn reach(self, column: usize) -> Option<RangeInclusive<usize>> {
        match self {
            Self::TooFew(missing) => Some(column..=column + missing),
            Self::TooMany { surplus, cut } => {
                (cut < column).then(|| column.saturating_sub(surplus)..=column)
            }
        }
    }
}

/// What the headings should line up with, in a text that is cut at delimiters.
pub struct Shape<'a> {
    width: usize,
    /// Some programs end each row with a delimiter, which adds no column.
    written_width: usize,
    has_border: bool,
    filled_columns: &'a BTreeSet<usize>,
}

impl<'a> Shape<'a> {
    /// The `rows` all have one width. `None` if there are none.
    pub fn of(rows: &[&Row], filled_columns: &'a BTreeSet<usize>) -> Option<Self> {
        Some(Self {
            width: rows.first()?.width,
            written_width: rows.iter().map(|row| row.written_width).max()?,
            has_border: rows.iter().all(|row| row.has_border()),
            filled_columns,
        })
    }

    /// `None` if there is no sign that any of the `headings` is over another column than its own.
    pub fn offset(&self, headings: &Row) -> Option<Offset> {
        let has_borders = self.has_border && headings.has_border();
        if has_borders && headings.width < self.width {
            // Most rows have a bar in a cell.
            Some(Offset::TooFew(self.width - headings.width))
        } else if headings.width < self.written_width {
            // R writes no heading over the numbers of the rows.
            Some(Offset::TooFew(1))
        } else if headings.width > self.width {
            // Rows with no border may only lack their empty cells.
            let cut = self.first_cut(headings).or(has_borders.then_some(0))?;
            let surplus = headings.width - self.width;
            Some(Offset::TooMany { surplus, cut })
        } else {
            None
        }
    }

    /// Where a heading seems cut at its own delimiters: `a||b` leaves a gap, and `concat(a,b)` an
    /// open bracket.
    fn first_cut(&self, headings: &Row) -> Option<usize> {
        let is_cut = |&column: &usize| match headings.cell(column) {
            Some(heading) => heading.opens_bracket(),
            // The rest of a row that a line break has cut starts under the left border.
            None => column > 0 && !self.is_blank(column),
        };
        (0..headings.written_width).find(is_cut)
    }

    /// Whether it is an empty column between others, which needs no heading.
    fn is_blank(&self, column: usize) -> bool {
        column < self.written_width && !self.filled_columns.contains(&column)
    }
}
