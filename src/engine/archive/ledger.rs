//! A ledger: the chain of batches drawn from one code space.

use super::Header;
use super::batch::{self, Batch, FOOTER_BYTES, MAX_BATCH};
use super::store::Store;
use crate::engine::model::{Codes, Loss, Mark, Origin, Trail, random_id};
use crate::error::{Error, Result};
use crate::format::Space;
use rayon::prelude::*;

/// How much of a ledger is in memory at once while it is read.
const MAX_BYTES_AT_ONCE: u64 = 12 << 20;
const MAX_FILES_AT_ONCE: usize = 256;
const MAX_LISTINGS: usize = 3;

pub struct Ledger {
    pub(super) store: Store,
    /// `<format>/<ledger>`.
    pub folder: String,
    pub space: Space,
    /// The batches read and verified so far.
    batches: Vec<Verified>,
}

struct Verified {
    header: Header,
    digest: String,
    file: BatchFile,
}

/// A batch as a listing shows it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatchFile {
    pub number: u64,
    bytes: u64,
}

impl Ledger {
    pub(super) fn new(store: Store, format: &str, space: Space) -> Self {
        Self {
            store,
            folder: format!("{format}/{}", space.ledger),
            space,
            batches: Vec::new(),
        }
    }

    /// The same ledger, with no batch read.
    pub fn unread(&self) -> Self {
        Self {
            store: self.store.clone(),
            folder: self.folder.clone(),
            space: self.space.clone(),
            batches: Vec::new(),
        }
    }

    pub fn headers(&self) -> impl DoubleEndedIterator<Item = &Header> {
        self.batches.iter().map(|batch| &batch.header)
    }

    pub fn digests(&self) -> impl ExactSizeIterator<Item = &str> {
        self.batches.iter().map(|batch| batch.digest.as_str())
    }

    pub fn batch_count(&self) -> u64 {
        self.batches.len() as u64
    }

    pub fn last_digest(&self) -> Option<String> {
        self.batches.last().map(|batch| batch.digest.clone())
    }

    /// The codes that its batches hold.
    fn recorded(&self) -> u64 {
        self.batches
            .last()
            .map_or(0, |batch| batch.header.recorded_total)
    }

    /// What the last recovery could not find again.
    pub fn loss(&self) -> Loss {
        Header::latest_loss(self.headers())
    }

    /// The codes ever drawn, the missing ones included.
    pub fn total(&self) -> u64 {
        self.recorded() + self.loss().missing
    }

    /// The mark that stands for the ledger as it has been read.
    pub fn mark(&self) -> Option<Mark> {
        Some(Mark::Batch {
            number: self.batch_count(),
            digest: self.last_digest()?,
            total: self.total(),
        })
    }

    pub fn trail(&self) -> Trail {
        Trail::of(self.digests(), self.loss().assumed)
    }

    /// Refuses a ledger that lacks the batch whose digest the mark names.
    ///
    /// Read the mark before the ledger. A batch is published before it is marked, so a later
    /// reading of the right archive has it.
    pub fn verify_mark(&self, mark: Option<&Mark>) -> Result<()> {
        self.check_length(self.batch_count(), mark)?;
        match mark {
            Some(Mark::Batch { number, digest, .. }) if self.digests().all(|own| own != digest) => {
                let folder = &self.folder;
                let fact = format!("has another batch {number} of {folder} than Redis was sent");
                Err(self.refusal(fact))
            }
            _ => Ok(()),
        }
    }

    /// The part of [`Self::verify_mark`] that needs no batch to be read.
    pub fn check_listing(&self, mark: Option<&Mark>) -> Result<()> {
        self.check_length(self.files_without_gap()?.len() as u64, mark)
    }

    fn check_length(&self, batches: u64, mark: Option<&Mark>) -> Result<()> {
        let folder = &self.folder;
        match mark {
            Some(Mark::Recovering { .. }) => Err(Error::refused(format!(
                "a recovery of {folder} has not finished"
            ))
            .hint("If it was interrupted, run `pool recover` again.")
            .hint("See docs/operations.md#lost-archive.")),
            Some(Mark::Batch { number, .. }) if *number > batches => Err(self.refusal(format!(
                "ends at batch {batches} of {folder}, but Redis was sent batch {number}"
            ))),
            _ => Ok(()),
        }
    }

    /// The batches that the store has now, in order.
    pub fn files(&self) -> Result<Vec<BatchFile>> {
        let batch_file = |(name, bytes): (String, u64)| {
            let digits = name.strip_prefix("batch-")?.strip_suffix(".parquet")?;
            let number = digits.parse().ok()?;
            let is_ours = number > 0 && self.path(number).ends_with(&name);
            is_ours.then_some(BatchFile { number, bytes })
        };
        let listing = self.store.list(&self.folder)?;
        let mut files: Vec<_> = listing.files.into_iter().filter_map(batch_file).collect();
        files.sort_unstable();
        Ok(files)
    }

    fn files_without_gap(&self) -> Result<Vec<BatchFile>> {
        let mut listings = 0;
        loop {
            let files = self.files()?;
            let unbroken = before_gap(&files).len();
            if unbroken == files.len() {
                return Ok(files);
            }
            // A listing made while batches are being published can miss one and show the next.
            listings += 1;
            if listings == MAX_LISTINGS {
                let missing = self.path(unbroken as u64 + 1);
                return Err(self.refusal(format!("has a gap: it lacks {missing}")));
            }
        }
    }

    /// Reads and verifies the batches not read yet. `accept` is given each one's codes, and
    /// returns false if they are wrong.
    pub fn read_new(&mut self, accept: impl FnMut(&Header, &Codes) -> bool) -> Result<()> {
        self.read_files(&self.files_without_gap()?, accept)
    }

    /// As [`Self::read_new`], where `files` is the ledger from its first batch on.
    pub(super) fn read_files(
        &mut self,
        files: &[BatchFile],
        mut accept: impl FnMut(&Header, &Codes) -> bool,
    ) -> Result<()> {
        for (position, batch) in self.batches.iter().enumerate() {
            if files.get(position) != Some(&batch.file) {
                let path = self.path(batch.file.number);
                return Err(self.refusal(format!("has lost or changed {path}")));
            }
        }
        while self.batches.len() < files.len() {
            let group = first_group(&files[self.batches.len()..]);
            let paths: Vec<_> = group.iter().map(|file| self.path(file.number)).collect();
            for (file, batch) in group.iter().zip(self.decode(&paths)?) {
                let path = self.path(file.number);
                let batch = batch.ok_or_else(|| self.store.damaged(&path))?;
                let follows = batch.header.ledger == self.folder
                    && batch.header.number == file.number
                    && batch.header.previous == self.last_digest();
                if !follows {
                    let fact = format!("has a {path} that does not follow the batch before it");
                    return Err(self.refusal(fact));
                }
                if !accept(&batch.header, &batch.codes) {
                    return Err(self.refusal(format!("has a repeated or malformed code in {path}")));
                }
                self.batches.push(Verified {
                    header: batch.header,
                    digest: batch.digest,
                    file: *file,
                });
            }
        }
        Ok(())
    }

    /// Reads again some of the batches that have been read or published.
    pub fn read_again(
        &self,
        is_wanted: impl Fn(&Header) -> bool,
        mut visit: impl FnMut(&Header, &Codes) -> Result<()>,
    ) -> Result<()> {
        for known in self.batches.iter().filter(|batch| is_wanted(&batch.header)) {
            let path = self.path(known.file.number);
            match self.decode(std::slice::from_ref(&path))?.remove(0) {
                Some(batch) if batch.digest == known.digest => visit(&batch.header, &batch.codes)?,
                _ => return Err(self.refusal(format!("has lost or changed {path}"))),
            }
        }
        Ok(())
    }

    /// `None` for each file that is missing or damaged.
    pub(super) fn decode(&self, paths: &[String]) -> Result<Vec<Option<Batch>>> {
        let files = self.store.get_all(paths)?;
        let width = self.space.width();
        let decode = |(path, file): (&String, Option<_>)| match file {
            Some(file) => batch::decode(path, file, width),
            None => Ok(None),
        };
        paths.par_iter().zip(files).map(decode).collect()
    }

    /// Every batch's header, from the footers alone. They are not verified.
    pub fn read_headers(&self) -> Result<Vec<Header>> {
        let mut headers = Vec::new();
        for group in self.files_without_gap()?.chunks(MAX_FILES_AT_ONCE) {
            let files: Vec<_> = group
                .iter()
                .map(|file| (self.path(file.number), file.bytes))
                .collect();
            let tails = self.store.get_tails(&files, FOOTER_BYTES)?;
            for ((path, _), tail) in files.iter().zip(tails) {
                let header = batch::header(path, &tail.unwrap_or_default())?;
                headers.push(header.ok_or_else(|| self.store.damaged(path))?);
            }
        }
        Ok(headers)
    }

    /// How many codes the last file says that there are. It is not verified.
    pub fn estimate_total(&self) -> Result<u64> {
        let files = self.files()?;
        let Some(last) = files.last() else {
            return Ok(0);
        };
        let path = self.path(last.number);
        let tails = self
            .store
            .get_tails(&[(path.clone(), last.bytes)], FOOTER_BYTES);
        // Reading the ledger will tell what is wrong with a file.
        let tail = tails.ok().and_then(|mut tails| tails.remove(0));
        let header = batch::header(&path, &tail.unwrap_or_default())?;
        let most = files.len() as u64 * MAX_BATCH as u64;
        Ok(header.map_or(0, |header| header.recorded_total.min(most)))
    }

    /// Creates the next batch, which claims its codes. Returns its id, or `None` if another
    /// process got there first. Only `claim` may call this.
    pub fn publish(&mut self, origin: &Origin, codes: &Codes, now: i64) -> Result<Option<String>> {
        let header = Header {
            id: random_id()?,
            ledger: self.folder.clone(),
            number: self.batch_count() + 1,
            previous: self.last_digest(),
            rows: codes.len() as u64,
            recorded_total: self.recorded() + codes.len() as u64,
            created: now,
            origin: origin.clone(),
        };
        let (content, digest) = batch::encode(&header, codes)?;
        let file = BatchFile {
            number: header.number,
            bytes: content.len() as u64,
        };
        if !self.store.create(&self.path(file.number), content)? {
            return Ok(None);
        }
        let id = header.id.clone();
        self.batches.push(Verified {
            header,
            digest,
            file,
        });
        Ok(Some(id))
    }

    pub(super) fn path(&self, number: u64) -> String {
        format!("{}/batch-{number:06}.parquet", self.folder)
    }

    fn refusal(&self, fact: String) -> Error {
        Error::refused(format!("the archive \"{}\" {fact}", self.store.location))
            .hint(
                "It may have been restored from an old backup or changed by hand, so new codes \
                 could repeat issued ones.",
            )
            .hint("Restore the ledger's batches, or see docs/operations.md#lost-archive.")
    }
}

/// The files that are numbered 1, 2, 3 and so on.
pub(super) fn before_gap(files: &[BatchFile]) -> &[BatchFile] {
    let in_order = (1..)
        .zip(files)
        .take_while(|(number, file)| file.number == *number);
    &files[..in_order.count()]
}

/// As many of the files as are read at once, which is at least one.
fn first_group(files: &[BatchFile]) -> &[BatchFile] {
    let (mut count, mut bytes) = (0, 0);
    while count < files.len().min(MAX_FILES_AT_ONCE) && bytes < MAX_BYTES_AT_ONCE {
        bytes += files[count].bytes;
        count += 1;
    }
    &files[..count]
}
