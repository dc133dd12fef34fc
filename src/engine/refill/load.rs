//! Filling one pool under its lease.

use super::ledgers::SharedClaimer;
use super::pipeline::{Pipeline, Stop};
use super::plan::{self, Level, LoadPlan};
use super::{Outcome, Refiller, Role, backoff};
use crate::engine::console::Progress;
use crate::engine::model::{End, Kind, Origin, Spent};
use crate::engine::pools::{FullState, Opened, Pool, PoolCondition, PushEnd, bytes_per_code};
use crate::error::{Error, Result};
use crate::format::{CompiledFilter, Space};
use crate::lock;
use crate::redis::failure::out_of_memory;
use crate::text::commas;
use std::time::{Duration, Instant};

const MAX_LEASE_WAIT: Duration = Duration::from_secs(15 * 60);
const LEASE_POLL: Duration = Duration::from_millis(25);
/// How often a refill starts again after an import, a rollback or another refill ended its lease.
const MAX_LEASES: usize = 10;

pub struct Loader<'a> {
    pub refiller: &'a Refiller,
    pub pool: &'a Pool,
    pub space: &'a Space,
    pub claimer: &'a SharedClaimer,
    pub filter: &'a CompiledFilter,
}

pub fn ran_out(space: &Space) -> Error {
    let ledger = &space.ledger;
    Error::empty(format!(
        "the codes of {ledger} have run out: there are no more than these"
    ))
    .hint("Lower the size, or see docs/formats.md for a larger format.")
    .caused_by(Spent::RanOut)
}

impl Loader<'_> {
    pub fn fill(&self, outcome: &mut Outcome) -> Result<()> {
        let pool = self.pool;
        pool.try_pushing()?;
        for _ in 0..MAX_LEASES {
            let Some(opened) = self.open_pool()? else {
                return Ok(());
            };
            outcome.waiting = opened.summary.waiting();
            if let Some(replaced) = &opened.replaced {
                outcome.burned += replaced.summary.stale_codes();
                outcome.uncertain += replaced.summary.stale_codes();
            }
            let end = self.use_lease(&opened, outcome);
            opened.lease.release();
            // Only now, as services were waiting for the new codes.
            self.record_replaced(opened.replaced);

            let end = end?;
            let summary = pool.summary()?;
            outcome.waiting = summary.waiting();
            let is_filled = end == PushEnd::Complete && summary.condition == PoolCondition::Live;
            if is_filled || self.refiller.role == Role::Watcher {
                return Ok(());
            } else if summary.condition == PoolCondition::Evicted {
                let cause = format!("It evicted {pool} while that was being loaded.");
                return Err(out_of_memory().hint(cause));
            }
        }
        Err(Error::unreachable(format!(
            "the refill of {pool} was interrupted {MAX_LEASES} times"
        ))
        .hint("Redis keeps losing the pool, or imports keep purging it.")
        .hint("`pool check` may tell why."))
    }

    /// `None` if another refill has the lease and we are a watcher, which does not wait.
    fn open_pool(&self) -> Result<Option<Opened>> {
        let deadline = Instant::now() + MAX_LEASE_WAIT;
        loop {
            let opened = self.pool.open(&self.refiller.context.job)?;
            if opened.is_some() || self.refiller.role == Role::Watcher {
                return Ok(opened);
            } else if Instant::now() > deadline {
                let fact = format!("other refills have held {} for 15 minutes", self.pool);
                return Err(Error::unreachable(fact));
            }
            self.refiller
                .context
                .console
                .progress("waiting for another refill", Progress::Waiting);
            std::thread::sleep(LEASE_POLL);
        }
    }

    fn use_lease(&self, opened: &Opened, outcome: &mut Outcome) -> Result<PushEnd> {
        self.refiller.context.open_pools().register(self.pool)?;
        outcome.held_to = self.update_cap(opened)?;
        let drawn = lock(self.claimer).ledger.total();
        let allowance = self
            .refiller
            .allowance(self.pool.period(), self.space, drawn);
        let level = Level::of(&self.refiller.context.job, &opened.summary, outcome.held_to);
        let room = self.room_in_redis();
        let LoadPlan {
            count,
            without_room,
        } = level.plan(self.refiller.options.if_low, allowance, room);

        let pipeline = Pipeline {
            loader: self,
            lease: &opened.lease,
            origin: Origin {
                job: self.refiller.context.job.name.clone(),
                period: Some(self.pool.period()),
                kind: Kind::Refill {
                    generation: opened.generation.id.clone(),
                    lease: opened.lease.id.clone(),
                },
            },
            count,
        };
        let (tally, stop) = pipeline.run();
        let not_pushed = tally.claimed - tally.pushed;
        outcome.added += tally.pushed;
        outcome.waiting += tally.pushed;
        outcome.burned += not_pushed;
        // A push that failed may have landed, and what Redis has rolled back has left no record.
        if not_pushed > 0 && (stop.is_err() || !self.is_still_open(&opened.generation.id)) {
            outcome.uncertain += not_pushed;
        }

        match stop? {
            Stop::LeaseLost => Ok(PushEnd::LeaseLost),
            Stop::SpaceRanOut => Err(ran_out(self.space)),
            Stop::Done if without_room == 0 => Ok(PushEnd::Complete),
            Stop::Done => Err(out_of_memory().hint(format!(
                "{} more codes did not fit in {}.",
                commas(without_room),
                self.pool
            ))),
        }
    }

    /// Works out the cap, and stores it for `status` and other refills. A refill that a person
    /// started lifts it.
    fn update_cap(&self, opened: &Opened) -> Result<Option<u64>> {
        let now = self.refiller.context.clock.now();
        let cap = match self.refiller.options.if_low {
            true => backoff::cap(
                &self.refiller.context.job,
                self.pool,
                &lock(self.claimer),
                &opened.generation,
                now,
            ),
            false => None,
        };
        match cap {
            Some(cap) => opened
                .lease
                .set_cap(cap, opened.summary.now() + backoff::CAP_SECONDS)?,
            None => opened.lease.lift_cap()?,
        }
        Ok(cap)
    }

    /// How many codes fit, if Redis has a limit and refuses writes at it.
    fn room_in_redis(&self) -> Option<u64> {
        let server = self
            .refiller
            .context
            .redis
            .server_info(&self.pool.keys.list);
        let refuses = server.eviction_policy.as_deref() == Some("noeviction");
        let free_bytes = server.free_bytes.filter(|_| refuses)?;
        Some(plan::codes_that_fit(free_bytes, bytes_per_code(self.space)))
    }

    fn is_still_open(&self, generation_id: &str) -> bool {
        let generation = self
            .pool
            .full_state()
            .ok()
            .and_then(|state| state.generation);
        generation.is_some_and(|now| now.id == generation_id && now.end == End::Open)
    }

    /// A failure is only a warning. Without the record, the list's codes count as uncertain.
    fn record_replaced(&self, replaced: Option<FullState>) {
        let Some(generation) = replaced.and_then(|state| state.generation) else {
            return;
        };
        // A copy, so that other jobs can claim meanwhile.
        let ledger = lock(self.claimer).ledger.unread();
        if let Err(error) = ledger.add_generation(&generation) {
            let warning = format!("what became of the replaced list was not recorded: {error}");
            self.refiller.context.console.warn(&warning);
        }
    }
}
