//! Keeps many jobs from each waiting out the timeout of the same silent Redis or archive.

use super::{JobContext, archive};
use crate::error::{Error, Result};
use crate::job::Location;
use crate::redis::Redis;
use crate::redis::failure::{Failure, FailureKind};
use std::time::{Duration, Instant};

/// An archive that fails sooner than this costs little to ask again, and may fail only in part.
const SLOW_FAILURE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct SilentServers {
    redis: Vec<(Redis, Error)>,
    archives: Vec<(Option<Location>, Error)>,
}

impl SilentServers {
    /// Does `work`, unless the job's Redis or archive has been silent before. It then fails in the
    /// same way.
    pub fn attempt<T>(
        &mut self,
        context: &JobContext,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let redis = self
            .redis
            .iter()
            .find(|(redis, _)| redis.is_same(&context.redis));
        let archive = self
            .archives
            .iter()
            .find(|(archive, _)| *archive == context.job.archive);
        if let Some(error) = redis
            .map(|(_, error)| error)
            .or(archive.map(|(_, error)| error))
        {
            return Err(error.clone());
        }
        let start = Instant::now();
        work().inspect_err(|error| {
            let failure: Option<&Failure> = error.cause_of_type();
            if failure.is_some_and(|failure| failure.kind == FailureKind::TimedOut) {
                self.redis.push((context.redis.clone(), error.clone()));
            } else if archive::is_outage(error) && start.elapsed() >= SLOW_FAILURE {
                self.archives
                    .push((context.job.archive.clone(), error.clone()));
            }
        })
    }
}
