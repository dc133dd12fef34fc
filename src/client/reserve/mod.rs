//! A reserve: codes that a client has popped ahead of need, and keeps in memory.
//!
//! They were taken with the guarded pop, so they can't repeat whatever Redis does afterwards.
//! They count as issued, and are never pushed back.

mod fetch;
mod shelf;
mod sizing;
mod stock;

pub use stock::Stock;

use crate::lock;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

pub const MAX_LENGTH: Duration = Duration::from_secs(3600);

/// How a client's reserve stands, for a health check or a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReserveStatus {
    /// The codes that can be issued now without Redis.
    pub codes: usize,
    /// Whether the last fetch, at most two seconds ago, got a proper answer. "Empty" and "stale"
    /// are proper answers.
    pub redis_answers: bool,
}

/// A stock of codes, and the thread that keeps it filled until this is dropped.
pub struct Reserve {
    pub stock: Arc<Stock>,
    /// Absent if the system refused a thread. Callers then pop directly. The lock is only there
    /// to keep a client `UnwindSafe`.
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Reserve {
    pub fn start(stock: Stock) -> Self {
        let stock = Arc::new(stock);
        let threads_stock = stock.clone();
        let thread = std::thread::Builder::new()
            .name("code-reserve".into())
            .spawn(move || threads_stock.keep_filled());
        Self {
            stock,
            thread: Mutex::new(thread.ok()),
        }
    }
}

impl Drop for Reserve {
    fn drop(&mut self) {
        self.stock.stop();
        if let Some(thread) = lock(&self.thread).take() {
            thread.join().ok();
        }
    }
}
