//! Carrying a recovery's plan out. If that is interrupted, refills stay refused and a new recovery
//! finishes the work.

use super::{Material, Plan, Remains, Repair};
use crate::engine::JobContext;
use crate::engine::archive::{Archive, Contents};
use crate::engine::claim::record_recovery;
use crate::engine::model::{Attempt, Evidence, Mark, random_id, short_digest};
use crate::engine::pools::Pool;
use crate::error::{Error, Result};
use crate::format::{Format, Space};
use crate::job::Location;
use crate::period::Period;

impl Plan {
    pub fn carry_out(&mut self, context: &JobContext) -> Result<()> {
        let location = context.archive_location()?;
        let contents = Contents::open(&location)?;
        let _lock = match &contents {
            Some(contents) => contents.lock_for_recovery(&context.job.format)?,
            None => None,
        };
        self.check_archive_is_unchanged(&context.job.format, &location, contents.as_ref())?;
        let blocked = self.block_claims(context)?;
        for repair in self.ledgers.iter().filter(|repair| repair.loss.missing > 0) {
            drop_reserves(context, &repair.material.space)?;
        }

        // The state of the others may be all that shows the current ledger's loss, so it goes first.
        // Those that have ended can wait, as nothing is drawn from them.
        let mut repairs = Vec::from_iter(&mut self.ledgers);
        repairs.sort_by_key(|repair| (repair.ledger != self.basis.current_ledger, repair.ended));
        let archive = Archive::recover(&location, |contents| {
            contents.register(&context.job.format)?;
            for repair in repairs {
                repair.carry_out(context, contents, &blocked)?;
            }
            Ok(())
        })?;

        // Last, so that Redis accepts a new archive only when all its ledgers are repaired.
        let adopted = Evidence {
            archive_id: Some(archive.id),
            ..Evidence::default()
        };
        require_swapped(context.marks.hash.swap(&blocked, &adopted)?)
    }

    /// The plan may have waited long for its answer.
    fn check_archive_is_unchanged(
        &self,
        format: &Format,
        location: &Location,
        contents: Option<&Contents>,
    ) -> Result<()> {
        let archive_id = Archive::open(location)?.map(|archive| archive.id);
        let mut is_unchanged = archive_id == self.basis.archive_id;
        for Material { space, remains, .. } in self.ledgers.iter().map(|repair| &repair.material) {
            let files_now = match contents {
                Some(contents) => contents.ledger(format, space).files()?,
                None => Vec::new(),
            };
            let files_then = remains.iter().flat_map(|remains| &remains.salvage.files);
            is_unchanged &= files_now.iter().eq(files_then);
        }
        if !is_unchanged {
            return Err(out_of_date("the archive has changed since it was made"));
        }
        Ok(())
    }

    /// Marks the ledgers to be repaired as recovering, if their marks are still those that the plan
    /// was made from. A batch that is on its way may yet be published, but no host will push it.
    /// Returns what Redis then holds for them.
    fn block_claims(&self, context: &JobContext) -> Result<Evidence> {
        let planned_on = &self.basis.evidence;
        let mut blocked = Evidence {
            archive_id: planned_on.archive_id.clone(),
            // These still tell which batches the totals have counted.
            trails: planned_on.trails.clone(),
            ..Evidence::default()
        };
        for repair in &self.ledgers {
            let Material { total, remains, .. } = &repair.material;
            let salvaged = remains.iter().flat_map(|remains| &remains.salvage.readable);
            let attempt = Attempt {
                id: random_id()?,
                base: remains
                    .as_ref()
                    .and_then(|remains| remains.ledger.last_digest()),
                salvaged: salvaged
                    .map(|batch| short_digest(&batch.digest).to_owned())
                    .collect(),
                assumed: repair.loss.assumed,
            };
            let mark = Mark::Recovering {
                total: *total,
                attempt: Some(attempt),
            };
            blocked.marks.insert(repair.ledger.clone(), mark);
        }
        let evidence_now = self.basis.marks.restore_and_read_all()?;
        // A new mark on any ledger shows that the archive about to be replaced is still in use.
        let old_archive_is_in_use = self.adopts_archive && evidence_now != *planned_on;
        if old_archive_is_in_use || !context.marks.hash.swap(planned_on, &blocked)? {
            let cause = "another process has drawn or recorded codes since it was made";
            return Err(out_of_date(cause));
        }
        Ok(blocked)
    }
}

impl Repair {
    /// Writes the ledger's new end, and then its mark in place of the one in `blocked`.
    fn carry_out(
        &mut self,
        context: &JobContext,
        contents: &Contents,
        blocked: &Evidence,
    ) -> Result<()> {
        let job = &context.job;
        let Material {
            space,
            remains,
            found,
            ..
        } = &mut self.material;
        let (mut ledger, salvage) = match remains.take() {
            Some(Remains { ledger, salvage }) => (ledger, Some(salvage)),
            None => (contents.ledger(&job.format, space), None),
        };
        let (salvage, clock) = (salvage.as_ref(), &context.clock);
        record_recovery(&mut ledger, salvage, found, self.loss, &job.name, clock)?;

        let mut repaired = Evidence {
            archive_id: blocked.archive_id.clone(),
            ..Evidence::default()
        };
        if let Some(mark) = ledger.mark() {
            repaired.set(&space.ledger, &mark, Some(&ledger.trail().to_string()));
        }
        require_swapped(context.marks.hash.swap(blocked, &repaired)?)
    }
}

/// Missing codes may be in services' reserves. They must not reach customers after the orders have
/// been dumped, or no file could show that they went out.
fn drop_reserves(context: &JobContext, space: &Space) -> Result<()> {
    let mut pools = context.open_pools_of(space)?;
    // Redis may have lost its list of open pools too.
    let own_periods = context.job.unclosed_periods(context.clock.now(), 0);
    let is_of_space = |period: &Period| {
        context
            .job
            .format
            .space(*period)
            .is_ok_and(|own| own.ledger == space.ledger)
    };
    pools.extend(
        own_periods
            .into_iter()
            .filter(is_of_space)
            .map(|period| context.pool(period)),
    );
    pools.iter().try_for_each(Pool::drop_reserves)
}

fn require_swapped(is_swapped: bool) -> Result<()> {
    if is_swapped {
        return Ok(());
    }
    Err(
        Error::unreachable("Redis lost or changed its marks during the recovery")
            .hint("Run `pool recover` again."),
    )
}

fn out_of_date(cause: &str) -> Error {
    Error::refused(format!(
        "the plan is out of date, so nothing was changed: {cause}"
    ))
    .hint("Run `pool recover` again. If another host has the right archive, use that one.")
}
