//! The end of a pool's life. Each step can be repeated.

use super::{FullState, Pool, schema};
use crate::engine::model::Generation;
use crate::error::Result;
use crate::redis::{Script, keys};
use std::sync::LazyLock;

static CLOSE: LazyLock<Script> = LazyLock::new(|| schema::pool_script(include_str!("close.lua")));
static FORGET: LazyLock<Script> = LazyLock::new(|| schema::pool_script(include_str!("forget.lua")));

/// Seconds from a pool's end to its closing. Services with slow clocks may still be popping.
pub const CLOSING_DELAY: i64 = 2 * 3600;

impl Pool {
    /// Drops the list if its time has come, and returns the state as it then is.
    pub fn close_if_due(&self) -> Result<FullState> {
        self.fields(self.run(&CLOSE, CLOSING_DELAY)?).full_state()
    }

    /// Deletes a closed pool's state, once the archive has the record of its generation.
    pub fn forget(&self, recorded: &Generation) -> Result<()> {
        let visits = keys::visits(&self.keys.list);
        self.redis
            .call::<()>(&visits, redis::cmd("UNLINK").arg(&visits))?;
        self.run(&FORGET, &recorded.id)
    }
}
