//! The names of our keys in Redis. `docs/reference.md` lists them for users.
//!
//! In a Cluster only the part of a key in braces decides its slot, so keys that one script uses
//! together have the same text in braces.

use crate::period::Period;

/// In a format's hash, a ledger's mark is in the field of this prefix and the ledger's name.
pub const MARK_PREFIX: &str = "mark:";

/// The keys of one job's pool for one period.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PoolKeys {
    pub job: String,
    pub period: Period,
    /// The codes that are waiting.
    pub list: String,
    /// A hash that tells whether the list can be trusted, and what was pushed to it.
    pub state: String,
    /// Where the list is kept once it is stale, until the pool is replaced or closed.
    pub stale_list: String,
}

impl PoolKeys {
    pub fn new(job: &str, period: Period) -> Self {
        let list = format!("pool:{job}:{period}");
        Self {
            job: job.to_owned(),
            period,
            state: format!("pool:state:{{{list}}}"),
            stale_list: format!("pool:stale:{{{list}}}"),
            list,
        }
    }
}

impl std::str::FromStr for PoolKeys {
    type Err = ();

    /// From the key of the list.
    fn from_str(list: &str) -> Result<Self, ()> {
        let name = list.strip_prefix("pool:").ok_or(())?;
        let (job, period) = name.split_once(':').ok_or(())?;
        Ok(Self::new(job, period.parse().map_err(drop)?))
    }
}

/// The keys that all jobs of one format share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatKeys {
    format: String,
    /// The archive's id, the ledgers' marks, and when each job was last refilled.
    pub hash: String,
    /// A sorted set of the lists that are not closed, by the end of their periods.
    pub open_pools: String,
}

impl FormatKeys {
    pub fn new(format: &str) -> Self {
        Self {
            format: format.to_owned(),
            hash: format!("pool:format:{{{format}}}"),
            open_pools: format!("pool:open:{{{format}}}"),
        }
    }

    /// The set of a ledger's codes that were issued on demand.
    pub fn issued_on_demand(&self, ledger: &str) -> String {
        format!("pool:issued:{{{}}}:{ledger}", self.format)
    }
}

/// The hash that tells services a job's format and time zone.
#[cfg(feature = "cli")]
pub fn job_description(job: &str) -> String {
    format!("pool:job:{job}")
}

/// A list to try the server out on, in the slot of the key `tag`.
#[cfg(feature = "cli")]
pub fn scratch(tag: &str) -> String {
    format!("pool:scratch:{{{tag}}}")
}

/// A hash in which watchers count their visits to a list. It has no expiry, which would let a
/// `volatile-*` policy evict it.
#[cfg(feature = "cli")]
pub fn visits(list: &str) -> String {
    format!("pool:visits:{{{list}}}")
}

/// The counter of one day's order ids.
pub fn order_counter(prefix: &str, day: Period) -> String {
    format!("icr:{prefix}:{}", day.to_string().replace('-', ":"))
}

/// The hash that holds the last order id. It is in the slot of the key `tag`.
pub fn order_guard(tag: &str) -> String {
    format!("pool:id:{{{tag}}}")
}
