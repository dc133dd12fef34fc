//! Whether a changed job file may replace the version that is working.

use crate::engine::JobContext;
use crate::engine::threads::in_background;
use crate::error::{Error, Result};
use std::sync::mpsc;
use std::time::Duration;

/// The caller also handles signals and the log.
const MAX_WAIT: Duration = Duration::from_millis(1500);

/// The two have one name.
pub fn may_take_over(former: &JobContext, new: &JobContext) -> Result<()> {
    if new.job.format.definition() != former.job.format.definition() {
        let name = &new.job.name;
        return Err(
            Error::input(format!("the format of the job {name} has changed"))
                .hint("Services are popping its codes. Give the new format a job of another name."),
        );
    } else if new.job.is_on_demand() || new.shares_archive_with(former) {
        return Ok(());
    }
    let (outbox, answer) = mpsc::channel();
    let new = new.clone();
    in_background(move || drop(outbox.send(new.archive().map(drop))))?;
    let too_slow = |_| {
        Err(Error::unreachable(
            "its new Redis or archive is slow to answer",
        ))
    };
    answer.recv_timeout(MAX_WAIT).unwrap_or_else(too_slow)
}
