//! How full each pool is, and what became of its codes.

mod remedy;

pub use super::history::Accounts;

use super::archive::Archive;
use super::export::is_only_exported_from;
use super::history::History;
use super::pools::{IssuedOnDemand, PoolCondition};
use super::refill::Allowance;
use super::{JobContext, Protection, SilentServers};
use crate::error::Result;
use crate::period::{DateSpec, Period};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Health {
    Ok,
    Low,
    Empty,
    Stale,
    Ended,
    /// Further off than `ahead`, and never refilled.
    NotLoaded,
    OnDemand,
    /// Its job has never been refilled, but has been exported from.
    ExportOnly,
}

#[derive(Serialize)]
pub struct Report {
    pub job: String,
    /// Whether a watcher has lately said that it serves the job. A job on demand needs none.
    pub watcher_alive: Option<bool>,
    pub protection: Option<Protection>,
    /// When a refill last ended without a fault.
    #[serde(skip)]
    pub last_refill: Option<i64>,
    pub pools: Vec<PoolStatus>,
    /// Of all those pools, if each has its accounts.
    pub totals: Option<Accounts>,
}

#[derive(Serialize)]
pub struct PoolStatus {
    pub period: Period,
    pub key: String,
    pub state: Health,
    pub waiting: u64,
    pub size: u64,
    pub low_water: u64,
    /// The size that the pool is held to, while Redis keeps losing codes.
    pub held_to: Option<u64>,
    /// Unattended refills leave the pool short until this Unix second, to save its period's codes.
    pub held_until: Option<i64>,
    pub capacity: f64,
    pub space_left: f64,
    /// Since the last top-up.
    pub per_second: Option<f64>,
    /// At that rate, if it is before the period ends.
    pub dry_in_seconds: Option<u64>,
    #[serde(flatten)]
    pub accounts: Option<Accounts>,
    /// Whether a refill without a date covers it.
    #[serde(skip)]
    is_due: bool,
    /// This is known only with the accounts.
    #[serde(skip)]
    is_sealed: bool,
}

/// A report for each job. It reads only Redis. Without `date`, it shows the pools that should be
/// loaded.
pub fn status(jobs: &[&JobContext], date: Option<DateSpec>) -> Vec<Result<Report>> {
    let mut silent = SilentServers::default();
    let status_of = |context: &&JobContext| silent.attempt(context, || job_status(context, date));
    jobs.iter().map(status_of).collect()
}

fn job_status(context: &JobContext, date: Option<DateSpec>) -> Result<Report> {
    let (job, now) = (&context.job, context.clock.now());
    let horizon = job.horizon(now)?;
    let periods = match date {
        Some(date) => job.periods(date, now)?,
        None if job.is_on_demand() => vec![job.period_at(now)],
        None => horizon.clone(),
    };
    let status_of = |period| pool_status(context, period, horizon.contains(&period), now);
    let mut report = Report {
        job: job.name.clone(),
        watcher_alive: None,
        protection: None,
        last_refill: None,
        pools: periods.into_iter().map(status_of).collect::<Result<_>>()?,
        totals: None,
    };
    if !job.is_on_demand() {
        let has_watcher = context.marks.hash.has_watcher(&job.name)?;
        let is_guarded = context.pool(job.period_at(now)).is_guarded()?;
        report.watcher_alive = Some(has_watcher);
        report.protection = Some(Protection::of(is_guarded, has_watcher));
        report.last_refill = context.marks.hash.last_refill(&job.name)?;
    }
    Ok(report)
}

fn pool_status(context: &JobContext, period: Period, is_due: bool, now: i64) -> Result<PoolStatus> {
    let job = &context.job;
    let pool = context.pool(period);
    let space = job.format.space(period)?;
    let summary = pool.summary()?;
    context.warn_about(&pool, &summary);
    let waiting = summary.waiting();
    let health = match summary.condition {
        _ if job.is_on_demand() => Health::OnDemand,
        _ if job.zone.has_ended(period, now) => Health::Ended,
        PoolCondition::Stale => Health::Stale,
        PoolCondition::Absent if !is_due => Health::NotLoaded,
        _ if waiting == 0 => Health::Empty,
        _ if waiting < job.low_water() => Health::Low,
        _ => Health::Ok,
    };
    let drawn = if job.is_on_demand() {
        IssuedOnDemand::new(&context.redis, job.format.name(), &space.ledger).count()?
    } else {
        context
            .marks
            .read(&space.ledger)?
            .mark
            .map_or(0, |mark| mark.total())
    };

    let allowance = Allowance::of(job, period, &space, drawn, now).filter(|_| health.is_short());
    let period_start = job.zone.span(period).map(|span| span.start);
    let per_second = summary
        .rate(period_start)
        .filter(|_| health != Health::Ended);
    let dry_in = per_second
        .filter(|&rate| rate > 0.0)
        .map(|rate| waiting as f64 / rate);
    let is_before_end = |seconds: &f64| pool.end.is_none_or(|end| *seconds < (end - now) as f64);
    Ok(PoolStatus {
        period,
        key: pool.to_string(),
        state: health,
        waiting,
        size: job.size,
        low_water: job.low_water(),
        held_to: summary.cap,
        held_until: allowance.and_then(Allowance::held_until),
        capacity: space.capacity(),
        space_left: space.room(drawn),
        per_second,
        dry_in_seconds: dry_in.filter(is_before_end).map(|seconds| seconds as u64),
        accounts: job.is_on_demand().then(|| Accounts {
            drawn,
            issued: drawn,
            ..Accounts::default()
        }),
        is_due,
        is_sealed: false,
    })
}

impl Health {
    fn is_short(self) -> bool {
        matches!(self, Self::Low | Self::Empty | Self::Stale)
    }
}

impl Report {
    /// A job whose codes all go to files needs no pool. Only the archive can tell that from a Redis
    /// that has been emptied, so it is asked if Redis knows nothing of the job.
    pub fn excuse_if_export_only(&mut self, context: &JobContext, silent: &mut SilentServers) {
        let is_unknown = self.last_refill.is_none() && self.watcher_alive == Some(false);
        let is_export_only = || match context.archive()? {
            Some(archive) => is_only_exported_from(context, &archive),
            None => Ok(false),
        };
        if is_unknown && silent.attempt(context, is_export_only).unwrap_or(false) {
            let empty = self
                .pools
                .iter_mut()
                .filter(|pool| pool.state == Health::Empty);
            empty.for_each(|pool| pool.state = Health::ExportOnly);
        }
    }

    pub fn is_export_only(&self) -> bool {
        self.pools
            .iter()
            .any(|pool| pool.state == Health::ExportOnly)
    }

    /// Adds the accounts from the archive. Trouble with the archive is only a warning.
    pub fn add_accounts(&mut self, context: &JobContext, silent: &mut SilentServers) {
        if !context.job.is_on_demand() {
            self.read_accounts(context, silent);
        }
        let mut accounts = self.pools.iter().map(|pool| pool.accounts);
        self.totals = accounts.try_fold(Accounts::default(), |sum, own| Some(sum + own?));
    }

    fn read_accounts(&mut self, context: &JobContext, silent: &mut SilentServers) {
        let warn = |error| {
            context
                .console
                .warn(&format!("there are no accounts, because {error}"))
        };
        let archive = match silent.attempt(context, || context.archive()) {
            Ok(archive) => archive,
            Err(error) => return warn(error),
        };
        for pool in &mut self.pools {
            match &archive {
                Some(archive) => pool.add_accounts(context, archive).unwrap_or_else(warn),
                None => pool.accounts = Some(Accounts::default()),
            }
        }
    }
}

impl PoolStatus {
    fn add_accounts(&mut self, context: &JobContext, archive: &Archive) -> Result<()> {
        let job = &context.job;
        let ledger = archive
            .contents
            .ledger(&job.format, &job.format.space(self.period)?);
        let history = History::read(&ledger, ledger.read_headers()?, context)?;
        self.accounts = Some(history.accounts(&job.name, self.period));
        self.is_sealed = history.is_sealed();
        // Redis may have lost the mark.
        let in_archive = (self.capacity - history.total() as f64).max(0.0);
        self.space_left = self.space_left.min(in_archive);
        Ok(())
    }
}
