//! Callers that share one round trip. Waking them all at once costs less than a channel each.

use crate::error::{Error, Result};
use crate::lock;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;

#[derive(Default)]
pub struct Group {
    /// How many have joined, or `None` if no more can.
    members: Mutex<Option<u64>>,
    pub first_id: OnceLock<Result<i64>>,
    /// The async members that are waiting.
    pub wakers: Mutex<Vec<Waker>>,
}

/// One caller's place in a group.
pub struct Ticket {
    pub group: Arc<Group>,
    place: u64,
}

/// The duty to answer a group. If it is dropped undone, the group gets an error.
pub struct PendingReply(Arc<Group>);

impl Group {
    pub fn start() -> (Ticket, PendingReply) {
        let group = Arc::new(Self {
            members: Mutex::new(Some(1)),
            ..Self::default()
        });
        let reply = PendingReply(group.clone());
        (Ticket { group, place: 0 }, reply)
    }

    /// `None` once the group's round trip has begun.
    pub fn join(self: &Arc<Self>) -> Option<Ticket> {
        let mut members = lock(&self.members);
        let place = (*members)?;
        *members = Some(place + 1);
        Some(Ticket {
            group: self.clone(),
            place,
        })
    }
}

impl Ticket {
    pub fn wait(&self) -> Result<i64> {
        let first_id = self.group.first_id.wait().clone()?;
        Ok(first_id + self.place as i64)
    }
}

impl PendingReply {
    /// Closes the group, and gives it the first of the ids that `make` makes for its members.
    pub fn answer(self, make: impl FnOnce(u64) -> Result<i64>) {
        let members = lock(&self.0.members).take();
        if let Some(members) = members {
            self.0.first_id.get_or_init(|| make(members));
        }
    }
}

impl Drop for PendingReply {
    fn drop(&mut self) {
        lock(&self.0.members).take();
        let stopped = || {
            Err(Error::unreachable(
                "the thread that makes order ids has stopped",
            ))
        };
        self.0.first_id.get_or_init(stopped);
        lock(&self.0.wakers).drain(..).for_each(Waker::wake);
    }
}
