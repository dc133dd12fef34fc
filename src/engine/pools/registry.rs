//! The pools of a format that are not closed, whichever job they belong to. Through this list any
//! job's refill can close a pool, and any import can purge it.

use super::Pool;
use crate::error::Result;
use crate::period::Zone;
use crate::redis::Redis;
use crate::redis::keys::FormatKeys;

/// Redis's score for a period without an end.
const NEVER: &str = "+inf";

pub struct OpenPools<'a> {
    redis: &'a Redis,
    zone: &'a Zone,
    key: String,
}

impl<'a> OpenPools<'a> {
    pub fn new(redis: &'a Redis, format: &str, zone: &'a Zone) -> Self {
        let key = FormatKeys::new(format).open_pools;
        Self { redis, zone, key }
    }

    pub fn register(&self, pool: &Pool) -> Result<()> {
        let end = pool.end.map_or(NEVER.to_owned(), |end| end.to_string());
        let args = (&self.key, end, &pool.keys.list);
        self.redis.call(&self.key, redis::cmd("ZADD").arg(args))
    }

    pub fn unregister(&self, pool: &Pool) -> Result<()> {
        let args = (&self.key, &pool.keys.list);
        self.redis.call(&self.key, redis::cmd("ZREM").arg(args))
    }

    pub fn all(&self) -> Result<Vec<Pool>> {
        self.with_end_up_to(NEVER)
    }

    pub fn ended_by(&self, instant: i64) -> Result<Vec<Pool>> {
        self.with_end_up_to(&instant.to_string())
    }

    fn with_end_up_to(&self, score: &str) -> Result<Vec<Pool>> {
        let args = (&self.key, "-inf", score, "BYSCORE");
        let lists: Vec<String> = self.redis.call(&self.key, redis::cmd("ZRANGE").arg(args))?;
        let keys = lists.iter().filter_map(|list| list.parse().ok());
        Ok(keys
            .map(|keys| Pool::new(self.redis, keys, self.zone))
            .collect())
    }
}
