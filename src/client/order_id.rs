//! Order ids: `(seconds since the epoch) << 32 | counter`, made at request time.

use crate::error::{Error, Result};
use crate::lock;
use crate::period::{Grain, Zone, show_instant, unix_seconds};
use crate::redis::{Redis, Url};
use crate::text::quoted;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// 2023-01-01T00:00:00Z.
pub const DEFAULT_EPOCH: i64 = 1_672_531_200;
/// How long to wait for a clock that was set back, before giving up.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Callers that share a round trip. Waking them all at once costs less than a channel each.
#[derive(Default)]
struct Group {
    /// How many have joined, or `None` once the round trip has begun.
    members: Mutex<Option<u64>>,
    first_id: OnceLock<Result<i64>>,
    #[cfg(feature = "tokio")]
    done: tokio::sync::Notify,
}

/// The reply to answer a group. If it is dropped undone, the group gets an error.
struct PendingReply(Arc<Group>);

impl Drop for PendingReply {
    fn drop(&mut self) {
        lock(&self.0.members).take();
        self.0.first_id.get_or_init(|| {
            Err(Error::unreachable(
                "the thread that makes order ids has stopped",
            ))
        });
        #[cfg(feature = "tokio")]
        self.0.done.notify_waiters();
    }
}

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
        IdAllocator::new(prefix, Redis::new(Url::parse(redis_url)?)?).map(Self::with)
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
        Self::with(IdAllocator {
            epoch: unix_seconds(epoch),
            ..self.allocator
        })
    }

    /// Sets the IANA zone of the date in the counter's key. The default is the host's.
    pub fn with_timezone(self, name: &str) -> Result<Self> {
        Ok(Self::with(IdAllocator {
            zone: Zone::named(name)?,
            ..self.allocator
        }))
    }

    /// Makes an id. After Redis has lost or rolled back the counter, this waits up to a second.
    pub fn next_id(&self) -> Result<i64> {
        let (group, place) = self.join();
        group.first_id.wait().clone().map(|first| first + place)
    }

    /// As [`Self::next_id`], without blocking.
    #[cfg(feature = "tokio")]
    pub async fn next_id_async(&self) -> Result<i64> {
        let (group, place) = self.join();
        // Made before looking, so that an answer in between is not missed.
        let done = group.done.notified();
        if group.first_id.get().is_none() {
            done.await;
        }
        group.first_id.wait().clone().map(|first| first + place)
    }

    /// The second at which an id was made, and its counter.
    pub fn decode(&self, id: i64) -> Result<(SystemTime, u32)> {
        let (second, counter) = decode(id, self.allocator.epoch)?;
        Ok((
            UNIX_EPOCH + Duration::from_secs(second.max(0).unsigned_abs()),
            counter,
        ))
    }

    /// Joins the group that is gathering, or starts one. Returns it, and our place in it.
    fn join(&self) -> (Arc<Group>, i64) {
        let mut latest = lock(&self.latest);
        if let Some(members) = lock(&latest.members).as_mut() {
            *members += 1;
            return (latest.clone(), *members as i64 - 1);
        }
        *latest = Arc::new(Group {
            members: Mutex::new(Some(1)),
            ..Group::default()
        });
        let replies = self.replies.get_or_init(|| {
            let ((replies, inbox), allocator) = (mpsc::channel(), self.allocator.clone());
            std::thread::Builder::new()
                .name("order-ids".into())
                .spawn(move || serve(allocator, inbox))
                .ok();
            replies
        });
        replies.send(PendingReply(latest.clone())).ok();
        (latest.clone(), 0)
    }
}

impl std::fmt::Debug for OrderIds {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OrderIds")
            .field("prefix", &self.allocator.prefix)
            .finish_non_exhaustive()
    }
}

fn serve(mut allocator: IdAllocator, inbox: mpsc::Receiver<PendingReply>) {
    for reply in inbox {
        let members = lock(&reply.0.members).take().unwrap_or(1);
        reply
            .0
            .first_id
            .get_or_init(|| allocator.make(members).map(|ids| ids.start));
    }
}

/// An id's Unix second and its counter.
pub fn decode(id: i64, epoch: i64) -> Result<(i64, u32)> {
    if id <= 0 {
        return Err(Error::input(format!(
            "{id} is not an order id, as those are positive"
        )));
    }
    Ok((epoch + (id >> 32), id as u32))
}

#[derive(Clone)]
pub struct IdAllocator {
    prefix: String,
    redis: Redis,
    pub epoch: i64,
    pub zone: Zone,
    cluster: Option<bool>,
    /// Redis's clock when last seen, which tells the day of the counter.
    clock: i64,
    last_id: i64,
}

impl IdAllocator {
    pub fn new(prefix: &str, redis: Redis) -> Result<Self> {
        let spoils_a_key = |c: char| c.is_whitespace() || c.is_control() || "{}".contains(c);
        if prefix.is_empty() || prefix.len() > 200 || prefix.contains(spoils_a_key) {
            return Err(
                Error::input(format!("{} cannot be a prefix", quoted(prefix)))
                    .hint("Use 1 to 200 bytes, without spaces or braces."),
            );
        }
        let (prefix, clock) = (prefix.to_owned(), unix_seconds(SystemTime::now()));
        Ok(Self {
            prefix,
            redis,
            epoch: DEFAULT_EPOCH,
            zone: Zone::system(),
            cluster: None,
            clock,
            last_id: 0,
        })
    }

    /// Makes `count` consecutive ids in one round trip.
    pub fn make(&mut self, count: u64) -> Result<Range<i64>> {
        let cluster = self.cluster.map_or_else(|| self.redis.is_cluster(), Ok)?;
        self.cluster = Some(cluster);
        let deadline = Instant::now() + LONGEST_WAIT;
        loop {
            let day = self.zone.period_at(Grain::Day, self.clock);
            let key = format!("icr:{}:{}", self.prefix, day.to_string().replace('-', ":"));
            let span = self.zone.span(day).unwrap_or_default();
            let reserved = self
                .redis
                .reserve(&self.prefix, &key, &span, count, cluster)?;
            self.clock = reserved.second;
            let mut wait = reserved.wait;
            if let Some(last) = reserved.last {
                let ids = self.compose(&key, last - count as i64 + 1, last)?;
                // Redis may have lost its guard and had its clock set back, but we remember.
                if ids.start > self.last_id {
                    self.last_id = ids.end - 1;
                    return Ok(ids);
                }
                wait = Duration::from_secs(1);
            }
            if Instant::now() + wait > deadline {
                return Err(Error::unreachable(format!(
                    "Redis's clock is behind the last id of {:?}",
                    self.prefix
                ))
                .hint("It was set back. Ids resume when it has caught up, or is set right."));
            }
            std::thread::sleep(wait);
        }
    }

    fn compose(&self, key: &str, first: i64, last: i64) -> Result<Range<i64>> {
        let seconds = self.clock - self.epoch;
        // The very last second is left out, so that the end of the range fits.
        if !(0..i64::from(i32::MAX)).contains(&seconds) {
            let (now, epoch) = (show_instant(self.clock), show_instant(self.epoch));
            return Err(
                Error::refused(format!("{now} does not fit an id whose epoch is {epoch}"))
                    .hint("The epoch must be in the past, by less than 68 years."),
            );
        }
        if first < 1 || last > i64::from(u32::MAX) {
            return Err(
                Error::refused(format!("the counter {key} no longer fits in 32 bits"))
                    .hint("Ids resume tomorrow. Look for whatever else changes that key."),
            );
        }
        Ok((seconds << 32 | first)..(seconds << 32 | last) + 1)
    }
}
