//! The formats and ledgers of an archive.

use super::Ledger;
use super::failure;
use super::records::{VERSION_WITH_PARTS, to_json, to_json_of_version};
use super::store::Store;
use crate::error::{Error, Result};
use crate::format::{Definition, Format, Space};
use crate::job::Location;
use serde::{Deserialize, Serialize};

const FORMATS: &str = "_formats";

/// An archive's files, without its id. A recovery reads them even if the id is lost.
#[derive(Clone)]
pub struct Contents {
    pub(super) store: Store,
}

#[derive(Serialize, Deserialize)]
struct Registered {
    format: Definition,
}

impl Contents {
    /// `None` for a folder that does not exist.
    pub fn open(location: &Location) -> Result<Option<Self>> {
        Ok(Store::open(location)?.map(|store| Self { store }))
    }

    /// A ledger of which no batch has been read yet.
    pub fn ledger(&self, format: &Format, space: &Space) -> Ledger {
        Ledger::new(self.store.clone(), format.name(), space.clone())
    }

    pub fn ledger_names(&self, format: &str) -> Result<Vec<String>> {
        let mut folders = self.store.list(format)?.folders;
        folders.retain(|name| !name.starts_with('_'));
        Ok(folders)
    }

    pub(super) fn has_formats(&self) -> Result<bool> {
        let files = self.store.list(FORMATS)?.files;
        Ok(files.iter().any(|(name, _)| name.ends_with(".json")))
    }

    pub fn formats(&self) -> Result<Vec<Format>> {
        let mut formats = Vec::new();
        // The files are numbered, so several can be asked for at once, in ever larger groups.
        loop {
            let places = formats.len()..2 * formats.len() + 2;
            let paths: Vec<String> = places.map(format_path).collect();
            for (path, json) in paths.iter().zip(self.store.get_all(&paths)?) {
                let Some(json) = json else {
                    return Ok(formats);
                };
                let Registered { format } = self.store.decode(path, &json)?;
                let format = Format::new(format);
                formats.push(format.map_err(|cause| self.store.damaged(path).caused_by(cause))?);
            }
        }
    }

    /// Refuses a format that has changed, or that could render another's codes.
    pub fn check_format(&self, format: &Format) -> Result<()> {
        self.place_for(format).map(drop)
    }

    /// Records a format. The files are numbered, so of two that clash and race, one sees the other.
    pub fn register(&self, format: &Format) -> Result<()> {
        let record = Registered {
            format: format.definition().clone(),
        };
        let json = match format.has_parts() {
            true => to_json_of_version(VERSION_WITH_PARTS, &record),
            false => to_json(&record),
        };
        let mut last_place = None;
        while let Some(place) = self.place_for(format)? {
            if last_place == Some(place) {
                let location = &self.store.location;
                return Err(failure::failed(
                    location,
                    "a file just written cannot be read",
                ));
            }
            last_place = Some(place);
            self.store
                .create(&format_path(place), json.clone().into())?;
        }
        Ok(())
    }

    /// Where to record a format, or `None` if it is recorded already.
    fn place_for(&self, format: &Format) -> Result<Option<usize>> {
        let known = self.formats()?;
        if known
            .iter()
            .any(|other| other.definition() == format.definition())
        {
            return Ok(None);
        }
        let (name, location) = (format.name(), &self.store.location);
        // Some file systems ignore case.
        if let Some(other) = known
            .iter()
            .find(|other| other.name().eq_ignore_ascii_case(name))
        {
            let old = other.definition();
            let pattern = old.pattern.as_deref().unwrap_or(&old.name);
            return Err(Error::refused(format!(
                "the format {name} differs from the one in the archive \"{location}\""
            ))
            .hint(format!(
                "There it has pattern {pattern:?}, alphabet {:?} and case_sensitive = {}.",
                old.alphabet, old.case_sensitive
            ))
            .hint("Put that back, or define a format with a new name and other-looking codes."));
        }
        if let Some(other) = known.iter().find(|other| other.overlaps(format)) {
            return Err(Error::refused(format!(
                "the format {name} could render codes of the format {} in the archive \
                 \"{location}\"",
                other.name()
            ))
            .hint("Give its pattern another length, or literal text that the other cannot have."));
        }
        Ok(Some(known.len()))
    }
}

fn format_path(place: usize) -> String {
    format!("{FORMATS}/{:06}.json", place + 1)
}
