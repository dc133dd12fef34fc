//! Claiming fresh codes, as refills and exports do.

use super::{Claimer, Unread};
use crate::engine::archive::Ledger;
use crate::engine::draw::Supply;
use crate::engine::model::{Claimed, Origin};
use crate::error::{Error, Result};
use crate::format::CompiledFilter;
use crate::text::commas;

impl Unread {
    /// Keeps no more than a draw of about `wanted` codes needs.
    pub fn read_to_draw(self, wanted: u64) -> Result<Claimer<Supply>> {
        self.read(|space, total| Supply::new(space, total, wanted))
    }
}

impl Claimer<Supply> {
    /// Draws and claims up to `count` fresh codes. `None` if the space has no more.
    pub fn draw(
        &mut self,
        origin: &Origin,
        count: usize,
        filter: &CompiledFilter,
    ) -> Result<Option<Claimed>> {
        loop {
            let claimed = self.claim(origin, |ledger, supply| {
                refuse_if_sealed(ledger)?;
                supply.draw(count, filter)
            })?;
            match self.known.successor_for(count as u64) {
                Some(wanted) if claimed.is_none() => self.restock(wanted)?,
                _ => return Ok(claimed),
            }
        }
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
        ))
}
