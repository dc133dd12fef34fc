//! What can still be read of a ledger that has a gap or a damaged batch.

use super::batch::Batch;
use super::ledger::{BatchFile, before_gap};
use super::{Ledger, MAX_BATCH};
use crate::engine::model::{Codes, Kind, random_id};
use crate::error::{ErrorKind, Result};

const SET_ASIDE: &str = "_set-aside";

/// What a ledger holds beyond its sound beginning, which is the part whose chain of digests holds.
pub struct Salvage {
    /// Every batch that the ledger had when it was read, sound or not.
    pub files: Vec<BatchFile>,
    /// The codes of the undamaged batches that earlier recoveries have set aside.
    pub set_aside: Codes,
    /// The batches of the broken tail that are undamaged in themselves.
    pub readable: Vec<Batch>,
    pub broken_tail: Option<BrokenTail>,
}

/// The batches from the first gap or damaged one on.
#[derive(Clone, Copy, Debug)]
pub struct BrokenTail {
    pub last_number: u64,
    /// The highest number whose batch is damaged or gone.
    pub last_unreadable: Option<u64>,
    /// A file has another number than its batch, as after [`Ledger::clear_tail`].
    pub has_moved_batch: bool,
    /// How many codes were drawn, as far as the readable batches say.
    pub stated_total: u64,
    /// An earlier recovery had to guess at a part of that.
    pub assumed: bool,
    /// At most how many codes the batches after the last readable one held.
    pub most_unstated: u64,
}

impl Ledger {
    /// Reads the sound beginning into this ledger, as [`Self::read_new`] would, and then whatever
    /// else is readable. It changes no file.
    pub fn salvage(&mut self, mut accept: impl FnMut(&Codes) -> bool) -> Result<Salvage> {
        let files = self.files()?;
        match self.read_files(before_gap(&files), |_, codes| accept(codes)) {
            // A refusal only shows where the sound beginning ends.
            Err(error) if error.kind() != ErrorKind::Refused => return Err(error),
            _ => {}
        }

        let mut readable = Vec::new();
        let broken_tail = self.read_tail(&files, &mut readable)?;
        Ok(Salvage {
            files,
            set_aside: self.read_set_aside()?,
            readable,
            broken_tail,
        })
    }

    /// False if its first batch is missing or damaged.
    pub fn was_begun_by_a_recovery(&self) -> Result<bool> {
        let first = self.decode(&[self.path(1)])?.remove(0);
        Ok(first.is_some_and(|batch| matches!(batch.header.origin.kind, Kind::Recovered(_))))
    }

    /// An interrupted recovery may have set batches aside and not recorded their codes yet.
    fn read_set_aside(&self) -> Result<Codes> {
        let mut codes = Codes::new(self.space.width());
        let folder = format!("{}/{SET_ASIDE}", self.folder);
        for (name, _) in self.store.list(&folder)?.files {
            if let Some(batch) = self.decode(&[format!("{folder}/{name}")])?.remove(0) {
                codes.push(batch.codes.bytes());
            }
        }
        Ok(codes)
    }

    fn read_tail(
        &self,
        files: &[BatchFile],
        readable: &mut Vec<Batch>,
    ) -> Result<Option<BrokenTail>> {
        let files = self.tail(files);
        let Some(last) = files.last() else {
            return Ok(None);
        };
        let (mut last_readable, mut last_gap) = (self.batch_count(), None);
        let (mut stated_total, mut loss) = (self.total(), self.loss());
        let mut has_moved_batch = false;
        for file in &files {
            let Some(batch) = self.decode(&[self.path(file.number)])?.remove(0) else {
                continue;
            };
            if file.number > last_readable + 1 {
                last_gap = Some(file.number - 1);
            }
            last_readable = file.number;
            has_moved_batch |= batch.header.number != file.number;
            // Each batch states how many codes were recorded up to it. Those that an earlier
            // recovery could not find come on top.
            if let Kind::Recovered(stated) = batch.header.origin.kind {
                loss = stated;
            }
            stated_total = stated_total.max(batch.header.recorded_total + loss.missing);
            readable.push(batch);
        }
        let unreadable_at_end = last.number - last_readable;
        Ok(Some(BrokenTail {
            last_number: last.number,
            last_unreadable: (unreadable_at_end > 0).then_some(last.number).or(last_gap),
            has_moved_batch,
            stated_total,
            assumed: loss.assumed,
            most_unstated: unreadable_at_end.saturating_mul(MAX_BATCH as u64),
        }))
    }

    /// Makes room for the next batch by setting the broken tail aside. Its last file only moves up,
    /// and its number is returned: the gap keeps the ledger refused until a batch states the loss.
    /// Only `claim` may call this.
    pub fn clear_tail(&self, salvage: &Salvage) -> Result<Option<u64>> {
        let mut tail = self.tail(&salvage.files);
        let Some(last) = tail.pop() else {
            return Ok(None);
        };
        let moved_to = last.number.saturating_add(2);
        self.store
            .rename(&self.path(last.number), &self.path(moved_to))?;
        for BatchFile { number, .. } in tail {
            self.move_out_of_chain(number)?;
        }
        Ok(Some(moved_to))
    }

    /// Sets aside the file that [`Self::clear_tail`] left. Only `claim` may call this.
    pub fn finish_clearing(&self, number: u64) -> Result<()> {
        self.move_out_of_chain(number)
    }

    /// Nothing is deleted.
    fn move_out_of_chain(&self, number: u64) -> Result<()> {
        let to = format!("{}/{SET_ASIDE}/{number:06}-{}", self.folder, random_id()?);
        self.store.rename(&self.path(number), &to)
    }

    fn tail(&self, files: &[BatchFile]) -> Vec<BatchFile> {
        let unsound = files.iter().filter(|file| file.number > self.batch_count());
        unsound.copied().collect()
    }
}
