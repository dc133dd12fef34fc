//! What the pipeline asks of Redis beyond a service's needs.

use super::state::NO_ARGS;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::format::Space;
use crate::redis::failure::{Failure, FailureKind};
use crate::redis::info::Info;
use crate::redis::{Connection, Redis, Resend, Script};
use redis::{FromRedisValue, RedisResult, ToRedisArgs};
use std::sync::LazyLock;

static INFO: LazyLock<Script> = LazyLock::new(|| Script::new(&["return redis.call('INFO')"]));

/// What a server tells of its memory and its replicas. It may hide any of it.
pub struct ServerInfo {
    pub eviction_policy: Option<String>,
    /// The bytes left below `maxmemory`, if that is set.
    pub free_bytes: Option<u64>,
    pub has_append_only_file: bool,
    pub has_replicas: bool,
}

/// What a code takes in a list in Redis, as measured.
pub fn bytes_per_code(space: &Space) -> f64 {
    space.width() as f64 + 2.1
}

impl Redis {
    /// Runs a script that was made by `schema::timed_script`.
    pub(super) fn eval_timed<T: FromRedisValue>(
        &self,
        resend: Resend,
        script: &Script,
        keys: &[&str],
        args: impl ToRedisArgs,
    ) -> Result<T> {
        if !self.quirks().needs_time {
            let result = self.eval_with(resend, script, keys, (&args, ""));
            let failure = result
                .as_ref()
                .err()
                .and_then(Error::cause_of_type::<Failure>);
            if failure.is_none_or(|failure| failure.kind != FailureKind::NoTimeInScripts) {
                return result;
            }
            self.quirks().needs_time = true;
        }
        let now_ms = match self.call::<(i64, i64)>(keys[0], &redis::cmd("TIME")) {
            Ok((seconds, micros)) => seconds * 1000 + micros / 1000,
            Err(_) => Clock::system().now_ms(),
        };
        self.eval_with(resend, script, keys, (args, now_ms))
    }

    /// Lends a connection to the server that has `key`. Nothing sent on it is ever resent.
    pub fn send_once<T>(
        &self,
        key: &str,
        work: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> Result<T> {
        let address = self.locate(key)?;
        self.with_connection(&address, |connection| work(connection).map(Ok))
            .map_err(|failure| failure.explain(&address, key))
    }

    /// Asks the server that had `key` when it was last used.
    pub fn server_info(&self, key: &str) -> ServerInfo {
        let text = self.with_retries(key, Resend::Always, |connection, _| {
            match connection.survives_info {
                true => redis::cmd("INFO").query(connection),
                false => INFO.in_full(&[key], &NO_ARGS).query::<String>(connection),
            }
        });
        let info = Info::parse(&text.unwrap_or_default());
        let number = |field| info.get(field)?.parse::<u64>().ok();
        let free_bytes = || {
            let limit = number("maxmemory").filter(|&limit| limit > 0)?;
            let exempt = number("mem_not_counted_for_evict").unwrap_or(0);
            let used = number("used_memory")?.saturating_sub(exempt);
            Some(limit.saturating_sub(used))
        };
        ServerInfo {
            eviction_policy: info.get("maxmemory_policy").map(str::to_owned),
            free_bytes: free_bytes(),
            has_append_only_file: number("aof_enabled") == Some(1),
            has_replicas: number("connected_slaves") > Some(0),
        }
    }

    /// True unless the server that has `key` says that it saves no snapshots.
    pub fn may_save_snapshots(&self, key: &str) -> bool {
        let setting: Result<(String, String)> =
            self.call(key, redis::cmd("CONFIG").arg("GET").arg("save"));
        !setting.is_ok_and(|(_, schedule)| schedule.is_empty())
    }

    /// False only if no refill can be using this URL: nothing listens, or it wants a password.
    pub fn may_be_in_use(&self) -> bool {
        let Ok(address) = self.locate("") else {
            return true;
        };
        let answer = self.with_connection(&address, |to| Ok(redis::cmd("TIME").exec(to)));
        !answer.is_err_and(|failure| {
            matches!(
                failure.kind,
                FailureKind::ConnectionRefused | FailureKind::PasswordNeeded
            )
        })
    }
}
