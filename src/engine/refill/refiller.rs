//! The steps of one job's refill. A one-off refill takes them in turn, and a watcher side by side.

use super::ledgers::OpenLedgers;
use super::pipeline::Patience;
use super::top_up::Kept;
use super::{Options, Report, Role, close, describe};
use crate::engine::JobContext;
use crate::engine::pools::{Memory, PoolCondition};
use crate::error::Result;
use crate::period::Period;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// `check` warns of less. From this on, hosts disagree on the current pool for long enough to hurt.
const MAX_CLOCK_SKEW_SECONDS: i64 = 60;

pub struct Refiller {
    /// Its marks remember what they see.
    pub context: JobContext,
    pub(super) options: Options,
    pub(super) role: Role,
    pub(super) ledgers: OpenLedgers,
    pub(super) kept: Mutex<Kept>,
    pub(super) patience: Patience,
    is_stopped: AtomicBool,
}

impl Refiller {
    pub fn new(
        context: &JobContext,
        options: Options,
        role: Role,
        memory: Memory,
        ledgers: OpenLedgers,
    ) -> Self {
        let mut context = context.clone();
        context.marks = context.marks.remembering(memory);
        Self {
            context,
            options,
            role,
            ledgers,
            kept: Mutex::default(),
            patience: Patience::default(),
            is_stopped: AtomicBool::new(false),
        }
    }

    /// From now on it claims no more batches.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub fn serves_every_period(&self) -> bool {
        self.options.date.is_none()
    }

    /// False if it was given a date that does not cover the period.
    pub fn is_asked_for(&self, period: Period) -> bool {
        let covers = |periods: Vec<Period>| periods.contains(&period);
        self.serves_every_period()
            || periods_asked_for(&self.context, self.options).is_ok_and(covers)
    }

    /// `period` is the one whose pool services are popping now.
    pub fn fill_current(&self, period: Period, report: &mut Report) {
        let context = &self.context;
        let is_wanted = || -> Result<bool> {
            context.pool(period).set_aside_if_stale()?;
            Ok(self.is_asked_for(period) || must_mend_unasked(context, period)?)
        };
        match is_wanted() {
            Ok(true) => report.add_each(context, &[period], |pool, outcome| {
                self.top_up(pool, outcome)
            }),
            Ok(false) => {}
            Err(error) => report.errors.push(error),
        }
    }

    /// The pools after that of `current`, which nobody is waiting for yet.
    pub fn fill_later(&self, current: Period, report: &mut Report) {
        let context = &self.context;
        let mut periods = match periods_asked_for(context, self.options) {
            Ok(periods) => periods,
            Err(error) => return report.errors.push(error),
        };
        self.forget_all_ledgers_but(&periods);
        periods.retain(|&period| period != current);
        report.add_each(context, &periods, |pool, outcome| {
            self.top_up(pool, outcome)
        });
    }

    /// Tells services the job's format, and closes the pools that have ended. It is worth doing
    /// after a failure too, as ended pools may hold the memory that was lacking.
    pub fn tidy_up(&self, report: &mut Report) {
        if report.errors.is_empty() || !report.pools.is_empty() {
            report.errors.extend(self.describe_job().err());
        }
        let closed = self.redis_now().and_then(|now| {
            self.warn_of_skew(now);
            close::close_ended(&self.context, now)
        });
        report.errors.extend(closed.err());
    }

    pub fn describe_job(&self) -> Result<()> {
        describe::describe_job(&self.context)
    }

    /// This is only for monitoring, so a full Redis may refuse it.
    pub fn record_success(&self) {
        let JobContext { marks, job, .. } = &self.context;
        if let Ok(now) = self.redis_now() {
            marks.hash.set_last_refill(&job.name, now).ok();
        }
    }

    fn redis_now(&self) -> Result<i64> {
        self.context.marks.hash.redis_now()
    }

    fn warn_of_skew(&self, redis_now: i64) {
        let skew = self.context.clock.now() - redis_now;
        if skew.abs() >= MAX_CLOCK_SKEW_SECONDS {
            let minutes = (skew.abs() + 30) / 60;
            let side = if skew > 0 { "ahead of" } else { "behind" };
            self.context.console.warn(&format!(
                "this host's clock is about {minutes} min {side} Redis's\n  \
                 It may fill other pools than services pop. Run NTP on every host."
            ));
        }
    }
}

pub fn periods_asked_for(context: &JobContext, options: Options) -> Result<Vec<Period>> {
    let now = context.clock.now();
    match options.date {
        Some(date) => context.job.open_periods(date, now),
        None => context.job.horizon(now),
    }
}

/// A refill of other periods mends the current pool too if it is stale, as services are waiting.
pub fn must_mend_unasked(context: &JobContext, current: Period) -> Result<bool> {
    let pool = context.pool(current);
    let summary = pool.summary()?;
    let is_stale = summary.condition == PoolCondition::Stale;
    if !is_stale && summary.waiting() == 0 {
        context.console.warn(&format!(
            "the current pool, {pool}, is empty\n  `pool refill` without a date fills it."
        ));
    }
    Ok(is_stale)
}
