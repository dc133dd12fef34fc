//! Verifying the archive, the lists and the server's settings. It changes nothing, and takes lists a
//! page at a time, so it is safe on a live server.

mod ledgers;
mod lists;
mod settings;

use super::archive::{Archive, is_read_only};
use super::{JobContext, Protection, SilentServers};
use crate::error::{Error, ErrorKind, Result};
use serde::Serialize;

#[derive(Clone, Default, Serialize)]
pub struct Report {
    pub job: String,
    /// A job on demand has none to speak of.
    pub protection: Option<Protection>,
    /// How much was checked.
    pub ledgers: u64,
    pub batches: u64,
    pub codes: u64,
    pub lists: u64,
    pub waiting: u64,
    /// What could let a code be issued twice.
    pub problems: Vec<String>,
    /// What is unwise. The second line of each says what to do about it.
    pub warnings: Vec<String>,
}

/// Returns a report for each job. An archive is read once, however many of them it serves, and
/// what is found there is in the report of each.
pub fn check(jobs: &[JobContext]) -> Vec<Result<Report>> {
    let mut silent = SilentServers::default();
    let mut archives = CheckedArchives {
        jobs,
        checked: Vec::new(),
    };
    let check_one = |context| silent.attempt(context, || check_job(context, &mut archives));
    jobs.iter().map(check_one).collect()
}

fn check_job<'a>(context: &'a JobContext, archives: &mut CheckedArchives<'a>) -> Result<Report> {
    let mut report = Report {
        job: context.job.name.clone(),
        ..Report::default()
    };
    settings::check_server(context, &mut report)?;
    settings::check_job(context, &mut report)?;
    if context.job.is_on_demand() {
        return Ok(report);
    }
    if let Some(archive) = report.note_refusal(context.archive())?.flatten() {
        report.add(archives.report_on(context, &archive)?);
    }
    Ok(report)
}

struct CheckedArchives<'a> {
    jobs: &'a [JobContext],
    /// Each by the first job that has it.
    checked: Vec<(&'a JobContext, Result<Report>)>,
}

impl<'a> CheckedArchives<'a> {
    fn report_on(&mut self, context: &'a JobContext, archive: &Archive) -> Result<Report> {
        let shares_it = |other: &JobContext| other.shares_archive_with(context);
        if let Some((_, report)) = self.checked.iter().find(|(first, _)| shares_it(first)) {
            return report.clone();
        }
        let jobs: Vec<_> = self.jobs.iter().filter(|job| shares_it(job)).collect();
        let report = check_archive(&jobs, archive);
        self.checked.push((context, report.clone()));
        report
    }
}

fn check_archive(jobs: &[&JobContext], archive: &Archive) -> Result<Report> {
    let mut report = Report::default();
    settings::check_privacy(archive.location(), &mut report);
    match archive.prove_create_if_absent() {
        Err(error) if is_read_only(&error) => report.warn(
            "this user may only read the archive, so create-if-absent was not proved",
            "Each refill proves it before it claims codes.",
        ),
        proof => drop(report.note_refusal(proof)?),
    }
    let formats = report.note_refusal(archive.contents.formats())?;
    for format in formats.unwrap_or_default() {
        ledgers::check_ledgers(jobs, archive, &format, &mut report)?;
    }
    Ok(report)
}

impl Report {
    fn add(&mut self, part: Self) {
        self.ledgers += part.ledgers;
        self.batches += part.batches;
        self.codes += part.codes;
        self.lists += part.lists;
        self.waiting += part.waiting;
        self.problems.extend(part.problems);
        self.warnings.extend(part.warnings);
    }

    fn warn(&mut self, fact: impl AsRef<str>, remedy: impl AsRef<str>) {
        self.warnings
            .push(format!("{}\n  {}", fact.as_ref(), remedy.as_ref()));
    }

    /// Turns a refusal into a problem, so that the check goes on.
    fn note_refusal<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.kind() == ErrorKind::Refused => {
                self.problems.push(error.to_string());
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn to_result(&self) -> Result<()> {
        match self.problems.len() {
            0 => Ok(()),
            count => Err(Error::refused(format!(
                "the check found {count} problem(s) that could let a code repeat"
            ))),
        }
    }
}
