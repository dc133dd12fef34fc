//! All that talks to Redis: connecting, keys, and the scripts in `lua/`.

/// A script made of files from `lua/`.
macro_rules! lua {
    ($($file:literal),+) => {
        std::sync::LazyLock::new(|| {
            crate::queue::link::Script::new(concat!($(include_str!(concat!("lua/", $file, ".lua"))),+))
        })
    };
}

mod errors;
mod issue;
mod link;
mod routes;
mod url;

#[cfg(feature = "cli")]
pub mod evidence;
#[cfg(feature = "cli")]
pub mod marks;
#[cfg(feature = "cli")]
pub mod push;
#[cfg(feature = "cli")]
pub mod scan;
#[cfg(feature = "cli")]
pub mod state;
#[cfg(feature = "cli")]
pub mod trail;

pub use issue::POP_SCRIPT;
pub use link::Redis;
pub use url::Url;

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
fn format_key(format: &str) -> String {
    format!("pool:format:{{{format}}}")
}

fn mark_field(ledger: &str) -> String {
    format!("mark:{ledger}")
}

/// The set of codes issued on demand.
fn issued_key(format: &str, ledger: &str) -> String {
    format!("pool:issued:{{{format}}}:{ledger}")
}
