//! What a watcher's two tasks do for one job.

use super::timetable::Ending;
use super::unguarded::Unguarded;
use crate::engine::JobContext;
use crate::engine::refill::{Outcome, Refiller, Report};
use crate::redis::keys::PoolKeys;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct WatchedJob {
    /// As it was given. The refiller has a copy whose marks remember.
    pub context: Arc<JobContext>,
    pub refiller: Refiller,
    pub unguarded: Arc<Unguarded>,
    /// Set when the current pool's own server has answered a task, until the poller takes note.
    pub has_answered: AtomicBool,
}

impl WatchedJob {
    pub fn name(&self) -> &str {
        &self.context.job.name
    }

    pub fn current_pool(&self) -> PoolKeys {
        PoolKeys::new(self.name(), self.context.current_period())
    }

    /// Whether the watcher is to top up the current pool, if that has `waiting` codes.
    pub fn is_low(&self, waiting: u64) -> bool {
        waiting < self.context.job.low_water()
            && self.refiller.is_asked_for(self.context.current_period())
    }

    pub fn refill_current(&self) -> Report {
        let period = self.context.current_period();
        if let Err(error) = self.context.pool(period).length() {
            return Report::of_failure(Some(error));
        }
        self.has_answered.store(true, Ordering::Relaxed);
        let started = self.unguarded.start_if_needed(&self.refiller.context);
        let mut report = Report::of_failure(started.err());
        self.refiller.fill_current(period, &mut report);
        // Services need the description to use the codes, and Redis may have lost that too.
        if report.pools.iter().any(Outcome::changed_something) {
            report.errors.extend(self.refiller.describe_job().err());
        }
        report
    }

    /// `current` tells how the last refill of the current pool ended.
    pub fn refill_later(&self, current: Option<Ending>) -> Report {
        let refiller = &self.refiller;
        // Or else the sweeper would condemn them just after they have been loaded.
        let mut report = Report::of_failure(self.unguarded.condemn_others(&self.context).err());
        let period = self.context.current_period();
        if current == Some(Ending::Done) && refiller.is_asked_for(period) {
            report.errors.extend(refiller.read_ahead(period).err());
        }
        if current != Some(Ending::Outage) && !report.met_an_outage() {
            refiller.fill_later(period, &mut report);
        }
        refiller.tidy_up(&mut report);
        if current == Some(Ending::Done) && report.errors.is_empty() {
            refiller.record_success();
        }
        report
    }
}
