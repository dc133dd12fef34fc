//! The options of every command, and the job that they choose.

use super::advice::ForFlag;
use super::terminal::Terminal;
use crate::clock::Clock;
use crate::engine::JobContext;
use crate::error::Result;
use crate::job::{Job, Location};
use crate::redis::{Redis, Url};
use clap::Args;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEFAULT_JOB: &str = "verify";
const DEFAULT_REDIS: &str = "redis://127.0.0.1:6379";

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// A job file, or a built-in job: verify, short, long or coupon [default: verify]
    /// [env: POOL_JOB]
    #[arg(long, global = true, value_name = "NAME|FILE")]
    job: Option<PathBuf>,
    /// redis://, rediss://, unix:// or redis+sentinel:// [default: redis://127.0.0.1:6379]
    /// [env: POOL_REDIS_URL]
    #[arg(long, global = true, value_name = "URL")]
    redis: Option<String>,
    /// A folder or s3://bucket/prefix [default: the user's data folder] [env: POOL_ARCHIVE]
    #[arg(long, global = true, value_name = "DIR|URL")]
    archive: Option<String>,
    /// Print results as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Print only errors, and the codes or ids that were asked for
    #[arg(long, short, global = true)]
    quiet: bool,
}

pub struct App {
    global: Global,
    pub clock: Clock,
    pub terminal: Arc<Terminal>,
}

impl App {
    pub fn new(global: Global, clock: Clock) -> Self {
        let terminal = Arc::new(Terminal::new(global.json, global.quiet));
        Self {
            global,
            clock,
            terminal,
        }
    }

    /// A flag beats the environment, which beats the job file.
    pub fn context(&self) -> Result<JobContext> {
        let flags = &self.global;
        let job = flags
            .job
            .clone()
            .or_else(|| variable("POOL_JOB").map(PathBuf::from));
        let mut job = Job::load(job.unwrap_or(DEFAULT_JOB.into()))?;
        if let Some(archive) = flags.archive.clone().or_else(|| variable("POOL_ARCHIVE")) {
            job.archive = Some(Location::parse(&archive, Path::new("")).for_flag("--archive")?);
        }

        let mut named_url = None;
        if let Some(setting) = &job.redis {
            named_url = Some(Url::parse(&setting.url).map_err(|error| error.at(&setting.place))?);
        }
        if let Some(url) = flags.redis.clone().or_else(|| variable("POOL_REDIS_URL")) {
            named_url = Some(Url::parse(&url).for_flag("--redis")?);
        }
        let is_named = named_url.is_some();
        let url = match named_url {
            Some(url) => url,
            // The tests move the default, so that they never reach a developer's own Redis.
            None => {
                Url::parse(&variable("POOL_DEFAULT_REDIS_URL").unwrap_or(DEFAULT_REDIS.into()))?
            }
        };
        let (clock, console) = (self.clock.clone(), self.terminal.clone());
        Ok(JobContext::new(
            job,
            Redis::new(url)?,
            is_named,
            clock,
            console,
        ))
    }
}

/// An empty variable, as templates leave behind, counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
