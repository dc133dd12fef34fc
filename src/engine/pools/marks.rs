//! What Redis keeps for each format: its archive's id, its ledgers' marks and its open pools.

use super::evidence::Evidence;
use super::trail::Trail;
use crate::error::{Error, Result};
use crate::lock;
use crate::redis::Redis;
use crate::redis::Script;
use crate::redis::keys::{FormatKeys, MARK_PREFIX, PoolKeys as Pool};
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

static MARK: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[crate::redis::SERVER_LUA, include_str!("mark.lua")]));
static SWAP: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[crate::redis::SERVER_LUA, include_str!("swap.lua")]));

/// How often evidence is put back while other processes keep changing it.
const MAX_RESTORE_ATTEMPTS: usize = 50;

/// The last batch of a ledger that Redis was told of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub number: u64,
    pub digest: String,
    /// The codes drawn up to and including that batch.
    pub total: u64,
}

impl Mark {
    fn encode(&self) -> String {
        format!("{} {} {}", self.number, self.digest, self.total)
    }

    fn decode(text: &str) -> Result<Self> {
        let mut parts = text.split(' ');
        let mut read = || {
            let (number, digest) = (parts.next()?.parse().ok()?, parts.next()?.to_owned());
            Some(Self {
                number,
                digest,
                total: parts.next()?.parse().ok()?,
            })
        };
        read().ok_or_else(|| {
            Error::refused("a ledger's mark in Redis is unreadable")
                .hint("Something else wrote to the hash pool:format:{…}. Put its old value back.")
        })
    }
}

/// What Redis knows of one ledger.
#[derive(Default)]
pub struct Witness {
    pub archive: Option<String>,
    pub mark: Option<Mark>,
    pub on_demand: bool,
}

/// Redis's records of one format.
#[derive(Clone)]
pub struct Marks {
    redis: Redis,
    format: String,
    hash: String,
    /// A sorted set of the lists' keys, by the end of their periods.
    pools: String,
    /// What a long-lived process has seen, to put back if Redis forgets it.
    memory: Option<Arc<Mutex<Evidence>>>,
}

fn mark_field(ledger: &str) -> String {
    format!("{MARK_PREFIX}{ledger}")
}

fn trail_field(ledger: &str) -> String {
    format!("trail:{ledger}")
}

impl Redis {
    pub fn count_on_demand(&self, format: &str, ledger: &str) -> Result<u64> {
        let key = FormatKeys::new(format).issued_on_demand(ledger);
        self.call(&key, redis::cmd("SCARD").arg(&key))
    }

    pub fn was_issued_on_demand(&self, format: &str, ledger: &str, code: &str) -> Result<bool> {
        let key = FormatKeys::new(format).issued_on_demand(ledger);
        self.call(&key, redis::cmd("SISMEMBER").arg(&key).arg(code))
    }

    pub fn marks(&self, format: &str) -> Marks {
        let FormatKeys {
            hash,
            open_pools: pools,
            ..
        } = FormatKeys::new(format);
        Marks {
            redis: self.clone(),
            format: format.to_owned(),
            hash,
            pools,
            memory: None,
        }
    }
}

impl Marks {
    /// The same records, through a handle that remembers all it reads. If Redis then forgets the
    /// archive's id or goes back on a mark, the next read puts it back.
    pub fn remembering(&self) -> Self {
        Self {
            memory: Some(Arc::default()),
            ..self.clone()
        }
    }

    fn run(
        &self,
        archive: &str,
        ledger: &str,
        old: Option<&Mark>,
        new: Option<(&Mark, &Trail)>,
    ) -> Result<Witness> {
        let new = new.map(|(mark, trail)| (mark.encode(), trail_field(ledger), trail.encode()));
        let args = (
            archive,
            mark_field(ledger),
            old.map(Mark::encode).unwrap_or_default(),
            new,
        );
        let (archive, mark, on_demand): (_, Option<String>, _) = self.redis.eval(
            &MARK,
            &[
                &self.hash,
                &FormatKeys::new(&self.format).issued_on_demand(ledger),
            ],
            args,
        )?;
        let mut witness = Witness {
            archive,
            mark: mark.as_deref().map(Mark::decode).transpose()?,
            on_demand,
        };
        if !self.remember(witness.archive.as_ref(), ledger, witness.mark.as_ref()) {
            let mut restored = self.evidence()?;
            witness.archive = restored.archive;
            witness.mark = restored.marks.remove(ledger);
        }
        Ok(witness)
    }

    /// Notes what Redis said. Returns false, and notes nothing, if Redis has forgotten something.
    fn remember(&self, archive: Option<&String>, ledger: &str, mark: Option<&Mark>) -> bool {
        let Some(memory) = &self.memory else {
            return true;
        };
        let mut memory = lock(memory);
        if (memory.archive.is_some() && archive.is_none()) || memory.is_ahead_of(ledger, mark) {
            return false;
        }
        memory.archive = archive.cloned();
        memory
            .marks
            .extend(mark.map(|mark| (ledger.to_owned(), mark.clone())));
        true
    }

    pub fn read(&self, ledger: &str) -> Result<Witness> {
        self.run("", ledger, None, None)
    }

    /// Raises a mark if it is still `old`, and returns what Redis then holds.
    pub fn raise(
        &self,
        archive: &str,
        ledger: &str,
        old: Option<&Mark>,
        new: &Mark,
        trail: &Trail,
    ) -> Result<Witness> {
        self.run(archive, ledger, old, Some((new, trail)))
    }

    /// Empty if only the first release has marked the ledger.
    pub fn trail(&self, ledger: &str) -> Result<Trail> {
        let command = redis::cmd("HGET")
            .arg(&self.hash)
            .arg(trail_field(ledger))
            .take();
        let text: Option<String> = self.redis.call(&self.hash, &command)?;
        Ok(text
            .and_then(|text| Trail::decode(&text))
            .unwrap_or_default())
    }

    /// After a recovery has rewritten the ledger.
    pub fn set_trail(&self, ledger: &str, trail: &Trail) -> Result<()> {
        self.set(&trail_field(ledger), &trail.encode())
    }

    pub fn archive(&self) -> Result<Option<String>> {
        Ok(self.read("")?.archive)
    }

    /// Brings the memory of some ledgers up to date, in one small round trip.
    pub fn refresh(&self, ledgers: &[String]) -> Result<()> {
        let fields: Vec<String> = ledgers.iter().map(|ledger| mark_field(ledger)).collect();
        let command = redis::cmd("HMGET")
            .arg(&self.hash)
            .arg(&fields)
            .arg("archive")
            .take();
        let mut values: Vec<Option<String>> = self.redis.call(&self.hash, &command)?;
        let archive = values.pop().flatten();
        for (ledger, mark) in ledgers.iter().zip(values) {
            let mark = mark.as_deref().map(Mark::decode).transpose()?;
            if !self.remember(archive.as_ref(), ledger, mark.as_ref()) {
                return self.evidence().map(drop);
            }
        }
        Ok(())
    }

    /// The archive's id and every mark, with whatever was remembered and lost put back first.
    pub fn evidence(&self) -> Result<Evidence> {
        let Some(memory) = &self.memory else {
            return self.read_evidence();
        };
        for _ in 0..MAX_RESTORE_ATTEMPTS {
            let in_redis = self.read_evidence()?;
            let mut memory = lock(memory);
            let restored = memory.restored(&in_redis);
            if restored == in_redis || self.swap(&in_redis, &restored)? {
                *memory = restored.clone();
                return Ok(restored);
            }
        }
        Err(Error::unreachable(format!(
            "{} kept changing while lost marks were put back",
            self.hash
        )))
    }

    fn read_evidence(&self) -> Result<Evidence> {
        let mut fields: BTreeMap<String, String> = self
            .redis
            .call(&self.hash, redis::cmd("HGETALL").arg(&self.hash))?;
        let mut evidence = Evidence {
            archive: fields.remove("archive"),
            ..Evidence::default()
        };
        for (field, value) in &fields {
            if let Some(ledger) = field.strip_prefix(&mark_field("")) {
                evidence
                    .marks
                    .insert(ledger.to_owned(), Mark::decode(value)?);
            }
        }
        Ok(evidence)
    }

    /// Writes `new`, unless the archive's id or one of the marks in `new` is no longer as in `old`.
    /// Returns whether it did. This can lower a mark, so it is only for recovering and restoring.
    pub fn swap(&self, old: &Evidence, new: &Evidence) -> Result<bool> {
        let id = |evidence: &Evidence| evidence.archive.clone().unwrap_or_default();
        let mut changes = vec![("archive".to_owned(), id(old), id(new))];
        for (ledger, mark) in &new.marks {
            let expected = old.marks.get(ledger).map(Mark::encode).unwrap_or_default();
            changes.push((mark_field(ledger), expected, mark.encode()));
        }
        self.redis.eval(&SWAP, &[&self.hash], changes)
    }

    fn set(&self, field: &str, value: &str) -> Result<()> {
        self.redis.call(
            &self.hash,
            redis::cmd("HSET").arg(&self.hash).arg(field).arg(value),
        )
    }

    pub fn note_refill(&self, job: &str, now: i64) -> Result<()> {
        self.set(&format!("refilled:{job}"), &now.to_string())
    }

    pub fn last_refill(&self, job: &str) -> Result<Option<i64>> {
        self.redis.call(
            &self.hash,
            redis::cmd("HGET")
                .arg(&self.hash)
                .arg(format!("refilled:{job}")),
        )
    }

    /// Lists a pool, so that any job's refill can close it and any import can purge it.
    pub fn register_pool(&self, pool: &Pool, end: Option<i64>) -> Result<()> {
        let score = end.map_or("+inf".to_owned(), |end| end.to_string());
        self.redis.call(
            &self.pools,
            redis::cmd("ZADD")
                .arg(&self.pools)
                .arg(score)
                .arg(&pool.list),
        )
    }

    pub fn unregister_pool(&self, pool: &Pool) -> Result<()> {
        self.redis.call(
            &self.pools,
            redis::cmd("ZREM").arg(&self.pools).arg(&pool.list),
        )
    }

    /// Every job's pools, or those that ended by an instant.
    pub fn pools(&self, ended_by: Option<i64>) -> Result<Vec<Pool>> {
        let last = ended_by.map_or("+inf".to_owned(), |instant| instant.to_string());
        let range = redis::cmd("ZRANGE")
            .arg(&self.pools)
            .arg("-inf")
            .arg(last)
            .arg("BYSCORE")
            .take();
        let lists: Vec<String> = self.redis.call(&self.pools, &range)?;
        let pool = |list: &String| {
            let (job, period) = list.strip_prefix("pool:")?.split_once(':')?;
            Some(Pool::new(job, period.parse().ok()?))
        };
        Ok(lists.iter().filter_map(pool).collect())
    }
}
