//! Waiting for an order id without blocking.

use crate::client::order_ids::OrderIds;
use crate::error::Result;
use crate::lock;
use std::task::Poll;

impl OrderIds {
    /// As [`Self::next_id`], without blocking.
    pub async fn next_id_async(&self) -> Result<i64> {
        let ticket = self.join();
        std::future::poll_fn(|task| {
            // Locked before looking, so that an answer in between still wakes this task.
            let mut wakers = lock(&ticket.group.wakers);
            if ticket.group.first_id.get().is_some() {
                return Poll::Ready(ticket.wait());
            }
            wakers.push(task.waker().clone());
            Poll::Pending
        })
        .await
    }
}
