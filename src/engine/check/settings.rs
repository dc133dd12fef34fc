//! Warnings about the settings of the server, the job and the archive's folder.

use super::Report;
use crate::engine::numbers::{amount, mebibytes};
use crate::engine::pools::bytes_per_code;
use crate::engine::{JobContext, Protection};
use crate::error::Result;
use crate::job::Location;
use crate::text::commas;
use std::os::unix::fs::PermissionsExt;

const MAX_CLOCK_SKEW_SECONDS: i64 = 5;
/// Codes are easily guessed if fewer guesses than this hit one.
const EASY_GUESSES: f64 = 1000.0;

pub fn check_server(context: &JobContext, report: &mut Report) -> Result<()> {
    let current = context.pool(context.current_period());
    let summary = current.summary()?;
    let server = context.redis.server_info(&current.keys.list);
    if let Some(policy) = &server.eviction_policy
        && policy.starts_with("allkeys")
        && server.free_bytes.is_some()
    {
        report.warn(
            format!("the eviction policy {policy} can drop a pool"),
            "Use noeviction or a volatile-* policy, or a Redis of its own.",
        );
    }
    check_protection(context, summary.detects_rollbacks, report)?;
    if context.redis.is_insecure() {
        report.warn(
            "Redis's certificate is not verified, so others on the network could read codes",
            "Give the URL ?ca=FILE instead, with the certificate of its CA or its own.",
        );
    }
    let against_rollbacks = if context.job.is_on_demand() {
        "On-demand mode forgets codes when Redis does. Use mode = \"pooled\" with the guarded pop."
    } else {
        "Use the guarded pop, and run a watcher."
    };
    if server.has_append_only_file || context.redis.may_save_snapshots(&current.keys.list) {
        report.warn(
            "Redis may restart from a snapshot or a cut log, \
             after which a plain LPOP repeats codes",
            against_rollbacks,
        );
    }
    if server.has_replicas {
        report.warn(
            "Redis has replicas, and after a failover a plain LPOP repeats codes",
            against_rollbacks,
        );
    }
    if let Some(free_bytes) = server.free_bytes.filter(|_| !context.job.is_on_demand()) {
        check_memory(context, free_bytes, report)?;
    }
    // Read again, as the steps above may have been slow.
    let skew = (current.summary()?.now() - context.clock.now()).abs();
    if skew > MAX_CLOCK_SKEW_SECONDS {
        report.warn(
            format!("the clocks of this host and Redis are {skew} s apart"),
            "Run NTP on both, and on the services.",
        );
    }
    context.warn_of_other_zone(&current, &summary);
    Ok(())
}

fn check_protection(context: &JobContext, is_guarded: bool, report: &mut Report) -> Result<()> {
    if context.job.is_on_demand() {
        return Ok(());
    }
    let protection = Protection::of(
        is_guarded,
        context.marks.hash.has_watcher(&context.job.name)?,
    );
    report.protection = Some(protection);
    match protection {
        Protection::Guarded => {}
        Protection::Watched => report.warn(
            "Redis shows no replication id to go by, so after a rollback codes can repeat until the \
             watcher has replaced the pool",
            "Keep a unique index on the orders, and have services report each repeat.",
        ),
        Protection::None => report.warn(
            "Redis shows no replication id to go by, and no watcher is alive, so a rollback can't be detected",
            "Run a watcher: see docs/servers.md.",
        ),
    }
    Ok(())
}

fn check_memory(context: &JobContext, free_bytes: u64, report: &mut Report) -> Result<()> {
    let job = &context.job;
    // The next period's pool is loaded before the last is closed.
    let mut codes = job.size;
    for period in job.horizon(context.clock.now())? {
        codes += job
            .size
            .saturating_sub(context.pool(period).summary()?.length);
    }
    let space = job.format.space(context.current_period())?;
    let needed = (codes as f64 * bytes_per_code(&space)) as u64;
    if needed > free_bytes {
        let (free, needed) = (mebibytes(free_bytes), mebibytes(needed));
        report.warn(
            format!("Redis has too little memory: {free} free, and the next refills need {needed}"),
            "Raise maxmemory, or lower size or ahead.",
        );
    }
    Ok(())
}

pub fn check_job(context: &JobContext, report: &mut Report) -> Result<()> {
    let job = &context.job;
    let period = context.current_period();
    if !job.zone_is_set && period.ymd().is_some() {
        report.warn(
            format!(
                "the job sets no time zone, so it follows this host's, {}",
                job.zone.name()
            ),
            "Set `timezone` in the job file, and the same in the services.",
        );
    }
    let guesses = job.format.space(period)?.capacity() / job.size as f64;
    if guesses < EASY_GUESSES {
        let (size, guesses) = (commas(job.size), amount(guesses));
        report.warn(
            format!("codes are easily guessed: at {size} a period, 1 guess in {guesses} hits one"),
            "Redeem a code only with its order, and limit attempts; or use the job `long`.",
        );
    }
    Ok(())
}

pub fn check_privacy(archive: &Location, report: &mut Report) {
    if let Location::Folder(path) = archive
        && path
            .metadata()
            .is_ok_and(|folder| folder.permissions().mode() & 0o077 != 0)
    {
        report.warn(
            "others may read the archive, and so the unissued codes",
            format!(
                "Give it a folder of its own, or run: chmod 700 {}",
                path.display()
            ),
        );
    }
}
