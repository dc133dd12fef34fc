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

        let mut set_aside = Codes::new(self.space.width());
        // An interrupted recovery may have set some batches aside already.
        let folder = format!("{}/{SET_ASIDE}", self.folder);
        for (name, _) in self.store.list(&folder)?.files {
            if let Some(batch) = self.decode(&[format!("{folder}/{name}")])?.remove(0) {
                set_aside.push(batch.codes.bytes());
            }
        }

        // Each readable batch states how many codes were recorded up to it. Those that an earlier
        // recovery could not find come on top.
        let mut last_readable = self.batch_count();
        let mut total = self.total();
        let mut loss = self.loss();
        let (mut readable, mut last_gap) = (Vec::new(), None);
        let mut has_moved_batch = false;
        let tail = self.tail(&files);
        for file in &tail {
            if let Some(batch) = self.decode(&[self.path(file.number)])?.remove(0) {
                if file.number > last_readable + 1 {
                    last_gap = Some(file.number - 1);
                }
                last_readable = file.number;
                has_moved_batch |= batch.header.number != file.number;
                if let Kind::Recovered(stated) = batch.header.origin.kind {
                    loss = stated;
                }
                total = total.max(batch.header.recorded_total + loss.missing);
                readable.push(batch);
            }
        }
        let broken_tail = tail.last().map(|last| {
            let unreadable = last.number - last_readable;
            BrokenTail {
                last_number: last.number,
                last_unreadable: (unreadable > 0).then_some(last.number).or(last_gap),
                has_moved_batch,
                stated_total: total,
                assumed: loss.assumed,
                most_unstated: unreadable.saturating_mul(MAX_BATCH as u64),
            }
        });
        Ok(Salvage {
            files,
            set_aside,
            readable,
            broken_tail,
        })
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
