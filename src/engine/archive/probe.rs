//! Trying whether a store can create a file only if it is absent. Every claim rests on that, and
//! some S3-like stores reject it, or ignore it.

use super::store::Store;
use crate::engine::model::random_id;
use crate::error::{Error, Result};
use rustix::io::Errno;

pub fn prove_create_if_absent(store: &Store) -> Result<()> {
    let path = format!("_probe-{}", random_id()?);
    let created = match store.create(&path, "first".into()) {
        Err(error) if is_rejection(&error) => {
            return Err(unfit(store, "seems to reject")
                .hint(error.to_string())
                .caused_by(error));
        }
        result => result?,
    };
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

fn unfit(store: &Store, verb: &str) -> Error {
    let location = &store.location;
    Error::refused(format!(
        "the store behind \"{location}\" {verb} create-if-absent"
    ))
    .hint("Two refills could then claim the same codes.")
    .hint("Use a store that honours If-None-Match, or a folder with hard links.")
}

fn is_rejection(error: &Error) -> bool {
    let mut causes =
        std::iter::successors(std::error::Error::source(error), |cause| cause.source());
    causes.any(|cause| {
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
