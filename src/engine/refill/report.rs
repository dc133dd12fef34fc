//! What a refill did.

use crate::engine::groups::groups_by;
use crate::engine::model::Spent;
use crate::engine::pools::Pool;
use crate::engine::{JobContext, SilentServers};
use crate::error::{Error, ErrorKind, Result};
use crate::period::Period;
use serde::Serialize;
use std::time::Instant;

#[derive(Default)]
pub struct Report {
    pub pools: Vec<Outcome>,
    pub errors: Vec<Error>,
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
    /// The pool is low, but is left so until this Unix second, to save its period's codes.
    pub held_until: Option<i64>,
    /// Only in a dry run.
    #[serde(flatten)]
    pub estimate: Option<Estimate>,
}

#[derive(Serialize)]
pub struct Estimate {
    pub redis_bytes: u64,
    /// A blind guess hits a code of the pool once in this many.
    pub guess_one_in: f64,
}

impl Report {
    /// For work that touched no pool.
    pub fn of_failure(error: Option<Error>) -> Self {
        Self {
            pools: Vec::new(),
            errors: Vec::from_iter(error),
        }
    }

    /// Does `work` on each period's pool. One pool's trouble does not stop the others, unless Redis
    /// or the archive is away. `work` fills in its outcome as it goes, as it may fail halfway.
    pub(super) fn add_each(
        &mut self,
        context: &JobContext,
        periods: &[Period],
        mut work: impl FnMut(&Pool, &mut Outcome) -> Result<()>,
    ) {
        let mut spent = Vec::new();
        for period in periods {
            let pool = context.pool(*period);
            let mut outcome = Outcome::new(&pool);
            let start = Instant::now();
            let result = work(&pool, &mut outcome);
            outcome.seconds = start.elapsed().as_secs_f64();
            if result.is_ok() || outcome.changed_something() {
                self.pools.push(outcome);
            }
            match result {
                Err(error) if error.cause_of_type::<Spent>().is_some() => spent.push(error),
                result => self.errors.extend(result.err()),
            }
            if self.met_an_outage() {
                break;
            }
        }
        self.errors.splice(..0, one_of_each_kind(&spent));
    }

    /// Has `work` add to this report, unless a server that it needs is known to be silent.
    pub(super) fn add_unless_silent(
        &mut self,
        silent: &mut SilentServers,
        context: &JobContext,
        work: impl FnOnce(&mut Self),
    ) {
        let mut part = Self::default();
        let outage = silent.attempt(context, || {
            work(&mut part);
            part.errors
                .pop_if(|error| is_outage(error))
                .map_or(Ok(()), Err)
        });
        self.pools.extend(part.pools);
        self.errors
            .extend(part.errors.into_iter().chain(outage.err()));
    }

    pub fn met_an_outage(&self) -> bool {
        self.errors.iter().any(is_outage)
    }
}

fn is_outage(error: &Error) -> bool {
    error.kind() == ErrorKind::Unreachable
}

/// An hourly job can have dozens of spent ledgers, and each would say the same.
fn one_of_each_kind(spent: &[Error]) -> impl Iterator<Item = Error> {
    let groups = groups_by(spent, |one, other| {
        one.cause_of_type::<Spent>() == other.cause_of_type()
    });
    groups.into_iter().map(|group| match group.len() - 1 {
        0 => group[0].clone(),
        more => group[0]
            .clone()
            .hint(format!("The same holds for {more} later pool(s).")),
    })
}

impl Outcome {
    fn new(pool: &Pool) -> Self {
        Self {
            period: pool.period(),
            key: pool.to_string(),
            added: 0,
            waiting: 0,
            burned: 0,
            uncertain: 0,
            space_left: None,
            seconds: 0.0,
            held_to: None,
            held_until: None,
            estimate: None,
        }
    }

    pub fn changed_something(&self) -> bool {
        self.added + self.burned > 0
    }
}
