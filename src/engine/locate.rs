//! Finding a job's archive, and making sure that it is the one that Redis was filled from.

use super::JobContext;
use super::archive::Archive;
use super::model::Obstacle;
use super::pools::Marks;
use crate::error::{Error, Result};
use crate::job::Location;
use serde::Serialize;

#[derive(Serialize)]
pub struct Initialized {
    pub job: String,
    pub archive: String,
    /// False if it was there already.
    pub created: bool,
}

impl JobContext {
    pub fn archive_location(&self) -> Result<Location> {
        if let Some(location) = &self.job.archive {
            return Ok(location.clone());
        }
        let data = dirs::data_dir().ok_or_else(|| {
            Error::input("this user has no data folder for the default archive")
                .hint("Name an archive, or set HOME.")
                .caused_by(Obstacle::WrongArchive)
        })?;
        Ok(Location::Folder(data.join("pool").join("archive")))
    }

    pub fn init_archive(&self) -> Result<Initialized> {
        let location = self.archive_location()?;
        let created = Archive::open(&location)?.is_none();
        let archive = Archive::create(&location)?;
        archive.contents.check_format(&self.job.format)?;
        Ok(Initialized {
            job: self.job.name.clone(),
            archive: location.to_string(),
            created,
        })
    }

    /// The archive, or `None` if it is the default one and has not been used yet.
    pub fn archive(&self) -> Result<Option<Archive>> {
        self.archive_checked_by(Some(&self.marks))
    }

    /// The archive, ready for this job's claims.
    pub fn archive_to_write(&self) -> Result<Archive> {
        self.archive_to_write_checked_by(Some(&self.marks))
    }

    /// As [`Self::archive`], for a use case that may have to do without Redis.
    pub fn archive_checked_by(&self, marks: Option<&Marks>) -> Result<Option<Archive>> {
        // Read first: a refill beside us creates the default archive before it tells Redis.
        let known_id = marks.map(Marks::archive_id).transpose()?.flatten();
        let location = self.archive_location()?;
        let missing = || Error::refused(format!("there is no archive at \"{location}\""));
        match Archive::open(&location)? {
            Some(archive) => {
                archive.expect_id(known_id.as_deref())?;
                archive.contents.check_format(&self.job.format)?;
                Ok(Some(archive))
            }
            None if known_id.is_some() => Err(missing()
                .hint("This Redis was filled from one. Without it, issued codes could repeat.")
                .hint("Mount it. If it is gone, see docs/operations.md#lost-archive.")
                .caused_by(Obstacle::WrongArchive)),
            // Creating a named archive by itself would hide a volume that is not mounted.
            None if self.job.archive.is_some() => Err(missing()
                .hint("If this is the first run, create it with `pool init`.")
                .hint("If not, check that its volume is mounted.")),
            None => Ok(None),
        }
    }

    pub fn archive_to_write_checked_by(&self, marks: Option<&Marks>) -> Result<Archive> {
        let archive = match self.archive_checked_by(marks)? {
            Some(archive) => archive,
            None => {
                let location = self.archive_location()?;
                let archive = Archive::create(&location)?;
                let note = format!("created the archive \"{location}\": keep it, and back it up");
                self.console.note(&note);
                archive
            }
        };
        archive.contents.register(&self.job.format)?;
        Ok(archive)
    }
}
