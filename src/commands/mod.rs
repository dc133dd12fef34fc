//! One module for each use case. They return reports, which the binary prints.

mod accounts;
pub mod bench;
pub mod check;
pub mod export;
pub mod id;
pub mod import;
pub mod inspect;
pub mod metrics;
pub mod pop;
pub mod recover;
pub mod refill;
mod site;
mod stale;
pub mod status;

pub use crate::period::{When, parse_instant};
pub use crate::text::{amount, commas, mebibytes, parse_count};
pub use site::{Console, Settings, Site};

pub(crate) fn now() -> i64 {
    crate::period::unix_seconds(std::time::SystemTime::now())
}
