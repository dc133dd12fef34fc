//! Listing a folder. object_store's own listing fails at a name that it could not have written,
//! such as the `Icon\r` of macOS or one in GBK.

use super::store::Listing;
use std::io::{self, ErrorKind};
use std::path::Path;

pub fn list_folder(folder: &Path) -> object_store::Result<Listing> {
    read_entries(folder).map_err(|cause| object_store::Error::Generic {
        store: "LocalFileSystem",
        source: cause.into(),
    })
}

fn read_entries(folder: &Path) -> io::Result<Listing> {
    let mut listing = Listing::default();
    for entry in if_there(folder.read_dir())?.into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name().into_string().ok();
        // A write that is under way has a name such as `batch-000001.parquet#1`.
        let may_be_ours = |name: &String| !name.contains(|c: char| c.is_control() || c == '#');
        let Some(name) = name.filter(may_be_ours) else {
            continue;
        };
        match if_there(entry.path().metadata())? {
            Some(found) if found.is_dir() => listing.folders.push(name),
            Some(found) => listing.files.push((name, found.len())),
            None => {}
        }
    }
    Ok(listing)
}

pub fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
