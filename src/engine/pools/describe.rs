//! Publishing a job's format and time zone, so that a service needs only the job's name.

use super::schema::{self, description as field};
use crate::error::Result;
use crate::job::Job;
use crate::redis::{Redis, Script, keys};
use std::sync::LazyLock;

static DESCRIBE: LazyLock<Script> =
    LazyLock::new(|| schema::description_script(include_str!("describe.lua")));

/// Another format takes the name over only if `has_loaded`, so that a job file with a name taken
/// by mistake does not lead services away from their pools.
pub fn describe_job(redis: &Redis, job: &Job, now: i64, has_loaded: bool) -> Result<()> {
    let format = job.format.definition();
    let fields = [
        (field::FORMAT, format.name.clone()),
        (field::PATTERN, format.pattern.clone().unwrap_or_default()),
        (field::ALPHABET, format.alphabet.clone()),
        (field::CASE_SENSITIVE, format.case_sensitive.to_string()),
        (
            field::ZONE,
            job.zone.iana_name().unwrap_or_default().to_owned(),
        ),
        (field::UTC_OFFSET, job.zone.utc_offset(now).to_string()),
    ];
    let key = keys::job_description(&job.name);
    redis.eval(&DESCRIBE, &[&key], (&format.name, has_loaded, &fields[..]))
}
