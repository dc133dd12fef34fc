//! Keeps many jobs from each waiting out the timeout of the same silent Redis.

use super::JobContext;
use crate::error::{Error, Result};
use crate::redis::Redis;
use crate::redis::failure::{Failure, FailureKind};

#[derive(Default)]
pub struct SilentServers(Vec<(Redis, Error)>);

impl SilentServers {
    /// Does `work`, unless the job's Redis has timed out before. It then fails in the same way.
    pub fn attempt<T>(
        &mut self,
        context: &JobContext,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some((_, error)) = self
            .0
            .iter()
            .find(|(redis, _)| redis.is_same(&context.redis))
        {
            return Err(error.clone());
        }
        work().inspect_err(|error| {
            let failure: Option<&Failure> = error.cause_of_type();
            if failure.is_some_and(|failure| failure.kind == FailureKind::TimedOut) {
                self.0.push((context.redis.clone(), error.clone()));
            }
        })
    }
}
