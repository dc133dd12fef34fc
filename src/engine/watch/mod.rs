//! The watcher: keeps the pools of any number of jobs full.
//!
//! Each Redis has two threads, so one that hangs holds up no other. The `scheduler` has the
//! `poller` look at the current pools, and starts each job's tasks on threads of their own when its
//! `timetable` says so. The `sweeper` sets stale lists aside and remembers the marks. Neither waits
//! for the archive.

mod job;
mod poller;
mod rollbacks;
mod scheduler;
mod sweeper;
mod takeover;
mod timetable;
mod unguarded;

pub use takeover::may_take_over;
pub use timetable::Task;

use super::groups::groups_by;
use super::pools::Memory;
use super::refill::{OpenLedgers, Options, Refiller, Report, Role};
use super::{DateSpec, JobContext};
use crate::error::Result;
use crate::redis::Redis;
use job::WatchedJob;
use scheduler::Scheduler;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

/// More than this are dropped, so that a log that nobody reads stops no refill.
const MAX_UNREAD_EVENTS: usize = 4096;
/// Ending the process in the middle of a load is safe. It only burns a batch or two.
const MAX_WAIT_TO_STOP: Duration = Duration::from_secs(2);

/// How a piece of work for a job went.
pub struct Event {
    pub job: String,
    pub work: Work,
    pub report: Report,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Work {
    Refill(Task),
    Sweep,
}

pub struct Watcher {
    options: Options,
    servers: Vec<Server>,
    /// By database and format. They outlive a change of job file, or of password.
    memories: HashMap<(String, String), Memory>,
    outbox: SyncSender<Event>,
    events: Receiver<Event>,
}

/// A Redis, and the jobs that use it.
struct Server {
    redis: Redis,
    jobs: Vec<Arc<WatchedJob>>,
    ledgers: OpenLedgers,
    scheduler: scheduler::Handle,
}

impl Watcher {
    /// It has no jobs yet. Without `date`, it refills the current period and the days ahead.
    pub fn new(date: Option<DateSpec>) -> Self {
        let (outbox, events) = mpsc::sync_channel(MAX_UNREAD_EVENTS);
        Self {
            options: Options {
                date,
                if_low: true,
                replace: false,
            },
            servers: Vec::new(),
            memories: HashMap::new(),
            outbox,
            events,
        }
    }

    /// Watches these pooled jobs from now on. One that was given before, in the same `Arc`, goes
    /// on undisturbed.
    pub fn set_jobs(&mut self, jobs: &[Arc<JobContext>]) -> Result<()> {
        let mut former = std::mem::take(&mut self.servers);
        for group in groups_by(jobs, |one, other| one.redis.is_same(&other.redis)) {
            let redis = &group[0].redis;
            let mut server = match former.iter().position(|known| known.redis.is_same(redis)) {
                Some(index) => former.swap_remove(index),
                None => Server::start(redis, self.outbox.clone())?,
            };
            let watched = group.iter().map(|context| self.watch(context, &server));
            let watched = watched.collect();
            server.set_jobs(watched);
            self.servers.push(server);
        }
        Ok(())
    }

    fn watch(&mut self, context: &Arc<JobContext>, server: &Server) -> Arc<WatchedJob> {
        let is_unchanged = |job: &&Arc<WatchedJob>| Arc::ptr_eq(&job.context, context);
        if let Some(known) = server.jobs.iter().find(is_unchanged) {
            return known.clone();
        }
        let key = (context.redis.place(), context.job.format.name().to_owned());
        let memory = self.memories.entry(key).or_default().clone();
        let ledgers = server.ledgers.clone();
        let former = server
            .jobs
            .iter()
            .find(|job| job.name() == context.job.name);
        Arc::new(WatchedJob {
            unguarded: former.map(|job| job.unguarded.clone()).unwrap_or_default(),
            refiller: Refiller::new(context, self.options, Role::Watcher, memory, ledgers),
            context: context.clone(),
            has_answered: false.into(),
        })
    }

    /// `None` if nothing happens within `limit`.
    pub fn next_event(&self, limit: Duration) -> Option<Event> {
        self.events.recv_timeout(limit).ok()
    }

    /// Has the loads end after the batch in hand, and returns the last events. It does not wait
    /// for a request that hangs.
    pub fn stop(self) -> impl Iterator<Item = Event> {
        let deadline = Instant::now() + MAX_WAIT_TO_STOP;
        // The rest is dropped, so the channel closes when the last thread has ended.
        let events = self.events;
        std::iter::from_fn(move || {
            let time_left = deadline.checked_duration_since(Instant::now())?;
            events.recv_timeout(time_left).ok()
        })
    }
}

impl Server {
    fn start(redis: &Redis, events: SyncSender<Event>) -> Result<Self> {
        Ok(Self {
            redis: redis.clone(),
            jobs: Vec::new(),
            ledgers: OpenLedgers::default(),
            scheduler: Scheduler::start(redis, events)?,
        })
    }

    fn set_jobs(&mut self, jobs: Vec<Arc<WatchedJob>>) {
        for former in &self.jobs {
            if !jobs.iter().any(|job| Arc::ptr_eq(job, former)) {
                former.refiller.stop();
            }
        }
        self.scheduler.set_jobs(jobs.clone());
        self.jobs = jobs;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.set_jobs(Vec::new());
        self.scheduler.stop();
    }
}
