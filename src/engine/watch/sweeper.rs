//! The thread that sets stale lists aside on one Redis, and tells `status` that a watcher is alive.
//! A watcher is the only witness left when Redis is emptied, so it also keeps reading the marks.

use super::job::WatchedJob;
use super::timetable::RETRY_AFTER_OUTAGE;
use super::{Event, Work};
use crate::engine::JobContext;
use crate::engine::groups::groups_by;
use crate::engine::refill::Report;
use crate::engine::stale::sweep;
use crate::engine::threads::in_background;
use crate::error::Result;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::time::{Duration, Instant};

/// How often the marks of the open pools' ledgers are read.
const OPEN_MARKS_INTERVAL: Duration = Duration::from_secs(1);
const ALL_MARKS_INTERVAL: Duration = Duration::from_secs(10);
/// A watcher counts as alive until it has missed this many sweeps.
const SWEEPS_MISSED: u32 = 4;

pub enum Message {
    /// The jobs from now on, and how often to sweep.
    Jobs(Vec<Arc<WatchedJob>>, Duration),
    SweepNow,
}

pub struct Sweeper {
    formats: Vec<FormatGroup>,
    events: SyncSender<Event>,
}

/// The jobs of one format, which share their marks and their list of open pools.
struct FormatGroup {
    jobs: Vec<Arc<WatchedJob>>,
    sweep_interval: Duration,
    next_sweep: Instant,
    next_reading_of_all: Instant,
    open_ledgers: Vec<String>,
}

impl Sweeper {
    /// It ends when the sender is dropped.
    pub fn start(events: SyncSender<Event>) -> Result<Sender<Message>> {
        let (address, inbox) = mpsc::channel();
        let sweeper = Self {
            formats: Vec::new(),
            events,
        };
        in_background(move || sweeper.run(&inbox))?;
        Ok(address)
    }

    fn run(mut self, inbox: &Receiver<Message>) {
        let mut pause = OPEN_MARKS_INTERVAL;
        loop {
            let first = match inbox.recv_timeout(pause) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
            for message in first.into_iter().chain(inbox.try_iter()) {
                match message {
                    Message::Jobs(jobs, interval) => self.set_jobs(&jobs, interval),
                    Message::SweepNow => self.formats.iter_mut().for_each(FormatGroup::make_due),
                }
            }
            pause = OPEN_MARKS_INTERVAL;
            for format in &mut self.formats {
                let report = Report::of_failure(format.do_what_is_due().err());
                if report.met_an_outage() {
                    format.make_due();
                    pause = RETRY_AFTER_OUTAGE;
                }
                let event = Event {
                    job: format.jobs[0].name().to_owned(),
                    work: Work::Sweep,
                    report,
                };
                self.events.try_send(event).ok();
            }
        }
    }

    fn set_jobs(&mut self, jobs: &[Arc<WatchedJob>], sweep_interval: Duration) {
        let groups = groups_by(jobs, |one, other| {
            one.context.shares_format_with(&other.context)
        });
        let due_now = |jobs| FormatGroup {
            jobs,
            sweep_interval,
            next_sweep: Instant::now(),
            next_reading_of_all: Instant::now(),
            open_ledgers: Vec::new(),
        };
        self.formats = groups.into_iter().map(due_now).collect();
    }
}

impl FormatGroup {
    /// Reading through this context's marks both learns them and puts back what Redis has lost.
    fn context(&self) -> &JobContext {
        &self.jobs[0].refiller.context
    }

    fn make_due(&mut self) {
        self.next_sweep = Instant::now();
        self.next_reading_of_all = Instant::now();
    }

    fn do_what_is_due(&mut self) -> Result<()> {
        let is_sweep_due = Instant::now() >= self.next_sweep;
        let swept = if is_sweep_due { self.sweep() } else { Ok(()) };
        let exchanged = self.exchange_marks();
        if is_sweep_due && exchanged.is_ok() {
            self.announce_watcher();
        }
        swept.and(exchanged)
    }

    fn sweep(&mut self) -> Result<()> {
        let contexts: Vec<_> = self.jobs.iter().map(|job| &*job.context).collect();
        let sweep = sweep(&contexts);
        let format = &self.context().job.format;
        let spaces = sweep
            .pools
            .iter()
            .filter_map(|pool| format.space(pool.period).ok());
        self.open_ledgers = spaces.map(|space| space.ledger).collect();
        self.open_ledgers.sort();
        self.open_ledgers.dedup();
        if sweep.found_stale {
            self.next_reading_of_all = Instant::now();
        }
        if sweep.failure.is_none() {
            self.next_sweep = Instant::now() + self.sweep_interval;
        }
        sweep.failure.map_or(Ok(()), Err)
    }

    fn exchange_marks(&mut self) -> Result<()> {
        let marks = &self.context().marks;
        if Instant::now() < self.next_reading_of_all {
            return marks.some_evidence(&self.open_ledgers).map(drop);
        }
        marks.restore_and_read_all()?;
        self.next_reading_of_all = Instant::now() + ALL_MARKS_INTERVAL;
        Ok(())
    }

    /// This is only for `status`, so a full Redis may refuse it.
    fn announce_watcher(&self) {
        let in_full = self
            .jobs
            .iter()
            .filter(|job| job.refiller.serves_every_period());
        let names: Vec<_> = in_full.map(|job| job.name()).collect();
        if !names.is_empty() {
            let seconds = (self.sweep_interval * SWEEPS_MISSED).as_secs() as i64 + 1;
            self.context()
                .marks
                .hash
                .announce_watcher(&names, seconds)
                .ok();
        }
    }
}
