//! What can still be read of a ledger that has a gap or a damaged batch.

use super::Ledger;
use super::batch::{Batch, LARGEST_BATCH};
use crate::entropy;
use crate::error::{ErrorKind, Result};
use crate::format::Codes;

const SET_ASIDE: &str = "_set-aside";

/// The batches after a ledger's sound beginning.
pub struct Salvage {
    /// The codes of those that are whole.
    pub codes: Codes,
    /// At most how many codes the ledger had, going by its files alone.
    pub total: u64,
    /// Every batch that the ledger had when it was read.
    pub files: Vec<super::ledger::File>,
    numbers: Vec<u64>,
}

impl Salvage {
    pub fn last_number(&self) -> u64 {
        self.numbers.last().copied().unwrap_or(0)
    }

    pub fn is_needed(&self) -> bool {
        !self.numbers.is_empty()
    }
}

impl Ledger {
    /// Reads as far as the chain holds, and then whatever is whole, without changing anything.
    pub fn salvage(&mut self, mut visit: impl FnMut(&Codes) -> bool) -> Result<Salvage> {
        let files = self.files()?;
        let sound: Vec<_> = (1..)
            .zip(&files)
            .take_while(|(number, file)| file.0 == *number)
            .map(|(_, file)| *file)
            .collect();
        match self.read_files(&sound, |_, codes| visit(codes)) {
            Err(error) if error.kind() != ErrorKind::Refused => return Err(error),
            _ => {}
        }
        let numbers: Vec<u64> = files
            .iter()
            .map(|file| file.0)
            .filter(|&number| number > self.last_number())
            .collect();
        let mut salvage = Salvage {
            codes: Codes::new(self.space.width()),
            total: self.total(),
            files,
            numbers,
        };
        let mut counted = self.last_number();
        // An interrupted recovery may have set some aside already.
        let folder = format!("{}/{SET_ASIDE}", self.folder);
        let earlier = self
            .archive
            .store
            .list(&folder)?
            .files
            .into_iter()
            .map(|(name, _)| (None, format!("{folder}/{name}")));
        for (number, path) in earlier.chain(
            salvage
                .numbers
                .iter()
                .map(|&number| (Some(number), self.path(number))),
        ) {
            if let Some(Batch { header, codes, .. }) = self.decode(&[path])?.remove(0) {
                salvage.codes.push(codes.bytes());
                if let Some(number) = number {
                    (counted, salvage.total) = (number, salvage.total.max(header.total));
                }
            }
        }
        let unreadable = salvage.numbers.last().map_or(0, |last| last - counted);
        salvage.total = salvage
            .total
            .saturating_add(unreadable.saturating_mul(LARGEST_BATCH as u64));
        Ok(salvage)
    }

    /// Moves the batches after the sound beginning out of the chain. Nothing is deleted.
    pub fn set_aside(&self, salvage: &Salvage) -> Result<()> {
        for &number in &salvage.numbers {
            let to = format!(
                "{}/{SET_ASIDE}/{number:06}-{}",
                self.folder,
                entropy::token()?
            );
            self.archive.store.rename(&self.path(number), &to)?;
        }
        Ok(())
    }
}
