//! Filling one pool: open it, then claim batches on one thread while another pushes them.

use super::{Outcome, backoff, redis_bytes};
use crate::engine::archive::{Kind, LARGEST_BATCH, Origin};
use crate::engine::claim::Claimer;
use crate::engine::pools::push::{Claimed, PushLease, out_of_memory};
use crate::engine::pools::state::{End, Opened, PoolCondition};
use crate::engine::{JobContext, now};
use crate::error::{Error, Result};
use crate::format::{CompiledFilter, Space};
use crate::redis::keys::PoolKeys as Pool;
use crate::text::commas;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Batches start small and double, so that the first codes are in Redis within milliseconds.
const FIRST_BATCH: usize = LARGEST_BATCH / 8;
const HEARTBEAT: Duration = Duration::from_millis(PushLease::LEASE_MS / 4);
/// A refill that has had no batch for this long lets its lease run out.
const STALLED: Duration = Duration::from_secs(30);
const LONGEST_QUEUE: Duration = Duration::from_secs(15 * 60);
const QUEUE_POLL: Duration = Duration::from_millis(25);
/// How often a refill starts again after an import, a rollback or another refill ended its turn.
const TURNS: usize = 10;
/// Redis's buffers for a push count towards `maxmemory` too.
const BUFFER_BYTES: u64 = 1 << 20;

pub struct Loader<'a> {
    pub context: &'a JobContext,
    pub pool: &'a Pool,
    pub filter: &'a CompiledFilter,
    pub if_low: bool,
    pub stop: Option<&'a AtomicBool>,
}

pub fn ran_out(space: &Space) -> Error {
    Error::empty(format!(
        "the codes of {} have run out: there are no more than these",
        space.ledger
    ))
    .hint("Lower the size, or see docs/formats.md for a larger format.")
}

impl Loader<'_> {
    pub fn fill(&self, claimer: &mut Claimer, outcome: &mut Outcome) -> Result<()> {
        for _ in 0..TURNS {
            let Some(opened) = self.wait_for_turn()? else {
                outcome.busy = true;
                return Ok(());
            };
            outcome.waiting = opened.state.waiting();
            let dropped = opened
                .dropped
                .as_ref()
                .map_or(0, |dropped| dropped.stale_codes());
            outcome.burned += dropped;
            outcome.uncertain += dropped;
            let finished = self.use_turn(&opened, claimer, outcome);
            opened.turn.end();
            // Only now, as services are waiting. Without the record, its codes are just uncertain.
            let recorded = opened
                .dropped
                .and_then(|dropped| dropped.run())
                .map(|run| claimer.ledger.add_run(&run));
            if let Some(Err(error)) = recorded {
                self.context.console.warn(&format!(
                    "what became of the replaced list was not recorded: {error}"
                ));
            }
            let (finished, state) = (finished?, self.context.redis.summary(self.pool)?);
            outcome.waiting = state.waiting();
            // A watcher's next round comes soon enough.
            if (finished && state.verdict() == PoolCondition::Live) || self.stop.is_some() {
                return Ok(());
            } else if state.verdict() == PoolCondition::Evicted {
                return Err(out_of_memory().hint(format!(
                    "It evicted {} while that was being loaded.",
                    self.pool.list
                )));
            }
        }
        Err(Error::unreachable(format!(
            "the refill of {} was interrupted {TURNS} times",
            self.pool.list
        ))
        .hint(
            "Redis keeps losing the pool, or imports keep purging it. `pool check` may tell why.",
        ))
    }

    fn wait_for_turn(&self) -> Result<Option<Opened>> {
        let deadline = Instant::now() + LONGEST_QUEUE;
        loop {
            let opened = self.context.redis.open(&self.context.job, self.pool)?;
            if opened.is_some() || self.stop.is_some() {
                return Ok(opened);
            } else if Instant::now() > deadline {
                return Err(Error::unreachable(format!(
                    "other refills have held {} for 15 minutes",
                    self.pool.list
                )));
            }
            self.context
                .console
                .progress("waiting for another refill", 0, 0);
            std::thread::sleep(QUEUE_POLL);
        }
    }

    /// Returns false if the turn was lost.
    fn use_turn(
        &self,
        opened: &Opened,
        claimer: &mut Claimer,
        outcome: &mut Outcome,
    ) -> Result<bool> {
        let (
            JobContext {
                job, redis, marks, ..
            },
            Opened { turn, state, .. },
        ) = (self.context, opened);
        marks.register_pool(self.pool, job.zone.end(self.pool.period))?;
        let run = state
            .run()
            .ok_or_else(|| Error::unreachable(format!("{} is incomplete", self.pool.state)))?;
        let cap = self
            .if_low
            .then(|| backoff::cap(job, self.pool, claimer, &run, now()))
            .flatten();
        turn.set_cap(
            cap.unwrap_or(0),
            cap.map_or(0, |_| state.now() + backoff::CAP_SECONDS),
        )?;
        outcome.held_to = cap;
        if self.if_low && !backoff::is_low(job, state, cap) {
            return Ok(true);
        }

        let wanted = backoff::target(job, state, cap).saturating_sub(state.waiting());
        // Codes that Redis would refuse are better left undrawn.
        let info = redis.server_info(&self.pool.list);
        let room = info
            .free_bytes
            .filter(|_| info.eviction_policy.as_deref() == Some("noeviction"));
        let fitting = |room: u64| {
            room.saturating_sub(BUFFER_BYTES) / (redis_bytes(&claimer.ledger.space, 1) + 1)
        };
        let count = room.map_or(wanted, |room| wanted.min(fitting(room)));

        let run_id = run.id;
        let kind = Kind::Refill {
            run: run_id.clone(),
            turn: turn.token.clone(),
        };
        let origin = Origin {
            job: job.name.clone(),
            period: Some(self.pool.period),
            kind,
        };
        let (mut claimed, mut pushed, mut exhausted) = (0, 0, false);
        let (batches, inbox) = mpsc::sync_channel(0);
        let result = std::thread::scope(|scope| {
            scope.spawn(|| {
                let batches = batches;
                let mut size = FIRST_BATCH;
                while claimed < count && !self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
                {
                    let next = size.min((count - claimed) as usize);
                    size = LARGEST_BATCH.min(size * 2);
                    let Some(batch) = claimer.draw(&origin, next, self.filter).transpose() else {
                        exhausted = true;
                        break;
                    };
                    claimed += batch.as_ref().map_or(0, |batch| batch.codes.len() as u64);
                    let failed = batch.is_err();
                    if batches.send(batch).is_err() || failed {
                        break;
                    }
                }
            });
            self.push_all(turn, inbox, count, &mut pushed)
        });
        outcome.added += pushed;
        outcome.waiting += pushed;
        outcome.burned += claimed - pushed;
        // A push that failed may have landed, and what Redis rolled back has no record.
        let same_run = || {
            redis
                .full_state(self.pool)
                .ok()?
                .run()
                .map(|now| now.id == run_id && now.end == End::Open)
        };
        if claimed > pushed && (result.is_err() || same_run() != Some(true)) {
            outcome.uncertain += claimed - pushed;
        }
        match result? {
            true if exhausted => Err(ran_out(&claimer.ledger.space)),
            true if count < wanted => Err(out_of_memory().hint(format!(
                "{} more codes did not fit in {}.",
                commas(wanted - count),
                self.pool.list
            ))),
            finished => Ok(finished),
        }
    }

    /// Returning drops the inbox, which stops the claiming.
    fn push_all(
        &self,
        turn: &PushLease,
        inbox: Receiver<Result<Claimed>>,
        count: u64,
        pushed: &mut u64,
    ) -> Result<bool> {
        let (mut renewed, mut progressed) = (Instant::now(), Instant::now());
        let mut beat = |alive: bool| {
            if alive && renewed.elapsed() >= HEARTBEAT {
                renewed = Instant::now();
                // The push itself finds out if the turn is lost.
                turn.renew().ok();
            }
        };
        loop {
            let batch = match inbox.recv_timeout(HEARTBEAT / 2) {
                Ok(batch) => batch?,
                Err(RecvTimeoutError::Timeout) => {
                    beat(progressed.elapsed() < STALLED);
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(true),
            };
            let landed = |codes| {
                *pushed += codes;
                self.context
                    .console
                    .progress(&self.pool.list, *pushed, count);
                beat(true);
            };
            if !turn.push(batch, landed)? {
                return Ok(false);
            }
            progressed = Instant::now();
        }
    }
}
