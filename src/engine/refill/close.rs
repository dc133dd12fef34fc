//! Closing ended pools, with a record of what became of their codes.

use crate::engine::JobContext;
use crate::engine::pools::state::{CLOSING_DELAY, PoolCondition};
use crate::error::Result;

/// Closes the pools of every job of this format, so that a renamed job leaves none behind.
/// Each step can be repeated, and the state goes only after the archive has its record.
pub fn close_ended(context: &JobContext, redis_now: i64) -> Result<()> {
    let ended = context.marks.pools(Some(redis_now - CLOSING_DELAY))?;
    if ended.is_empty() {
        return Ok(());
    }
    let archive = context.archive_to_write(Some(&context.marks))?;
    for pool in ended {
        let state = context.redis.close(&pool, "")?;
        match (state.verdict(), state.run()) {
            (PoolCondition::Closed, Some(run)) => {
                archive
                    .ledger(&context.job.format, &context.job.format.space(pool.period)?)
                    .add_run(&run)?;
                context.redis.close(&pool, &run.id)?;
                context.console.note(&format!("closed {}", pool.list));
            }
            (PoolCondition::Absent, _) => {}
            _ => continue,
        }
        context.marks.unregister_pool(&pool)?;
    }
    Ok(())
}
