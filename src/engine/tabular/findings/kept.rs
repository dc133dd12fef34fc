//! Hits that are kept until the file ends, as they may be taken for codes.

use super::codes_by_date::{CodesByDate, check_count};
use super::tally::Tally;
use crate::engine::console::Progress;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::{Grade, Hit};
use crate::error::Result;

const HITS_BETWEEN_REPORTS: u64 = 100_000;

#[derive(Default)]
pub struct Kept {
    pub clear: CodesByDate,
    /// What may be an id or a word.
    pub doubtful: CodesByDate,
    pub first_doubtful_line: Option<u64>,
}

impl Kept {
    /// A hit is clear from the grade `least_clear` up.
    pub fn add(
        &mut self,
        reading: Reading<'_>,
        line: u64,
        hit: &Hit,
        least_clear: Grade,
    ) -> Result<()> {
        let format = reading.searcher.format;
        if hit.grade >= least_clear {
            self.clear.add(format, &hit.code);
        } else {
            self.doubtful.add(format, &hit.code);
            self.first_doubtful_line.get_or_insert(line);
        }
        if self.count().is_multiple_of(HITS_BETWEEN_REPORTS) {
            let progress = Progress::Count(self.count());
            reading.console.progress("reading", progress);
        }
        check_count(format, self.count())
    }

    pub fn count(&self) -> u64 {
        self.clear.count + self.doubtful.count
    }

    pub fn drop_doubtful(&mut self, dropped: &mut Tally) {
        if let Some(line) = self.first_doubtful_line.take() {
            let count = std::mem::take(&mut self.doubtful).count;
            dropped.add_many(line, "apart from the codes".into(), count);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.clear.merge(other.clear);
        self.doubtful.merge(other.doubtful);
        let lines = [self.first_doubtful_line, other.first_doubtful_line];
        self.first_doubtful_line = lines.into_iter().flatten().min();
    }
}
