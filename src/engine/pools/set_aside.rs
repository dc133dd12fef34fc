//! Taking a stale list away from plain `LPOP`s, which have no guard to stop them.

use super::format_hash::text_or_empty;
use super::{Pool, schema};
use crate::error::Result;
use crate::redis::Script;
use std::sync::LazyLock;

static SET_ASIDE: LazyLock<Script> =
    LazyLock::new(|| schema::pool_script(include_str!("set_aside.lua")));

impl Pool {
    /// Returns whether the pool was newly found stale.
    pub fn set_aside_if_stale(&self) -> Result<bool> {
        self.run_moving_if_need_be(&SET_ASIDE, text_or_empty(self.end))
    }
}
