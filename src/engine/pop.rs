//! Issuing codes from the command line.

use super::JobContext;
use crate::client::{Client, Level, MAX_CODES_PER_CALL, Pop};
use crate::error::{ErrorKind, Result};
use crate::period::Period;
use crate::text::commas;

/// Hands codes to `deliver` as they are popped, so that a failure loses few.
pub fn pop(
    context: &JobContext,
    period: Period,
    count: u64,
    kind: Pop,
    mut deliver: impl FnMut(Vec<String>) -> Result<()>,
) -> Result<()> {
    let mut client = Client::on(context.job.clone(), context.redis.clone());
    match kind {
        Pop::Guarded(Level::Guarded) => {}
        Pop::Guarded(Level::Watched) => client = client.accept_watched(),
        Pop::Plain => client = client.plain(),
    }
    if kind != Pop::Guarded(Level::Guarded) {
        warn_if_unsafe(context, period, kind);
    }
    let mut issued = 0;
    while issued < count {
        let wanted = (count - issued).min(MAX_CODES_PER_CALL as u64);
        let codes = match client.try_for(period, wanted as usize) {
            Err(error) if error.kind() == ErrorKind::Empty && issued > 0 => {
                let shortfall = format!("only {} of {} codes", commas(issued), commas(count));
                return Err(error.at(shortfall));
            }
            result => result?,
        };
        issued += codes.len() as u64;
        deliver(codes)?;
    }
    Ok(())
}

fn warn_if_unsafe(context: &JobContext, period: Period, kind: Pop) {
    let pool = context.pool(period);
    // A service's user may not be allowed to look.
    let Ok(summary) = pool.summary() else {
        return;
    };
    context.warn_about(&pool, &summary);
    if kind == Pop::Plain && summary.length > summary.waiting() {
        let warning = format!("{pool} is stale, so these codes may have been issued before");
        context.console.warn(&warning);
    }
}
