//! `pool refill --watch`.

use super::{Options, Refiller, Report};
use crate::engine::{JobContext, now};
use crate::error::{ErrorKind, Result};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const IDLE: Duration = Duration::from_secs(1);
/// While Redis or the archive is away, as services will be waiting when it is back.
const EAGER: Duration = Duration::from_millis(250);
/// While a pool is held small, or waits for another refill's turn to end.
const ALERT: Duration = Duration::from_millis(100);

/// Keeps refilling what is low until `stop` is set. Only a wrong input at the start ends it sooner.
pub fn watch(
    context: &JobContext,
    options: Options,
    stop: &AtomicBool,
    mut tell: impl FnMut(Report),
) -> Result<()> {
    let mut refiller = Refiller::new(
        context,
        Options {
            if_low: true,
            ..options
        },
        Some(stop),
    )?;
    match options.date {
        Some(when) => context.job.open_periods(when, now())?,
        None => context.job.horizon(now())?,
    };
    context
        .job
        .filters
        .prepare(&context.job.format.space(context.job.period_at(now()))?)?;
    while !stop.load(Ordering::Relaxed) {
        let start = Instant::now();
        let report = refiller.round().unwrap_or_else(|error| Report {
            pools: Vec::new(),
            errors: vec![error],
        });
        let pause = if report
            .errors
            .iter()
            .any(|error| error.kind() == ErrorKind::Unreachable)
        {
            EAGER
        } else if report
            .pools
            .iter()
            .any(|pool| pool.busy || pool.held_to.is_some())
        {
            ALERT
        } else {
            IDLE
        };
        tell(report);
        while start.elapsed() < pause && !stop.load(Ordering::Relaxed) {
            std::thread::sleep(ALERT / 4);
        }
    }
    Ok(())
}
