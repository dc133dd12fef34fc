//! A job's format and time zone in Redis, by which a service needs only the job's name.

use super::Pool;
use super::schema::{description as field, state};
use crate::error::Result;
use crate::format::Definition;
use crate::job::Job;
use crate::redis::{Redis, SERVER_LUA, Script, keys};
use std::collections::HashMap;
use std::sync::LazyLock;

static DESCRIBE: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[SERVER_LUA, include_str!("describe.lua")]));

#[derive(Clone, PartialEq, Eq)]
pub struct Description {
    pub format: Definition,
    /// Absent if the refill's host knows no name for its zone.
    pub zone: Option<String>,
    /// In seconds, at the last refill. It is for a client that can't use the name.
    pub utc_offset: i32,
}

impl Description {
    pub fn of(job: &Job, now: i64) -> Self {
        Self {
            format: job.format.definition().clone(),
            zone: job.zone.iana_name().map(str::to_owned),
            utc_offset: job.zone.utc_offset(now),
        }
    }

    /// `None` if there is none, or it is incomplete.
    pub fn read(redis: &Redis, job: &str) -> Result<Option<Self>> {
        let key = keys::job_description(job);
        Ok(Self::decode(
            redis.call(&key, redis::cmd("HGETALL").arg(&key))?,
        ))
    }

    fn decode(mut fields: HashMap<String, String>) -> Option<Self> {
        let unless_empty = |text: String| (!text.is_empty()).then_some(text);
        let format = Definition {
            name: fields.remove(field::FORMAT)?,
            pattern: unless_empty(fields.remove(field::PATTERN)?),
            alphabet: fields.remove(field::ALPHABET)?,
            case_sensitive: fields.get(field::CASE_SENSITIVE)?.parse().ok()?,
        };
        Some(Self {
            format,
            zone: unless_empty(fields.remove(field::ZONE)?),
            utc_offset: fields.get(field::UTC_OFFSET)?.parse().ok()?,
        })
    }

    pub fn write(self, redis: &Redis, job: &str) -> Result<()> {
        let fields = [
            (field::FORMAT, self.format.name),
            (field::PATTERN, self.format.pattern.unwrap_or_default()),
            (field::ALPHABET, self.format.alphabet),
            (
                field::CASE_SENSITIVE,
                self.format.case_sensitive.to_string(),
            ),
            (field::ZONE, self.zone.unwrap_or_default()),
            (field::UTC_OFFSET, self.utc_offset.to_string()),
        ];
        redis.eval(&DESCRIBE, &[&keys::job_description(job)], &fields[..])
    }
}

impl Pool {
    /// Whether codes of this format are waiting in it.
    pub fn serves(&self, format: &str) -> Result<bool> {
        let key = &self.keys.state;
        let own: Option<String> = self
            .redis
            .call(key, redis::cmd("HGET").arg((key, state::FORMAT)))?;
        Ok(own.as_deref() == Some(format) && self.summary()?.waiting() > 0)
    }
}
