//! Talking to Redis: URLs, connections and key names.

pub mod connection;
mod errors;
mod routes;
mod url;

pub use connection::Redis;
pub use url::Url;

/// Helpers to put before a script that asks about the server.
pub const SERVER_LUA: &str = include_str!("server.lua");

use crate::period::Period;

/// One job's list for one period.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pool {
    pub job: String,
    pub period: Period,
    pub list: String,
    /// The braces keep it in the list's cluster slot.
    pub state: String,
}

impl Pool {
    pub fn new(job: &str, period: Period) -> Self {
        let list = format!("pool:{job}:{period}");
        Self {
            job: job.to_owned(),
            period,
            state: format!("pool:state:{{{list}}}"),
            list,
        }
    }

    /// Where the list is kept once it is stale, until the pool is replaced or closed.
    pub fn stale_list(&self) -> String {
        format!("pool:stale:{{{}}}", self.list)
    }
}

/// A format's hash: its archive's id, its ledgers' marks, and when each job was last refilled.
pub fn format_key(format: &str) -> String {
    format!("pool:format:{{{format}}}")
}

pub fn mark_field(ledger: &str) -> String {
    format!("mark:{ledger}")
}

/// The set of codes issued on demand.
pub fn issued_key(format: &str, ledger: &str) -> String {
    format!("pool:issued:{{{format}}}:{ledger}")
}
