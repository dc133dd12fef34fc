//! Running a script on a pool, even while Cluster moves its slot key by key.
//!
//! The old node then serves a command only if it has all of its keys, and makes no new key. The new
//! node serves a command on several keys only if they all exist. So a script is tried with fewer
//! keys declared, and a pool that is stuck between the nodes is given up on the old one. A move
//! makes it stale in any case.

use super::format_hash::text_or_empty;
use super::{Pool, schema};
use crate::error::{Error, Result};
use crate::redis::failure::{Failure, FailureKind};
use crate::redis::{Connection, Resend, Script};
use redis::{FromRedisValue, RedisResult, ToRedisArgs};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

static ARRIVE: LazyLock<Script> =
    LazyLock::new(|| schema::unjudging_script(include_str!("arrive.lua")));

const PAUSE: Duration = Duration::from_millis(20);

pub(super) fn are_keys_apart(error: &Error) -> bool {
    let failure: Option<&Failure> = error.cause_of_type();
    failure.is_some_and(|failure| failure.kind == FailureKind::KeysApart)
}

impl Pool {
    /// If the pool is stuck between two nodes, this waits a little for the migration to go on.
    pub(super) fn run<T: FromRedisValue>(
        &self,
        script: &Script,
        args: impl ToRedisArgs,
    ) -> Result<T> {
        let deadline = Instant::now() + self.redis.timeout;
        loop {
            match self.try_run(Resend::UnlessKeysAreApart, script, &args) {
                Err(error) if are_keys_apart(&error) && Instant::now() < deadline => {
                    std::thread::sleep(PAUSE)
                }
                result => return result,
            }
        }
    }

    /// For what a refill must do however long a migration takes.
    pub(super) fn run_moving_if_need_be<T: FromRedisValue>(
        &self,
        script: &Script,
        args: impl ToRedisArgs,
    ) -> Result<T> {
        match self.try_run(Resend::UnlessKeysAreApart, script, &args) {
            Err(error) if are_keys_apart(&error) => self.leave_old_node()?,
            result => return result,
        }
        self.run(script, args)
    }

    pub(super) fn try_run<T: FromRedisValue>(
        &self,
        resend: Resend,
        script: &Script,
        args: &impl ToRedisArgs,
    ) -> Result<T> {
        let (list, state) = (self.keys.list.as_str(), self.keys.state.as_str());
        let run_on = |keys: &[&str]| self.redis.eval_timed(resend, script, keys, args);
        match run_on(&[list, state, &self.keys.stale_list]) {
            Err(error) if are_keys_apart(&error) => {}
            result => return result,
        }
        let error = match run_on(&[list, state]) {
            Err(error) if are_keys_apart(&error) => error,
            result => return result,
        };
        // On the state's node, a list that is on the other would look empty.
        match self.length()? {
            0 => run_on(&[state]),
            _ => Err(error),
        }
    }

    /// The list's, stale or not, on whichever node has it.
    pub fn length(&self) -> Result<u64> {
        let list = &self.keys.list;
        self.redis.call(list, redis::cmd("LLEN").arg(list))
    }

    /// Drops what the old node has of the pool, and gives the new node its state, marked as stale.
    fn leave_old_node(&self) -> Result<()> {
        let keys = &self.keys;
        let (length, fields) = self.redis.send_once(&keys.list, |old_node| {
            let length: u64 = if_there(old_node, "LLEN", &keys.list)?;
            let fields: Vec<Vec<u8>> = if_there(old_node, "HGETALL", &keys.state)?;
            for key in [&keys.list, &keys.stale_list, &keys.state] {
                if_there::<u64>(old_node, "UNLINK", key)?;
            }
            Ok((length, fields))
        })?;
        let args = (length, text_or_empty(self.end), fields);
        self.redis
            .eval_timed(Resend::Always, &ARRIVE, &[&keys.state], args)
    }
}

/// A key that this node lacks gives the default.
fn if_there<T: FromRedisValue + Default>(
    node: &mut Connection,
    command: &str,
    key: &str,
) -> RedisResult<T> {
    match redis::cmd(command).arg(key).query(node) {
        Err(error) if error.redirect_node().is_some() => Ok(T::default()),
        result => result,
    }
}
