//! Checking each ledger of a format against Redis.

use super::Report;
use super::lists::{self, List};
use crate::engine::JobContext;
use crate::engine::archive::Archive;
use crate::engine::claim::Unread;
use crate::engine::console::Progress;
use crate::engine::pools::{Marks, OpenPools, Pool};
use crate::engine::threads::side_by_side;
use crate::error::Result;
use crate::format::{Format, Space};
use crate::lock;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

/// Reading a small ledger is mostly waiting for the store.
const LEDGERS_AT_ONCE: usize = 16;
/// Ledgers with more codes than this take turns, as each is held in memory.
const LARGE_LEDGER: u64 = 500_000;

/// `jobs` are one or more that have this archive and one Redis.
pub fn check_ledgers(
    jobs: &[&JobContext],
    archive: &Archive,
    format: &Format,
    report: &mut Report,
) -> Result<()> {
    let has_format = |context: &&JobContext| context.job.format.name() == format.name();
    let own_jobs: Vec<_> = jobs.iter().copied().filter(has_format).collect();
    let context = own_jobs.first().unwrap_or(&jobs[0]);
    let checker = Checker {
        context,
        own_jobs: &own_jobs,
        archive,
        format,
        marks: Marks::new(&context.redis, format.name()),
        turn_for_large: Mutex::default(),
    };
    let ledgers: Vec<_> = checker.pools_by_ledger()?.into_iter().collect();
    let total = ledgers.len() as u64;
    let mut done = 0;
    for group in ledgers.chunks(LEDGERS_AT_ONCE) {
        let parts = side_by_side(group, |(name, pools)| checker.report_on(name, pools));
        for part in parts {
            report.add(part?);
        }
        done += group.len() as u64;
        context
            .console
            .progress("checking ledgers", Progress::Part { done, total });
    }
    Ok(())
}

struct Checker<'a> {
    context: &'a JobContext,
    /// Those of the format. Their pools are checked even if the list of open pools is lost.
    own_jobs: &'a [&'a JobContext],
    archive: &'a Archive,
    format: &'a Format,
    /// Another job's format may be served by another Redis. This one then has no marks of it.
    marks: Marks,
    turn_for_large: Mutex<()>,
}

impl Checker<'_> {
    /// Every ledger that the archive has or should have, with its open pools.
    fn pools_by_ledger(&self) -> Result<BTreeMap<String, Vec<Pool>>> {
        let Self {
            context, format, ..
        } = *self;
        let (job, now) = (&context.job, context.clock.now());
        let open = OpenPools::new(&context.redis, format.name(), &job.zone).all()?;
        let mut pools: BTreeSet<_> = open.into_iter().map(|pool| pool.keys).collect();
        for own in self.own_jobs {
            let horizon = own.job.horizon(now)?;
            pools.extend(horizon.into_iter().map(|period| own.pool(period).keys));
        }

        let mut names = self.archive.contents.ledger_names(format.name())?;
        // An ended period's ledger may have been deleted on purpose, if its date never recurs.
        let is_needed = |name: &String| {
            format.recurs()
                || name
                    .parse()
                    .is_ok_and(|period| !job.zone.has_ended(period, now))
        };
        names.extend(
            self.marks
                .restore_and_read_all()?
                .marks
                .into_keys()
                .filter(is_needed),
        );

        let mut ledgers: BTreeMap<_, _> =
            names.into_iter().map(|name| (name, Vec::new())).collect();
        for keys in pools {
            if let Ok(space) = format.space(keys.period) {
                ledgers
                    .entry(space.ledger)
                    .or_default()
                    .push(context.pool_at(keys));
            }
        }
        Ok(ledgers)
    }

    fn report_on(&self, name: &str, pools: &[Pool]) -> Result<Report> {
        let mut report = Report::default();
        match self.format.space_named(name) {
            Some(space) => {
                let result = self.check_ledger(&space, pools, &mut report);
                report.note_refusal(result)?;
            }
            None => report.warn(
                format!("{}/{name} is no ledger of its format", self.format.name()),
                "Move it out of the archive.",
            ),
        }
        Ok(report)
    }

    fn check_ledger(&self, space: &Space, pools: &[Pool], report: &mut Report) -> Result<()> {
        let unread = self.archive.contents.ledger(self.format, space);
        let witness = self.marks.read(&space.ledger)?;
        if witness.issues_on_demand && unread.read_headers()?.is_empty() {
            return Ok(());
        }
        let total = match witness.mark {
            Some(mark) => mark.total(),
            None => unread.estimate_total()?,
        };
        let _turn = (total > LARGE_LEDGER).then(|| lock(&self.turn_for_large));
        // The lists come first. A code is claimed before it is pushed, so the ledger then has it.
        let lists = pools.iter().map(|pool| List::read(pool, space, report));
        let lists = lists.collect::<Result<Vec<_>>>()?;

        let marks = Some(self.marks.clone());
        let unread = Unread::new(self.archive, self.format, space, marks, &self.context.clock);
        let claimer = unread.read_whole(0)?;
        let ledger = &claimer.ledger;
        report.ledgers += u64::from(ledger.batch_count() > 0);
        report.batches += ledger.batch_count();
        report.codes += claimer.taken().count();
        if ledger.loss().sealed && (self.format.recurs() || !pools.is_empty()) {
            report.warn(
                format!("{} is sealed, so it cannot be refilled", ledger.folder),
                "See docs/operations.md#lost-archive.",
            );
        }

        let waiting = lists::check_against_ledger(&lists, claimer.taken(), report)?;
        if waiting.count() > 0 {
            lists::check_none_is_spent(ledger, &waiting, pools, report)?;
        }
        Ok(())
    }
}
