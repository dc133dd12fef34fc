//! Claiming codes: the only way that they enter a ledger.
//!
//! A claim publishes a batch in the archive, and then moves the ledger's mark in Redis. The first
//! step keeps apart two processes on one archive. The second keeps apart two copies of an archive.

mod drawing;

pub use drawing::Drawn;

use crate::clock::Clock;
use crate::engine::archive::{Archive, Ledger, MAX_BATCH, Salvage};
use crate::engine::draw::{Known, Taken};
use crate::engine::model::{Claimed, Codes, Kind, Loss, Mark, Origin};
use crate::engine::pools::{Marks, Witness};
use crate::error::{Error, Result};
use crate::format::{Format, Space};
use crate::period::Period;

/// Each lost race means that another process got on, so this many is not contention but a fault.
const MAX_CLAIM_ATTEMPTS: usize = 500;

/// A ledger that has been read, and found to agree with Redis. `K` is what it keeps of the codes.
pub struct Claimer<K> {
    pub archive: Archive,
    pub ledger: Ledger,
    known: K,
    /// Absent only for an export with no Redis.
    marks: Option<Marks>,
    /// The last mark in Redis that the ledger was found to lead through.
    verified_mark: Option<Mark>,
    clock: Clock,
}

/// A ledger that has not been read yet, and the marks to check it against.
pub struct Unread {
    archive: Archive,
    ledger: Ledger,
    marks: Option<Marks>,
    clock: Clock,
}

impl Unread {
    pub fn new(
        archive: &Archive,
        format: &Format,
        space: &Space,
        marks: Option<Marks>,
        clock: &Clock,
    ) -> Self {
        Self {
            archive: archive.clone(),
            ledger: archive.contents.ledger(format, space),
            marks,
            clock: clock.clone(),
        }
    }

    /// Keeps every code, with room for `more`.
    pub fn read_whole(self, more: u64) -> Result<Claimer<Taken>> {
        self.read(|space, total| {
            let mut taken = Taken::new(space.clone());
            taken.make_room(total + more)?;
            Ok(taken)
        })
    }

    /// `prepare` is told about how many codes there are to learn.
    fn read<K: Known>(self, prepare: impl FnOnce(&Space, u64) -> Result<K>) -> Result<Claimer<K>> {
        let witness = read_witness(self.marks.as_ref(), &self.ledger)?;
        let total = match &witness.mark {
            Some(mark) => mark.total(),
            None => self.ledger.estimate_total()?,
        };
        let mut claimer = Claimer {
            known: prepare(&self.ledger.space, total)?,
            archive: self.archive,
            ledger: self.ledger,
            marks: self.marks,
            verified_mark: None,
            clock: self.clock,
        };
        claimer.catch_up_with(witness)?;
        Ok(claimer)
    }
}

fn read_witness(marks: Option<&Marks>, ledger: &Ledger) -> Result<Witness> {
    match marks {
        Some(marks) => marks.read(&ledger.space.ledger),
        None => Ok(Witness::default()),
    }
}

impl Claimer<Taken> {
    /// Every code of the ledger.
    pub fn taken(&self) -> &Taken {
        &self.known
    }

    /// Claims those of the given codes that the ledger lacks. Returns how many.
    pub fn record(&mut self, origin: &Origin, codes: &Codes) -> Result<u64> {
        let mut recorded = 0;
        for batch in codes.bytes().chunks(MAX_BATCH * codes.width()) {
            let claimed = self.claim(origin, |_, taken| {
                Ok(taken.take_free(batch.chunks_exact(codes.width())))
            })?;
            recorded += claimed.map_or(0, |claimed| claimed.codes.len() as u64);
        }
        Ok(recorded)
    }
}

impl<K: Known> Claimer<K> {
    pub fn space_left(&self) -> u64 {
        self.ledger.space.left(self.ledger.total())
    }

    /// Reads what others have claimed since, and checks the ledger against Redis again.
    pub fn catch_up(&mut self) -> Result<()> {
        self.catch_up_with(read_witness(self.marks.as_ref(), &self.ledger)?)
    }

    /// As [`Self::catch_up`], but it leaves the archive alone if Redis tells of nothing new.
    pub fn follow_mark(&mut self) -> Result<()> {
        let witness = read_witness(self.marks.as_ref(), &self.ledger)?;
        if witness.mark == self.verified_mark {
            return self.archive.expect_id(witness.archive_id.as_deref());
        }
        self.catch_up_with(witness)
    }

    fn catch_up_with(&mut self, witness: Witness) -> Result<()> {
        self.archive.expect_id(witness.archive_id.as_deref())?;
        if witness.issues_on_demand {
            let folder = &self.ledger.folder;
            return Err(Error::refused(format!(
                "this Redis already issues the codes of {folder} on demand"
            ))
            .hint("The archive does not know those codes, so it could repeat them.")
            .hint("Change modes from a later period."));
        }
        if let Some(mark) = &witness.mark {
            self.make_room(mark.total().saturating_sub(self.ledger.total()))?;
        }
        self.ledger.read_new(|_, codes| self.known.learn(codes))?;
        self.ledger.verify_mark(witness.mark.as_ref())?;
        self.verified_mark = witness.mark;
        Ok(())
    }

    /// Sets memory aside for `more` codes, or refuses with an estimate.
    pub fn make_room(&mut self, more: u64) -> Result<()> {
        self.known.make_room(more)
    }

    /// `choose` takes codes that the ledger lacks. It is asked again after each lost race.
    fn claim(
        &mut self,
        origin: &Origin,
        mut choose: impl FnMut(&Ledger, &mut K) -> Result<Codes>,
    ) -> Result<Option<Claimed>> {
        for _ in 0..MAX_CLAIM_ATTEMPTS {
            let codes = choose(&self.ledger, &mut self.known)?;
            if codes.is_empty() {
                return Ok(None);
            }
            let published = self.ledger.publish(origin, &codes, self.clock.now());
            if let Ok(Some(batch_id)) = published {
                self.raise_mark()?;
                return Ok(Some(Claimed { batch_id, codes }));
            }
            // If a failed write did land, catching up reads it like anyone else's batch.
            self.known.release(&codes);
            published?;
            self.catch_up()?;
        }
        Err(self.too_crowded())
    }

    /// Tells Redis of our last batch. The mark moves only from one that we have verified, so two
    /// copies of an archive cannot both go on.
    pub fn raise_mark(&mut self) -> Result<()> {
        let Some(marks) = self.marks.clone() else {
            return Ok(());
        };
        for _ in 0..MAX_CLAIM_ATTEMPTS {
            let own_mark = match self.ledger.mark() {
                Some(mark) if self.verified_mark.as_ref() != Some(&mark) => mark,
                _ => return Ok(()),
            };
            let witness = marks.raise(
                &self.archive.id,
                &self.ledger.space.ledger,
                self.verified_mark.as_ref(),
                &own_mark,
                &self.ledger.trail(),
            )?;
            if witness.mark.as_ref() == Some(&own_mark) && !witness.issues_on_demand {
                self.verified_mark = witness.mark;
                return Ok(());
            }
            // Someone else moved it. If they used another copy of the archive, this refuses.
            self.catch_up_with(witness)?;
        }
        Err(self.too_crowded())
    }

    fn too_crowded(&self) -> Error {
        Error::unreachable(format!(
            "{MAX_CLAIM_ATTEMPTS} claims in a row on {} went to other processes",
            self.ledger.folder
        ))
        .hint("Run fewer refills, imports and exports at once.")
    }
}

/// Lost codes that a recovery has found again in one place.
pub struct FoundCodes {
    pub job: String,
    pub period: Option<Period>,
    pub codes: Codes,
}

/// Rewrites the end of a ledger whose mark is [`Mark::Recovering`]: it sets the broken tail aside,
/// and appends the codes that were found, and then an empty batch that states `loss`.
///
/// `ledger` has read its sound beginning, and `found` has no code of that.
pub fn record_recovery(
    ledger: &mut Ledger,
    salvage: Option<&Salvage>,
    found: &[FoundCodes],
    loss: Loss,
    job: &str,
    clock: &Clock,
) -> Result<()> {
    let mut rest_of_tail = match salvage {
        Some(salvage) => ledger.clear_tail(salvage)?,
        None => None,
    };
    let width = ledger.space.width();
    let mut append = |job: &str, period, codes: &Codes, loss| {
        let origin = Origin {
            job: job.to_owned(),
            period,
            kind: Kind::Recovered(loss),
        };
        match ledger.publish(&origin, codes, clock.now())? {
            Some(_) => rest_of_tail
                .take()
                .map_or(Ok(()), |number| ledger.finish_clearing(number)),
            None => Err(Error::unreachable(format!(
                "another process wrote to the ledger {} meanwhile",
                ledger.space.ledger
            ))
            .hint("Run `pool recover` again.")),
        }
    };
    // Each batch counts the codes still to come as missing, and seals the ledger. So if this is
    // interrupted, the ledger's total is still right and nothing is drawn.
    let mut to_come: u64 = found.iter().map(|lot| lot.codes.len() as u64).sum();
    for lot in found {
        for bytes in lot.codes.bytes().chunks(MAX_BATCH * width) {
            let mut batch = Codes::new(width);
            batch.push(bytes);
            to_come -= batch.len() as u64;
            let loss_so_far = Loss {
                missing: loss.missing + to_come,
                assumed: loss.assumed,
                sealed: true,
            };
            append(&lot.job, lot.period, &batch, loss_so_far)?;
        }
    }
    append(job, None, &Codes::new(width), loss)
}
