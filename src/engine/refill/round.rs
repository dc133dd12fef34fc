//! One pass over a job's pools.

use super::load::Loader;
use super::plan::Level;
use super::{Options, Outcome, Report, Role, close, describe};
use crate::engine::JobContext;
use crate::engine::archive::Archive;
use crate::engine::claim::Claimer;
use crate::engine::draw::Supply;
use crate::engine::pools::{Pool, PoolCondition};
use crate::engine::stale::Sweep;
use crate::error::{ErrorKind, Result};
use crate::format::{CompiledFilter, Space};
use crate::period::Period;
use std::collections::{HashMap, HashSet};

pub struct Refiller<'a> {
    /// Its marks remember what they see.
    pub context: JobContext,
    options: Options,
    role: Role<'a>,
    /// Opened at most once a round, and only if a pool needs codes.
    archive: Option<Archive>,
    /// What a watcher keeps between rounds, by the ledger's name.
    ledgers: HashMap<String, OpenLedger>,
    /// The ledgers that a watcher has found to agree with Redis since it started.
    verified: HashSet<String>,
}

struct OpenLedger {
    claimer: Claimer<Supply>,
    filter: CompiledFilter,
}

/// The periods asked for, after the current one if that is stale: services are waiting for it.
pub fn periods_to_fill(context: &JobContext, options: Options) -> Result<Vec<Period>> {
    let now = context.clock.now();
    let mut periods = match options.date {
        Some(date) => context.job.open_periods(date, now)?,
        None => context.job.horizon(now)?,
    };
    let current = context.pool(context.job.period_at(now));
    if !periods.contains(&current.period()) {
        let summary = current.summary()?;
        if summary.condition == PoolCondition::Stale {
            periods.insert(0, current.period());
        } else if summary.waiting() == 0 {
            context.console.warn(&format!(
                "the current pool, {current}, is empty\n  `pool refill` without a date fills it."
            ));
        }
    }
    Ok(periods)
}

impl<'a> Refiller<'a> {
    pub fn new(context: &JobContext, options: Options, role: Role<'a>) -> Result<Self> {
        context.require_pooled("refill")?;
        let mut context = context.clone();
        context.marks = context.marks.remembering();
        Ok(Self {
            context,
            options,
            role,
            archive: None,
            ledgers: HashMap::new(),
            verified: HashSet::new(),
        })
    }

    /// Tops each pool up, and closes those that have ended. It takes a sweep, as stale lists must
    /// have been set aside first.
    pub fn round(&mut self, sweep: Sweep) -> Result<Report> {
        let context = self.context.clone();
        let periods = periods_to_fill(&context, self.options)?;
        let redis_now = context.pool(context.current_period()).summary()?.now();
        self.archive = None;
        self.forget_all_ledgers_but(&periods);

        let mut report = Report::of_each(&context, &periods, |pool, outcome| {
            self.top_up(pool, outcome)
        });
        if !report.pools.is_empty() {
            report.errors.extend(describe::describe_job(&context).err());
        }
        report.errors.splice(..0, sweep.failure);
        // After a failure too, as ended pools may hold the memory that was lacking.
        report
            .errors
            .extend(close::close_ended(&context, redis_now).err());
        if report.errors.is_empty() {
            // This is only for monitoring, so a full Redis may refuse it.
            context
                .marks
                .hash
                .set_last_refill(&context.job.name, redis_now)
                .ok();
        }
        Ok(report)
    }

    fn forget_all_ledgers_but(&mut self, periods: &[Period]) {
        let format = &self.context.job.format;
        let spaces = periods
            .iter()
            .filter_map(|period| format.space(*period).ok());
        let wanted: HashSet<String> = spaces.map(|space| space.ledger).collect();
        self.ledgers.retain(|name, _| wanted.contains(name));
        self.verified.retain(|name| wanted.contains(name));
    }

    fn top_up(&mut self, pool: &Pool, outcome: &mut Outcome) -> Result<()> {
        let space = self.context.job.format.space(pool.period())?;
        let summary = pool.summary()?;
        self.context.warn_about(pool, &summary);
        outcome.waiting = summary.waiting();
        outcome.held_to = summary.cap;
        let level = Level::of(&self.context.job, &summary, summary.cap);
        if self.options.if_low && !level.is_low() {
            // Nothing is needed, but a lost archive is better found before the pool runs low.
            return match self.role {
                Role::OneOff => self.check_listing(&space, outcome),
                Role::Watcher { .. } => self.verify_once(&space),
            };
        }

        let wanted = self.context.job.size.saturating_sub(summary.waiting());
        let mut ledger = self.open_ledger(&space, wanted)?;
        let claimer = &mut ledger.claimer;
        claimer.make_room(wanted)?;
        let loader = Loader {
            context: &self.context,
            pool,
            filter: &ledger.filter,
            if_low: self.options.if_low,
            role: self.role,
        };
        let result = match loader.fill(claimer, outcome) {
            Err(error) if error.kind() == ErrorKind::Unreachable => Err(error),
            // Redis may have forgotten the ledger's mark, even if this added no batch.
            filled => filled.and(claimer.raise_mark()),
        };
        outcome.space_left = Some(space.capacity() - claimer.ledger.total() as f64);

        // A refusal may have come halfway through reading a batch, which spoils the claimer.
        let was_refused = matches!(&result, Err(error) if error.kind() == ErrorKind::Refused);
        if self.role.is_watcher() && !was_refused {
            self.verified.insert(space.ledger.clone());
            self.ledgers.insert(space.ledger, ledger);
        }
        result
    }

    /// The ledger as it is now, checked against Redis.
    fn open_ledger(&mut self, space: &Space, wanted: u64) -> Result<OpenLedger> {
        let (kept_claimer, filter) = match self.ledgers.remove(&space.ledger) {
            Some(kept) => (Some(kept.claimer), kept.filter),
            None => (None, self.context.job.filters.prepare(space)?),
        };
        let archive = match &self.archive {
            Some(archive) => archive,
            None => self.archive.insert(self.context.archive_to_write()?),
        };
        let claimer = match kept_claimer {
            Some(mut claimer) if claimer.archive.id == archive.id => {
                claimer.catch_up()?;
                claimer
            }
            _ => self.context.ledger(archive, space).read_to_draw(wanted)?,
        };
        Ok(OpenLedger { claimer, filter })
    }

    /// Compares the archive with Redis's mark, without reading a batch.
    fn check_listing(&self, space: &Space, outcome: &mut Outcome) -> Result<()> {
        let mark = self.context.marks.read(&space.ledger)?.mark;
        outcome.space_left = mark
            .as_ref()
            .map(|mark| space.capacity() - mark.total() as f64);
        let Some(archive) = self.context.archive()? else {
            return Ok(());
        };
        let ledger = archive.contents.ledger(&self.context.job.format, space);
        ledger.check_listing(mark.as_ref())
    }

    /// After this one look, an idle watcher leaves the archive alone, and so outlives its outages.
    fn verify_once(&mut self, space: &Space) -> Result<()> {
        if self.verified.contains(&space.ledger) {
            return Ok(());
        }
        let mark = self.context.marks.read(&space.ledger)?.mark;
        if let Some(archive) = self.context.archive()? {
            let mut ledger = archive.contents.ledger(&self.context.job.format, space);
            ledger.read_new(|_, _| true)?;
            ledger.verify_mark(mark.as_ref())?;
        }
        self.verified.insert(space.ledger.clone());
        Ok(())
    }
}
