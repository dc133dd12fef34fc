//! Claiming batches on one thread while another pushes them.

use super::load::Loader;
use crate::engine::archive::MAX_BATCH;
use crate::engine::claim::Drawn;
use crate::engine::console::Progress;
use crate::engine::model::Origin;
use crate::engine::pools::{PushEnd, PushLease};
use crate::error::Result;
use crate::lock;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

/// Batches start small and double, so that the first codes are in Redis within milliseconds.
const FIRST_BATCH: usize = MAX_BATCH / 8;
const RENEWAL_INTERVAL: Duration = Duration::from_millis(PushLease::DURATION_MS / 4);
const MIN_PATIENCE: Duration = Duration::from_secs(1);
const MAX_PATIENCE: Duration = Duration::from_secs(30);

/// How long a refill renews its lease while it waits for a batch. After that the lease runs out,
/// so that another refill can go on. It follows the last claim's time: on a store that is slow for
/// everyone, two refills would otherwise take the lease from each other for ever.
#[derive(Default)]
pub struct Patience {
    last_claim: Mutex<Duration>,
}

impl Patience {
    fn limit(&self) -> Duration {
        (3 * *lock(&self.last_claim)).clamp(MIN_PATIENCE, MAX_PATIENCE)
    }
}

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

impl Pipeline<'_> {
    pub fn run(&self) -> (Tally, Result<Stop>) {
        let mut tally = Tally::default();
        // With no buffer, claiming is at most one batch ahead, which is all that a failure burns.
        let (outbox, inbox) = mpsc::sync_channel(0);
        let stop = std::thread::scope(|scope| {
            scope.spawn(|| self.claim_all(outbox, &mut tally.claimed));
            self.push_all(inbox, &mut tally.pushed)
        });
        (tally, stop)
    }

    fn claim_all(&self, outbox: SyncSender<Result<Drawn>>, claimed: &mut u64) {
        let mut batch_size = FIRST_BATCH;
        while *claimed < self.count && !self.loader.refiller.is_stopped() {
            let drawn = self.claim(batch_size.min((self.count - *claimed) as usize));
            let Ok(Drawn::Batch(batch)) = &drawn else {
                outbox.send(drawn).ok();
                return;
            };
            *claimed += batch.codes.len() as u64;
            if outbox.send(drawn).is_err() {
                return;
            }
            batch_size = MAX_BATCH.min(batch_size * 2);
        }
    }

    fn claim(&self, size: usize) -> Result<Drawn> {
        let Loader {
            refiller,
            claimer,
            filter,
            ..
        } = self.loader;
        let start = Instant::now();
        // Codes that are claimed without the lease would only be burned.
        let drawn = lock(claimer).draw(&self.origin, size, filter, || self.lease.renew())?;
        if matches!(drawn, Drawn::Batch(_)) {
            *lock(&refiller.patience.last_claim) = start.elapsed();
        }
        Ok(drawn)
    }

    /// Returning drops the inbox, which stops the claiming.
    fn push_all(&self, inbox: Receiver<Result<Drawn>>, pushed: &mut u64) -> Result<Stop> {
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
                Ok(Ok(Drawn::Batch(batch))) => batch,
                Ok(Ok(Drawn::SpaceRanOut)) => return Ok(Stop::SpaceRanOut),
                Ok(Ok(Drawn::CalledOff)) => return Ok(Stop::LeaseLost),
                Ok(Err(error)) => return Err(error),
                Err(RecvTimeoutError::Disconnected) => return Ok(Stop::Done),
                Err(RecvTimeoutError::Timeout) => {
                    if last_push.elapsed() < self.loader.refiller.patience.limit() {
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
        let Loader { refiller, pool, .. } = self.loader;
        let total = self.count;
        refiller
            .context
            .console
            .progress(&pool.keys.list, Progress::Part { done, total });
    }
}
