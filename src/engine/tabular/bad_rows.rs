//! The rows of a table whose cell is neither a code nor empty.

use super::read::{Reading, no_codes};
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::commas;

const FAULTS_SHOWN: usize = 20;

#[derive(Default)]
pub struct BadRows {
    count: u64,
    /// Those that hold a code which can't be read, and so may not be skipped.
    pub with_codes: u64,
    pub first_line: Option<u64>,
    faults: Vec<String>,
    /// The first line that was taken for a title, though it is not written as one.
    pub odd_title: Option<u64>,
}

impl BadRows {
    pub fn add(&mut self, line: u64, holds_code: bool, fault: impl FnOnce() -> String) {
        self.count += 1;
        self.first_line.get_or_insert(line);
        self.with_codes += u64::from(holds_code);
        // The first row that can't be skipped is always shown.
        if self.faults.len() < FAULTS_SHOWN || (holds_code && self.with_codes == 1) {
            self.faults.push(format!("line {line}: {}", fault()));
        }
    }

    /// For rows that turn out to stand above the headings.
    pub fn take_for_titles(&mut self) {
        if self.with_codes == 0 {
            let odd_title = self.odd_title.or(self.first_line);
            *self = Self {
                odd_title,
                ..Self::default()
            };
        }
    }

    /// Refuses them, or says that they are skipped and gives their count. Their column has `codes`.
    pub fn settle(&self, reading: Reading<'_>, codes: u64) -> Result<u64> {
        let (count, with_codes) = (commas(self.count), commas(self.with_codes));
        if let Some(line) = self.odd_title {
            reading.warn(format!(
                "took line {line} for a title, but it may be a malformed code"
            ));
        }
        let refusal = self.list_under(format!("it has {count} bad row(s), so nothing was changed"));
        if self.count == 0 {
            Ok(0)
        } else if self.with_codes > 0 {
            let cause = format!("{with_codes} of them hold codes, so they can't be skipped.");
            Err(refusal
                .hint(cause)
                .hint("Correct them, or put each code on a line of its own."))
        } else if codes == 0 && !reading.source.skip_bad {
            Err(self
                .list_under(no_codes(reading.searcher.format))
                .caused_by(Obstacle::NoCodesInFile))
        } else if !reading.source.skip_bad {
            Err(refusal.hint("Correct them.").caused_by(Obstacle::BadRows))
        } else {
            reading.warn(
                self.list_under(format!("skipped {count} bad row(s)"))
                    .to_string(),
            );
            Ok(self.count)
        }
    }

    /// The fact, with a line for each of the first rows.
    fn list_under(&self, fact: String) -> Error {
        let not_shown = self.count - self.faults.len() as u64;
        let more = (not_shown > 0).then(|| format!("and {} more", commas(not_shown)));
        let lines = self.faults.iter().chain(&more);
        lines.fold(Error::input(fact), Error::hint)
    }
}
