//! Following a watcher's job files as they are added, changed and removed.

use super::Flags;
use crate::cli::App;
use crate::cli::app::{Names, no_job_files};
use crate::cli::job_files::{JobFile, Source, without_repeats};
use crate::cli::verdict::Verdict;
use crate::engine::JobContext;
use crate::engine::watch::may_take_over;
use crate::error::{Error, Result};
use crate::text::quoted;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A file may have been turned down only because its Redis or archive was away.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

pub struct LiveJobs<'a> {
    app: &'a App,
    flags: &'a Flags,
    /// What each `--job` held when it was last read.
    last_read: Vec<Vec<JobFile>>,
    /// Whether `jobs` and `faults` are those of `last_read`.
    is_up_to_date: bool,
    last_taken_up: Instant,
    jobs: Vec<LiveJob>,
    /// What is wrong with the files as they are now.
    pub faults: Vec<Error>,
}

/// The last good version of a job file.
#[derive(Clone)]
struct LiveJob {
    file: JobFile,
    context: Arc<JobContext>,
}

impl<'a> LiveJobs<'a> {
    /// Fails if no job can be used.
    pub fn load(app: &'a App, flags: &'a Flags) -> Result<Self> {
        let mut live = Self {
            app,
            flags,
            last_read: app.sources.iter().map(Source::read).collect(),
            is_up_to_date: true,
            last_taken_up: Instant::now(),
            jobs: Vec::new(),
            faults: Vec::new(),
        };
        live.take_up_files();
        if live.jobs.is_empty() {
            let mut verdict = Verdict::new(app.has_many_jobs());
            live.faults
                .drain(..)
                .for_each(|fault| verdict.add_general(fault));
            verdict.finish(&app.terminal)?;
        }
        Ok(live)
    }

    pub fn contexts(&self) -> Vec<Arc<JobContext>> {
        self.jobs.iter().map(|job| job.context.clone()).collect()
    }

    /// Reads the files again, and returns whether it took up a change. A change counts once two
    /// readings agree, as a file may be caught while it is being written.
    pub fn reload(&mut self) -> bool {
        let mut is_settled = true;
        for (source, before) in self.app.sources.iter().zip(&mut self.last_read) {
            if source.can_be_read_again() {
                let now = source.read();
                let is_same = |(one, other): (&JobFile, &JobFile)| one.is_same_as(other);
                is_settled &= now.len() == before.len() && now.iter().zip(&*before).all(is_same);
                *before = now;
            }
        }
        let has_changed = is_settled && !self.is_up_to_date;
        let is_retry_due =
            !self.faults.is_empty() && self.last_taken_up.elapsed() >= RETRY_INTERVAL;
        self.is_up_to_date = is_settled;
        if has_changed {
            // A file that breaks again in the same way is reported again.
            self.app.terminal.forget_errors();
        } else if !(is_settled && is_retry_due) {
            return false;
        }
        let former = self.jobs.clone();
        self.take_up_files();
        self.last_taken_up = Instant::now();
        self.note_changes(&former)
    }

    fn take_up_files(&mut self) {
        let files = without_repeats(self.last_read.concat());
        let mut former = std::mem::take(&mut self.jobs);
        // A folder that cannot be listed is one broken entry, which stands for all of its files.
        let is_still_named = |job: &LiveJob| {
            let path = &job.file.path;
            files
                .iter()
                .any(|file| file.path == *path || Some(&*file.path) == path.parent())
        };
        former.retain(is_still_named);
        self.jobs = former;
        self.faults = Vec::from_iter(files.is_empty().then(no_job_files));

        // A file may take a name that a later one gives up, so those that fail get a second try.
        let failed: Vec<_> = files
            .iter()
            .filter(|file| self.take_up(file).is_err())
            .collect();
        for file in failed {
            if let Err(fault) = self.take_up(file) {
                let goes_on = self
                    .jobs
                    .iter()
                    .any(|job| job.file.path.starts_with(&file.path));
                self.faults.push(match goes_on {
                    true => fault.hint("The watcher goes on with the last good version."),
                    false => fault,
                });
            }
        }
    }

    /// On failure, the file's last good version stays.
    fn take_up(&mut self, file: &JobFile) -> Result<()> {
        let index = self.jobs.iter().position(|job| job.file.path == file.path);
        if index.is_some_and(|index| self.jobs[index].file.is_same_as(file)) {
            return Ok(());
        }
        // An empty file is a valid job, but here it is more likely a save that failed.
        if index.is_some() && file.text.as_ref().is_ok_and(|text| text.trim().is_empty()) {
            let shown = quoted(&file.path.to_string_lossy());
            return Err(Error::input(format!(
                "the job file {shown} has become empty"
            )));
        }
        let context = self.prepare(file)?;
        let is_predecessor = |job: &&LiveJob| job.context.job.name == context.job.name;
        if let Some(former) = index.map(|index| &self.jobs[index]).filter(is_predecessor) {
            let verdict = may_take_over(&former.context, &context);
            verdict.map_err(|error| error.at(file.path.to_string_lossy()))?;
        }
        let mut names = Names::default();
        for other in self.jobs.iter().filter(|job| job.file.path != file.path) {
            names.take(&other.context, &other.file.path)?;
        }
        names.take(&context, &file.path)?;

        let job = LiveJob {
            file: file.clone(),
            context: Arc::new(context),
        };
        match index {
            Some(index) => self.jobs[index] = job,
            None => self.jobs.push(job),
        }
        Ok(())
    }

    fn prepare(&self, file: &JobFile) -> Result<JobContext> {
        let context = self.app.context_of(file)?;
        let usable = self.flags.apply_to(self.app, context).and_then(|context| {
            let job = &context.job;
            job.filters
                .prepare(&job.format.space(context.current_period())?)?;
            Ok(context)
        });
        usable.map_err(|error| match self.app.has_many_jobs() {
            true => error.at(file.path.to_string_lossy()),
            false => error,
        })
    }

    /// Returns whether there were any.
    fn note_changes(&self, former: &[LiveJob]) -> bool {
        let named = |jobs: &[LiveJob], wanted: &LiveJob| {
            let mut contexts = jobs.iter().map(|job| job.context.clone());
            contexts.find(|context| context.job.name == wanted.context.job.name)
        };
        let removed = former.iter().filter(|job| named(&self.jobs, job).is_none());
        let mut changes: Vec<_> = removed.map(|job| ("removed", job)).collect();
        for job in &self.jobs {
            match named(former, job) {
                None => changes.push(("added", job)),
                Some(before) if Arc::ptr_eq(&before, &job.context) => {}
                Some(_) => changes.push(("reloaded", job)),
            }
        }
        for (change, job) in &changes {
            self.app
                .terminal
                .news(&format!("{change} the job {}", job.context.job.name));
        }
        !changes.is_empty()
    }
}
