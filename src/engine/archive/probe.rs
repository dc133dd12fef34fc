//! Trying whether a store can create a file only if it is absent. Every claim rests on that, and
//! some S3-like stores reject it, or ignore it.

use super::store::Store;
use super::{IDENTITY, vanished};
use crate::engine::model::random_id;
use crate::error::{Error, Result};
use crate::job::{Location, Service};
use rustix::io::Errno;
use std::io;

pub fn prove_create_if_absent(store: &Store) -> Result<()> {
    let path = format!("_probe-{}", random_id()?);
    let created = store
        .create(&path, "first".into())
        .map_err(|error| explain(store, error))?;
    let is_honoured = created
        && !store.create(&path, "second".into())?
        && store.get(&path)? == Some("first".into());
    // A bucket may rightly forbid deleting.
    store.delete(&path).ok();
    if is_honoured {
        Ok(())
    } else {
        Err(unfit(store, "ignores"))
    }
}

/// Proves it again, and changes nothing: it offers the store a file that is there, as it is.
pub fn prove_again(store: &Store) -> Result<()> {
    let Some(identity) = store.get(IDENTITY)? else {
        return Err(vanished(&store.location));
    };
    match store.ask_to_create(IDENTITY, &identity) {
        Ok(false) => Ok(()),
        Ok(true) => Err(unfit(store, "ignores")),
        Err(error) => Err(explain(store, error)),
    }
}

fn explain(store: &Store, error: Error) -> Error {
    match is_rejection(&error) {
        true => unfit(store, "seems to reject")
            .hint(error.to_string())
            .caused_by(error),
        false => error,
    }
}

fn unfit(store: &Store, verb: &str) -> Error {
    let location = &store.location;
    let way_out = match location {
        Location::Folder(_) => "Use a file system with hard links.",
        Location::Bucket(bucket) => match bucket.service {
            Service::AlibabaOss | Service::TencentCos => {
                "Use a bucket that has never had versioning."
            }
            _ => {
                "Use a store that docs/servers.md lists, by its own scheme, such as oss:// or cos://."
            }
        },
    };
    Error::refused(format!(
        "the store behind \"{location}\" {verb} create-if-absent"
    ))
    .hint("Two refills could then claim the same codes.")
    .hint(way_out)
}

fn causes(error: &Error) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(std::error::Error::source(error), |cause| cause.source())
}

/// Whether a write failed because this user may only read.
pub fn is_read_only(error: &Error) -> bool {
    causes(error).any(|cause| {
        let kind = cause
            .downcast_ref::<std::io::Error>()
            .map(std::io::Error::kind);
        matches!(
            kind,
            Some(io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
        ) || matches!(
            cause.downcast_ref(),
            Some(object_store::Error::PermissionDenied { .. })
        )
    })
}

fn is_rejection(error: &Error) -> bool {
    causes(error).any(|cause| {
        if let Some(io) = cause.downcast_ref::<std::io::Error>() {
            // What a file system without hard links answers.
            let errno = Errno::from_io_error(io);
            return matches!(errno, Some(Errno::PERM | Errno::OPNOTSUPP | Errno::NOSYS));
        }
        match cause.downcast_ref() {
            Some(object_store::Error::NotImplemented { .. }) => true,
            Some(object_store::Error::NotSupported { .. }) => true,
            // object_store keeps the HTTP status in a private type, so only its text can tell.
            Some(object_store::Error::Generic { source, .. }) => {
                let text = source.to_string();
                let signs = ["501 Not Implemented", "NotImplemented", "400 Bad Request"];
                signs.iter().any(|sign| text.contains(sign))
            }
            _ => false,
        }
    })
}
