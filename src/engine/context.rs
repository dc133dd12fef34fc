//! A job with its Redis and its archive: what every command works on.

use crate::engine::archive::Archive;
use crate::engine::pools::marks::Marks;
use crate::engine::pools::state::Snapshot;
use crate::error::{Error, Result};
use crate::job::{Job, Location};
use crate::redis::keys::PoolKeys as Pool;
use crate::redis::{Redis, Url};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Where a command's progress and messages go.
pub trait Console: Send + Sync {
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    /// A warning that is shown even to a user who asked for quiet.
    fn insist(&self, message: &str);
    /// `done` of `total` steps. A total of 0 is not known.
    fn progress(&self, work: &str, done: u64, total: u64);
}

/// What the flags and the environment say. They beat the job file.
pub struct Settings {
    pub job: PathBuf,
    pub redis: Option<String>,
    /// For when neither they nor the job file name a Redis.
    pub default_redis: String,
    pub archive: Option<String>,
}

#[derive(Clone)]
pub struct JobContext {
    pub(crate) job: Job,
    pub(crate) redis: Redis,
    pub(crate) marks: Marks,
    pub(crate) console: Arc<dyn Console>,
}

impl JobContext {
    pub fn new(settings: Settings, console: Arc<dyn Console>) -> Result<Self> {
        let mut job = Job::load(&settings.job)?;
        if let Some(url) = settings.redis {
            job.redis = Some(Url::parse(&url).map_err(|error| error.at("--redis"))?);
        }
        if let Some(archive) = settings.archive {
            job.archive = Some(
                Location::parse(&archive, Path::new("")).map_err(|error| error.at("--archive"))?,
            );
        }
        let redis = Redis::new(
            job.redis
                .clone()
                .map_or_else(|| Url::parse(&settings.default_redis), Ok)?,
        )?;
        Ok(Self {
            marks: redis.marks(job.format.name()),
            job,
            redis,
            console,
        })
    }

    pub fn job_name(&self) -> &str {
        &self.job.name
    }

    pub(crate) fn location(&self) -> Result<Location> {
        let default =
            || dirs::data_dir().map(|data| Location::Folder(data.join("pool").join("archive")));
        self.job.archive.clone().or_else(default).ok_or_else(|| {
            Error::input("this user has no data folder for the default archive")
                .hint("Give --archive, or set HOME.")
        })
    }

    /// Creates the archive. Returns where it is, and whether it is new.
    pub fn init(&self) -> Result<(String, bool)> {
        let location = self.location()?;
        let new = Archive::open(&location)?.is_none();
        Archive::create(&location, false)?.check_format(&self.job.format)?;
        Ok((location.to_string(), new))
    }

    /// The archive, or `None` if it is the default one and has not been used yet.
    pub(crate) fn archive(&self, marks: Option<&Marks>) -> Result<Option<Archive>> {
        // Read first: a refill beside us creates the default archive before it tells Redis.
        let known = marks.map(Marks::archive).transpose()?.flatten();
        let location = self.location()?;
        let missing = || Error::refused(format!("there is no archive at \"{location}\""));
        match Archive::open(&location)? {
            Some(archive) => {
                archive.expect_id(known.as_deref())?;
                archive.check_format(&self.job.format)?;
                Ok(Some(archive))
            }
            None if known.is_some() => Err(missing()
                .hint("This Redis was filled from one, and without it new codes could repeat issued ones.")
                .hint("Mount it or give --archive the right place. If it is gone, see docs/operations.md#lost-archive.")),
            None if self.job.archive.is_some() => Err(missing()
                .hint("If this is the first run, create it with `pool init`. If not, check that its volume is mounted.")),
            None => Ok(None),
        }
    }

    /// The archive, ready for this job's claims.
    pub(crate) fn archive_to_write(&self, marks: Option<&Marks>) -> Result<Archive> {
        let archive = match self.archive(marks)? {
            Some(archive) => archive,
            None => {
                let archive = Archive::create(&self.location()?, false)?;
                self.console.note(&format!(
                    "created the archive \"{}\": keep it, and back it up",
                    archive.location()
                ));
                archive
            }
        };
        archive.register(&self.job.format)?;
        Ok(archive)
    }

    pub(crate) fn require_pooled(&self, command: &str) -> Result<()> {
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
    pub(crate) fn warn_about(&self, pool: &Pool, state: &Snapshot) {
        if !state.detects_rollbacks() {
            self.console.warn(
                "this Redis shows no replication id, so a rollback can't be detected\n  \
                 Only a plain LPOP works here. After a restart or failover, delete each pool's list and state, and refill.",
            );
        }
        if let Some((zone, end)) = state.opened_in()
            && self.job.zone.end(pool.period) != Some(end)
        {
            self.console.warn(&format!(
                "pools of {} were opened in the time zone {zone}, but this host uses {}\n  Set `timezone` in the job file.",
                pool.job,
                self.job.zone.name()
            ));
        }
    }
}
