//! The watcher: refills what is low, round after round.

mod evidence;

use super::refill::{Options, Refiller, Report, Role};
use super::stale::set_aside_stale_lists;
use super::{DateSpec, JobContext};
use crate::error::Result;
use evidence::EvidenceKeeper;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const USUAL_INTERVAL: Duration = Duration::from_secs(1);
/// While Redis or the archive is away, as services will be waiting when it is back.
const OUTAGE_INTERVAL: Duration = Duration::from_millis(250);
/// While a pool is held small, or waits for another refill's lease to end.
const SHORT_INTERVAL: Duration = Duration::from_millis(100);
const STOP_POLL: Duration = Duration::from_millis(25);

/// Goes on until `stop` is set. Only a wrong input at the start ends it sooner.
pub fn watch(
    context: &JobContext,
    date: Option<DateSpec>,
    stop: &AtomicBool,
    mut on_round: impl FnMut(Report),
) -> Result<()> {
    let options = Options { date, if_low: true };
    let mut refiller = Refiller::new(context, options, Role::Watcher { stop })?;
    let job = &context.job;
    job.filters
        .prepare(&job.format.space(context.current_period())?)?;

    let mut keeper = EvidenceKeeper::default();
    while !stop.load(Ordering::Relaxed) {
        let start = Instant::now();
        let report = round(&mut refiller, &mut keeper).unwrap_or_else(|error| Report {
            pools: Vec::new(),
            errors: vec![error],
        });
        let interval = interval_after(&report);
        on_round(report);
        while start.elapsed() < interval && !stop.load(Ordering::Relaxed) {
            std::thread::sleep(STOP_POLL);
        }
    }
    Ok(())
}

fn round(refiller: &mut Refiller<'_>, keeper: &mut EvidenceKeeper) -> Result<Report> {
    let sweep = set_aside_stale_lists(&refiller.context)?;
    keeper.exchange(&refiller.context, &sweep)?;
    refiller.round(sweep)
}

fn interval_after(report: &Report) -> Duration {
    if report.met_an_outage() {
        OUTAGE_INTERVAL
    } else if report
        .pools
        .iter()
        .any(|pool| pool.is_busy || pool.held_to.is_some())
    {
        SHORT_INTERVAL
    } else {
        USUAL_INTERVAL
    }
}
