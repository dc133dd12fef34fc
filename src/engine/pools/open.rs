//! Opening a pool for a refill. This comes before any code is drawn, so a dead Redis burns none.

use super::format_hash::text_or_empty;
use super::state::Snapshot;
use super::{CLOSING_DELAY, FullState, Pool, PushLease, Summary, schema};
use crate::engine::model::{Generation, random_id};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::redis::Script;
use std::sync::LazyLock;

static OPEN: LazyLock<Script> = LazyLock::new(|| schema::pool_script(include_str!("open.lua")));

/// A pool that is live, with the sole right to push to it.
pub struct Opened {
    pub lease: PushLease,
    pub summary: Summary,
    pub generation: Generation,
    /// What was there, if it was not live and so had to be replaced.
    pub replaced: Option<FullState>,
}

impl Pool {
    /// `None` while another refill has the lease.
    pub fn open(&self, job: &Job) -> Result<Option<Opened>> {
        let lease = PushLease {
            pool: self.clone(),
            id: random_id()?,
        };
        let args = (
            (&lease.id, PushLease::DURATION_MS),
            (job.format.name(), job.zone.name()),
            (text_or_empty(self.end), CLOSING_DELAY),
        );
        let reply: Option<(Snapshot, Option<Snapshot>)> =
            self.run_moving_if_need_be(&OPEN, args)?;
        let Some((state, replaced)) = reply else {
            return Ok(None);
        };
        let state = self.fields(state).full_state()?;
        let incomplete = || Error::unreachable(format!("{} is incomplete", self.keys.state));
        Ok(Some(Opened {
            lease,
            summary: state.summary,
            generation: state.generation.ok_or_else(incomplete)?,
            // If the old state is unreadable, that is no reason to keep services waiting.
            replaced: replaced.and_then(|old| self.fields(old).full_state().ok()),
        }))
    }
}
