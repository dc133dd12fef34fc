//! Taking codes from a pool's list.

use crate::clock::unix_seconds;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::redis::keys::PoolKeys;
use crate::redis::{Redis, Script};
use std::sync::LazyLock;
use std::time::SystemTime;

/// The Lua source of the guarded pop, for `EVAL <script> 2 <list> <state> [count [watched]]`.
pub const POP_SCRIPT: &str = include_str!("pop.lua");

static POP: LazyLock<Script> = LazyLock::new(|| Script::new(&[POP_SCRIPT]));

/// The lowest level of protection that the guarded pop accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Guarded,
    Watched,
}

impl Level {
    /// As the scripts know it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Guarded => "guarded",
            Self::Watched => "watched",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pop {
    /// Refuses a list that Redis may have rolled back.
    Guarded(Level),
    Plain,
}

impl Pop {
    /// Takes at least one code, and at most `count`.
    pub fn take(self, redis: &Redis, pool: &PoolKeys, count: usize) -> Result<Vec<String>> {
        let list = &pool.list;
        let codes: Vec<String> = match self {
            Self::Guarded(level) => {
                redis.eval(&POP, &[list, &pool.state], (count, level.name()))?
            }
            Self::Plain => redis.call(list, redis::cmd("LPOP").arg(list).arg(count))?,
        };
        if codes.is_empty() {
            return Err(empty(list));
        }
        Ok(codes)
    }
}

pub fn empty(list: &str) -> Error {
    Error::empty(format!("the pool {list} is empty"))
        .hint("Run `pool refill`. If it has run, compare its job name and time zone with these.")
}

impl Job {
    /// The key of the Redis list that codes are issued from at `time`.
    pub fn key_at(&self, time: SystemTime) -> String {
        PoolKeys::new(&self.name, self.period_at(unix_seconds(time))).list
    }
}
