//! Reading the set of codes that clients have issued on demand.

use crate::error::Result;
use crate::redis::Redis;
use crate::redis::keys::FormatKeys;

pub struct IssuedOnDemand<'a> {
    redis: &'a Redis,
    key: String,
}

impl<'a> IssuedOnDemand<'a> {
    pub fn new(redis: &'a Redis, format: &str, ledger: &str) -> Self {
        let key = FormatKeys::new(format).issued_on_demand(ledger);
        Self { redis, key }
    }

    pub fn count(&self) -> Result<u64> {
        self.redis
            .call(&self.key, redis::cmd("SCARD").arg(&self.key))
    }

    pub fn contains(&self, code: &str) -> Result<bool> {
        self.redis
            .call(&self.key, redis::cmd("SISMEMBER").arg((&self.key, code)))
    }
}
