//! Closing ended pools, with a record of what became of their codes.

use crate::engine::JobContext;
use crate::engine::pools::{CLOSING_DELAY, PoolCondition};
use crate::error::Result;

/// Closes the pools of every job of this format, so that a renamed job leaves none behind.
/// Each step can be repeated, and the state goes only after the archive has its record.
pub fn close_ended(context: &JobContext, redis_now: i64) -> Result<()> {
    let open_pools = context.open_pools();
    let ended = open_pools.ended_by(redis_now - CLOSING_DELAY)?;
    if ended.is_empty() {
        return Ok(());
    }
    let archive = context.archive_to_write()?;
    let format = &context.job.format;
    for pool in ended {
        let state = pool.close_if_due()?;
        match (state.summary.condition, state.generation) {
            (PoolCondition::Closed, Some(generation)) => {
                let ledger = archive
                    .contents
                    .ledger(format, &format.space(pool.period())?);
                ledger.add_generation(&generation)?;
                pool.forget(&generation)?;
                context.console.note(&format!("closed {pool}"));
            }
            (PoolCondition::Absent, _) => {}
            // A host in another time zone still needs it.
            _ => continue,
        }
        open_pools.unregister(&pool)?;
    }
    Ok(())
}
