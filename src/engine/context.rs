//! A job with its Redis, its clock and its console: what every use case works on.

use super::Console;
use super::archive::Archive;
use super::claim::Unread;
use super::pools::{CLOSING_DELAY, Marks, OpenPools, Pool, Summary};
use super::tabular::{self, CodesRead, Source, Surplus};
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::format::Space;
use crate::job::Job;
use crate::period::Period;
use crate::redis::Redis;
use crate::redis::keys::PoolKeys;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone)]
pub struct JobContext {
    pub job: Job,
    pub redis: Redis,
    /// Whether the user named that Redis. If not, it is the default one, which may not be theirs.
    pub redis_is_named: bool,
    pub marks: Marks,
    pub clock: Clock,
    pub console: Arc<dyn Console>,
}

impl JobContext {
    pub fn new(
        job: Job,
        redis: Redis,
        redis_is_named: bool,
        clock: Clock,
        console: Arc<dyn Console>,
    ) -> Self {
        Self {
            marks: Marks::new(&redis, job.format.name()),
            job,
            redis,
            redis_is_named,
            clock,
            console,
        }
    }

    /// The codes of this job's format in a user's files.
    pub fn read_codes(&self, source: Source<'_>, surplus: Surplus) -> Result<CodesRead> {
        tabular::read(source, surplus, &self.job.format, &*self.console)
    }

    pub fn current_period(&self) -> Period {
        self.job.period_at(self.clock.now())
    }

    /// This job's pool for a period.
    pub fn pool(&self, period: Period) -> Pool {
        self.pool_at(PoolKeys::new(&self.job.name, period))
    }

    /// Any job's pool.
    pub fn pool_at(&self, keys: PoolKeys) -> Pool {
        Pool::new(&self.redis, keys, &self.job.zone)
    }

    pub fn open_pools(&self) -> OpenPools<'_> {
        OpenPools::new(&self.redis, self.job.format.name(), &self.job.zone)
    }

    /// The periods of this job's pools that services may have popped or may yet.
    pub fn unclosed_periods(&self) -> BTreeSet<Period> {
        BTreeSet::from_iter(self.job.unclosed_periods(self.clock.now(), CLOSING_DELAY))
    }

    /// Those of the job's pools that were loaded by their dates, and are not among the above.
    pub fn further_periods(&self) -> Result<BTreeSet<Period>> {
        let open = self.open_pools().all()?;
        let own = open.iter().filter(|pool| pool.keys.job == self.job.name);
        Ok(&own.map(Pool::period).collect() - &self.unclosed_periods())
    }

    /// Every job's open pools whose codes come from one space.
    pub fn open_pools_of(&self, space: &Space) -> Result<Vec<Pool>> {
        let mut pools = self.open_pools().all()?;
        pools.retain(|pool| {
            let own_space = self.job.format.space(pool.period());
            own_space.is_ok_and(|own| own.ledger == space.ledger)
        });
        Ok(pools)
    }

    /// A ledger of the job's format, to be checked against this Redis as it is read.
    pub fn ledger(&self, archive: &Archive, space: &Space) -> Unread {
        let marks = Some(self.marks.clone());
        Unread::new(archive, &self.job.format, space, marks, &self.clock)
    }

    /// Whether the two jobs have their marks and their list of open pools in common.
    pub fn shares_format_with(&self, other: &Self) -> bool {
        self.redis.is_same(&other.redis) && self.job.format.name() == other.job.format.name()
    }

    /// Whether the two jobs are pooled, with one archive and one Redis.
    pub fn shares_archive_with(&self, other: &Self) -> bool {
        let are_pooled = !self.job.is_on_demand() && !other.job.is_on_demand();
        are_pooled && self.redis.is_same(&other.redis) && self.job.archive == other.job.archive
    }

    pub fn require_pooled(&self, command: &str) -> Result<()> {
        if !self.job.is_on_demand() {
            return Ok(());
        }
        Err(Error::input(format!(
            "the job {} issues on demand, so it has no pools or archive for `{command}`",
            self.job.name
        ))
        .hint("Issue codes with `pool pop`, or set mode = \"pooled\"."))
    }

    /// Warns of what makes a pool less safe than it looks.
    pub fn warn_about(&self, pool: &Pool, summary: &Summary) {
        let has_watcher = || self.marks.hash.has_watcher(&self.job.name).unwrap_or(false);
        if !summary.detects_rollbacks && !has_watcher() {
            self.console.warn(
                "this Redis shows no replication id to go by, so a rollback can't be detected\n  \
                 Run a watcher, or replace the pools after each restart or failover: see \
                 docs/servers.md.",
            );
        }
        self.warn_of_other_zone(pool, summary);
    }

    pub fn warn_of_other_zone(&self, pool: &Pool, summary: &Summary) {
        if let Some((zone, end)) = &summary.opened_in
            && pool.end != Some(*end)
        {
            self.console.warn(&format!(
                "pools of {} were opened in the time zone {zone}, but this host uses {}\n  \
                 Set `timezone` in the job file.",
                pool.keys.job,
                self.job.zone.name()
            ));
        }
    }
}
