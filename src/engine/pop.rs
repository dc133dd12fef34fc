//! `pool pop`.

use super::{DateSpec, JobContext, now};
use crate::client::{Client, MAX_CODES_PER_CALL};
use crate::error::{Error, ErrorKind, Result};
use crate::period::Period;
use crate::text::commas;

/// The period to pop from. An ended one can be named until its pool is closed.
pub fn period(context: &JobContext, date: Option<DateSpec>) -> Result<Period> {
    let (job, now) = (&context.job, now());
    job.issuing_period(date, now).or_else(|error| match date {
        Some(when) if !job.is_on_demand() && !when.is_range() => Ok(job.periods(when, now)?[0]),
        _ => Err(error),
    })
}

/// Hands codes to `deliver` as they are popped, so that a failure loses few.
pub fn pop(
    context: &JobContext,
    period: Period,
    count: u64,
    plain: bool,
    mut deliver: impl FnMut(Vec<String>) -> Result<()>,
) -> Result<()> {
    let mut client = Client::on(context.job.clone(), context.redis.clone());
    if plain {
        client = client.plain();
        let pool = context.job.pool(period);
        // A service's user may not be allowed to look.
        if let Ok(state) = context.redis.summary(&pool) {
            context.warn_about(&pool, &state);
            if state.length() > state.waiting() {
                context.console.warn(&format!(
                    "{} is stale, so these codes may have been issued before",
                    pool.list
                ));
            }
        }
    }
    let mut issued = 0;
    while issued < count {
        let codes = client
            .try_for(
                period,
                (count - issued).min(MAX_CODES_PER_CALL as u64) as usize,
            )
            .map_err(|error| match error.kind() {
                ErrorKind::Empty if issued > 0 => Error::at(
                    error,
                    format!("only {} of {} codes", commas(issued), commas(count)),
                ),
                _ => error,
            })?;
        issued += codes.len() as u64;
        deliver(codes)?;
    }
    Ok(())
}
