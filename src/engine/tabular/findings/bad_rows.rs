//! The rows of a table whose cell is neither a code nor empty.

use crate::engine::model::Obstacle;
use crate::engine::tabular::reading::{Reading, no_codes};
use crate::error::{Error, Result};
use crate::text::{commas, quoted};

const FAULTS_SHOWN: usize = 20;

#[derive(Default)]
pub struct BadRows {
    count: u64,
    /// Those that hold a code which can't be read, and so may not be skipped.
    with_codes: u64,
    faults: Vec<String>,
}

impl BadRows {
    pub fn add(&mut self, line: u64, cell: &str, fault: &str) {
        self.count += 1;
        if self.faults.len() < FAULTS_SHOWN {
            self.show(line, cell, fault);
        }
    }

    /// Such a row can't be skipped, so the first is always shown.
    pub fn add_with_code(&mut self, line: u64, cell: &str, fault: &str) {
        self.count += 1;
        self.with_codes += 1;
        if self.faults.len() < FAULTS_SHOWN || self.with_codes == 1 {
            self.show(line, cell, fault);
        }
    }

    fn show(&mut self, line: u64, cell: &str, fault: &str) {
        self.faults
            .push(format!("line {line}: {} {fault}", quoted(cell)));
    }

    /// Refuses them, or says that they are skipped and gives their count. Their `place` has `codes`.
    pub fn settle(&self, reading: Reading<'_>, place: &str, codes: u64) -> Result<u64> {
        let (count, with_codes) = (commas(self.count), commas(self.with_codes));
        let refusal = self.list_under(format!("it has {count} bad row(s), so nothing was changed"));
        if self.count == 0 {
            Ok(0)
        } else if self.with_codes > 0 {
            let cause = format!("{with_codes} of them hold codes, so they can't be skipped.");
            Err(refusal
                .hint(cause)
                .hint("Correct them, or put each code on a line of its own."))
        } else if reading.source.skip_bad {
            let warning = self.list_under(format!("skipped {count} bad row(s)"));
            reading.warn(warning.to_string());
            Ok(self.count)
        } else if codes == 0 {
            let fact = format!("{} {place}", no_codes(reading.searcher.format));
            Err(self.list_under(fact).caused_by(Obstacle::NoCodesInFile))
        } else {
            Err(refusal.hint("Correct them.").caused_by(Obstacle::BadRows))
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
