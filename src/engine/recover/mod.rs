//! The deliberate way out of a lost, damaged or out-of-date archive.
//!
//! Codes that were drawn and that the archive no longer has could be drawn again. A recovery finds
//! what it can of them: in Redis's lists, in readable batches, and in the user's file of issued
//! codes. A ledger that still misses some is sealed, so that nothing more is drawn from it, unless
//! a person accepts the odds of a repeat.
//!
//! `survey` gathers the facts, `assess` turns each ledger's facts into its loss, and `carry_out`
//! writes the result, once a person has seen the [`Plan`].

mod assess;
mod carry_out;
mod survey;

pub use survey::plan;

use super::archive::{Ledger, Salvage};
use super::claim::FoundCodes;
use super::model::{Evidence, Loss, Obstacle};
use super::pools::Marks;
use crate::error::{Error, Result};
use crate::format::Space;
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
    /// How many more codes the file has than are missing, which shows that it can't be trusted.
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
    /// The file's codes come last.
    found: Vec<FoundCodes>,
    /// The codes of a file with a surplus. Were they recorded, no corrected file could make up the
    /// count, so that waits until the user accepts the risk.
    held_back: Option<FoundCodes>,
    /// The codes of the ledger's sound beginning.
    kept: u64,
}

/// What is left of a ledger.
struct Remains {
    /// With its sound beginning read.
    ledger: Ledger,
    salvage: Salvage,
}

impl Repair {
    /// The codes ever drawn: those that the ledger keeps, those found, and those missing.
    fn total(&self) -> u64 {
        self.material.kept + self.found + self.loss.missing
    }

    fn hold_file_back(&mut self) {
        self.material.held_back = self.material.found.pop();
        self.found -= self.from_file;
        self.from_file = 0;
    }

    /// Takes the user's word that a file with a surplus has all the missing codes.
    fn trust_file(&mut self) {
        let Some(file) = self.material.held_back.take() else {
            return;
        };
        self.from_file = file.codes.len() as u64;
        self.found += self.from_file;
        self.material.found.push(file);
        self.loss.missing = 0;
    }
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.ledgers.is_empty() && !self.creates_archive && !self.adopts_archive
    }

    /// Leaves the ledgers that miss codes open for drawing.
    pub fn accept_risk(&mut self) {
        for repair in self.ledgers.iter_mut().filter(|repair| !repair.ended) {
            repair.loss.sealed = false;
            repair.trust_file();
        }
    }

    /// An error if the shop still cannot sell once the plan is carried out.
    pub fn into_result(self) -> Result<()> {
        let stops_sales =
            |repair: &Repair| repair.loss.sealed && repair.needs_decision && repair.waiting == 0;
        let Some(repair) = self.ledgers.into_iter().find(stops_sales) else {
            return Ok(());
        };
        let ledger = repair.ledger;
        let fact = format!("the ledger {ledger} is sealed, and none of its codes are waiting");
        let obstacle = match repair.surplus {
            0 => Obstacle::Sealed,
            _ => Obstacle::SurplusInFile,
        };
        Err(Error::empty(fact)
            .hint("To sell in its period without risk, use a job of another format.")
            .caused_by(obstacle))
    }
}
