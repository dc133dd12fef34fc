//! A pool's life in Redis: looking at it, opening it and closing it.

use super::push::PushLease;
use crate::entropy;
use crate::error::Result;
use crate::job::Job;
use crate::redis::Redis;
use crate::redis::Script;
use crate::redis::keys::PoolKeys as Pool;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

static LOOK: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&[
        crate::redis::SERVER_LUA,
        include_str!("state.lua"),
        include_str!("look.lua"),
    ])
});
static OPEN: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&[
        crate::redis::SERVER_LUA,
        include_str!("state.lua"),
        include_str!("open.lua"),
    ])
});
static SET_ASIDE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&[
        crate::redis::SERVER_LUA,
        include_str!("state.lua"),
        include_str!("set_aside.lua"),
    ])
});
static CLOSE: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&[
        crate::redis::SERVER_LUA,
        include_str!("state.lua"),
        include_str!("close.lua"),
    ])
});

/// How long after its end a pool is closed. Services with slow clocks may still be popping.
pub const CLOSING_DELAY: i64 = 2 * 3600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolCondition {
    /// Never loaded, or lost whole.
    Absent,
    Live,
    Stale,
    /// The list is gone, and Redis has been evicting keys.
    Evicted,
    Closed,
}

/// A pool's list and state at one instant.
pub struct Snapshot(HashMap<String, String>);

/// What became of the codes pushed in one life of a list: from its opening until it is replaced
/// or closed. Codes leave a list in the order they entered, so counts tell which ones.
#[derive(Clone, Serialize, Deserialize)]
pub struct Generation {
    pub id: String,
    pub end: End,
    /// How many codes, from the first pushed, are known to have been popped.
    pub issued: u64,
    /// By each batch's id.
    pub batches: BTreeMap<String, Pushed>,
    /// Imported codes that were taken out of the list.
    pub removed: Vec<String>,
    /// The refill that may still be pushing.
    #[serde(skip)]
    pub turn: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    /// The codes not issued are waiting.
    Open,
    /// The codes not issued went unused.
    Closed,
    /// Redis lost track, so more codes may have been issued.
    Lost,
}

/// The part of a batch that was pushed: its first `count` codes, after `start` others.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Pushed {
    pub start: u64,
    pub count: u64,
}

impl Snapshot {
    fn text(&self, field: &str) -> Option<&str> {
        self.0
            .get(field)
            .map(String::as_str)
            .filter(|text| !text.is_empty())
    }

    fn number<T: std::str::FromStr>(&self, field: &str) -> Option<T> {
        self.text(field)?.parse().ok()
    }

    fn count(&self, field: &str) -> u64 {
        self.number(field).unwrap_or(0)
    }

    pub fn verdict(&self) -> PoolCondition {
        match self.text("verdict") {
            Some("live") => PoolCondition::Live,
            Some("stale") => PoolCondition::Stale,
            Some("evicted") => PoolCondition::Evicted,
            Some("closed") => PoolCondition::Closed,
            _ => PoolCondition::Absent,
        }
    }

    /// The length of the list, stale or not.
    pub fn length(&self) -> u64 {
        self.count("waiting")
    }

    /// The codes that a refill would drop. Any of them may have been issued.
    pub fn stale_codes(&self) -> u64 {
        self.length() - self.waiting() + self.count("set_aside")
    }

    /// The codes that can be issued.
    pub fn waiting(&self) -> u64 {
        if self.verdict() == PoolCondition::Live {
            self.length()
        } else {
            0
        }
    }

    /// The codes that have entered the list, less those that imports took out.
    fn offered(&self) -> u64 {
        self.count("pushed").saturating_sub(self.count("removed"))
    }

    pub fn popped(&self) -> u64 {
        self.offered().saturating_sub(self.length())
    }

    /// Redis's clock.
    pub fn now(&self) -> i64 {
        (self.count("now_ms") / 1000) as i64
    }

    pub fn detects_rollbacks(&self) -> bool {
        self.text("server")
            .is_some_and(|identity| !identity.starts_with("none"))
    }

    /// The zone that the pool was opened in, and when its period ends there.
    pub fn opened_in(&self) -> Option<(&str, i64)> {
        self.text("zone").zip(self.number("zone_end"))
    }

    /// The size that the pool is held to while Redis keeps losing codes.
    pub fn cap(&self) -> Option<u64> {
        self.number("cap")
            .filter(|_| self.number("cap_until") > Some(self.now()))
    }

    /// Codes popped a second since the last top-up, or since `start` if that is later.
    pub fn rate(&self, start: i64) -> Option<f64> {
        let since = self
            .number::<i64>("left_at")?
            .max(start.saturating_mul(1000));
        let seconds = (self.count("now_ms") as i64 - since) as f64 / 1000.0;
        let popped = self.count("left").saturating_sub(self.length());
        (self.verdict() == PoolCondition::Live && seconds >= 1.0).then(|| popped as f64 / seconds)
    }

    /// The run so far. The snapshot must be a whole one.
    pub fn run(&self) -> Option<Generation> {
        let (verdict, left) = match self.text("closed") {
            Some(verdict) => (verdict, self.count("unused")),
            None => (self.text("verdict")?, self.length()),
        };
        // A list that is gone may not have been drained, so go by its last known length.
        let left = if verdict != "live" && left == 0 {
            self.count("left")
        } else {
            left
        };
        let end = match (verdict == "live" && left <= self.offered(), self.verdict()) {
            (true, PoolCondition::Closed) => End::Closed,
            (true, _) => End::Open,
            (false, _) => End::Lost,
        };
        let prefixed = |prefix| {
            self.0
                .iter()
                .filter_map(move |(field, value)| Some((field.strip_prefix(prefix)?, value)))
        };
        let batches = prefixed("batch:").filter_map(|(id, value)| {
            let (start, count) = value.split_once(' ')?;
            Some((
                id.to_owned(),
                Pushed {
                    start: start.parse().ok()?,
                    count: count.parse().ok()?,
                },
            ))
        });
        Some(Generation {
            id: self.text("run")?.to_owned(),
            end,
            issued: self.offered().saturating_sub(left),
            batches: batches.collect(),
            removed: prefixed("removed:")
                .flat_map(|(_, codes)| codes.lines().map(str::to_owned))
                .collect(),
            turn: self.text("turn").map(str::to_owned),
        })
    }
}

/// A pool that is live, with the sole right to push to it.
pub struct Opened {
    pub turn: PushLease,
    pub state: Snapshot,
    /// What was there, if it had to be replaced.
    pub dropped: Option<Snapshot>,
}

type Fields = HashMap<String, String>;

impl Redis {
    /// Enough to tell whether a pool needs a refill.
    pub fn summary(&self, pool: &Pool) -> Result<Snapshot> {
        self.eval(&LOOK, &[&pool.list, &pool.state], 0)
            .map(Snapshot)
    }

    /// The whole state.
    pub fn full_state(&self, pool: &Pool) -> Result<Snapshot> {
        self.eval(&LOOK, &[&pool.list, &pool.state], 1)
            .map(Snapshot)
    }

    /// Takes a stale list away from plain `LPOP`s. Returns whether the pool was newly found stale.
    pub fn set_aside_if_stale(&self, pool: &Pool, end: Option<i64>) -> Result<bool> {
        let end = end.map(|end| end.to_string()).unwrap_or_default();
        self.eval(
            &SET_ASIDE,
            &[&pool.list, &pool.state, &pool.stale_list],
            end,
        )
    }

    /// Opens a pool, unless another refill has the turn.
    pub fn open(&self, job: &Job, pool: &Pool) -> Result<Option<Opened>> {
        let token = entropy::token()?;
        let end = job
            .zone
            .end(pool.period)
            .map(|end| end.to_string())
            .unwrap_or_default();
        let args = (
            &token,
            PushLease::LEASE_MS,
            job.format.name(),
            end,
            job.zone.name(),
            CLOSING_DELAY,
        );
        let reply: Option<(Fields, Fields)> =
            self.eval(&OPEN, &[&pool.list, &pool.state, &pool.stale_list], args)?;
        Ok(reply.map(|(state, dropped)| Opened {
            turn: PushLease::new(self.clone(), pool.clone(), token),
            state: Snapshot(state),
            dropped: (!dropped.is_empty()).then_some(Snapshot(dropped)),
        }))
    }

    /// Closes a pool if its time has come. Called again with its run, it removes the state too.
    pub fn close(&self, pool: &Pool, recorded_run: &str) -> Result<Snapshot> {
        self.eval(
            &CLOSE,
            &[&pool.list, &pool.state, &pool.stale_list],
            (CLOSING_DELAY, recorded_run),
        )
        .map(Snapshot)
    }
}
