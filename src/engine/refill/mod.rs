//! `pool refill`: tops pools up.

mod backoff;
mod close;
mod load;
mod watch;

pub use watch::watch;

use super::stale::{Sweep, set_aside_stale_lists};
use super::{DateSpec, JobContext, now};
use crate::engine::archive::Archive;
use crate::engine::claim::Claimer;
use crate::engine::pools::state::{PoolCondition, Snapshot};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{CompiledFilter, Space};
use crate::period::Period;
use crate::redis::keys::PoolKeys as Pool;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

/// How often a watcher reads every mark. Those of open pools are read in each round.
const ALL_MARKS_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
pub struct Options {
    pub date: Option<DateSpec>,
    pub size: Option<u64>,
    pub if_low: bool,
    pub dry_run: bool,
}

/// What a refill did to one pool, or would do.
#[derive(Serialize)]
pub struct Outcome {
    pub period: Period,
    pub key: String,
    pub added: u64,
    /// In the list afterwards.
    pub waiting: u64,
    /// Dropped from a stale list, or claimed and not known to have been pushed. None of them is
    /// issued from now on.
    pub burned: u64,
    /// Those of `burned` that may have been issued already.
    pub uncertain: u64,
    /// Unknown where the ledger was not read.
    pub space_left: Option<f64>,
    pub seconds: f64,
    /// The size that the pool is held to, while Redis keeps losing codes.
    pub held_to: Option<u64>,
    #[serde(flatten)]
    pub estimate: Option<Estimate>,
    /// Another refill has the turn, and this one does not wait.
    #[serde(skip)]
    busy: bool,
}

#[derive(Serialize)]
pub struct Estimate {
    pub redis_bytes: u64,
    /// A blind guess hits a code of the pool once in this many.
    pub guess_one_in: f64,
}

#[derive(Default)]
pub struct Report {
    pub pools: Vec<Outcome>,
    pub errors: Vec<Error>,
}

/// What a list of this many codes takes in Redis.
pub(crate) fn redis_bytes(space: &Space, codes: u64) -> u64 {
    (codes as f64 * (space.width() as f64 + 2.1)) as u64
}

pub fn refill(context: &JobContext, options: Options) -> Result<Report> {
    Refiller::new(context, options, None)?.round()
}

struct Refiller<'a> {
    context: JobContext,
    options: Options,
    /// Present in a watcher, which keeps its ledgers in memory and waits for no other refill.
    stop: Option<&'a AtomicBool>,
    ledgers: HashMap<String, (Claimer, CompiledFilter)>,
    /// The ledgers that a watcher has found to agree with Redis since it started.
    verified: HashSet<String>,
    all_marks_read: Option<Instant>,
}

impl<'a> Refiller<'a> {
    fn new(context: &JobContext, options: Options, stop: Option<&'a AtomicBool>) -> Result<Self> {
        context.require_pooled("refill")?;
        let mut context = context.clone();
        if let Some(size) = options.size {
            context
                .job
                .check_size(size)
                .map_err(|error| error.at("--size"))?;
            context.job.size = size;
        }
        if !options.dry_run {
            context.marks = context.marks.remembering();
        }
        Ok(Self {
            context,
            options,
            stop,
            ledgers: HashMap::new(),
            verified: HashSet::new(),
            all_marks_read: None,
        })
    }

    /// Learns the marks that others have raised, and puts back those that Redis has lost.
    fn exchange_evidence(&mut self, sweep: &Sweep) -> Result<()> {
        let all_are_due = self
            .all_marks_read
            .is_none_or(|read| read.elapsed() >= ALL_MARKS_INTERVAL);
        if all_are_due || sweep.found_stale {
            self.context.marks.evidence()?;
            self.all_marks_read = Some(Instant::now());
            return Ok(());
        }
        let spaces = sweep
            .pools
            .iter()
            .filter_map(|pool| self.context.job.format.space(pool.period).ok());
        self.context
            .marks
            .refresh(&spaces.map(|space| space.ledger).collect::<Vec<_>>())
    }

    fn round(&mut self) -> Result<Report> {
        let (job, now) = (&self.context.job, now());
        let mut periods = match self.options.date {
            Some(when) => job.open_periods(when, now)?,
            None => job.horizon(now)?,
        };
        let mut report = Report::default();
        if !self.options.dry_run {
            let sweep = set_aside_stale_lists(&self.context)?;
            if self.stop.is_some() {
                self.exchange_evidence(&sweep)?;
            }
            report.errors.extend(sweep.failure);
        }
        let job = &self.context.job;
        let current = job.pool(job.period_at(now));
        let state = self.context.redis.summary(&current)?;
        if !periods.contains(&current.period) {
            match state.verdict() {
                PoolCondition::Stale => periods.insert(0, current.period),
                _ if state.waiting() == 0 => self.context.console.warn(&format!(
                    "the current pool, {}, is empty\n  `pool refill` without --date fills it.",
                    current.list
                )),
                _ => {}
            }
        }
        let wanted: Vec<String> = periods
            .iter()
            .filter_map(|period| job.format.space(*period).ok())
            .map(|space| space.ledger)
            .collect();
        self.ledgers.retain(|name, _| wanted.contains(name));
        self.verified.retain(|name| wanted.contains(name));

        let mut archive = None;
        for period in periods {
            let (pool, start) = (self.context.job.pool(period), Instant::now());
            let mut outcome = Outcome::new(&pool);
            let result = self.top_up(&pool, &mut archive, &mut outcome);
            outcome.seconds = start.elapsed().as_secs_f64();
            if result.is_ok() || outcome.added + outcome.burned > 0 {
                report.pools.push(outcome);
            }
            if let Err(error) = result {
                let hopeless = error.kind() == ErrorKind::Unreachable;
                report.errors.push(error);
                // One pool's trouble need not leave the others empty.
                if hopeless {
                    break;
                }
            }
        }
        // After a failure too, as ended pools may hold the memory that was lacking.
        if !self.options.dry_run {
            report
                .errors
                .extend(close::close_ended(&self.context, state.now()).err());
        }
        if !self.options.dry_run && report.errors.is_empty() {
            // Only for monitoring, so a full Redis may refuse it.
            self.context
                .marks
                .note_refill(&self.context.job.name, state.now())
                .ok();
        }
        Ok(report)
    }

    /// `archive` is opened once a round, and only if it is needed.
    fn top_up(
        &mut self,
        pool: &Pool,
        archive: &mut Option<Archive>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        let context = &self.context;
        let space = context.job.format.space(pool.period)?;
        let state = context.redis.summary(pool)?;
        context.warn_about(pool, &state);
        (outcome.waiting, outcome.held_to) = (state.waiting(), state.cap());
        let skip = self.options.if_low && !backoff::is_low(&context.job, &state, state.cap());
        if self.options.dry_run {
            return estimate(context, &space, &state, skip, outcome);
        } else if skip && self.stop.is_none() {
            return check_listing(context, &space, outcome);
        } else if skip {
            // After one look, an idle watcher leaves the archive alone, and so outlives its outages.
            if !self.verified.contains(&space.ledger) {
                verify(context, &space)?;
                self.verified.insert(space.ledger);
            }
            return Ok(());
        }

        let cached = self.ledgers.remove(&space.ledger);
        let filter = cached.as_ref().map_or_else(
            || context.job.filters.prepare(&space),
            |(_, filter)| Ok(filter.clone()),
        )?;
        let archive = match archive {
            Some(archive) => archive,
            None => archive.insert(context.archive_to_write(Some(&context.marks))?),
        };
        let mut claimer =
            match cached.filter(|(claimer, _)| claimer.ledger.archive().id == archive.id) {
                Some((mut claimer, _)) => claimer.catch_up().map(|()| claimer)?,
                None => Claimer::new(
                    archive.ledger(&context.job.format, &space),
                    Some(context.marks.clone()),
                )?,
            };
        claimer.make_room(context.job.size.saturating_sub(state.waiting()))?;
        let loader = load::Loader {
            context,
            pool,
            filter: &filter,
            if_low: self.options.if_low,
            stop: self.stop,
        };
        // Redis may not have heard of the last batch, even if this adds none.
        let result = match loader.fill(&mut claimer, outcome) {
            Err(error) if error.kind() == ErrorKind::Unreachable => Err(error),
            filled => filled.and(claimer.raise_mark()),
        };
        outcome.space_left = Some(space.capacity() - claimer.ledger.total() as f64);
        // A refusal may have come halfway through a batch.
        if self.stop.is_some()
            && !result
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Refused)
        {
            self.verified.insert(space.ledger.clone());
            self.ledgers.insert(space.ledger, (claimer, filter));
        }
        result
    }
}

impl Outcome {
    fn new(pool: &Pool) -> Self {
        let (period, key) = (pool.period, pool.list.clone());
        Self {
            period,
            key,
            added: 0,
            waiting: 0,
            burned: 0,
            uncertain: 0,
            space_left: None,
            seconds: 0.0,
            held_to: None,
            estimate: None,
            busy: false,
        }
    }
}

/// Refuses an archive whose ledger is not the one that Redis knows.
fn verify(context: &JobContext, space: &Space) -> Result<()> {
    let mark = context.marks.read(&space.ledger)?.mark;
    let Some(archive) = context.archive(Some(&context.marks))? else {
        return Ok(());
    };
    let mut ledger = archive.ledger(&context.job.format, space);
    ledger.read_new(|_, _| true)?;
    ledger.verify_mark(mark.as_ref())
}

/// Notices a lost archive before the pool runs low, without reading a batch.
fn check_listing(context: &JobContext, space: &Space, outcome: &mut Outcome) -> Result<()> {
    let mark = context.marks.read(&space.ledger)?.mark;
    outcome.space_left = mark
        .as_ref()
        .map(|mark| space.capacity() - mark.total as f64);
    let archive = context.archive(Some(&context.marks))?;
    archive.map_or(Ok(()), |archive| {
        archive
            .ledger(&context.job.format, space)
            .check_listing(mark.as_ref())
    })
}

fn estimate(
    context: &JobContext,
    space: &Space,
    state: &Snapshot,
    skip: bool,
    outcome: &mut Outcome,
) -> Result<()> {
    context.job.filters.prepare(space)?;
    let claimer = |archive: Archive| {
        Claimer::new(
            archive.ledger(&context.job.format, space),
            Some(context.marks.clone()),
        )
    };
    let drawn = context
        .archive(Some(&context.marks))?
        .map(claimer)
        .transpose()?
        .map_or(0, |claimer| claimer.ledger.total());
    let wanted = if skip {
        0
    } else {
        context.job.size.saturating_sub(state.waiting())
    };
    outcome.added = wanted.min(space.left(drawn));
    outcome.waiting += outcome.added;
    outcome.burned = state.stale_codes();
    outcome.uncertain = state.stale_codes();
    outcome.space_left = Some(space.capacity() - (drawn + outcome.added) as f64);
    outcome.estimate = Some(Estimate {
        redis_bytes: redis_bytes(space, outcome.waiting),
        guess_one_in: (space.capacity() / outcome.waiting.max(1) as f64).round(),
    });
    if outcome.added < wanted {
        Err(load::ran_out(space))
    } else {
        Ok(())
    }
}
