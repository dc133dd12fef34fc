//! Keeping two recoveries of one format apart, if they run on one host.
//!
//! A recovery moves batches by number. One that had stalled would move, or overwrite, the batches
//! that a second recovery and later refills had written under those numbers.

use super::Contents;
use super::failure::failed;
use super::folder::if_there;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::job::Location;
use std::fs::{File, TryLockError};

/// Held until it is dropped or its process ends, so a recovery that was killed holds up no other.
pub struct RecoveryLock {
    _folder: File,
}

impl Contents {
    /// `None` where nothing can be locked: in a bucket, on a file system without locks, or if the
    /// format has no folder, and so no batch to move.
    pub fn lock_for_recovery(&self, format: &Format) -> Result<Option<RecoveryLock>> {
        let location = &self.store.location;
        let Location::Folder(root) = location else {
            return Ok(None);
        };
        let opened = File::open(root.join(format.name()));
        let Some(folder) = if_there(opened).map_err(|cause| failed(location, cause))? else {
            return Ok(None);
        };
        match folder.try_lock() {
            Ok(()) => Ok(Some(RecoveryLock { _folder: folder })),
            Err(TryLockError::Error(_)) => Ok(None),
            Err(TryLockError::WouldBlock) => Err(Error::refused(format!(
                "another recovery of {} is running, so nothing was changed",
                format.name()
            ))
            .hint("Wait for it, or end its process if it hangs. Then run `pool recover` again.")),
        }
    }
}
