//! A clock that a test moves.

use codepool::internal::Clock;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// It keeps running, ahead of the host's.
#[derive(Clone, Default)]
pub struct TestClock {
    ahead_ms: Arc<AtomicU64>,
}

impl TestClock {
    pub fn clock(&self) -> Clock {
        let ahead_ms = self.ahead_ms.clone();
        Clock::new(move || {
            Clock::system().time() + Duration::from_millis(ahead_ms.load(Ordering::SeqCst))
        })
    }

    pub fn advance(&self, by: Duration) {
        self.ahead_ms
            .fetch_add(by.as_millis() as u64, Ordering::SeqCst);
    }
}
