//! The right to push to a pool.
//!
//! Distinct codes do not depend on it: claims see to that. It keeps overlapping refills from
//! doubling a pool, keeps the accounts in order, and lets an import void pushes in flight.

use super::Pool;
use super::schema::{self, state as field};
use crate::error::Result;
use crate::redis::{Resend, Script};
use std::sync::LazyLock;

static LEASE: LazyLock<Script> = LazyLock::new(|| schema::timed_script(include_str!("lease.lua")));

/// It ends when its holder releases it, when another refill takes it after it has run out, when an
/// import revokes it, or when the pool is found stale. Pushes made after that are undone.
pub struct PushLease {
    pub(super) pool: Pool,
    pub id: String,
}

impl PushLease {
    /// How long it runs unless renewed, and so how long a killed refill holds up the next.
    pub const DURATION_MS: u64 = 1200;

    /// Returns false if the lease is lost.
    pub fn renew(&self) -> Result<bool> {
        self.act("renew", None)
    }

    /// Holds the pool to `cap` codes until the Unix second `until`.
    pub fn set_cap(&self, cap: u64, until: i64) -> Result<()> {
        self.act("cap", Some((cap, until))).map(drop)
    }

    pub fn lift_cap(&self) -> Result<()> {
        self.act("cap", None).map(drop)
    }

    /// Lets the next refill start at once. If this fails, the lease runs out instead.
    pub fn release(self) {
        self.act("release", None).ok();
    }

    fn act(&self, action: &str, cap: Option<(u64, i64)>) -> Result<bool> {
        let args = (&self.id, action, Self::DURATION_MS, cap);
        self.pool
            .redis
            .eval_timed(Resend::Always, &LEASE, &[&self.pool.keys.state], args)
    }
}

impl Pool {
    /// Ends the lease of whichever refill has it.
    pub(super) fn revoke_lease(&self) -> Result<()> {
        let revoke = redis::cmd("HDEL")
            .arg(&self.keys.state)
            .arg(field::LEASE)
            .take();
        self.redis.call(&self.keys.list, &revoke)
    }
}
