//! The client for tokio.

mod order_ids;

use super::{Client, ReserveStatus};
use crate::error::{Error, Result};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Semaphore;

/// A hung Redis must not use up the runtime's blocking threads.
const MAX_IN_FLIGHT: usize = 64;

/// A [`Client`] for tokio. Round trips run on tokio's blocking threads, at most 64 at once.
/// Codes in the client's [reserve](Client::reserve) are given without one.
/// Cancelling a pop may burn its codes, but never repeats them.
///
/// ```no_run
/// use codepool::{AsyncClient, Client, Job};
///
/// # async fn checkout() -> Result<(), codepool::Error> {
/// let client = AsyncClient::new(Client::new(Job::load("verify")?, "redis://127.0.0.1:6379")?);
/// println!("your code is {}", client.pop().await?);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct AsyncClient {
    client: Client,
    slots: Arc<Semaphore>,
}

impl AsyncClient {
    /// Takes its job, its Redis and its options from `client`.
    pub fn new(client: Client) -> Self {
        Self {
            client,
            slots: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
        }
    }

    /// As [`Client::reserve`].
    #[must_use]
    pub fn reserve(mut self, length: Duration) -> Self {
        self.client = self.client.reserve(length);
        self
    }

    /// As [`Client::pop`].
    pub async fn pop(&self) -> Result<String> {
        self.pop_many(1).await.map(|mut codes| codes.remove(0))
    }

    /// As [`Client::pop_many`].
    pub async fn pop_many(&self, count: usize) -> Result<Vec<String>> {
        let start = Instant::now();
        loop {
            let result = self.try_now(count).await;
            match self.client.pause_after(&result, start) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return result,
            }
        }
    }

    /// As [`Client::report_repeat`].
    pub async fn report_repeat(&self, code: &str) -> Result<()> {
        let code = code.to_owned();
        self.on_blocking_thread(move |client| client.report_repeat(&code))
            .await
    }

    /// As [`Client::reserve_status`].
    pub fn reserve_status(&self) -> Option<ReserveStatus> {
        self.client.reserve_status()
    }

    async fn try_now(&self, count: usize) -> Result<Vec<String>> {
        if let Some(codes) = self.client.take_from_reserve(count) {
            return Ok(codes);
        }
        self.on_blocking_thread(move |client| client.try_now(count))
            .await
    }

    async fn on_blocking_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let slot = tokio::time::timeout(
            self.client.redis.timeout,
            self.slots.clone().acquire_owned(),
        )
        .await;
        let Ok(Ok(slot)) = slot else {
            return Err(Error::unreachable(
                "Redis is too slow for the pops that are waiting on it",
            ));
        };
        let client = self.client.clone();
        let work = tokio::task::spawn_blocking(move || {
            let _held = slot;
            work(client)
        });
        work.await.map_err(|cause| {
            Error::unreachable(format!("the pop did not finish: {cause}")).caused_by(cause)
        })?
    }
}
