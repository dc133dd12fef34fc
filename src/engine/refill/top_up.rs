//! Finding out whether one pool needs codes, and opening its ledger if so.

use super::ledgers::OpenLedger;
use super::load::Loader;
use super::plan::Level;
use super::{Allowance, Outcome, Refiller, Role};
use crate::engine::model::{Mark, Spent};
use crate::engine::pools::{Pool, PoolCondition};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{CompiledFilter, Space};
use crate::lock;
use crate::period::Period;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// What a watcher keeps of a job's ledgers, which go by their names.
#[derive(Default)]
pub struct Kept {
    /// That of the current period, so that mending its pool waits for no reading.
    current: Option<Arc<JobLedger>>,
    /// Those that have been found to agree with Redis.
    verified: HashSet<String>,
    /// Those that gave no more codes at this mark, and why.
    spent: HashMap<String, (Option<Mark>, Error)>,
}

pub struct JobLedger {
    shared: Arc<OpenLedger>,
    filter: CompiledFilter,
}

impl Refiller {
    pub(super) fn top_up(&self, pool: &Pool, outcome: &mut Outcome) -> Result<()> {
        let context = &self.context;
        let space = context.job.format.space(pool.period())?;
        let summary = pool.summary()?;
        match self.role {
            Role::OneOff => context.warn_about(pool, &summary),
            Role::Watcher => context.warn_of_other_zone(pool, &summary),
        }
        outcome.waiting = summary.waiting();
        outcome.held_to = summary.cap;
        if self.options.if_low {
            if !Level::of(&context.job, &summary, summary.cap).is_low() {
                return self.verify_idle(pool.period(), &space, outcome);
            }
            let mark = context.marks.read(&space.ledger)?.mark;
            let drawn = mark.as_ref().map_or(0, Mark::total);
            let allowance = self.allowance(pool.period(), &space, drawn);
            outcome.held_until = allowance.and_then(Allowance::held_until);
            if outcome.held_until.is_some() {
                return self.verify_idle(pool.period(), &space, outcome);
            }
            // A pool that is not live is still replaced, so that the accounts get its record.
            if summary.condition == PoolCondition::Live {
                self.fail_if_still_spent(&space, mark)?;
            }
        }
        let wanted = context.job.size.saturating_sub(summary.waiting());
        let ledger = self.job_ledger(pool.period(), &space)?;
        let loaded = self.load(pool, &ledger, wanted, outcome);
        forget_if_refused(&ledger, loaded)
    }

    /// `None` if this refill may draw all that the period has.
    pub(super) fn allowance(&self, period: Period, space: &Space, drawn: u64) -> Option<Allowance> {
        let now = self.context.clock.now();
        Allowance::of(&self.context.job, period, space, drawn, now).filter(|_| self.options.if_low)
    }

    fn load(
        &self,
        pool: &Pool,
        ledger: &JobLedger,
        wanted: u64,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let space = &ledger.shared.space;
        let claimer = ledger.shared.open(&self.context, wanted)?;
        let loader = Loader {
            refiller: self,
            pool,
            space,
            claimer: &claimer,
            filter: &ledger.filter,
        };
        let filled = loader.fill(outcome);

        let mut claimer = lock(&claimer);
        outcome.space_left = Some(space.room(claimer.ledger.total()));
        let result = match filled {
            Err(error) if error.kind() == ErrorKind::Unreachable => Err(error),
            // Redis may have forgotten the ledger's mark, even if this added no batch.
            filled => filled.and(claimer.raise_mark()),
        };
        let mut kept = lock(&self.kept);
        match &result {
            Ok(()) => drop(kept.verified.insert(space.ledger.clone())),
            Err(error) if error.cause_of_type::<Spent>().is_some() => {
                let state = (claimer.ledger.mark(), error.clone());
                kept.spent.insert(space.ledger.clone(), state);
            }
            Err(_) => {}
        }
        result
    }

    fn fail_if_still_spent(&self, space: &Space, mark: Option<Mark>) -> Result<()> {
        match lock(&self.kept).spent.get(&space.ledger) {
            Some((spent_at, error)) if *spent_at == mark => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Reads a period's ledger before its pool needs it, and checks it against Redis.
    pub fn read_ahead(&self, period: Period) -> Result<Arc<JobLedger>> {
        let job = &self.context.job;
        let ledger = self.job_ledger(period, &job.format.space(period)?)?;
        forget_if_refused(&ledger, ledger.shared.read_ahead(&self.context, job.size))?;
        Ok(ledger)
    }

    fn job_ledger(&self, period: Period, space: &Space) -> Result<Arc<JobLedger>> {
        let is_wanted = |kept: &Arc<JobLedger>| kept.shared.space.ledger == space.ledger;
        if let Some(kept) = lock(&self.kept).current.clone().filter(is_wanted) {
            return Ok(kept);
        }
        let ledger = Arc::new(JobLedger {
            shared: self.ledgers.get(&self.context, space),
            filter: self.context.job.filters.prepare(space)?,
        });
        // Its supply may have been made for a smaller job, which must not be left without.
        ledger
            .shared
            .grow_for(&self.context, self.context.job.size)?;
        if self.role == Role::Watcher && period == self.context.current_period() {
            lock(&self.kept).current = Some(ledger.clone());
        }
        Ok(ledger)
    }

    pub(super) fn forget_all_ledgers_but(&self, periods: &[Period]) {
        let format = &self.context.job.format;
        let spaces = periods
            .iter()
            .filter_map(|period| format.space(*period).ok());
        let wanted: HashSet<String> = spaces.map(|space| space.ledger).collect();
        let mut kept = lock(&self.kept);
        kept.verified.retain(|name| wanted.contains(name));
        kept.spent.retain(|name, _| wanted.contains(name));
    }

    /// Nothing is to be loaded, but a lost archive is better found before the pool needs it.
    fn verify_idle(&self, period: Period, space: &Space, outcome: &mut Outcome) -> Result<()> {
        match self.role {
            Role::OneOff => self.check_listing(space, outcome),
            // That is left to `read_ahead`, which keeps no top-up waiting.
            Role::Watcher if period == self.context.current_period() => Ok(()),
            Role::Watcher => self.verify_once(space),
        }
    }

    /// Compares the archive with Redis's mark, without reading a batch.
    fn check_listing(&self, space: &Space, outcome: &mut Outcome) -> Result<()> {
        let mark = self.context.marks.read(&space.ledger)?.mark;
        outcome.space_left = mark.as_ref().map(|mark| space.room(mark.total()));
        let Some(archive) = self.context.archive()? else {
            return Ok(());
        };
        let ledger = archive.contents.ledger(&self.context.job.format, space);
        ledger.check_listing(mark.as_ref())
    }

    fn verify_once(&self, space: &Space) -> Result<()> {
        if lock(&self.kept).verified.contains(&space.ledger) {
            return Ok(());
        }
        let mark = self.context.marks.read(&space.ledger)?.mark;
        if let Some(archive) = self.context.archive()? {
            archive.prove_create_if_absent()?;
            let mut ledger = archive.contents.ledger(&self.context.job.format, space);
            ledger.read_new(|_, _| true)?;
            ledger.verify_mark(mark.as_ref())?;
        }
        lock(&self.kept).verified.insert(space.ledger.clone());
        Ok(())
    }
}

/// A refusal may have come halfway through reading a batch, which spoils what is in memory.
fn forget_if_refused(ledger: &JobLedger, result: Result<()>) -> Result<()> {
    result.inspect_err(|error| {
        if error.kind() == ErrorKind::Refused && error.cause_of_type::<Spent>().is_none() {
            ledger.shared.forget();
        }
    })
}
