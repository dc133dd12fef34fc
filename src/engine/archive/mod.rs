//! The archive: every code ever drawn. `docs/archive.md` describes its files.

mod batch;
mod ledger;
mod records;
mod salvage;
mod store;

pub use batch::{Header, Kind, LARGEST_BATCH, Loss, Origin, encode, writer_properties};
pub use ledger::Ledger;
pub use records::Export;
pub use salvage::Salvage;
pub use store::runtime;

use crate::entropy;
use crate::error::{Error, Result};
use crate::format::{Definition, Format};
use crate::job::Location;
use serde::{Deserialize, Serialize};
use store::Store;

/// Of every kind of file in an archive.
const VERSION: u32 = 1;
/// Readers of Parquet skip names that start with an underscore.
const IDENTITY: &str = "_archive.json";
const FORMATS: &str = "_formats";

#[derive(Clone)]
pub struct Archive {
    store: Store,
    pub id: String,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    id: String,
}

#[derive(Serialize, Deserialize)]
struct Registered {
    format: Definition,
}

impl Archive {
    /// `None` if there is no archive there.
    pub fn open(location: &Location) -> Result<Option<Self>> {
        let Some(store) = Store::open(location)? else {
            return Ok(None);
        };
        Ok(store
            .record::<Identity>(IDENTITY)?
            .map(|Identity { id }| Self { store, id }))
    }

    /// Whatever is there, to be read by a recovery although it has no id.
    pub fn remains(location: &Location) -> Result<Option<Self>> {
        Ok(Store::open(location)?.map(|store| Self {
            store,
            id: String::new(),
        }))
    }

    /// Creates an archive, or opens the one that is there. Ledgers that have lost their archive's
    /// id are taken in only when `recovering`.
    pub fn create(location: &Location, recovering: bool) -> Result<Self> {
        if let Location::Folder(path) = location {
            create_private(path).map_err(|cause| store::failed(location, &cause))?;
        }
        let vanished = || store::failed(location, &"it vanished while it was being created");
        let store = Store::open(location)?.ok_or_else(vanished)?;
        // Listed first, as a process beside us writes the id before any format.
        let has_formats = !store.list(FORMATS)?.files.is_empty();
        if has_formats && !recovering && store.get(IDENTITY)?.is_none() {
            return Err(Error::refused(format!(
                "\"{location}\" holds an archive that has lost its {IDENTITY}"
            ))
            .hint("Restore that file, or see docs/operations.md#lost-archive."));
        }
        prove_create_if_absent(&store)?;
        store.add_record(
            IDENTITY,
            &Identity {
                id: entropy::token()?,
            },
        )?;
        Self::open(location)?.ok_or_else(vanished)
    }

    pub fn location(&self) -> &Location {
        &self.store.location
    }

    pub fn formats(&self) -> Result<Vec<Format>> {
        let mut formats = Vec::new();
        while let Some(Registered { format }) = self.store.record(&format_path(formats.len()))? {
            formats.push(
                Format::new(format).map_err(|_| self.store.damaged(&format_path(formats.len())))?,
            );
        }
        Ok(formats)
    }

    /// Refuses a format that has changed, or that could render another's codes. Returns the place
    /// to record it in, if it is new here.
    pub fn check_format(&self, format: &Format) -> Result<Option<usize>> {
        let (known, name, location) = (self.formats()?, format.name(), self.location());
        if known
            .iter()
            .any(|other| other.definition() == format.definition())
        {
            return Ok(None);
        }
        // Some file systems ignore case.
        if let Some(other) = known
            .iter()
            .find(|other| other.name().eq_ignore_ascii_case(name))
        {
            let Definition {
                pattern,
                alphabet,
                case_sensitive,
                ..
            } = other.definition();
            let pattern = pattern.as_deref().unwrap_or(other.name());
            return Err(Error::refused(format!("the format {name} differs from the one in the archive \"{location}\""))
                .hint(format!("There it has pattern {pattern:?}, alphabet {alphabet:?} and case_sensitive = {case_sensitive}."))
                .hint("Put that back, or define a format with a new name and codes that look different."));
        }
        match known.iter().find(|other| other.overlaps(format)) {
            None => Ok(Some(known.len())),
            Some(other) => Err(Error::refused(format!(
                "the format {name} could render codes of the format {} in the archive \"{location}\"",
                other.name()
            ))
            .hint("Give its pattern another length, or literal text that the other cannot have.")),
        }
    }

    /// Records a format. The files are numbered, so of two that clash and race, one sees the other.
    pub fn register(&self, format: &Format) -> Result<()> {
        let mut tried = None;
        while let Some(place) = self.check_format(format)? {
            if tried.replace(place) == Some(place) {
                return Err(store::failed(
                    self.location(),
                    &"a file just written cannot be read",
                ));
            }
            self.store.add_record(
                &format_path(place),
                &Registered {
                    format: format.definition().clone(),
                },
            )?;
        }
        Ok(())
    }

    /// The names of a format's ledgers.
    pub fn ledgers(&self, format: &str) -> Result<Vec<String>> {
        Ok(self
            .store
            .list(format)?
            .folders
            .into_iter()
            .filter(|name| !name.starts_with('_'))
            .collect())
    }

    /// Refuses this archive if Redis has been served from another.
    pub fn expect_id(&self, known_to_redis: Option<&str>) -> Result<()> {
        if known_to_redis.is_none_or(|id| id == self.id) {
            return Ok(());
        }
        Err(Error::refused(format!(
            "\"{}\" is not the archive that this Redis was filled from",
            self.location()
        ))
        .hint("It does not know which codes were issued, so new codes could repeat them.")
        .hint("Give --archive the right one, or see docs/operations.md#lost-archive."))
    }
}

fn format_path(place: usize) -> String {
    format!("{FORMATS}/{:06}.json", place + 1)
}

fn create_private(path: &std::path::Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    std::fs::create_dir_all(path)?;
    // Others may rely on the mode of a folder that is in use. What we put in it is private anyway.
    if std::fs::read_dir(path)?.next().is_none() {
        // A mounted volume may belong to someone else. `pool check` then warns.
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700)).ok();
    }
    std::fs::File::open(path.join(".."))?.sync_all()
}

/// Some S3-like stores reject create-if-absent, and some ignore it.
fn prove_create_if_absent(store: &Store) -> Result<()> {
    let path = format!("_probe-{}", entropy::token()?);
    let unfit = |verb: &str| {
        Error::refused(format!("the store behind \"{}\" {verb} create-if-absent", store.location))
            .hint("Two refills could then claim the same codes. Use a store that honours If-None-Match, or a folder with hard links.")
    };
    let unsupported = |error: Error| {
        let said = error.to_string().to_lowercase();
        let signs = [
            "not implemented",
            "notimplemented",
            "not supported",
            "operation not permitted",
            "400 bad request",
        ];
        if signs.iter().any(|sign| said.contains(sign)) {
            unfit("seems to reject").hint(error.to_string())
        } else {
            error
        }
    };
    let first = store.create(&path, "first".into()).map_err(unsupported)?;
    let honoured = first
        && !store.create(&path, "second".into())?
        && store.get(&path)? == Some("first".into());
    // A bucket may rightly forbid deleting.
    store.delete(&path).ok();
    if honoured {
        Ok(())
    } else {
        Err(unfit("ignores"))
    }
}
