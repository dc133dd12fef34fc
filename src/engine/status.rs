//! `pool status`.

pub use super::accounts::Accounts;
use super::accounts::History;
use super::{DateSpec, JobContext};
use crate::engine::archive::Archive;
use crate::engine::pools::{IssuedOnDemand, PoolCondition};
use crate::error::{Error, Result};
use crate::period::Period;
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
}

#[derive(Serialize)]
pub struct PoolStatus {
    pub period: Period,
    pub key: String,
    pub state: Health,
    pub waiting: u64,
    pub size: u64,
    pub low_water: u64,
    pub held_to: Option<u64>,
    pub capacity: f64,
    pub space_left: f64,
    /// Since the last top-up.
    pub per_second: Option<f64>,
    /// At that rate, if it is before the period ends.
    pub dry_in_seconds: Option<u64>,
    #[serde(flatten)]
    pub accounts: Option<Accounts>,
}

/// Without `with_accounts`, it reads only Redis.
pub fn status(
    context: &JobContext,
    date: Option<DateSpec>,
    with_accounts: bool,
) -> Result<Vec<PoolStatus>> {
    let (job, now) = (&context.job, context.clock.now());
    let horizon = job.horizon(now)?;
    let periods = match date {
        Some(when) => job.periods(when, now)?,
        None if job.is_on_demand() => vec![job.period_at(now)],
        None => horizon.clone(),
    };
    // Asked first, so that an unreachable Redis is an error and not a warning about accounts.
    context.marks.archive_id()?;
    let no_accounts = |error: Error| {
        context
            .console
            .warn(&format!("there are no accounts, because {error}"))
    };
    let archive = (with_accounts && !job.is_on_demand())
        .then(|| context.archive().map_err(no_accounts).ok())
        .flatten();
    let mut pools = Vec::new();
    for period in periods {
        let mut pool = look(context, period, horizon.contains(&period), now)?;
        match &archive {
            Some(Some(archive)) => {
                add_accounts(context, archive, &mut pool).unwrap_or_else(no_accounts)
            }
            Some(None) => pool.accounts = Some(Accounts::default()),
            None => {}
        }
        pools.push(pool);
    }
    Ok(pools)
}

fn look(context: &JobContext, period: Period, due: bool, now: i64) -> Result<PoolStatus> {
    let job = &context.job;
    let (pool, space) = (context.pool(period), job.format.space(period)?);
    let state = pool.summary()?;
    context.warn_about(&pool, &state);
    let health = match state.condition {
        _ if job.is_on_demand() => Health::OnDemand,
        _ if job.zone.has_ended(period, now) => Health::Ended,
        PoolCondition::Stale => Health::Stale,
        PoolCondition::Absent if !due => Health::NotLoaded,
        _ if state.waiting() == 0 => Health::Empty,
        _ if state.waiting() < job.low_water() => Health::Low,
        _ => Health::Ok,
    };
    let drawn = match job.is_on_demand() {
        true => IssuedOnDemand::new(&context.redis, job.format.name(), &space.ledger).count()?,
        false => context
            .marks
            .read(&space.ledger)?
            .mark
            .map_or(0, |mark| mark.total()),
    };
    let period_start = job.zone.span(period).map(|span| span.start);
    let per_second = state.rate(period_start).filter(|_| health != Health::Ended);
    let dry_in = per_second
        .map(|rate| state.waiting() as f64 / rate)
        .filter(|seconds| {
            seconds.is_finite() && pool.end.is_none_or(|end| *seconds < (end - now) as f64)
        });
    Ok(PoolStatus {
        period,
        key: pool.keys.list,
        state: health,
        waiting: state.waiting(),
        size: job.size,
        low_water: job.low_water(),
        held_to: state.cap,
        capacity: space.capacity(),
        space_left: (space.capacity() - drawn as f64).max(0.0),
        per_second,
        dry_in_seconds: dry_in.map(|seconds| seconds as u64),
        accounts: job.is_on_demand().then(|| Accounts {
            drawn,
            issued: drawn,
            ..Accounts::default()
        }),
    })
}

fn add_accounts(context: &JobContext, archive: &Archive, pool: &mut PoolStatus) -> Result<()> {
    let ledger = archive
        .contents
        .ledger(&context.job.format, &context.job.format.space(pool.period)?);
    let history = History::read(&ledger, Some(context))?;
    pool.accounts = Some(history.accounts(&context.pool(pool.period).keys));
    // Redis may have lost the mark.
    pool.space_left = pool.space_left.min(pool.capacity - history.total() as f64);
    Ok(())
}

/// An error if a pool that should be loaded is low, empty or stale.
pub fn verdict(pools: &[PoolStatus]) -> Result<()> {
    let mut short = pools.iter().filter_map(|pool| match pool.state {
        Health::Low => Some((pool, "low")),
        Health::Empty => Some((pool, "empty")),
        Health::Stale => Some((pool, "stale")),
        _ => None,
    });
    let Some((first, trouble)) = short.next() else {
        return Ok(());
    };
    let others = match short.count() {
        0 => String::new(),
        more => format!(", and {more} more need a refill"),
    };
    Err(Error::empty(format!("{} is {trouble}{others}", first.key)).hint("Run `pool refill`."))
}
