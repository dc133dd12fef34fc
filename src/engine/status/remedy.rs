//! What to do about a pool that is short. A refill is advised only where it would help.

use super::{Health, PoolStatus, Report};
use crate::error::{Error, Result};
use crate::period::show_instant;
use crate::text::commas;

impl Report {
    /// An error if a pool that should be loaded is low, empty or stale.
    pub fn to_result(&self) -> Result<()> {
        let mut short = self.pools.iter().filter(|pool| pool.state.is_short());
        let Some(first) = short.next() else {
            return Ok(());
        };
        let trouble = match first.state {
            Health::Low => "low",
            Health::Stale => "stale",
            _ => "empty",
        };
        let others = match short.count() {
            0 => String::new(),
            more => format!(", and {more} more pool(s) are short"),
        };
        let fact = format!("{} is {trouble}{others}", first.key);
        Err(Error::empty(fact).hint(remedy(first, self.watcher_alive == Some(true))))
    }
}

fn remedy(pool: &PoolStatus, has_watcher: bool) -> String {
    if pool.is_sealed {
        "Its ledger is sealed, so no refill can help: see docs/operations.md#lost-archive.".into()
    } else if pool.space_left < 1.0 {
        "Its codes have run out, so no refill can help: see docs/formats.md.".into()
    } else if let Some(until) = pool.held_until {
        format!(
            "The rest of its codes are saved until {}.",
            show_instant(until)
        )
    } else if let Some(cap) = pool.held_to {
        format!(
            "It is held to {} codes, as Redis keeps losing them. Mend that first.",
            commas(cap)
        )
    } else if !pool.is_due {
        format!(
            "Refill it by its date, {}, which is beyond `ahead`.",
            pool.period
        )
    } else if has_watcher {
        "A watcher is alive. If the pool stays so, its log tells why.".into()
    } else {
        "Run `pool refill`.".into()
    }
}
