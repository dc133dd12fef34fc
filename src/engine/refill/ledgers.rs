//! The ledgers that are in memory. Jobs of one format share theirs, so that they neither keep a
//! copy each nor race one another for its next batch.

use crate::engine::JobContext;
use crate::engine::claim::Claimer;
use crate::engine::draw::Supply;
use crate::error::Result;
use crate::format::{Definition, Space};
use crate::job::Location;
use crate::lock;
use std::sync::{Arc, Mutex, Weak};

/// Locked for one batch at a time.
pub type SharedClaimer = Arc<Mutex<Claimer<Supply>>>;

/// Those of the jobs on one Redis. A ledger stays in memory for as long as any job holds it.
#[derive(Clone, Default)]
pub struct OpenLedgers(Arc<Mutex<Vec<Weak<OpenLedger>>>>);

pub struct OpenLedger {
    archive: Option<Location>,
    format: Definition,
    pub space: Space,
    /// Locked while the ledger is first read, so that others wait for that reading.
    claimer: Mutex<Option<SharedClaimer>>,
}

impl OpenLedgers {
    /// This reads nothing yet.
    pub fn get(&self, context: &JobContext, space: &Space) -> Arc<OpenLedger> {
        let (archive, format) = (&context.job.archive, context.job.format.definition());
        let mut all = lock(&self.0);
        all.retain(|ledger| ledger.strong_count() > 0);
        let known = all.iter().filter_map(Weak::upgrade).find(|ledger| {
            ledger.space.ledger == space.ledger
                && ledger.format == *format
                && ledger.archive == *archive
        });
        known.unwrap_or_else(|| {
            let ledger = Arc::new(OpenLedger {
                archive: archive.clone(),
                format: format.clone(),
                space: space.clone(),
                claimer: Mutex::default(),
            });
            all.push(Arc::downgrade(&ledger));
            ledger
        })
    }
}

impl OpenLedger {
    /// The ledger as it is now, checked against Redis, with room for a draw of `wanted` codes.
    pub fn open(&self, context: &JobContext, wanted: u64) -> Result<SharedClaimer> {
        let mut kept = lock(&self.claimer);
        if let Some(shared) = kept.as_ref() {
            let mut claimer = lock(shared);
            if claimer.archive.is_still_there()? {
                claimer.catch_up()?;
                claimer.make_room(wanted)?;
                return Ok(shared.clone());
            }
        }
        *kept = None;
        Ok(kept.insert(self.read(context, wanted)?).clone())
    }

    /// Does now whatever reading a draw of `wanted` codes would need. If there is none, it leaves
    /// the archive alone, so an idle watcher outlives the archive's outages.
    pub fn read_ahead(&self, context: &JobContext, wanted: u64) -> Result<()> {
        let Some(shared) = lock(&self.claimer).clone() else {
            return self.open(context, wanted).map(drop);
        };
        lock(&shared).follow_mark()?;
        self.grow_for(context, wanted)
    }

    /// If the supply in memory has too few for a draw of `wanted`, reads a larger one. No lock is
    /// held meanwhile, so top-ups go on from what is left of the old one.
    pub fn grow_for(&self, context: &JobContext, wanted: u64) -> Result<()> {
        let shared = lock(&self.claimer).clone();
        if let Some(wanted) = shared.and_then(|shared| lock(&shared).larger_supply_for(wanted)) {
            let restocked = self.read(context, wanted)?;
            *lock(&self.claimer) = Some(restocked);
        }
        Ok(())
    }

    /// Has the next use read the ledger afresh.
    pub fn forget(&self) {
        *lock(&self.claimer) = None;
    }

    fn read(&self, context: &JobContext, wanted: u64) -> Result<SharedClaimer> {
        let archive = context.archive_to_write()?;
        archive.prove_create_if_absent()?;
        let claimer = context.ledger(&archive, &self.space).read_to_draw(wanted)?;
        Ok(Arc::new(Mutex::new(claimer)))
    }
}
