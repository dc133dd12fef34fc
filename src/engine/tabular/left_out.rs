//! The codes of a table that are outside its column of codes.

use super::search::Sightings;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::commas;
use std::collections::BTreeMap;

const COLUMNS_SHOWN: usize = 10;

/// What each of a table's other columns holds.
#[derive(Default)]
pub struct OtherColumns(BTreeMap<usize, Column>);

struct Column {
    sightings: Sightings,
    /// Where its first code is.
    line: Option<u64>,
}

pub fn spread_along_lines() -> Error {
    Error::input("its codes are spread along its lines, not down one column")
        .hint("Put each code on a line of its own, for example with: tr ',' '\\n'")
}

impl OtherColumns {
    pub fn add(&mut self, column: usize, line: u64, sightings: Sightings) {
        if sightings == Sightings::default() {
            return;
        }
        let column = self.0.entry(column).or_insert(Column {
            sightings: Sightings::default(),
            line: None,
        });
        column.sightings += sightings;
        column.line = column.line.or((sightings.codes > 0).then_some(line));
    }

    pub fn total(&self) -> Sightings {
        let mut total = Sightings::default();
        self.0.values().for_each(|column| total += column.sightings);
        total
    }

    /// Refuses to leave codes out unless the user chose the column and the rest are real columns.
    /// Otherwise returns what must be said of them, if there are any.
    pub fn judge(
        &self,
        user_chose: bool,
        has_heading: impl Fn(usize) -> bool,
    ) -> Result<Option<String>> {
        let with_codes: Vec<_> = self
            .0
            .iter()
            .filter(|(_, column)| column.sightings.codes > 0)
            .collect();
        if with_codes
            .iter()
            .filter(|(index, _)| !has_heading(**index))
            .count()
            > 1
        {
            return Err(spread_along_lines());
        }
        let describe = |(index, column): &(&usize, &Column)| {
            let (count, line) = (
                commas(column.sightings.codes),
                column.line.unwrap_or_default(),
            );
            format!("{count} code(s) in column {}, from line {line}", *index + 1)
        };
        let mut counts: Vec<String> = with_codes
            .iter()
            .take(COLUMNS_SHOWN)
            .map(describe)
            .collect();
        if with_codes.len() > COLUMNS_SHOWN {
            counts.push(format!("{} in all", commas(self.total().codes)));
        }
        let counts = counts.join("; ");
        match (with_codes.is_empty(), user_chose) {
            (true, _) => Ok(None),
            (false, true) => Ok(Some(format!("left out {counts}"))),
            (false, false) => Err(Error::input(format!(
                "it has codes outside its column of codes: {counts}"
            ))
            .hint("Name the column to read. To record another, run the command again for it.")
            .caused_by(Obstacle::UnclearColumn)),
        }
    }
}
