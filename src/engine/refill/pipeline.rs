//! Claiming batches on one thread while another pushes them.

use super::load::Loader;
use crate::engine::archive::MAX_BATCH;
use crate::engine::claim::Claimer;
use crate::engine::console::Progress;
use crate::engine::draw::Supply;
use crate::engine::model::{Claimed, Origin};
use crate::engine::pools::{PushEnd, PushLease};
use crate::error::Result;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

/// Batches start small and double, so that the first codes are in Redis within milliseconds.
const FIRST_BATCH: usize = MAX_BATCH / 8;
const RENEWAL_INTERVAL: Duration = Duration::from_millis(PushLease::DURATION_MS / 4);
/// A refill that has had no batch for this long lets its lease run out, so that another can go on.
const STALLED: Duration = Duration::from_secs(30);

pub struct Pipeline<'a> {
    pub loader: &'a Loader<'a>,
    pub lease: &'a PushLease,
    pub origin: Origin,
    /// How many codes to add.
    pub count: u64,
}

/// Codes that were claimed and not pushed are never used.
#[derive(Default)]
pub struct Tally {
    pub claimed: u64,
    pub pushed: u64,
}

/// Why a pipeline ended.
pub enum Stop {
    /// Every code was pushed, or a watcher was told to stop.
    Done,
    SpaceRanOut,
    LeaseLost,
}

/// What the claiming thread hands over: a batch, or `None` if the space has run out.
type Draw = Result<Option<Claimed>>;

impl Pipeline<'_> {
    pub fn run(&self, claimer: &mut Claimer<Supply>) -> (Tally, Result<Stop>) {
        let mut tally = Tally::default();
        // With no buffer, claiming is at most one batch ahead, which is all that a failure burns.
        let (outbox, inbox) = mpsc::sync_channel(0);
        let stop = std::thread::scope(|scope| {
            scope.spawn(|| self.claim_all(claimer, outbox, &mut tally.claimed));
            self.push_all(inbox, &mut tally.pushed)
        });
        (tally, stop)
    }

    fn claim_all(
        &self,
        claimer: &mut Claimer<Supply>,
        outbox: SyncSender<Draw>,
        claimed: &mut u64,
    ) {
        let mut batch_size = FIRST_BATCH;
        while *claimed < self.count && !self.loader.role.must_stop() {
            let size = batch_size.min((self.count - *claimed) as usize);
            let draw = claimer.draw(&self.origin, size, self.loader.filter);
            let Ok(Some(batch)) = &draw else {
                outbox.send(draw).ok();
                return;
            };
            *claimed += batch.codes.len() as u64;
            if outbox.send(draw).is_err() {
                return;
            }
            batch_size = MAX_BATCH.min(batch_size * 2);
        }
    }

    /// Returning drops the inbox, which stops the claiming.
    fn push_all(&self, inbox: Receiver<Draw>, pushed: &mut u64) -> Result<Stop> {
        let mut last_renewal = Instant::now();
        let mut renew_if_due = || {
            if last_renewal.elapsed() >= RENEWAL_INTERVAL {
                last_renewal = Instant::now();
                self.lease.renew().ok();
            }
        };
        let mut last_push = Instant::now();
        loop {
            let batch = match inbox.recv_timeout(RENEWAL_INTERVAL / 2) {
                Ok(Ok(Some(batch))) => batch,
                Ok(Ok(None)) => return Ok(Stop::SpaceRanOut),
                Ok(Err(error)) => return Err(error),
                Err(RecvTimeoutError::Disconnected) => return Ok(Stop::Done),
                Err(RecvTimeoutError::Timeout) => {
                    if last_push.elapsed() < STALLED {
                        renew_if_due();
                    }
                    continue;
                }
            };
            let on_confirmed = |codes| {
                *pushed += codes;
                self.show_progress(*pushed);
                renew_if_due();
            };
            if self.lease.push(batch, on_confirmed)? == PushEnd::LeaseLost {
                return Ok(Stop::LeaseLost);
            }
            last_push = Instant::now();
        }
    }

    fn show_progress(&self, done: u64) {
        let Loader { context, pool, .. } = self.loader;
        let total = self.count;
        context
            .console
            .progress(&pool.keys.list, Progress::Part { done, total });
    }
}
