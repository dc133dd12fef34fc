//! Turning counters from Redis into order ids.

use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::period::{Grain, Zone, show_instant};
use crate::redis::{Redis, SERVER_LUA, Script, keys};
use crate::text::quoted;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

static COUNTER: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[SERVER_LUA, include_str!("counter.lua")]));

/// 2023-01-01T00:00:00Z.
pub const DEFAULT_EPOCH: i64 = 1_672_531_200;
/// How long to wait for a clock that was set back, before giving up.
const MAX_WAIT: Duration = Duration::from_secs(3);
const DAILY_GUARD_SECONDS: u32 = 7 * 86_400;

#[derive(Clone)]
pub struct IdAllocator {
    pub prefix: String,
    pub epoch: i64,
    pub zone: Zone,
    redis: Redis,
    /// Unknown until Redis has been reached.
    is_cluster: Option<bool>,
    /// Redis's clock when last seen, which tells the day of the counter.
    redis_second: i64,
    last_id: Option<i64>,
}

/// The answer to a request for counters.
enum Answer {
    Ids(Range<i64>),
    AskAgainAfter(Duration),
}

impl IdAllocator {
    /// `clock` gives only the first guess at the day. Ids follow Redis's clock.
    pub fn new(prefix: &str, redis: Redis, clock: &Clock) -> Result<Self> {
        let spoils_a_key = |c: char| c.is_whitespace() || c.is_control() || "{}".contains(c);
        if prefix.is_empty() || prefix.len() > 200 || prefix.contains(spoils_a_key) {
            return Err(
                Error::input(format!("{} cannot be a prefix", quoted(prefix)))
                    .hint("Use 1 to 200 bytes, without spaces or braces."),
            );
        }
        Ok(Self {
            prefix: prefix.to_owned(),
            epoch: DEFAULT_EPOCH,
            zone: Zone::system(),
            redis,
            is_cluster: None,
            redis_second: clock.now(),
            last_id: None,
        })
    }

    /// Makes `count` consecutive ids, as a rule in one round trip.
    pub fn make(&mut self, count: u64) -> Result<Range<i64>> {
        if self.is_cluster.is_none() {
            self.is_cluster = Some(self.redis.is_cluster()?);
        }
        let deadline = Instant::now() + MAX_WAIT;
        loop {
            let wait = match self.ask(count)? {
                Answer::Ids(ids) if self.last_id < Some(ids.start) => {
                    self.last_id = Some(ids.end - 1);
                    return Ok(ids);
                }
                // Redis has lost its guard and had its clock set back, but we remember.
                Answer::Ids(_) => Duration::from_secs(1),
                Answer::AskAgainAfter(wait) => wait,
            };
            if Instant::now() + wait > deadline {
                return Err(Error::unreachable(format!(
                    "Redis's clock is behind the last id of {:?}",
                    self.prefix
                ))
                .hint("It was set back. Ids resume when it has caught up, or is set right."));
            }
            std::thread::sleep(wait);
        }
    }

    fn ask(&mut self, count: u64) -> Result<Answer> {
        let day = self.zone.period_at(Grain::Day, self.redis_second);
        let span = self.zone.span(day).expect("a day has a start and an end");
        let counter = keys::order_counter(&self.prefix, day);
        // In a cluster the guard must share the counter's slot, so each day has its own.
        let (guard, guard_life) = match self.is_cluster {
            Some(true) => (keys::order_guard(&counter), Some(DAILY_GUARD_SECONDS)),
            _ => (keys::order_guard(&self.prefix), None),
        };
        let args = (count, span.start, span.end, guard_life);
        let (now_ms, last, wait_ms): (i64, Option<i64>, u64) =
            self.redis.eval(&COUNTER, &[&counter, &guard], args)?;
        self.redis_second = now_ms / 1000;
        Ok(match last {
            Some(last) => Answer::Ids(self.compose(&counter, last - count as i64 + 1, last)?),
            None => Answer::AskAgainAfter(Duration::from_millis(wait_ms)),
        })
    }

    fn compose(&self, counter: &str, first: i64, last: i64) -> Result<Range<i64>> {
        let seconds = self.redis_second - self.epoch;
        // The very last second is left out, so that the end of the range fits.
        if !(0..i64::from(i32::MAX)).contains(&seconds) {
            let now = show_instant(self.redis_second);
            let epoch = show_instant(self.epoch);
            return Err(
                Error::refused(format!("{now} does not fit an id whose epoch is {epoch}"))
                    .hint("The epoch must be in the past, by less than 68 years."),
            );
        }
        if first < 1 || last > i64::from(u32::MAX) {
            return Err(
                Error::refused(format!("the counter {counter} no longer fits in 32 bits"))
                    .hint("Ids resume tomorrow. Look for whatever else changes that key."),
            );
        }
        Ok((seconds << 32 | first)..(seconds << 32 | last) + 1)
    }
}

/// An id's Unix second and its counter.
pub fn decode(id: i64, epoch: i64) -> Result<(i64, u32)> {
    if id <= 0 {
        return Err(Error::input(format!(
            "{id} is not an order id, as those are positive"
        )));
    }
    Ok((epoch + (id >> 32), id as u32))
}
