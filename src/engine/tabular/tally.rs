//! Counting what a table's columns hold, to say at its end what is in doubt or was left out.

use super::cell::suggests_codes;
use super::column::Layout;
use super::search::{CODES_PER_LOOK_ALIKE, Hit, Likelihood, Searcher};
use super::stray::RowAtHand;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Tally {
    /// Those that were taken from the column of codes.
    pub codes: u64,
    /// Those of them that may be mere numbers or words.
    doubtful: u64,
    /// Those with no letter, in a column that nothing vouches for.
    numbers: u64,
    /// What fits the format elsewhere, but is hardly a code.
    unconvincing: u64,
    other_columns: BTreeMap<usize, OtherColumn>,
}

/// What may be codes in a column that is not read.
#[derive(Default)]
pub struct OtherColumn {
    pub count: u64,
    pub first_line: u64,
    /// Of the count, the ones that are no hashes.
    likely: u64,
    has_sure_code: bool,
}

/// What stands outside the column of codes.
pub struct Outside<'a> {
    /// The other columns that hold codes.
    pub rivals: Vec<(usize, &'a OtherColumn)>,
    /// The count of all else that fits the format.
    pub look_alikes: u64,
}

impl Tally {
    pub fn count_code(&mut self, row: &RowAtHand<'_>, code: &[u8]) {
        let is_number = row.searcher.is_mixed && code.iter().all(u8::is_ascii_digit);
        self.codes += 1;
        self.doubtful += u64::from(row.layout.is_doubtful || row.has_doubtful_code());
        self.numbers += u64::from(is_number && !row.layout.is_vouched_for);
    }

    pub fn count_other(&mut self, searcher: &Searcher<'_>, line: u64, column: usize, hit: &Hit) {
        if !searcher.is_convincing(hit) {
            self.unconvincing += 1;
            return;
        }
        let first = OtherColumn {
            first_line: line,
            ..OtherColumn::default()
        };
        let other = self.other_columns.entry(column).or_insert(first);
        let is_hex = hit.code.bytes().all(|byte| byte.is_ascii_hexdigit());
        other.count += 1;
        other.likely += u64::from(hit.likelihood == Likelihood::Plain || !is_hex);
        other.has_sure_code |= hit.likelihood == Likelihood::Sure;
    }

    /// How many of the codes that were taken may be none. A few real ones have no letter.
    pub fn doubtful(&self) -> u64 {
        match self.numbers > self.codes / CODES_PER_LOOK_ALIKE {
            true => self.doubtful.max(self.numbers),
            false => self.doubtful,
        }
    }

    pub fn outside(&self, searcher: &Searcher<'_>, layout: &Layout) -> Outside<'_> {
        let (mut rivals, mut look_alikes) = (Vec::new(), self.unconvincing);
        for (&column, other) in &self.other_columns {
            // Hashes and ids that happen to fit are usually far fewer than the codes.
            let has_as_many = match layout.is_vouched_for {
                false => other.likely * 4 >= self.codes,
                true => searcher.is_mixed && other.likely > 3.max(self.codes / 2),
            };
            if other.has_sure_code || has_as_many || suggests_codes(layout.heading_over(column)) {
                rivals.push((column, other));
            } else {
                look_alikes += other.count;
            }
        }
        Outside {
            rivals,
            look_alikes,
        }
    }
}
