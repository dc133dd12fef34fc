//! The archive: every code ever drawn. `docs/archive.md` describes its files.

mod batch;
mod buckets;
mod contents;
mod failure;
mod folder;
mod header;
mod ledger;
mod outage;
mod probe;
mod records;
mod recovery_lock;
mod salvage;
mod store;

pub use batch::{Batch, MAX_BATCH, encode, writer_properties};
pub use contents::Contents;
pub use failure::is_outage;
pub use header::Header;
pub use ledger::Ledger;
pub use probe::is_read_only;
pub use records::Export;
pub use salvage::{BrokenTail, Salvage};
pub use store::runtime;

use crate::engine::model::{Obstacle, random_id};
use crate::error::{Error, Result};
use crate::job::Location;
use serde::{Deserialize, Serialize};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Readers of Parquet skip names that start with an underscore.
const IDENTITY: &str = "_archive.json";

#[derive(Clone)]
pub struct Archive {
    /// Random. Redis keeps it, to tell this archive from any other.
    pub id: String,
    pub contents: Contents,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    id: String,
}

impl Archive {
    /// `None` if there is no archive there.
    pub fn open(location: &Location) -> Result<Option<Self>> {
        let Some(contents) = Contents::open(location)? else {
            return Ok(None);
        };
        let identity = contents.store.record(IDENTITY)?;
        Ok(identity.map(|Identity { id }| Self { id, contents }))
    }

    /// Creates an archive, or opens the one that is there.
    pub fn create(location: &Location) -> Result<Self> {
        let contents = prepare(location)?;
        // The formats are looked at first, as a process beside us writes the id before any format.
        if contents.has_formats()? && contents.store.get(IDENTITY)?.is_none() {
            return Err(Error::refused(format!(
                "\"{location}\" holds an archive that has lost its {IDENTITY}"
            ))
            .hint("If `pool recover` was interrupted, run it again.")
            .hint("Otherwise restore that file, or see docs/operations.md#lost-archive."));
        }
        probe::prove_create_if_absent(&contents.store)?;
        identify(&contents)
    }

    /// Runs a recovery's `repair` on what is there, if anything. A missing id is written last, so
    /// that a half-built archive is refused even if Redis forgets the recovery.
    pub fn recover(
        location: &Location,
        repair: impl FnOnce(&Contents) -> Result<()>,
    ) -> Result<Self> {
        let contents = prepare(location)?;
        probe::prove_create_if_absent(&contents.store)?;
        repair(&contents)?;
        identify(&contents)
    }

    /// False if it has been unmounted or replaced since it was opened.
    pub fn is_still_there(&self) -> Result<bool> {
        let identity = self.contents.store.record(IDENTITY)?;
        Ok(identity.is_some_and(|Identity { id }| id == self.id))
    }

    /// A store can be moved, or have versioning switched on, after `create` has proved this.
    pub fn prove_create_if_absent(&self) -> Result<()> {
        probe::prove_again(&self.contents.store)
    }

    pub fn location(&self) -> &Location {
        &self.contents.store.location
    }

    /// Refuses this archive if Redis has been served from another.
    pub fn expect_id(&self, known_to_redis: Option<&str>) -> Result<()> {
        if known_to_redis.is_none_or(|id| id == self.id) {
            return Ok(());
        }
        let location = self.location();
        Err(Error::refused(format!(
            "\"{location}\" is not the archive that this Redis was filled from"
        ))
        .hint("It does not know which codes were issued, so new codes could repeat them.")
        .hint("Use the right one, or see docs/operations.md#lost-archive.")
        .caused_by(Obstacle::WrongArchive))
    }
}

/// Makes the archive's folder, if it has one.
fn prepare(location: &Location) -> Result<Contents> {
    if let Location::Folder(path) = location {
        create_private(path).map_err(|cause| failure::failed(location, cause))?;
    }
    Contents::open(location)?.ok_or_else(|| vanished(location))
}

/// Gives the contents an id. If they have one, or another process is quicker, that one stays.
fn identify(contents: &Contents) -> Result<Archive> {
    let store = &contents.store;
    store.add_record(IDENTITY, &Identity { id: random_id()? })?;
    Archive::open(&store.location)?.ok_or_else(|| vanished(&store.location))
}

fn vanished(location: &Location) -> Error {
    failure::failed(location, "it vanished while it was being created")
}

fn create_private(path: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(path)?;
    // Others may rely on the mode of a folder that is in use. What we put in it is private anyway.
    if std::fs::read_dir(path)?.next().is_none() {
        // A mounted volume may belong to someone else. `pool check` then warns.
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700)).ok();
    }
    std::fs::File::open(path.join(".."))?.sync_all()
}
