//! Claiming fresh codes, as refills and exports do.

use super::{Claimer, Unread};
use crate::engine::archive::Ledger;
use crate::engine::draw::Supply;
use crate::engine::model::{Claimed, Codes, Origin, Spent};
use crate::error::{Error, Result};
use crate::format::CompiledFilter;
use crate::text::commas;

impl Unread {
    /// Keeps no more than a draw of about `wanted` codes needs.
    pub fn read_to_draw(self, wanted: u64) -> Result<Claimer<Supply>> {
        self.read(|space, total| Supply::new(space, total, wanted))
    }
}

pub enum Drawn {
    Batch(Claimed),
    SpaceRanOut,
    /// The caller no longer wanted the codes, and none were claimed.
    CalledOff,
}

impl Claimer<Supply> {
    /// Draws and claims up to `count` fresh codes. `is_wanted` is asked before each attempt, as
    /// the one before may have taken long.
    pub fn draw(
        &mut self,
        origin: &Origin,
        count: usize,
        filter: &CompiledFilter,
        is_wanted: impl Fn() -> Result<bool>,
    ) -> Result<Drawn> {
        loop {
            let mut is_called_off = false;
            let claimed = self.claim(origin, |ledger, supply| {
                refuse_if_sealed(ledger)?;
                is_called_off = !is_wanted()?;
                match is_called_off {
                    true => Ok(Codes::new(ledger.space.width())),
                    false => supply.draw(count, filter),
                }
            })?;
            match (claimed, self.larger_supply_for(count as u64)) {
                (Some(claimed), _) => return Ok(Drawn::Batch(claimed)),
                _ if is_called_off => return Ok(Drawn::CalledOff),
                (None, Some(wanted)) => self.restock(wanted)?,
                (None, None) => return Ok(Drawn::SpaceRanOut),
            }
        }
    }

    /// If a draw of `count` would have to read the ledger again: the draw to read it for.
    pub fn larger_supply_for(&self, count: u64) -> Option<u64> {
        self.known.successor_for(count)
    }

    /// Reads the ledger again, for a larger supply.
    fn restock(&mut self, wanted: u64) -> Result<()> {
        let unread = Unread {
            archive: self.archive.clone(),
            ledger: self.ledger.unread(),
            marks: self.marks.clone(),
            clock: self.clock.clone(),
        };
        let restocked = unread.read_to_draw(wanted)?;
        restocked.ledger.verify_mark(self.ledger.mark().as_ref())?;
        *self = restocked;
        Ok(())
    }
}

fn refuse_if_sealed(ledger: &Ledger) -> Result<()> {
    let loss = ledger.loss();
    if !loss.sealed {
        return Ok(());
    }
    let fact = format!("the ledger {} is sealed", ledger.folder);
    let missing = commas(loss.missing);
    Err(Error::refused(fact)
        .hint(format!(
            "{missing} of its codes were lost with the archive, so new codes could repeat them."
        ))
        .hint(
            "`pool recover` shows the odds and the ways on: \
               see docs/operations.md#lost-archive.",
        )
        .caused_by(Spent::Sealed))
}
