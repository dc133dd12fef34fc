//! The thread that polls the current pools on one Redis, and starts the tasks that are due.

use super::job::WatchedJob;
use super::poller::{Entry, Poller};
use super::rollbacks::Visits;
use super::sweeper::{self, Sweeper};
use super::timetable::{Ending, Task, Timetable, routine_interval};
use super::{Event, Work};
use crate::engine::refill::Report;
use crate::engine::threads::in_background;
use crate::error::Result;
use crate::redis::Redis;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// For each archive, so that one that hangs holds up only its own jobs.
const MAX_CURRENT_TASKS: usize = 16;
const MAX_LATER_TASKS: usize = 1;
/// Later pools leave the cores to the current ones, but not for longer than this.
const MAX_DELAY_OF_LATER: Duration = Duration::from_secs(2);

enum Message {
    Jobs(Vec<Arc<WatchedJob>>),
    Ended(Arc<WatchedJob>, Task, Report),
    Stop,
}

pub struct Handle(Sender<Message>);

impl Handle {
    pub fn set_jobs(&self, jobs: Vec<Arc<WatchedJob>>) {
        self.0.send(Message::Jobs(jobs)).ok();
    }

    pub fn stop(&self) {
        self.0.send(Message::Stop).ok();
    }
}

pub struct Scheduler {
    poller: Poller,
    entries: Vec<Entry>,
    routine_interval: Duration,
    /// This counts those of jobs that have been removed since.
    tasks_running: usize,
    /// Where tasks say that they have ended.
    own_address: Sender<Message>,
    sweeper: Sender<sweeper::Message>,
    events: SyncSender<Event>,
}

impl Scheduler {
    pub fn start(redis: &Redis, events: SyncSender<Event>) -> Result<Handle> {
        let (address, inbox) = mpsc::channel();
        let scheduler = Self {
            poller: Poller::new(redis)?,
            entries: Vec::new(),
            routine_interval: routine_interval(0),
            tasks_running: 0,
            own_address: address.clone(),
            sweeper: Sweeper::start(redis, events.clone())?,
            events,
        };
        in_background(move || scheduler.run(&inbox))?;
        Ok(Handle(address))
    }

    fn run(mut self, inbox: &Receiver<Message>) {
        let mut is_stopping = false;
        let mut next_poll = Instant::now();
        while !is_stopping || self.tasks_running > 0 {
            let first = inbox.recv_timeout(next_poll.saturating_duration_since(Instant::now()));
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::Jobs(jobs) => {
                        self.set_jobs(jobs);
                        // So that a new job's guard is known before its pools are loaded.
                        next_poll = Instant::now();
                    }
                    Message::Ended(job, task, report) => self.note_end(&job, task, report),
                    Message::Stop => is_stopping = true,
                }
            }
            if Instant::now() >= next_poll {
                next_poll = Instant::now() + POLL_INTERVAL;
                if self.poller.poll(&mut self.entries) {
                    self.sweeper.send(sweeper::Message::SweepNow).ok();
                }
            }
            self.start_due_tasks();
        }
    }

    fn set_jobs(&mut self, jobs: Vec<Arc<WatchedJob>>) {
        let count_pools = |job: &Arc<WatchedJob>| {
            let horizon = job.context.job.horizon(job.context.clock.now());
            horizon.map_or(0, |periods| periods.len())
        };
        self.routine_interval = routine_interval(jobs.iter().map(count_pools).sum());
        let message = sweeper::Message::Jobs(jobs.clone(), self.routine_interval);
        self.sweeper.send(message).ok();

        let mut former = std::mem::take(&mut self.entries);
        for job in jobs {
            let mut entry = Entry {
                timetable: Timetable::new(Instant::now()),
                is_guarded: false,
                visits: Visits::default(),
                pool: job.current_pool(),
                job,
            };
            if let Some(index) = former
                .iter()
                .position(|old| old.job.name() == entry.job.name())
            {
                let old = former.swap_remove(index);
                entry.visits = old.visits;
                if Arc::ptr_eq(&old.job, &entry.job) {
                    entry.timetable = old.timetable;
                }
            }
            self.entries.push(entry);
        }
    }

    fn start_due_tasks(&mut self) {
        let now = Instant::now();
        self.start_where_room(Task::Current, MAX_CURRENT_TASKS, Duration::ZERO, now);
        let is_refilling = |entry: &Entry| entry.timetable.is_running(Task::Current);
        let delay = match self.entries.iter().any(is_refilling) {
            true => MAX_DELAY_OF_LATER,
            false => Duration::ZERO,
        };
        self.start_where_room(Task::Later, MAX_LATER_TASKS, delay, now);
    }

    /// Starts the task for the jobs that it has been due for since `delay` ago, the oldest first.
    fn start_where_room(&mut self, task: Task, limit: usize, delay: Duration, now: Instant) {
        let mut due = Vec::new();
        let mut archives_in_use = Vec::new();
        for (index, Entry { job, timetable, .. }) in self.entries.iter().enumerate() {
            let since = timetable
                .due_since(task, now)
                .filter(|&since| now - since >= delay);
            due.extend(since.map(|since| (since, index)));
            if timetable.is_running(task) {
                archives_in_use.push(job.context.job.archive.clone());
            }
        }
        due.sort();
        for (_, index) in due {
            let archive = &self.entries[index].job.context.job.archive;
            if archives_in_use
                .iter()
                .filter(|used| *used == archive)
                .count()
                < limit
            {
                archives_in_use.push(archive.clone());
                self.start_task(index, task, now);
            }
        }
    }

    fn start_task(&mut self, index: usize, task: Task, now: Instant) {
        let Entry { job, timetable, .. } = &mut self.entries[index];
        timetable.started(task, now);
        self.tasks_running += 1;
        let (job, current_ending) = (job.clone(), timetable.current_ending);
        let (own_job, scheduler) = (job.clone(), self.own_address.clone());
        let started = in_background(move || {
            let report = match task {
                Task::Current => own_job.refill_current(),
                Task::Later => own_job.refill_later(current_ending),
            };
            scheduler.send(Message::Ended(own_job, task, report)).ok();
        });
        if let Err(error) = started {
            self.note_end(&job, task, Report::of_failure(Some(error)));
        }
    }

    fn note_end(&mut self, job: &Arc<WatchedJob>, task: Task, report: Report) {
        self.tasks_running -= 1;
        let ending = if report.errors.is_empty() {
            Ending::Done
        } else if report.met_an_outage() {
            Ending::Outage
        } else {
            Ending::Failed
        };
        let is_own = |entry: &&mut Entry| Arc::ptr_eq(&entry.job, job);
        if let Some(Entry { timetable, .. }) = self.entries.iter_mut().find(is_own) {
            timetable.ended(task, ending, self.routine_interval, Instant::now());
        }
        let event = Event {
            job: job.name().to_owned(),
            work: Work::Refill(task),
            report,
        };
        self.events.try_send(event).ok();
    }
}
