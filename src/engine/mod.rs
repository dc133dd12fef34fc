//! One module for each use case. They return reports, which the binary prints.

mod accounts;
mod archive;
pub mod bench;
pub mod check;
mod claim;
mod context;
mod draw;
pub mod export;
pub mod id;
pub mod import;
pub mod inspect;
pub mod metrics;
mod pools;
pub mod pop;
pub mod recover;
pub mod refill;
mod stale;
pub mod status;

pub use crate::period::{DateSpec, parse_instant};
pub use crate::text::{amount, commas, mebibytes, parse_count};
pub use context::{Console, JobContext, Settings};

pub(crate) fn now() -> i64 {
    crate::clock::unix_seconds(std::time::SystemTime::now())
}
