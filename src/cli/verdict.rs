//! From the failures of many jobs to one exit code.

use super::terminal::Terminal;
use crate::error::{Error, ErrorKind, Result};

pub fn exit_code(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Unreachable => 1,
        ErrorKind::Input => 2,
        ErrorKind::Empty | ErrorKind::Stale => 3,
        ErrorKind::Refused => 4,
    }
}

/// Says which job an error is of. An outage is left as it is, so that it is printed only once.
pub fn of_job(name: &str, error: Error) -> Error {
    match error.kind() {
        ErrorKind::Unreachable => error,
        _ => error.at(name),
    }
}

pub struct Verdict {
    has_many_jobs: bool,
    errors: Vec<Error>,
}

impl Verdict {
    pub fn new(has_many_jobs: bool) -> Self {
        Self {
            has_many_jobs,
            errors: Vec::new(),
        }
    }

    pub fn is_good(&self) -> bool {
        self.errors.is_empty()
    }

    /// For an error that names its file, or that is of no one job.
    pub fn add_general(&mut self, error: Error) {
        self.errors.push(error);
    }

    /// Keeps a job's failure for the end, so that the other jobs go on.
    pub fn note<T>(&mut self, job: &str, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.errors.push(self.label(job, error)))
            .ok()
    }

    pub fn label(&self, job: &str, error: Error) -> Error {
        match self.has_many_jobs {
            true => of_job(job, error),
            false => error,
        }
    }

    /// Returns the error with the highest exit code, and prints the others.
    pub fn finish(mut self, terminal: &Terminal) -> Result<()> {
        self.errors.sort_by_key(exit_code);
        let worst = self.errors.pop();
        self.errors.iter().for_each(|error| terminal.error(error));
        worst.map_or(Ok(()), Err)
    }
}
