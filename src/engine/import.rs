//! Recording codes that were issued elsewhere, so that they are never issued here.

use super::JobContext;
use super::archive::{Archive, Header, Ledger};
use super::console::Progress;
use super::draw::Taken;
use super::history::{Fate, History};
use super::model::{CodeState, Kind, text_of};
use super::stale::set_aside_stale_lists;
use super::tabular::{CodesRead, Found, Origin, Source, Surplus};
use super::withdraw::{refuse_if_waiting_elsewhere, withdraw};
use crate::error::{Error, ErrorKind, Result};
use serde::Serialize;
use std::collections::BTreeSet;

const MAX_REFUSALS_SHOWN: usize = 5;

#[derive(Default, Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub sources: Vec<Origin>,
    /// Distinct codes in the files. These counts leave out the ledgers that were refused.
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
    /// One for each ledger that was refused.
    #[serde(skip)]
    pub refusals: Vec<Error>,
}

pub fn import(context: &JobContext, source: Source<'_>) -> Result<Report> {
    context.require_pooled("import")?;
    // A fault of the file is worth telling even while Redis is away. The purge looks again.
    set_aside_stale_lists(context).ok();
    let read = context.read_codes(source, Surplus::Harmless)?;
    let archive = context.archive_to_write()?;
    let incomplete =
        |error: Error| error.hint("The import is not complete. Running it again is harmless.");
    each_ledger(context, read, |found, report| {
        import_ledger(context, &archive, found, report).map_err(incomplete)
    })
}

/// Says what an import would do, and writes nothing.
pub fn dry_run(context: &JobContext, source: Source<'_>) -> Result<Report> {
    context.require_pooled("import")?;
    let read = context.read_codes(source, Surplus::Harmless)?;
    let archive = context.archive()?;
    let report = each_ledger(context, read, |found, report| {
        let imported = found.distinct()?;
        let mut known = 0;
        if let Some(archive) = &archive {
            let mut ledger = archive.contents.ledger(&context.job.format, &found.space);
            let mark = context.marks.read(&found.space.ledger)?.mark;
            let history = History::read(&ledger, ledger.read_headers()?, context)?;
            history.find(
                &mut ledger,
                |code| imported.has(code),
                |_, fate| {
                    known += 1;
                    report.removed += u64::from(fate.state == CodeState::Waiting);
                    report.note_if_issued(fate);
                },
            )?;
            ledger.verify_mark(mark.as_ref())?;
        }
        report.count(found, &imported, imported.count() - known);
        Ok(())
    })?;
    Ok(Report {
        dry_run: true,
        ..report
    })
}

fn each_ledger(
    context: &JobContext,
    read: CodesRead,
    mut work: impl FnMut(&Found, &mut Report) -> Result<()>,
) -> Result<Report> {
    let mut report = Report {
        sources: read.origins,
        skipped_rows: read.bad_rows,
        left_out: read.left_out,
        ..Report::default()
    };
    let total = read.ledgers.len() as u64;
    for (done, found) in (1..).zip(read.ledgers.into_values()) {
        match work(&found, &mut report) {
            // An old ledger that was deleted must not keep today's codes in the lists.
            Err(error) if error.kind() == ErrorKind::Refused => report.refusals.push(error),
            result => result?,
        }
        context
            .console
            .progress("going through ledgers", Progress::Part { done, total });
    }
    if report.refusals.len() > MAX_REFUSALS_SHOWN {
        let count = report.refusals.len();
        report.refusals.truncate(MAX_REFUSALS_SHOWN);
        report.refusals.push(Error::refused(format!(
            "{count} ledgers were refused in all"
        )));
    }
    Ok(report)
}

impl Report {
    fn count(&mut self, found: &Found, distinct: &Taken, recorded: u64) {
        self.ledgers += 1;
        self.codes += distinct.count();
        self.repeated_rows += found.codes.len() as u64 - distinct.count();
        self.recorded += recorded;
    }

    fn note_if_issued(&mut self, Fate { code, state, .. }: Fate<'_>) {
        match state {
            CodeState::Issued | CodeState::Exported => self.also_issued.push(text_of(code)),
            CodeState::Uncertain => self.maybe_also_issued.push(text_of(code)),
            _ => {}
        }
    }
}

fn import_ledger(
    context: &JobContext,
    archive: &Archive,
    found: &Found,
    report: &mut Report,
) -> Result<()> {
    let imported = found.distinct()?;
    let withdrawn = withdraw(context, archive, found, &imported)?;
    report.count(found, &imported, withdrawn.recorded);
    report.removed += withdrawn.removed.values().sum::<u64>();
    let maybe_lost = withdrawn.maybe_lost.iter().map(|code| text_of(code));
    report.maybe_also_issued.extend(maybe_lost);
    if withdrawn.recorded < imported.count() {
        let ledger = archive.contents.ledger(&context.job.format, &found.space);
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
    let note = |header: &Header, fate: Fate<'_>| {
        untraced_pools.extend(history.untraced_pool(header));
        if !matches!(header.origin.kind, Kind::Import) {
            report.note_if_issued(fate);
            overlap.push(text_of(fate.code));
        }
    };
    history.find(&mut ledger, |code| imported.has(code), note)?;
    if overlap.is_empty() {
        return Ok(());
    }
    ledger.add_overlap(overlap)?;
    refuse_if_waiting_elsewhere(context, untraced_pools)
}
