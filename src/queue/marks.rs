//! What Redis keeps for each format: its archive's id, its ledgers' marks and its open pools.

use super::link::Script;
use super::{Pool, Redis, format_key, issued_key, mark_field};
use crate::error::{Error, Result};
use std::collections::BTreeMap;
use std::sync::LazyLock;

static MARK: LazyLock<Script> = lua!("server", "mark");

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
            Some(Self { number, digest, total: parts.next()?.parse().ok()? })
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
}

impl Redis {
    pub fn marks(&self, format: &str) -> Marks {
        let (hash, pools) = (format_key(format), format!("pool:open:{{{format}}}"));
        Marks { redis: self.clone(), format: format.to_owned(), hash, pools }
    }
}

impl Marks {
    fn run(&self, archive: &str, ledger: &str, old: Option<&Mark>, new: Option<&Mark>) -> Result<Witness> {
        let args =
            (archive, mark_field(ledger), old.map(Mark::encode).unwrap_or_default(), new.map(Mark::encode));
        let (archive, mark, on_demand): (_, Option<String>, _) =
            self.redis.eval(&MARK, &[&self.hash, &issued_key(&self.format, ledger)], args)?;
        Ok(Witness { archive, mark: mark.as_deref().map(Mark::decode).transpose()?, on_demand })
    }

    pub fn read(&self, ledger: &str) -> Result<Witness> {
        self.run("", ledger, None, None)
    }

    /// Raises a mark if it is still `old`, and returns what Redis then holds.
    pub fn raise(&self, archive: &str, ledger: &str, old: Option<&Mark>, new: &Mark) -> Result<Witness> {
        self.run(archive, ledger, old, Some(new))
    }

    pub fn archive(&self) -> Result<Option<String>> {
        Ok(self.read("")?.archive)
    }

    pub fn all(&self) -> Result<BTreeMap<String, Mark>> {
        let fields: BTreeMap<String, String> =
            self.redis.call(&self.hash, redis::cmd("HGETALL").arg(&self.hash))?;
        let marks =
            fields.iter().filter_map(|(field, mark)| Some((field.strip_prefix(&mark_field(""))?, mark)));
        marks.map(|(ledger, mark)| Ok((ledger.to_owned(), Mark::decode(mark)?))).collect()
    }

    fn set(&self, field: &str, value: &str) -> Result<()> {
        self.redis.call(&self.hash, redis::cmd("HSET").arg(&self.hash).arg(field).arg(value))
    }

    /// Only recovery may do this, as it can lower a mark.
    pub fn overwrite(&self, ledger: &str, mark: &Mark) -> Result<()> {
        self.set(&mark_field(ledger), &mark.encode())
    }

    /// Only recovery may do this.
    pub fn adopt(&self, archive: &str) -> Result<()> {
        self.set("archive", archive)
    }

    pub fn note_refill(&self, job: &str, now: i64) -> Result<()> {
        self.set(&format!("refilled:{job}"), &now.to_string())
    }

    pub fn last_refill(&self, job: &str) -> Result<Option<i64>> {
        self.redis.call(&self.hash, redis::cmd("HGET").arg(&self.hash).arg(format!("refilled:{job}")))
    }

    /// Lists a pool, so that any job's refill can close it and any import can purge it.
    pub fn enlist(&self, pool: &Pool, end: Option<i64>) -> Result<()> {
        let score = end.map_or("+inf".to_owned(), |end| end.to_string());
        self.redis.call(&self.pools, redis::cmd("ZADD").arg(&self.pools).arg(score).arg(&pool.list))
    }

    pub fn delist(&self, pool: &Pool) -> Result<()> {
        self.redis.call(&self.pools, redis::cmd("ZREM").arg(&self.pools).arg(&pool.list))
    }

    /// Every job's pools, or those that ended by an instant.
    pub fn pools(&self, ended_by: Option<i64>) -> Result<Vec<Pool>> {
        let last = ended_by.map_or("+inf".to_owned(), |instant| instant.to_string());
        let range = redis::cmd("ZRANGE").arg(&self.pools).arg("-inf").arg(last).arg("BYSCORE").take();
        let lists: Vec<String> = self.redis.call(&self.pools, &range)?;
        let pool = |list: &String| {
            let (job, period) = list.strip_prefix("pool:")?.split_once(':')?;
            Some(Pool::new(job, period.parse().ok()?))
        };
        Ok(lists.iter().filter_map(pool).collect())
    }
}
