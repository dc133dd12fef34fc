//! What a refill would do to one pool.

use super::load::ran_out;
use super::plan::Level;
use super::report::Estimate;
use super::{Allowance, Options, Outcome};
use crate::engine::JobContext;
use crate::engine::pools::{Pool, PoolCondition, bytes_per_code};
use crate::error::Result;

pub fn estimate(
    context: &JobContext,
    pool: &Pool,
    options: Options,
    outcome: &mut Outcome,
) -> Result<()> {
    let job = &context.job;
    let space = job.format.space(pool.period())?;
    let mut summary = pool.summary()?;
    context.warn_about(pool, &summary);
    if options.replace {
        summary.condition = PoolCondition::Stale;
    }
    // These fail wherever a real refill would.
    job.filters.prepare(&space)?;
    let drawn = match context.archive()? {
        Some(archive) => context
            .ledger(&archive, &space)
            .read_to_draw(0)?
            .ledger
            .total(),
        None => 0,
    };

    let is_skipped = options.if_low && !Level::of(job, &summary, summary.cap).is_low();
    let mut wanted = if is_skipped {
        0
    } else {
        job.size.saturating_sub(summary.waiting())
    };
    let allowance = Allowance::of(job, pool.period(), &space, drawn, context.clock.now());
    if let Some(allowance) = allowance.filter(|_| options.if_low && !is_skipped) {
        wanted = wanted.min(allowance.codes);
        outcome.held_until = allowance.held_until();
    }
    outcome.added = wanted.min(space.left(drawn));
    outcome.waiting = summary.waiting() + outcome.added;
    outcome.burned = summary.stale_codes();
    outcome.uncertain = summary.stale_codes();
    outcome.held_to = summary.cap;
    outcome.space_left = Some(space.room(drawn + outcome.added));
    outcome.estimate = Some(Estimate {
        redis_bytes: (outcome.waiting as f64 * bytes_per_code(&space)) as u64,
        guess_one_in: (space.capacity() / outcome.waiting.max(1) as f64).round(),
    });
    if outcome.added < wanted {
        return Err(ran_out(&space));
    }
    Ok(())
}
