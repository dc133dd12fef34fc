//! Claiming codes: the one way that they enter a ledger. Redis and the archive verify_mark for each other here.

use crate::engine::archive::{Ledger, Loss, Origin};
use crate::engine::draw::{Sampler, Taken};
use crate::engine::pools::marks::{Mark, Marks, Witness};
use crate::engine::pools::push::Claimed;
use crate::engine::pools::trail::Trail;
use crate::entropy;
use crate::error::{Error, Result};
use crate::format::{Codes, CompiledFilter};
use crate::text::{commas, mebibytes};

/// Each lost race means that another process got on, so this many is not contention but a fault.
const MAX_CLAIM_ATTEMPTS: usize = 500;

pub struct Claimer {
    pub ledger: Ledger,
    sampler: Sampler,
    /// Absent only for an export with no Redis.
    marks: Option<Marks>,
    /// The mark that the ledger was last found to lead through.
    vouched: Option<Mark>,
}

impl Claimer {
    /// Reads and verifies the ledger.
    pub fn new(ledger: Ledger, marks: Option<Marks>) -> Result<Self> {
        let sampler = Sampler::new(Taken::new(ledger.space.clone()));
        let mut claimer = Self {
            ledger,
            sampler,
            marks,
            vouched: None,
        };
        claimer.catch_up()?;
        Ok(claimer)
    }

    pub fn taken(&self) -> &Taken {
        &self.sampler.taken
    }

    pub fn space_left(&self) -> u64 {
        self.ledger.space.left(self.ledger.total())
    }

    /// Reads what others have claimed since.
    pub fn catch_up(&mut self) -> Result<()> {
        // The mark comes first. A batch is published before it is marked, so a later listing has it.
        let witness = self
            .marks
            .as_ref()
            .map(|marks| marks.read(&self.ledger.space.ledger))
            .transpose()?;
        self.accept(witness.unwrap_or_default())
    }

    fn accept(&mut self, witness: Witness) -> Result<()> {
        self.ledger
            .archive()
            .expect_id(witness.archive.as_deref())?;
        if witness.on_demand {
            return Err(Error::refused(format!("this Redis already issues the codes of {} on demand", self.ledger.folder))
                .hint("The archive does not know those codes, so it could repeat them. Change modes from a later period."));
        }
        if let Some(mark) = &witness.mark {
            self.make_room(mark.total.saturating_sub(self.ledger.total()))?;
        }
        self.ledger
            .read_new(|_, codes| self.sampler.taken.take_all(codes))?;
        self.ledger.verify_mark(witness.mark.as_ref())?;
        self.vouched = witness.mark;
        Ok(())
    }

    /// Sets memory aside for `more` codes, or refuses with an estimate.
    pub fn make_room(&mut self, more: u64) -> Result<()> {
        let needed = self.sampler.taken.bytes_for(more);
        if let Some(limit) = memory_limit().filter(|&limit| needed > limit) {
            let (codes, ledger) = (commas(self.taken().count() + more), &self.ledger.folder);
            let (needed, limit) = (mebibytes(needed), mebibytes(limit));
            return Err(Error::input(format!(
                "{codes} codes in {ledger} need about {needed} of memory, and this host has {limit}"
            ))
            .hint("Ask for fewer, use a larger host, or use a dated format, whose ledgers start afresh."));
        }
        self.sampler.taken.reserve(more);
        Ok(())
    }

    /// Draws and claims `count` fresh codes, or as many as are left, which may be none.
    pub fn draw(
        &mut self,
        origin: &Origin,
        count: usize,
        filter: &CompiledFilter,
    ) -> Result<Option<Claimed>> {
        let mut rng = entropy::rng()?;
        self.claim(origin, |ledger, sampler| match ledger.loss() {
            Loss { missing, sealed: true, .. } => {
                Err(Error::refused(format!("the ledger {} is sealed", ledger.folder))
                    .hint(format!(
                        "{} of its codes were lost with the archive, so new codes could repeat them.",
                        commas(missing)
                    ))
                    .hint(
                        "`pool recover` shows the odds and the ways on: see docs/operations.md#lost-archive.",
                    ))
            }
            _ => sampler.draw(count, filter, &mut rng),
        })
    }

    /// Claims those of a batch's worth of codes that the ledger lacks. Returns how many.
    pub fn record(&mut self, origin: &Origin, codes: &[u8]) -> Result<u64> {
        let width = self.ledger.space.width();
        let claimed = self.claim(origin, |_, sampler| {
            Ok(sampler.taken.take_free(codes.chunks_exact(width)))
        })?;
        Ok(claimed.map_or(0, |claimed| claimed.codes.len() as u64))
    }

    fn claim(
        &mut self,
        origin: &Origin,
        mut take: impl FnMut(&Ledger, &mut Sampler) -> Result<Codes>,
    ) -> Result<Option<Claimed>> {
        for _ in 0..MAX_CLAIM_ATTEMPTS {
            let codes = take(&self.ledger, &mut self.sampler)?;
            if codes.is_empty() {
                return Ok(None);
            }
            match self.ledger.publish(origin, &codes) {
                Ok(Some(batch)) => {
                    return self.raise_mark().map(|()| Some(Claimed { batch, codes }));
                }
                // If a failed write did land, catching up reads it like anyone else's.
                lost => {
                    self.sampler.release(&codes);
                    lost?;
                    self.catch_up()?;
                }
            }
        }
        Err(self.crowded())
    }

    /// Tells Redis of our last batch. A mark moves only from one that we have verified, so two
    /// copies of an archive cannot both go on.
    pub fn raise_mark(&mut self) -> Result<()> {
        for _ in 0..MAX_CLAIM_ATTEMPTS {
            let (Some(marks), Some(last)) = (
                &self.marks,
                self.ledger
                    .mark()
                    .filter(|last| self.vouched.as_ref() != Some(last)),
            ) else {
                return Ok(());
            };
            let witness = marks.raise(
                &self.ledger.archive().id,
                &self.ledger.space.ledger,
                self.vouched.as_ref(),
                &last,
                &Trail::of(self.ledger.digests()),
            )?;
            if witness.mark.as_ref() == Some(&last) {
                self.vouched = witness.mark;
                return Ok(());
            }
            self.accept(witness)?;
        }
        Err(self.crowded())
    }

    fn crowded(&self) -> Error {
        Error::unreachable(format!(
            "{MAX_CLAIM_ATTEMPTS} claims in a row on {} went to other processes",
            self.ledger.folder
        ))
        .hint("Run fewer refills, imports and exports at once.")
    }
}

/// The memory of the host or of its container, where Linux tells.
fn memory_limit() -> Option<u64> {
    let number = |path, word: usize| {
        std::fs::read_to_string(path)
            .ok()?
            .split_whitespace()
            .nth(word)?
            .parse::<u64>()
            .ok()
    };
    let host = number("/proc/meminfo", 1).map(|kibibytes| kibibytes * 1024);
    host.into_iter()
        .chain(number("/sys/fs/cgroup/memory.max", 0))
        .min()
}
