//! Which columns a heading may be for, where the headings are fewer or more than a row's cells.

use crate::engine::tabular::rows::Row;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

/// What the headings should line up with, in a text that is cut at delimiters.
pub struct Shape {
    width: usize,
    /// Some programs end each row with a delimiter, which adds no column.
    written_width: usize,
    has_border: bool,
    filled_columns: BTreeSet<usize>,
}

impl Shape {
    /// The `rows` all have one width. `None` if there are none.
    pub fn of(rows: &[&Row], filled_columns: BTreeSet<usize>) -> Option<Self> {
        Some(Self {
            width: rows.first()?.width,
            written_width: rows.iter().map(|row| row.written_width).max()?,
            has_border: rows.iter().all(|row| row.has_border()),
            filled_columns,
        })
    }

    /// Those that the heading over `column` may be for. `None` if it is surely that column's own.
    pub fn reach(&self, headings: &Row, column: usize) -> Option<RangeInclusive<usize>> {
        let has_borders = self.has_border && headings.has_border();
        if has_borders && headings.width < self.width {
            // Most rows have a bar in a cell.
            return Some(column..=column + self.width - headings.width);
        } else if headings.width < self.written_width {
            // R writes no heading over the numbers of the rows.
            return Some(column..=column + 1);
        }
        let surplus = headings.width.saturating_sub(self.width);
        let may_have_moved = match self.first_cut(headings) {
            Some(cut) => cut < column,
            // Rows with no border may only lack their empty cells.
            None => has_borders,
        };
        (surplus > 0 && may_have_moved).then(|| column.saturating_sub(surplus)..=column)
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
