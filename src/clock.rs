//! The time of day. It is passed in, so that a test can choose it; `clippy.toml` bans other ways.

use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

/// Tells the date and the time. Timeouts do not use it, as it can jump.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> SystemTime + Send + Sync + RefUnwindSafe>);

impl Clock {
    /// The host's clock.
    #[expect(clippy::disallowed_methods, reason = "this is the one place")]
    pub fn system() -> Self {
        Self::new(SystemTime::now)
    }

    pub fn new(read: impl Fn() -> SystemTime + Send + Sync + RefUnwindSafe + 'static) -> Self {
        Self(Arc::new(read))
    }

    pub fn time(&self) -> SystemTime {
        (self.0)()
    }

    /// The time in Unix seconds.
    pub fn now(&self) -> i64 {
        unix_seconds(self.time())
    }

    pub fn now_ms(&self) -> i64 {
        let since = self.time().duration_since(UNIX_EPOCH);
        since.unwrap_or_default().as_millis() as i64
    }
}

pub fn unix_seconds(time: SystemTime) -> i64 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(since) => since.as_secs() as i64,
        Err(before) => -(before.duration().as_secs() as i64),
    }
}
