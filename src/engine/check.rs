//! `pool check`. It only reads, and takes lists a page at a time, so it is safe on a live server.

use super::JobContext;
use super::accounts::History;
use super::model::CodeState;
use crate::engine::archive::{Archive, Ledger};
use crate::engine::claim::Claimer;
use crate::engine::draw::Taken;
use crate::engine::pools::{Entry, Marks, OpenPools, Pool, PoolCondition, bytes_per_code};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, Space};
use crate::job::Location;
use crate::text::{amount, commas, mebibytes};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::PermissionsExt;

const SKEW_SECONDS: i64 = 5;
/// Codes are easily guessed if fewer guesses than this hit one.
const EASY_GUESSES: f64 = 1000.0;

#[derive(Default, Serialize)]
pub struct Report {
    pub ledgers: u64,
    pub batches: u64,
    pub codes: u64,
    pub lists: u64,
    pub waiting: u64,
    /// Each endangers the promise.
    pub problems: Vec<String>,
    /// Each with its remedy.
    pub warnings: Vec<String>,
}

pub fn check(context: &JobContext) -> Result<Report> {
    let mut report = Report::default();
    check_settings(context, &mut report)?;
    if context.job.is_on_demand() {
        return Ok(report);
    }
    let archive = context.archive();
    if let Some(archive) = report.or_problem(archive)?.flatten() {
        if let Location::Folder(path) = archive.location()
            && path
                .metadata()
                .is_ok_and(|folder| folder.permissions().mode() & 0o077 != 0)
        {
            let path = path.display();
            report.warn(
                "others may read the archive, and so the unissued codes",
                &format!("Give it a folder of its own, or run: chmod 700 {path}"),
            );
        }
        for format in report
            .or_problem(archive.contents.formats())?
            .unwrap_or_default()
        {
            check_format(context, &archive, &format, &mut report)?;
        }
    }
    Ok(report)
}

impl Report {
    fn warn(&mut self, fact: impl AsRef<str>, remedy: &str) {
        self.warnings.push(format!("{}\n  {remedy}", fact.as_ref()));
    }

    /// A refusal is a finding, and the check goes on.
    fn or_problem<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.kind() == ErrorKind::Refused => {
                self.problems.push(error.to_string());
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn verdict(&self) -> Result<()> {
        match self.problems.len() {
            0 => Ok(()),
            count => Err(Error::refused(format!(
                "the check found {count} problem(s) that could let a code repeat"
            ))),
        }
    }
}

fn check_format(
    context: &JobContext,
    archive: &Archive,
    format: &Format,
    report: &mut Report,
) -> Result<()> {
    let marks = Marks::new(&context.redis, format.name());
    // Another job's format may be served by another Redis, but then this one has no records of it.
    let open = OpenPools::new(&context.redis, format.name(), &context.job.zone).all()?;
    let mut pools: BTreeSet<_> = open.into_iter().map(|pool| pool.keys).collect();
    if format.name() == context.job.format.name() {
        pools.extend(
            context
                .job
                .horizon(context.clock.now())?
                .into_iter()
                .map(|period| context.pool(period).keys),
        );
    }
    let mut ledgers: BTreeMap<String, Vec<Pool>> = archive
        .contents
        .ledger_names(format.name())?
        .into_iter()
        .map(|name| (name, Vec::new()))
        .collect();
    // An ended period's ledger may have been deleted on purpose, if its date never recurs.
    let needed = |name: &String| {
        format.recurs()
            || name
                .parse()
                .is_ok_and(|period| !context.job.zone.has_ended(period, context.clock.now()))
    };
    ledgers.extend(
        marks
            .all_evidence()?
            .marks
            .into_keys()
            .filter(needed)
            .map(|name| (name, Vec::new())),
    );
    for pool in pools {
        if let Ok(space) = format.space(pool.period) {
            ledgers
                .entry(space.ledger)
                .or_default()
                .push(context.pool_at(pool));
        }
    }
    let total = ledgers.len() as u64;
    for (done, (name, pools)) in (1..).zip(ledgers) {
        match format.space_named(&name) {
            Some(space) => {
                let result = check_ledger(context, archive, format, &space, &pools, report);
                report.or_problem(result)?;
            }
            None => report.warn(
                format!("{}/{name} is no ledger of its format", format.name()),
                "Move it out of the archive.",
            ),
        }
        context.console.progress(
            "checking ledgers",
            crate::engine::console::Progress::Part {
                done: done,
                total: total,
            },
        );
    }
    Ok(())
}

fn check_ledger(
    context: &JobContext,
    archive: &Archive,
    format: &Format,
    space: &Space,
    pools: &[Pool],
    report: &mut Report,
) -> Result<()> {
    let marks = Marks::new(&context.redis, format.name());
    if marks.read(&space.ledger)?.issues_on_demand
        && archive
            .contents
            .ledger(format, space)
            .read_headers()?
            .is_empty()
    {
        return Ok(());
    }
    // The lists come first. A code is claimed before it is pushed, so the ledger must then have it.
    let mut lists = Vec::new();
    for pool in pools {
        let state = pool.summary()?;
        if state.condition == PoolCondition::Stale && state.length > 0 {
            report.warn(
                format!(
                    "{} is stale, so a plain LPOP may repeat codes",
                    pool.keys.list
                ),
                "Run `pool refill` for its job.",
            );
        }
        let width = space.width();
        let list = pool.scan(|(codes, odd): &mut (Vec<u8>, u64), Entry { code, .. }| {
            match code.len() == width {
                true => codes.extend(code),
                false => *odd += 1,
            }
        })?;
        lists.push((pool, list));
    }
    let claimer = Claimer::new(archive, format, space, Some(marks), &context.clock)?;
    report.ledgers += u64::from(claimer.ledger.batch_count() > 0);
    report.batches += claimer.ledger.batch_count();
    report.codes += claimer.taken().count();
    if claimer.ledger.loss().sealed && (format.recurs() || !pools.is_empty()) {
        report.warn(
            format!(
                "{} is sealed, so it cannot be refilled",
                claimer.ledger.folder
            ),
            "See docs/operations.md#lost-archive.",
        );
    }

    let mut waiting = Taken::new(space.clone());
    for (pool, (codes, mut strangers)) in lists {
        let (codes, mut repeats) = (codes.chunks_exact(space.width()), 0);
        report.lists += u64::from(codes.len() > 0);
        report.waiting += codes.len() as u64;
        waiting.reserve(codes.len() as u64);
        for code in codes {
            match claimer.taken().has(code) {
                true => repeats += u64::from(!waiting.take(code)),
                false => strangers += 1,
            }
        }
        for (count, trouble) in [
            (strangers, "that the archive lacks"),
            (repeats, "that are waiting twice"),
        ] {
            if count > 0 {
                report.problems.push(format!(
                    "{} has {} code(s) {trouble}\n  {}",
                    pool.keys.list,
                    commas(count),
                    replace(pool)
                ));
            }
        }
    }
    if waiting.count() > 0 {
        check_spent(
            archive.contents.ledger(format, space),
            &waiting,
            pools,
            report,
        )?;
    }
    Ok(())
}

fn replace(pool: &Pool) -> String {
    format!(
        "Something else wrote to it. Delete the key {}, and refill: that replaces the list.",
        pool.keys.state
    )
}

/// Finds waiting codes that are known to be with someone already.
fn check_spent(
    mut ledger: Ledger,
    waiting: &Taken,
    pools: &[Pool],
    report: &mut Report,
) -> Result<()> {
    let mut spent: BTreeSet<Vec<u8>> = ledger
        .overlaps()?
        .into_iter()
        .map(String::into_bytes)
        .filter(|code| waiting.has(code))
        .collect();
    History::read(&ledger, None)?.trace(
        &mut ledger,
        |code| waiting.has(code),
        |_, code, state| {
            if matches!(state, CodeState::Imported | CodeState::Exported) {
                spent.insert(code.to_vec());
            }
        },
    )?;
    // An import beside us may have purged them since.
    for pool in pools.iter().filter(|_| !spent.is_empty()) {
        let count = pool.scan(|count: &mut u64, Entry { code, .. }| {
            *count += u64::from(spent.contains(&code))
        })?;
        if count > 0 {
            let fact = format!(
                "{} has {} code(s) that were imported or exported",
                pool.keys.list,
                commas(count)
            );
            report.problems.push(format!(
                "{fact}\n  Run the import again, or delete the key {} and refill.",
                pool.keys.state
            ));
        }
    }
    Ok(())
}

fn check_settings(context: &JobContext, report: &mut Report) -> Result<()> {
    let job = &context.job;
    let current = context.pool(job.period_at(context.clock.now()));
    let (state, space) = (current.summary()?, job.format.space(current.period())?);
    let info = context.redis.server_info(&current.keys.list);
    let policy = info.eviction_policy.as_deref().unwrap_or_default();
    if policy.starts_with("allkeys") && info.free_bytes.is_some() {
        report.warn(
            format!("the eviction policy {policy} can drop a pool"),
            "Use noeviction or a volatile-* policy, or a Redis of its own.",
        );
    }
    if !state.detects_rollbacks {
        let remedy = "After a restart or failover, delete each pool's list and state before services reconnect, and refill.";
        report.warn(
            "Redis shows no replication id, so a rollback can't be detected",
            remedy,
        );
    }
    let guard = match job.is_on_demand() {
        true => {
            "On-demand mode forgets codes when Redis does. Use mode = \"pooled\" with the guarded pop."
        }
        false => "Use the guarded pop, and run `pool refill --watch`.",
    };
    if info.has_append_only_file || context.redis.may_save_snapshots(&current.keys.list) {
        report.warn(
            "Redis may restart from a snapshot or a cut log, after which a plain LPOP repeats codes",
            guard,
        );
    }
    if info.has_replicas {
        report.warn(
            "Redis has replicas, and after a failover a plain LPOP repeats codes",
            guard,
        );
    }
    if let Some(room) = info.free_bytes.filter(|_| !job.is_on_demand()) {
        let mut shortfall = 0;
        for period in job.horizon(context.clock.now())? {
            shortfall += job
                .size
                .saturating_sub(context.pool(period).summary()?.length);
        }
        // The next period's pool is loaded before the last is closed.
        let needed = ((shortfall + job.size) as f64 * bytes_per_code(&space)) as u64;
        if needed > room {
            let fact = format!(
                "Redis has too little memory: {} free, and the next refills need {}",
                mebibytes(room),
                mebibytes(needed)
            );
            report.warn(fact, "Raise maxmemory, or lower size or ahead.");
        }
    }
    let skew = (current.summary()?.now() - context.clock.now()).abs();
    if skew > SKEW_SECONDS {
        report.warn(
            format!("the clocks of this host and Redis are {skew} s apart"),
            "Run NTP on both, and on the services.",
        );
    }
    if !job.zone_is_set && current.period().ymd().is_some() {
        let fact = format!(
            "the job sets no time zone, so it follows this host's, {}",
            job.zone.name()
        );
        report.warn(
            fact,
            "Set `timezone` in the job file, and the same in the services.",
        );
    }
    context.warn_about(&current, &state);
    let guesses = space.capacity() / job.size as f64;
    if guesses < EASY_GUESSES {
        let fact = format!(
            "codes are easily guessed: at {} a period, 1 guess in {} hits one",
            commas(job.size),
            amount(guesses)
        );
        report.warn(
            fact,
            "Redeem a code only with its order, and limit attempts; or use the job `long`.",
        );
    }
    Ok(())
}
