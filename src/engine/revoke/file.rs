//! Revoking the codes in a file, whatever has become of them.

use super::{Report, Revocation, Tally, Writer};
use crate::engine::JobContext;
use crate::engine::archive::{Archive, Header, Ledger};
use crate::engine::draw::Taken;
use crate::engine::history::{Fate, History};
use crate::engine::model::{Amendment, CodeState, Selection};
use crate::engine::pools::Pool;
use crate::engine::refill::{self, OpenLedgers, Reload};
use crate::engine::stale::set_aside_stale_lists;
use crate::engine::tabular::{Found, Origin, Source, Surplus};
use crate::engine::withdraw::{refuse_if_waiting_elsewhere, withdraw};
use crate::error::Result;
use crate::text::commas;
use std::collections::BTreeSet;

pub struct RevokeFile {
    archive: Option<Archive>,
    ledgers: Vec<Found>,
    pub origins: Vec<Origin>,
}

impl RevokeFile {
    pub fn new(context: &JobContext, source: Source<'_>) -> Result<Self> {
        set_aside_stale_lists(context).ok();
        let read = context.read_codes(source, Surplus::Harmful)?;
        Ok(Self {
            archive: context.archive()?,
            ledgers: read.ledgers.into_values().collect(),
            origins: read.origins,
        })
    }
}

/// Counts the codes into the tally. Returns those that the ledger has and that are not yet revoked.
fn survey(
    context: &JobContext,
    ledger: &mut Ledger,
    codes: &Taken,
    tally: &mut Tally,
) -> Result<Selection> {
    let history = History::read(ledger, ledger.read_headers()?, context)?;
    let overlaps = ledger.overlaps()?;
    let (mut fresh, mut untraced) = (Selection::default(), BTreeSet::new());
    let (mut known, mut already_revoked) = (0, 0);
    let note = |header: &Header, fate: Fate<'_>| {
        known += 1;
        untraced.extend(history.untraced_pool(header));
        match fate.is_revoked {
            true => already_revoked += 1,
            false => fresh.add(&header.id, fate.row..fate.row + 1),
        }
        // What has just been taken out of a list is not recorded as revoked yet.
        let revoked = Fate {
            is_revoked: true,
            ..fate
        };
        match revoked.state_given(header, &overlaps) {
            CodeState::Issued => tally.issued += 1,
            CodeState::Uncertain => tally.uncertain += 1,
            CodeState::Exported => tally.exported += 1,
            CodeState::Imported => tally.from_elsewhere += 1,
            _ => {}
        }
    };
    history.find(ledger, |code| codes.has(code), note)?;
    refuse_if_waiting_elsewhere(context, untraced)?;
    tally.from_elsewhere += codes.count() - known;
    tally.already_revoked += already_revoked;
    tally.revoked += codes.count() - already_revoked;
    Ok(fresh)
}

/// For each of the job's pools that the codes may be waiting in.
fn prepare_reloads(context: &JobContext, found: &Found) -> Result<Vec<(Pool, Reload)>> {
    let (job, now) = (&context.job, context.clock.now());
    let ledgers = OpenLedgers::default();
    let mut pools = context.open_pools_of(&found.space)?;
    pools.retain(|pool| pool.keys.job == job.name && !job.zone.has_ended(pool.period(), now));
    let prepare = |pool: Pool| Reload::prepare(context, &pool, &ledgers).map(|ready| (pool, ready));
    pools.into_iter().map(prepare).collect()
}

impl Revocation for RevokeFile {
    fn preview(&self, context: &JobContext) -> Result<Tally> {
        let mut tally = Tally::default();
        for found in &self.ledgers {
            let codes = found.distinct()?;
            let Some(archive) = &self.archive else {
                tally.revoked += codes.count();
                tally.from_elsewhere += codes.count();
                continue;
            };
            let mut ledger = archive.contents.ledger(&context.job.format, &found.space);
            survey(context, &mut ledger, &codes, &mut tally)?;
        }
        Ok(tally)
    }

    fn carry_out(&self, context: &JobContext) -> Result<Report> {
        let archive = context.archive_to_write()?;
        let (mut tally, mut refilled) = (Tally::default(), refill::Report::default());
        for found in &self.ledgers {
            let codes = found.distinct()?;
            let reloads = prepare_reloads(context, found)?;
            // Those that were never drawn are recorded too, or an honest customer could yet get one.
            let removed = withdraw(context, &archive, found, &codes)?.removed;
            for (pool, reload) in reloads {
                // An earlier run may have emptied it, and got no further.
                let is_low = pool.summary()?.waiting() < context.job.low_water();
                if is_low || removed.contains_key(&pool.keys) {
                    reload.run(&mut refilled);
                }
            }
            for (keys, count) in removed
                .iter()
                .filter(|(keys, _)| keys.job != context.job.name)
            {
                context.console.insist(&format!(
                    "{} code(s) were taken out of {}, which is another job's\n  Refill that job.",
                    commas(*count),
                    keys.list
                ));
            }
            let mut ledger = archive.contents.ledger(&context.job.format, &found.space);
            let fresh = survey(context, &mut ledger, &codes, &mut tally)?;
            if !fresh.is_empty() {
                ledger.amend(&Amendment::Revoked(fresh))?;
            }
        }
        Ok(Report::new(tally, refilled))
    }

    fn write_codes(&self, _: &JobContext, write: Writer<'_>) -> Result<()> {
        self.ledgers.iter().try_for_each(|found| {
            write(&Taken::new(found.space.clone()).take_free(found.codes.iter()))
        })
    }
}
