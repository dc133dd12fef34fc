//! Order ids: `(seconds since the epoch) << 32 | counter`, made at request time.

pub mod allocator;
pub(super) mod group;

use crate::clock::{Clock, unix_seconds};
use crate::error::Result;
use crate::lock;
use crate::period::Zone;
use crate::redis::{Redis, Url};
use allocator::{IdAllocator, decode};
use group::{Group, PendingReply, Ticket};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Makes order ids for one prefix, which are unique and increase across threads and processes.
///
/// Share one between threads: calls that overlap share a round trip. The low bits give away the
/// day's order count, so do not show an id to customers. `docs/formats.md` says where the promise
/// of uniqueness ends.
///
/// ```
/// use std::time::{Duration, UNIX_EPOCH};
///
/// let new_year_2022 = UNIX_EPOCH + Duration::from_secs(1_640_995_200);
/// let ids = codepool::OrderIds::new("order", "redis://127.0.0.1:6379")?.with_epoch(new_year_2022);
/// let (time, counter) = ids.decode(148_285_184_708_444_304)?;
/// // 2023-02-04T14:22:15Z
/// assert_eq!((time, counter), (UNIX_EPOCH + Duration::from_secs(1_675_520_535), 144));
/// # Ok::<(), codepool::Error>(())
/// ```
pub struct OrderIds {
    allocator: IdAllocator,
    /// The way to a thread that starts on first use, and ends when this is dropped.
    replies: OnceLock<mpsc::Sender<PendingReply>>,
    latest: Mutex<Arc<Group>>,
}

impl OrderIds {
    /// Ids counted by `icr:<prefix>:<yyyy>:<MM>:<dd>`. It does not connect yet.
    pub fn new(prefix: &str, redis_url: &str) -> Result<Self> {
        let redis = Redis::new(Url::parse(redis_url)?)?;
        IdAllocator::new(prefix, redis, &Clock::system()).map(Self::with)
    }

    fn with(allocator: IdAllocator) -> Self {
        Self {
            allocator,
            replies: OnceLock::new(),
            latest: Mutex::default(),
        }
    }

    /// Sets the instant that seconds are counted from. The default is 2023-01-01T00:00:00Z.
    #[must_use]
    pub fn with_epoch(self, epoch: SystemTime) -> Self {
        let mut allocator = self.allocator;
        allocator.epoch = unix_seconds(epoch);
        Self::with(allocator)
    }

    /// Sets the IANA zone of the date in the counter's key. The default is the host's.
    pub fn with_timezone(self, name: &str) -> Result<Self> {
        let mut allocator = self.allocator;
        allocator.zone = Zone::named(name)?;
        Ok(Self::with(allocator))
    }

    /// Makes an id. After Redis has lost or rolled back the counter, this waits up to a second.
    pub fn next_id(&self) -> Result<i64> {
        self.join().wait()
    }

    /// The second at which an id was made, and its counter.
    pub fn decode(&self, id: i64) -> Result<(SystemTime, u32)> {
        let (second, counter) = decode(id, self.allocator.epoch)?;
        Ok((
            UNIX_EPOCH + Duration::from_secs(second.max(0).unsigned_abs()),
            counter,
        ))
    }

    /// Joins the group that is gathering, or starts one.
    pub(super) fn join(&self) -> Ticket {
        let mut latest = lock(&self.latest);
        if let Some(ticket) = latest.join() {
            return ticket;
        }
        let (ticket, reply) = Group::start();
        *latest = ticket.group.clone();
        // If the thread is gone, the reply is dropped, and that tells the group.
        self.replies
            .get_or_init(|| self.start_thread())
            .send(reply)
            .ok();
        ticket
    }

    fn start_thread(&self) -> mpsc::Sender<PendingReply> {
        let (replies, inbox) = mpsc::channel::<PendingReply>();
        let mut allocator = self.allocator.clone();
        let serve = move || {
            for reply in inbox {
                reply.answer(|members| Ok(allocator.make(members)?.start));
            }
        };
        std::thread::Builder::new()
            .name("order-ids".into())
            .spawn(serve)
            .ok();
        replies
    }
}

impl std::fmt::Debug for OrderIds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OrderIds")
            .field("prefix", &self.allocator.prefix)
            .finish_non_exhaustive()
    }
}
