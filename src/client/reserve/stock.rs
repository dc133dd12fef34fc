//! What a reserve's callers and its thread share.

use super::ReserveStatus;
use super::fetch::fetch;
use super::shelf::Shelf;
use super::sizing::DemandMeter;
use crate::client::pop::{Level, empty};
use crate::clock::Clock;
use crate::error::Result;
use crate::job::Job;
use crate::lock;
use crate::period::Period;
use crate::redis::Redis;
use crate::redis::failure::stale;
use crate::redis::keys::PoolKeys;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

/// Even a full reserve asks this often, to learn of imports and of outages.
const POLL: Duration = Duration::from_millis(250);
/// Redis counts as not answering after this, without waiting for a fetch to time out.
const MAX_SILENCE: Duration = Duration::from_secs(2);
/// The next period's codes are fetched the reserve's length before it begins, or at least this.
const MIN_LEAD: Duration = Duration::from_secs(10);

pub struct Stock {
    job: Arc<Job>,
    redis: Redis,
    clock: Clock,
    /// How long the codes should last.
    pub length: Duration,
    level: Level,
    state: Mutex<State>,
    alarm: Condvar,
}

#[derive(Default)]
struct State {
    /// For the current period, and shortly before it ends for the next.
    shelves: Vec<Shelf>,
    issued: u64,
    /// Absent if the last fetch failed.
    last_answer: Option<Instant>,
    has_run_low: bool,
    must_stop: bool,
}

/// What one fetch gave.
struct Delivery {
    /// The codes that the caller needed, as far as there were any.
    codes: Vec<String>,
    is_stale: bool,
    is_worth_repeating: bool,
}

impl Stock {
    pub fn new(job: Arc<Job>, redis: Redis, clock: Clock, length: Duration, level: Level) -> Self {
        Self {
            job,
            redis,
            clock,
            length,
            level,
            state: Mutex::default(),
            alarm: Condvar::new(),
        }
    }

    /// Takes `most` codes from memory, or as many as there are. With fewer than `least`, none.
    pub fn take(&self, least: usize, most: usize) -> Option<Vec<String>> {
        let now = self.clock.now();
        let state = &mut *lock(&self.state);
        let shelf = state.shelves.iter_mut().find(|shelf| shelf.is_for(now))?;
        if shelf.len() < least {
            return None;
        }
        let codes: Vec<String> = shelf.take(most).collect();
        state.issued += codes.len() as u64;
        if shelf.has_run_low() {
            state.has_run_low = true;
            self.alarm.notify_one();
        }
        Some(codes)
    }

    /// Pops for a caller whom memory could not serve. The round trip brings spare codes too, or
    /// else many such callers would crowd the thread's fetches out.
    pub fn pop_directly(&self, count: usize) -> Result<Vec<String>> {
        let mut period = self.job.period_at(self.clock.now());
        let mut delivery = self.restock(period, count)?;
        let period_now = self.job.period_at(self.clock.now());
        if period_now != period {
            // The answer came after midnight.
            period = period_now;
            delivery = self.restock(period, count)?;
        }
        if !delivery.codes.is_empty() {
            return Ok(delivery.codes);
        }
        let list = PoolKeys::new(&self.job.name, period).list;
        Err(if delivery.is_stale {
            stale(&list)
        } else {
            empty(&list)
        })
    }

    pub fn status(&self) -> ReserveStatus {
        let now = self.clock.now();
        let state = lock(&self.state);
        let shelf = state.shelves.iter().find(|shelf| shelf.is_for(now));
        ReserveStatus {
            codes: shelf.map_or(0, Shelf::len),
            redis_answers: state
                .last_answer
                .is_some_and(|time| time.elapsed() < MAX_SILENCE),
        }
    }

    /// Burns every code held, and those of fetches in flight.
    pub fn drop_codes(&self) {
        lock(&self.state)
            .shelves
            .iter_mut()
            .for_each(Shelf::drop_codes);
    }

    pub fn stop(&self) {
        lock(&self.state).must_stop = true;
        self.alarm.notify_one();
    }

    /// The thread's work, until [`Self::stop`].
    pub fn keep_filled(&self) {
        let mut meter = DemandMeter::new(self.length, Instant::now());
        loop {
            let mut pause = POLL;
            for period in self.set_targets(&mut meter) {
                // A failure shows in the status, and callers meet it themselves if it lasts.
                if self
                    .restock(period, 0)
                    .is_ok_and(|delivery| delivery.is_worth_repeating)
                {
                    pause = Duration::ZERO;
                }
            }
            let is_calm = |state: &mut State| !state.has_run_low && !state.must_stop;
            match self
                .alarm
                .wait_timeout_while(lock(&self.state), pause, is_calm)
            {
                Ok((mut state, _)) if !state.must_stop => state.has_run_low = false,
                _ => return,
            }
        }
    }

    /// Returns the periods to hold codes for. Those of any other are dropped.
    fn set_targets(&self, meter: &mut DemandMeter) -> Vec<Period> {
        let now = self.clock.now();
        let mut periods = vec![self.job.period_at(now)];
        let lead = self.length.max(MIN_LEAD).as_secs() as i64;
        if let Some(end) = self
            .job
            .zone
            .end(periods[0])
            .filter(|end| end - now <= lead)
        {
            periods.push(self.job.period_at(end));
        }

        let mut state = lock(&self.state);
        let demand = meter.read(Instant::now(), state.issued);
        state
            .shelves
            .retain(|shelf| periods.contains(&shelf.period));
        for period in &periods {
            self.shelf(&mut state, *period)
                .set_target(demand, self.length, now);
        }
        periods
    }

    /// Fetches `needed` codes for the caller, and a piece of what the period's shelf lacks.
    fn restock(&self, period: Period, needed: usize) -> Result<Delivery> {
        let order = self.shelf(&mut lock(&self.state), period).order();
        let pool = PoolKeys::new(&self.job.name, period);
        let result = fetch(&self.redis, &pool, self.level, needed, order.spare);

        let mut state = lock(&self.state);
        state.last_answer = result.is_ok().then(Instant::now);
        let mut fetched = match result {
            Ok(fetched) => fetched,
            Err(error) => {
                self.shelf(&mut state, period).cancel(order);
                return Err(error);
            }
        };
        let spare = fetched.codes.split_off(needed.min(fetched.codes.len()));
        let codes = std::mem::replace(&mut fetched.codes, spare);
        state.issued += codes.len() as u64;
        Ok(Delivery {
            codes,
            is_stale: fetched.is_stale,
            is_worth_repeating: self.shelf(&mut state, period).receive(order, fetched),
        })
    }

    fn shelf<'a>(&self, state: &'a mut State, period: Period) -> &'a mut Shelf {
        let shelves = &mut state.shelves;
        let index = shelves
            .iter()
            .position(|shelf| shelf.period == period)
            .unwrap_or_else(|| {
                shelves.push(Shelf::new(period, self.job.zone.span(period)));
                shelves.len() - 1
            });
        &mut shelves[index]
    }
}
