//! Closing ended pools, with a record of what became of their codes.

use crate::engine::Site;
use crate::engine::pools::state::{CLOSING_DELAY, Verdict};
use crate::error::Result;

/// Closes the pools of every job of this format, so that a renamed job leaves none behind.
/// Each step can be repeated, and the state goes only after the archive has its record.
pub fn close_ended(site: &Site, redis_now: i64) -> Result<()> {
    let ended = site.marks.pools(Some(redis_now - CLOSING_DELAY))?;
    if ended.is_empty() {
        return Ok(());
    }
    let archive = site.archive_to_write(Some(&site.marks))?;
    for pool in ended {
        let state = site.redis.close(&pool, "")?;
        match (state.verdict(), state.run()) {
            (Verdict::Closed, Some(run)) => {
                archive
                    .ledger(&site.job.format, &site.job.format.space(pool.period)?)
                    .add_run(&run)?;
                site.redis.close(&pool, &run.id)?;
                site.console.note(&format!("closed {}", pool.list));
            }
            (Verdict::Absent, _) => {}
            _ => continue,
        }
        site.marks.delist(&pool)?;
    }
    Ok(())
}
