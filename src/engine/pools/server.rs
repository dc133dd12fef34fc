//! What the pipeline asks of Redis beyond a service's needs.

use crate::error::Result;
use crate::format::Space;
use crate::redis::Redis;
use crate::redis::failure::FailureKind;
use crate::redis::info::Info;
use redis::{Connection, RedisResult};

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
        let text: Result<String> = self.call(key, &redis::cmd("INFO"));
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
