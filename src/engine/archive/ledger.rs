//! A ledger: the chain of batches drawn from one code space.

use super::Archive;
use super::batch::{self, Batch, FOOTER_BYTES, Header, Kind, Loss, Origin};
use crate::clock::unix_seconds;
use crate::engine::pools::marks::Mark;
use crate::entropy;
use crate::error::{Error, Result};
use crate::format::{Codes, Format, Space};
use rayon::prelude::*;
use std::time::SystemTime;

/// How much of a ledger is in memory at once while it is read.
const READ_BYTES: u64 = 12 << 20;
const READ_FILES: usize = 256;

pub struct Ledger {
    pub(super) archive: Archive,
    /// `<format>/<ledger>`.
    pub folder: String,
    pub space: Space,
    /// The batches read and verified so far.
    batches: Vec<Known>,
}

struct Known {
    header: Header,
    digest: String,
    bytes: u64,
}

/// A batch's number and size.
pub type File = (u64, u64);

impl Archive {
    pub fn ledger(&self, format: &Format, space: &Space) -> Ledger {
        let folder = format!("{}/{}", format.name(), space.ledger);
        Ledger {
            archive: self.clone(),
            folder,
            space: space.clone(),
            batches: Vec::new(),
        }
    }
}

impl Ledger {
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    pub(super) fn path(&self, number: u64) -> String {
        format!("{}/batch-{number:06}.parquet", self.folder)
    }

    pub fn headers(&self) -> impl DoubleEndedIterator<Item = &Header> {
        self.batches.iter().map(|known| &known.header)
    }

    pub fn digests(&self) -> impl ExactSizeIterator<Item = &str> {
        self.batches.iter().map(|known| known.digest.as_str())
    }

    pub fn last_number(&self) -> u64 {
        self.batches.len() as u64
    }

    fn rows(&self) -> u64 {
        self.headers().next_back().map_or(0, |header| header.total)
    }

    pub fn loss(&self) -> Loss {
        let loss = |header: &Header| match header.origin.kind {
            Kind::Recovered(loss) => Some(loss),
            _ => None,
        };
        self.headers().rev().find_map(loss).unwrap_or_default()
    }

    /// The codes ever drawn, the missing ones included.
    pub fn total(&self) -> u64 {
        self.rows() + self.loss().missing
    }

    pub fn mark(&self) -> Option<Mark> {
        self.batches.last().map(|last| Mark {
            number: last.header.number,
            digest: last.digest.clone(),
            total: self.total(),
        })
    }

    fn refusal(&self, fact: String) -> Error {
        Error::refused(format!("the archive \"{}\" {fact}", self.archive.location()))
            .hint("It may have been restored from an old backup or changed by hand, so new codes could repeat issued ones.")
            .hint("Restore the ledger's batches, or see docs/operations.md#lost-archive.")
    }

    pub fn files(&self) -> Result<Vec<File>> {
        let batch = |(name, bytes): (String, u64)| {
            let number = name
                .strip_prefix("batch-")?
                .strip_suffix(".parquet")?
                .parse()
                .ok()?;
            self.path(number)
                .ends_with(&name)
                .then_some((number, bytes))
        };
        let mut files: Vec<File> = self
            .archive
            .store
            .list(&self.folder)?
            .files
            .into_iter()
            .filter_map(batch)
            .collect();
        files.sort_unstable();
        Ok(files)
    }

    /// The batches' files, which must have no gap.
    fn list(&self) -> Result<Vec<File>> {
        let gap = |files: &[File]| {
            (1..)
                .zip(files)
                .find(|(number, file)| file.0 != *number)
                .map(|(number, _)| number)
        };
        let mut files = self.files()?;
        // A listing made while batches are being published can miss one and show the next.
        for _ in 0..2 {
            if gap(&files).is_some() {
                files = self.files()?;
            }
        }
        match gap(&files) {
            Some(number) => Err(self.refusal(format!("has a gap: it lacks {}", self.path(number)))),
            None => Ok(files),
        }
    }

    fn reaches(&self, last: u64, mark: Option<&Mark>) -> Result<()> {
        match mark.filter(|mark| mark.number > last) {
            Some(Mark { number, .. }) => Err(self.refusal(format!(
                "ends at batch {last} of {}, but Redis was sent batch {number}",
                self.folder
            ))),
            None => Ok(()),
        }
    }

    /// The checks that need no batch to be read. The mark must have been read first.
    pub fn check_listing(&self, mark: Option<&Mark>) -> Result<()> {
        self.reaches(self.list()?.len() as u64, mark)
    }

    /// Refuses a ledger that does not lead through the marked batch. The mark must have been read first.
    pub fn verify_mark(&self, mark: Option<&Mark>) -> Result<()> {
        self.reaches(self.last_number(), mark)?;
        let matches = |mark: &&Mark| {
            self.batches
                .iter()
                .rev()
                .any(|known| known.digest == mark.digest)
        };
        match mark.filter(|mark| !matches(mark)) {
            Some(Mark { number, .. }) => Err(self.refusal(format!(
                "has another batch {number} of {} than Redis was sent",
                self.folder
            ))),
            None => Ok(()),
        }
    }

    /// Reads and verifies the batches not read yet. `visit` returns false if a batch's codes are wrong.
    pub fn read_new(&mut self, visit: impl FnMut(&Header, &Codes) -> bool) -> Result<()> {
        self.read_files(&self.list()?, visit)
    }

    pub(super) fn read_files(
        &mut self,
        files: &[File],
        mut visit: impl FnMut(&Header, &Codes) -> bool,
    ) -> Result<()> {
        let changed = (0..)
            .zip(&self.batches)
            .find(|(at, known)| files.get(*at).map(|file| file.1) != Some(known.bytes));
        if let Some((_, known)) = changed {
            return Err(self.refusal(format!(
                "has lost or changed {}",
                self.path(known.header.number)
            )));
        }
        let mut unread = &files[self.batches.len()..];
        while !unread.is_empty() {
            let sizes = unread
                .iter()
                .scan(0, |sum, file| Some(std::mem::replace(sum, *sum + file.1)));
            let group;
            (group, unread) = unread.split_at(
                sizes
                    .take(READ_FILES)
                    .take_while(|&before| before < READ_BYTES)
                    .count(),
            );
            let paths: Vec<String> = group.iter().map(|file| self.path(file.0)).collect();
            for ((path, file), batch) in paths.iter().zip(group).zip(self.decode(&paths)?) {
                let Batch {
                    header,
                    digest,
                    codes,
                } = batch.ok_or_else(|| self.archive.store.damaged(path))?;
                if (&header.ledger, header.number, header.previous.as_str())
                    != (&self.folder, file.0, self.last_digest())
                {
                    return Err(self.refusal(format!(
                        "has a {path} that does not follow the batch before it"
                    )));
                }
                if !visit(&header, &codes) {
                    return Err(self.refusal(format!("has a repeated or malformed code in {path}")));
                }
                self.batches.push(Known {
                    header,
                    digest,
                    bytes: file.1,
                });
            }
        }
        Ok(())
    }

    pub(super) fn decode(&self, paths: &[String]) -> Result<Vec<Option<Batch>>> {
        let (files, width) = (self.archive.store.get_all(paths, None)?, self.space.width());
        let decode = |(path, file): (&String, Option<_>)| {
            file.map_or(Ok(None), |file| batch::decode(path, file, width))
        };
        paths.par_iter().zip(files).map(decode).collect()
    }

    /// Every batch's header, from the footers alone.
    pub fn read_headers(&self) -> Result<Vec<Header>> {
        let paths: Vec<String> = self.list()?.iter().map(|file| self.path(file.0)).collect();
        let mut headers = Vec::new();
        for paths in paths.chunks(READ_FILES) {
            for (path, tail) in paths
                .iter()
                .zip(self.archive.store.get_all(paths, Some(FOOTER_BYTES))?)
            {
                let header = batch::header(path, &tail.unwrap_or_default())?;
                headers.push(header.ok_or_else(|| self.archive.store.damaged(path))?);
            }
        }
        Ok(headers)
    }

    fn last_digest(&self) -> &str {
        self.batches.last().map_or("", |known| &known.digest)
    }

    /// Creates the next batch, which claims its codes. Returns its id, or `None` if another
    /// process got there first.
    pub fn publish(&mut self, origin: &Origin, codes: &Codes) -> Result<Option<String>> {
        let header = Header {
            id: entropy::token()?,
            ledger: self.folder.clone(),
            number: self.last_number() + 1,
            previous: self.last_digest().to_owned(),
            rows: codes.len() as u64,
            total: self.rows() + codes.len() as u64,
            created: unix_seconds(SystemTime::now()),
            origin: origin.clone(),
        };
        let (file, digest) = batch::encode(&header, codes)?;
        let (id, bytes) = (header.id.clone(), file.len() as u64);
        if !self.archive.store.create(&self.path(header.number), file)? {
            return Ok(None);
        }
        self.batches.push(Known {
            header,
            digest,
            bytes,
        });
        Ok(Some(id))
    }
}
