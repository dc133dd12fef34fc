//! What is done for a pool on a server whose rollbacks the guard does not notice.

use super::state::NO_ARGS;
use super::{Pool, schema};
use crate::client::condemn::{Spare, condemn};
use crate::error::Result;
use crate::redis::{Resend, Script, keys};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static IS_GUARDED: LazyLock<Script> =
    LazyLock::new(|| schema::timed_script("return detects_rollbacks()"));

impl Pool {
    pub fn is_guarded(&self) -> Result<bool> {
        self.redis
            .eval_timed(Resend::Always, &IS_GUARDED, &[&self.keys.state], NO_ARGS)
    }

    /// Makes the pool stale. Returns whether it did.
    pub fn condemn(&self, spare: Spare) -> Result<bool> {
        condemn(&self.redis, &self.keys, spare)
    }

    /// When it was last condemned.
    pub fn condemned_ms(&self) -> Result<Option<i64>> {
        let key = &self.keys.state;
        self.redis.call(
            key,
            redis::cmd("HGET").arg((key, schema::state::CONDEMNED_MS)),
        )
    }

    /// Each watcher's count, by its id.
    pub fn visits(&self) -> Result<BTreeMap<String, u64>> {
        let key = keys::visits(&self.keys.list);
        self.redis.call(&key, redis::cmd("HGETALL").arg(&key))
    }
}
