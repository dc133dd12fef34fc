//! Which of a watcher's events are worth a line.

use super::{print, warn_of_saving};
use crate::cli::App;
use crate::cli::verdict::of_job;
use crate::engine::model::Spent;
use crate::engine::refill::{Outcome, Report};
use crate::engine::watch::{Event, Work};
use crate::engine::{Console, JobContext};
use crate::error::Error;
use std::collections::HashMap;
use std::sync::Arc;

pub struct WatchLog<'a> {
    app: &'a App,
    /// The work that failed last time, by job.
    failing: HashMap<(String, Work), Trouble>,
    /// What was last said of a job's sealed or exhausted ledgers. They stay so for hours.
    spent: HashMap<(String, Work), Vec<String>>,
}

#[derive(PartialEq, Eq)]
enum Trouble {
    /// As a rule, it hits many jobs at once.
    Outage,
    OfJob(String),
}

impl<'a> WatchLog<'a> {
    pub fn new(app: &'a App) -> Self {
        Self {
            app,
            failing: HashMap::new(),
            spent: HashMap::new(),
        }
    }

    pub fn keep_jobs(&mut self, jobs: &[Arc<JobContext>]) {
        let exists = |name: &String| jobs.iter().any(|context| context.job.name == *name);
        self.failing.retain(|(name, _), _| exists(name));
        self.spent.retain(|(name, _), _| exists(name));
    }

    pub fn add(&mut self, Event { job, work, report }: Event) {
        let met_an_outage = report.met_an_outage();
        let Report { mut pools, errors } = report;
        warn_of_saving(self.app, &job, &pools);
        pools.retain(Outcome::changed_something);
        // A watcher goes on even if its log is full.
        print(self.app, &job, false, &pools).ok();

        let is_spent = |error: &Error| error.cause_of_type::<Spent>().is_some();
        let (spent, others): (Vec<_>, Vec<_>) = errors.into_iter().partition(is_spent);
        others.iter().for_each(|error| self.show(&job, error));
        let key = (job.clone(), work);
        if met_an_outage {
            self.failing.insert(key, Trouble::Outage);
            return;
        }
        self.show_if_new(&key, &spent);
        if !others.is_empty() {
            self.failing.insert(key, Trouble::OfJob(job));
        } else if let Some(trouble) = self.failing.remove(&key)
            && (trouble == Trouble::Outage || spent.is_empty())
        {
            self.note_if_over(&trouble);
        }
    }

    fn show(&self, job: &str, error: &Error) {
        self.app.terminal.error(&match self.app.has_many_jobs() {
            true => of_job(job, error.clone()),
            false => error.clone(),
        });
    }

    fn show_if_new(&mut self, key: &(String, Work), spent: &[Error]) {
        let messages = spent.iter().map(Error::to_string).collect();
        let said = self.spent.insert(key.clone(), messages).unwrap_or_default();
        let news = spent
            .iter()
            .filter(|error| !said.contains(&error.to_string()));
        news.for_each(|error| self.show(&key.0, error));
    }

    fn note_if_over(&self, trouble: &Trouble) {
        if self.failing.values().any(|other| other == trouble) {
            return;
        }
        let terminal = &self.app.terminal;
        terminal.forget_errors();
        match trouble {
            Trouble::OfJob(job) if self.app.has_many_jobs() => {
                terminal.note(&format!("{job}: refills are working again"));
            }
            _ => terminal.note("refills are working again"),
        }
    }
}
