//! Reading and writing the evidence in a format's hash.

use super::migration::are_keys_apart;
use super::schema::{self, format_hash as field};
use super::state::NO_ARGS;
use crate::engine::model::{Evidence, Mark, Trail};
use crate::error::{Error, Result};
use crate::redis::keys::FormatKeys;
use crate::redis::{Redis, Resend, Script};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static READ_MARK: LazyLock<Script> =
    LazyLock::new(|| schema::format_script(include_str!("read_mark.lua")));
static RAISE_MARK: LazyLock<Script> =
    LazyLock::new(|| schema::format_script(include_str!("raise_mark.lua")));
static READ_FIELDS: LazyLock<Script> =
    LazyLock::new(|| schema::format_script(include_str!("read_fields.lua")));
static NOW: LazyLock<Script> =
    LazyLock::new(|| schema::timed_script("return math.floor(now_ms() / 1000)"));
static SWAP: LazyLock<Script> = LazyLock::new(|| schema::format_script(include_str!("swap.lua")));

/// What a claim must check in Redis: the [`Evidence`] for one ledger, and its mode.
#[derive(Default)]
pub struct Witness {
    pub archive_id: Option<String>,
    pub mark: Option<Mark>,
    /// Codes of the ledger's space have been issued on demand, past the archive.
    pub issues_on_demand: bool,
}

#[derive(Clone)]
pub struct FormatHash {
    redis: Redis,
    pub keys: FormatKeys,
}

impl FormatHash {
    pub fn new(redis: &Redis, format: &str) -> Self {
        Self {
            redis: redis.clone(),
            keys: FormatKeys::new(format),
        }
    }

    pub fn witness(&self, ledger: &str) -> Result<Witness> {
        self.run_on_ledger(&READ_MARK, ledger, field::mark(ledger))
    }

    /// Moves a mark if it is still `old`, and returns what Redis then holds.
    pub fn raise(
        &self,
        archive_id: &str,
        ledger: &str,
        old: Option<&Mark>,
        new: &Mark,
        trail: &Trail,
    ) -> Result<Witness> {
        let args = (
            archive_id,
            (field::mark(ledger), text_or_empty(old), new.to_string()),
            (field::trail(ledger), trail.to_string()),
        );
        self.run_on_ledger(&RAISE_MARK, ledger, args)
    }

    fn run_on_ledger(
        &self,
        script: &Script,
        ledger: &str,
        args: impl redis::ToRedisArgs,
    ) -> Result<Witness> {
        let (hash, issued) = (&self.keys.hash, self.keys.issued_on_demand(ledger));
        let reply =
            self.redis
                .eval_with(Resend::UnlessKeysAreApart, script, &[hash, &issued], &args);
        let (archive_id, mark, issues_on_demand): (_, Option<String>, _) = match reply {
            // While the slot is being moved, no script may name a key that does not exist.
            Err(error) if are_keys_apart(&error) => {
                let (archive_id, mark, _): (_, _, bool) = self.redis.eval(script, &[hash], args)?;
                let exists = self
                    .redis
                    .call(&issued, redis::cmd("EXISTS").arg(&issued))?;
                (archive_id, mark, exists)
            }
            reply => reply?,
        };
        Ok(Witness {
            archive_id,
            mark: mark.map(|text| self.parse_mark(&text)).transpose()?,
            issues_on_demand,
        })
    }

    /// The archive's id, and the marks and trails of some ledgers.
    pub fn some_evidence(&self, ledgers: &[String]) -> Result<Evidence> {
        let mut fields = vec![field::ARCHIVE_ID.to_owned()];
        fields.extend(ledgers.iter().map(|ledger| field::mark(ledger)));
        fields.extend(ledgers.iter().map(|ledger| field::trail(ledger)));
        self.decode(self.redis.eval(&READ_FIELDS, &[&self.keys.hash], fields)?)
    }

    /// The archive's id, and every mark and trail.
    pub fn all_evidence(&self) -> Result<Evidence> {
        let hash = &self.keys.hash;
        self.decode(self.redis.call(hash, redis::cmd("HGETALL").arg(hash))?)
    }

    fn decode(&self, mut fields: BTreeMap<String, String>) -> Result<Evidence> {
        let (mut marks, mut trails) = (BTreeMap::new(), BTreeMap::new());
        for (name, value) in &fields {
            if let Some(ledger) = field::ledger_of_mark(name) {
                marks.insert(ledger.to_owned(), self.parse_mark(value)?);
            } else if let Some(ledger) = field::ledger_of_trail(name) {
                trails.insert(ledger.to_owned(), value.clone());
            }
        }
        Ok(Evidence {
            archive_id: fields.remove(field::ARCHIVE_ID),
            marks,
            trails,
        })
    }

    fn parse_mark(&self, text: &str) -> Result<Mark> {
        Mark::parse(text).ok_or_else(|| {
            let hash = &self.keys.hash;
            Error::refused("a ledger's mark in Redis is unreadable").hint(format!(
                "Something else wrote to the hash {hash}. Put its old value back."
            ))
        })
    }

    /// Writes the archive's id, marks and trails in `new`, unless one of them is no longer as in `old`.
    /// Returns whether it did. This can lower a mark, so it is only for recovering and restoring.
    pub fn swap(&self, old: &Evidence, new: &Evidence) -> Result<bool> {
        self.redis
            .eval(&SWAP, &[&self.keys.hash], changes_between(old, new))
    }

    /// When a refill of the job last ended without a fault.
    pub fn last_refill(&self, job: &str) -> Result<Option<i64>> {
        self.get(&field::refilled(job))
    }

    pub fn set_last_refill(&self, job: &str, now: i64) -> Result<()> {
        self.set(&field::refilled(job), &now.to_string())
    }

    /// Whether a watcher has lately said that it serves the job.
    pub fn has_watcher(&self, job: &str) -> Result<bool> {
        let until: Option<i64> = self.get(&field::watcher(job))?;
        Ok(until > Some(self.redis_now()?))
    }

    /// Says that a watcher serves these jobs, for the next `seconds`.
    pub fn announce_watcher(&self, jobs: &[&str], seconds: i64) -> Result<()> {
        let until = self.redis_now()? + seconds;
        let fields: Vec<_> = jobs
            .iter()
            .map(|job| (field::watcher(job), until))
            .collect();
        let hash = &self.keys.hash;
        self.redis
            .call(hash, redis::cmd("HSET").arg(hash).arg(fields))
    }

    /// In Unix seconds.
    pub fn redis_now(&self) -> Result<i64> {
        self.redis
            .eval_timed(Resend::Always, &NOW, &[&self.keys.hash], NO_ARGS)
    }

    fn get<T: redis::FromRedisValue>(&self, field: &str) -> Result<Option<T>> {
        let hash = &self.keys.hash;
        self.redis.call(hash, redis::cmd("HGET").arg((hash, field)))
    }

    fn set(&self, field: &str, value: &str) -> Result<()> {
        let hash = &self.keys.hash;
        self.redis
            .call(hash, redis::cmd("HSET").arg((hash, field, value)))
    }
}

/// Each is a field, its expected value and its new one.
fn changes_between(old: &Evidence, new: &Evidence) -> Vec<(String, String, String)> {
    let mut changes = vec![(
        field::ARCHIVE_ID.to_owned(),
        text_or_empty(old.archive_id.as_ref()),
        text_or_empty(new.archive_id.as_ref()),
    )];
    for (ledger, mark) in &new.marks {
        let expected = text_or_empty(old.marks.get(ledger));
        changes.push((field::mark(ledger), expected, mark.to_string()));
    }
    for (ledger, trail) in &new.trails {
        let expected = text_or_empty(old.trails.get(ledger));
        if expected != *trail {
            changes.push((field::trail(ledger), expected, trail.clone()));
        }
    }
    changes
}

/// A script's argument can't be nil, so the scripts take '' for no value.
pub(super) fn text_or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
