//! The deliberate way out of a lost, damaged or out-of-date archive.
//!
//! Codes that were drawn and that the archive no longer has could be drawn again. A recovery finds
//! what it can of them: in Redis's lists, in readable batches, and in the user's file of issued
//! codes. A ledger that still misses some is sealed, so that nothing more is drawn from it, unless
//! a person accepts the odds of a repeat.
//!
//! `survey` gathers the facts, with `compare` for what Redis has counted. `assess` turns each ledger's
//! facts into its loss, and `carry_out` writes the result, once a person has seen the [`Plan`].

mod assess;
mod carry_out;
mod compare;
mod survey;

pub use survey::plan;

use super::archive::{Ledger, Salvage};
use super::claim::FoundCodes;
use super::model::{Evidence, Loss, Obstacle};
use super::pools::Marks;
use crate::error::{Error, Result};
use crate::format::Space;
use crate::text::commas;
use serde::Serialize;

#[derive(Serialize)]
pub struct Plan {
    pub archive: String,
    pub creates_archive: bool,
    /// Redis will take this archive in place of the one it knew.
    pub adopts_archive: bool,
    pub ledgers: Vec<Repair>,
    #[serde(skip)]
    basis: Basis,
}

/// The facts that a plan rests on. It is carried out only if they still hold.
struct Basis {
    /// These remember the evidence, in case Redis loses it while a person reads the plan.
    marks: Marks,
    evidence: Evidence,
    /// Of the archive that was there, if it had one.
    archive_id: Option<String>,
    current_ledger: String,
}

/// What will be done to one ledger.
#[derive(Serialize)]
pub struct Repair {
    pub ledger: String,
    /// Its period is over for good, so nothing more is drawn from it anyway.
    pub ended: bool,
    /// Codes in its pools, which go on being issued.
    pub waiting: u64,
    /// Lost codes that were found in the lists, in readable batches or in the user's file.
    pub found: u64,
    /// Those of them that only the file had.
    pub from_file: u64,
    /// How many more codes the file has than were missing.
    pub surplus: u64,
    #[serde(flatten)]
    pub loss: Loss,
    /// If drawing went on, one new code in this many would repeat a missing one.
    pub repeat_one_in: Option<f64>,
    /// The repeats to expect in a pool's worth of new codes.
    pub repeats_per_pool: f64,
    /// Whether to ask the user about the risk: either the shop cannot sell without taking it, or
    /// they have given a file, which is all that can lower it.
    pub needs_decision: bool,
    #[serde(skip)]
    material: Material,
}

/// What a repair is made from.
struct Material {
    space: Space,
    /// Absent if the archive's folder is gone.
    remains: Option<Remains>,
    found: Vec<FoundCodes>,
    /// The codes ever drawn: those that the ledger has, those found, and those missing.
    total: u64,
    /// Neither Redis nor the archive has this ledger's latest state, so they may lack that of others.
    both_went_back: bool,
}

/// What is left of a ledger.
struct Remains {
    /// With its sound beginning read.
    ledger: Ledger,
    salvage: Salvage,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.ledgers.is_empty() && !self.creates_archive && !self.adopts_archive
    }

    /// Refuses a file that fills a gap with what may be ids, or another generator's codes. Once those
    /// were recorded, no corrected file could make up the count.
    pub fn refuse_surplus(&self) -> Result<()> {
        let is_at_risk = |repair: &&Repair| repair.surplus > 0 && !repair.ended;
        let Some(Repair {
            ledger, surplus, ..
        }) = self.ledgers.iter().find(is_at_risk)
        else {
            return Ok(());
        };
        let fact = format!(
            "the file has {} more code(s) of {ledger} than are missing, so nothing was changed",
            commas(*surplus)
        );
        Err(Error::refused(fact)
            .hint("Ids, or codes that Redis never counted, in it or in an earlier file, could hide missing ones.")
            .hint("Take any ids out, but leave in every code that a customer may have.")
            .hint("Refills may draw codes that were never counted, so stop them, and see docs/operations.md#lost-archive.")
            .caused_by(Obstacle::SurplusInFile))
    }

    /// Leaves the ledgers that miss codes open for drawing.
    pub fn accept_risk(&mut self) {
        for repair in self.ledgers.iter_mut().filter(|repair| !repair.ended) {
            repair.loss.sealed = false;
        }
    }

    /// An error if the shop still cannot sell once the plan is carried out.
    pub fn into_result(self) -> Result<()> {
        let stops_sales =
            |repair: &Repair| repair.loss.sealed && repair.needs_decision && repair.waiting == 0;
        let Some(Repair { ledger, .. }) = self.ledgers.into_iter().find(stops_sales) else {
            return Ok(());
        };
        let fact = format!("the ledger {ledger} is sealed, and none of its codes are waiting");
        Err(Error::empty(fact)
            .hint("To sell in its period without risk, use a job of another format.")
            .caused_by(Obstacle::Sealed))
    }
}
