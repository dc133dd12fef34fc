//! Recording codes that were issued elsewhere, so that they are never issued here.

use super::JobContext;
use super::archive::{Archive, Header, Ledger};
use super::console::Progress;
use super::draw::{Known, Taken};
use super::history::{self, History};
use super::model::{CodeState, Kind, Origin};
use super::stale::set_aside_stale_lists;
use super::tabular::{self, Found, Source};
use crate::error::{Error, ErrorKind, Result};
use crate::redis::keys::PoolKeys;
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Default, Serialize)]
pub struct Report {
    /// Distinct codes in the file.
    pub codes: u64,
    pub ledgers: u64,
    /// Those that the archive lacked.
    pub recorded: u64,
    /// Those that were waiting in a list.
    pub removed: u64,
    /// Rows whose code an earlier row had.
    pub repeated_rows: u64,
    pub skipped_rows: u64,
    /// Codes in other columns than the one that was asked for.
    pub left_out: u64,
    /// Codes that two customers may now hold.
    pub also_issued: Vec<String>,
    /// Codes that were in a pool when Redis lost track, or that the archive may have lost.
    pub maybe_also_issued: Vec<String>,
}

pub fn import(context: &JobContext, source: Source<'_>) -> Result<Report> {
    context.require_pooled("import")?;
    // A fault of the file is worth telling even while Redis is away. The purge looks again.
    set_aside_stale_lists(context).ok();
    let read = tabular::read(source, &context.job.format, &*context.console)?;
    let archive = context.archive_to_write()?;
    let mut report = Report {
        skipped_rows: read.bad_rows,
        left_out: read.left_out,
        ..Report::default()
    };
    let total = read.ledgers.len() as u64;
    let incomplete =
        |error: Error| error.hint("The import is not complete. Running it again is harmless.");
    let mut refusal = None;
    for found in read.ledgers.into_values() {
        match import_ledger(context, &archive, &found, &mut report) {
            // An old ledger that was deleted must not keep today's codes in the lists.
            Err(error) if error.kind() == ErrorKind::Refused => refusal = Some(error),
            result => result.map_err(incomplete)?,
        }
        report.ledgers += 1;
        context.console.progress(
            "recording ledgers",
            Progress::Part {
                done: report.ledgers,
                total,
            },
        );
    }
    refusal.map_or(Ok(report), |error| {
        Err(incomplete(
            error.hint("Ledgers that were not refused have been imported."),
        ))
    })
}

fn import_ledger(
    context: &JobContext,
    archive: &Archive,
    found: &Found,
    report: &mut Report,
) -> Result<()> {
    let Found {
        space,
        period,
        codes,
    } = found;
    let mut imported = Taken::new(space.clone());
    imported.make_room(codes.len() as u64)?;
    report.repeated_rows += codes.iter().filter(|code| !imported.take(code)).count() as u64;
    report.codes += imported.count();

    let mut claimer = context
        .ledger(archive, space)
        .read_whole(imported.count())?;
    let has_lost_codes = claimer.ledger.loss().missing > 0;
    if has_lost_codes {
        // What the ledger lacks may be among the codes that it has lost.
        let unknown: BTreeSet<_> = codes
            .iter()
            .filter(|code| !claimer.taken().has(code))
            .collect();
        report
            .maybe_also_issued
            .extend(unknown.into_iter().map(text_of));
    }

    // The codes are claimed first. From then on no refill draws them, so only the batches that the
    // claimer has read can have put them in a list.
    let origin = Origin {
        job: context.job.name.clone(),
        period: *period,
        kind: Kind::Import,
    };
    let recorded = claimer.record(&origin, codes)?;
    report.recorded += recorded;
    // Redis may have forgotten the ledger, even if this added nothing to it.
    claimer.raise_mark()?;

    let mut pools = history::pools_of(claimer.ledger.headers());
    drop(claimer);
    pools.extend(
        context
            .open_pools_of(space)?
            .into_iter()
            .map(|pool| pool.keys),
    );
    let some_were_known = recorded < imported.count();
    for pool in pools.into_iter().map(|keys| context.pool_at(keys)) {
        report.removed += pool.purge(|code| imported.has(code))?;
        // Only now, as a reserve could fetch them until they were gone. It can't have codes that
        // we never drew, and it may be all that keeps checkout going.
        if some_were_known || has_lost_codes {
            pool.drop_reserves()?;
        }
    }

    if some_were_known {
        let ledger = archive.contents.ledger(&context.job.format, space);
        record_overlap(context, ledger, &imported, report)?;
    }
    Ok(())
}

/// Records the imported codes that we had drawn too, and reports those that we may have issued.
fn record_overlap(
    context: &JobContext,
    mut ledger: Ledger,
    imported: &Taken,
    report: &mut Report,
) -> Result<()> {
    let history = History::read(&ledger, ledger.read_headers()?, context)?;
    let mut overlap = Vec::new();
    let mut untraced_pools = BTreeSet::new();
    let note = |header: &Header, code: &[u8], state| {
        untraced_pools.extend(history.untraced_pool(header));
        match (&header.origin.kind, state) {
            (Kind::Import, _) => return,
            (_, CodeState::Issued | CodeState::Exported) => report.also_issued.push(text_of(code)),
            (_, CodeState::Uncertain) => report.maybe_also_issued.push(text_of(code)),
            _ => {}
        }
        overlap.push(text_of(code));
    };
    history.find(&mut ledger, |code| imported.has(code), note)?;
    if overlap.is_empty() {
        return Ok(());
    }
    ledger.add_overlap(overlap)?;
    refuse_if_waiting_elsewhere(context, untraced_pools)
}

/// Some of the imported codes were pushed to these pools, and this Redis can't say what became of
/// them. If it serves no pool of the format at all, it is likely not the Redis that has them.
fn refuse_if_waiting_elsewhere(context: &JobContext, pools: BTreeSet<PoolKeys>) -> Result<()> {
    let now = context.clock.now();
    let is_in_use = |keys: &PoolKeys| !context.job.zone.has_ended(keys.period, now);
    match pools.into_iter().find(is_in_use) {
        Some(PoolKeys { list, .. }) if context.open_pools().all()?.is_empty() => {
            let fact = format!("some of the codes were loaded into {list}, which this Redis lacks");
            Err(Error::refused(fact)
                .hint("If they are waiting in another Redis or database, import there.")
                .hint("If this one has been emptied, run `pool refill` first."))
        }
        _ => Ok(()),
    }
}

fn text_of(code: &[u8]) -> String {
    String::from_utf8_lossy(code).into_owned()
}
