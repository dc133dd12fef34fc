//! What is done for a pool on a server whose rollbacks the guard does not notice.

use super::state::NO_ARGS;
use super::{Pool, schema};
use crate::client::condemn::condemn;
use crate::error::Result;
use crate::redis::{Resend, Script};
use std::sync::LazyLock;
use std::time::Duration;

static IS_GUARDED: LazyLock<Script> =
    LazyLock::new(|| schema::timed_script("return detects_rollbacks()"));

impl Pool {
    pub fn is_guarded(&self) -> Result<bool> {
        self.redis
            .eval_timed(Resend::Always, &IS_GUARDED, &[&self.keys.state], NO_ARGS)
    }

    /// Makes the pool stale, unless that was done in the last `spare`. Returns whether it did.
    pub fn condemn(&self, spare: Duration) -> Result<bool> {
        condemn(&self.redis, &self.keys, spare)
    }
}
