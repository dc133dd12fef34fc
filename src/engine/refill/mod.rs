//! Topping pools up.
//!
//! For each pool, `round` finds out whether it needs codes and opens its ledger, `load` takes the
//! pool's lease, `plan` decides how many codes to add, and `pipeline` claims and pushes them.

mod backoff;
mod close;
mod describe;
mod dry_run;
mod load;
mod pipeline;
mod plan;
mod report;
mod round;

pub use report::{Outcome, Report};
pub use round::Refiller;

use super::stale::set_aside_stale_lists;
use super::{DateSpec, JobContext};
use crate::error::Result;
use std::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone, Copy)]
pub struct Options {
    /// Without it: the current period and the days ahead.
    pub date: Option<DateSpec>,
    /// Leaves pools that are not low alone. It also marks the refill as unattended, so that it
    /// holds back while Redis keeps losing codes.
    pub if_low: bool,
}

#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// Runs once, so it waits for other refills and starts again if it is interrupted.
    OneOff,
    /// Comes round again soon, so it waits for nothing and keeps its ledgers in memory.
    Watcher { stop: &'a AtomicBool },
}

impl Role<'_> {
    fn is_watcher(self) -> bool {
        matches!(self, Self::Watcher { .. })
    }

    fn must_stop(self) -> bool {
        matches!(self, Self::Watcher { stop } if stop.load(Ordering::Relaxed))
    }
}

pub fn refill(context: &JobContext, options: Options) -> Result<Report> {
    let mut refiller = Refiller::new(context, options, Role::OneOff)?;
    let sweep = set_aside_stale_lists(context)?;
    refiller.round(sweep)
}

/// Says what a refill would do, and writes nothing.
pub fn dry_run(context: &JobContext, options: Options) -> Result<Report> {
    context.require_pooled("refill")?;
    let periods = round::periods_to_fill(context, options)?;
    Ok(Report::of_each(context, &periods, |pool, outcome| {
        dry_run::estimate(context, pool, options, outcome)
    }))
}
