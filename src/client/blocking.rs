//! Issuing codes from a service.

use super::MAX_CODES_PER_CALL;
use super::condemn::{Spare, condemn};
use super::on_demand::OnDemand;
use super::pop::{Level, Pop};
use super::reserve::{MAX_LENGTH, Reserve, ReserveStatus, Stock};
use crate::clock::Clock;
use crate::error::{Error, ErrorKind, Result};
use crate::job::{Job, Mode};
use crate::period::Period;
use crate::redis::keys::PoolKeys;
use crate::redis::{Redis, Url};
use crate::text::commas;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Between the tries of a client that waits.
const POLL: Duration = Duration::from_millis(50);

/// Issues a job's codes, each at most once.
///
/// Share one between threads, or clone it: clones share connections. It connects when first used,
/// reconnects, follows Sentinel and Cluster, and moves to the next pool at midnight. A step that
/// takes Redis over 3 seconds fails; `?timeout=0.5` in the URL changes that.
///
/// ```no_run
/// use codepool::{Client, ErrorKind, Job};
/// use std::time::Duration;
///
/// let job = Job::load("verify")?.with_timezone("Asia/Shanghai")?;
/// let client = Client::new(job, "redis://127.0.0.1:6379")?.waiting(Duration::from_secs(2));
/// match client.pop() {
///     Ok(code) => println!("your code is {code}"),
///     Err(error) if error.kind() == ErrorKind::Empty => eprintln!("page someone: {error}"),
///     Err(error) => eprintln!("try again: {error}"),
/// }
/// # Ok::<(), codepool::Error>(())
/// ```
#[derive(Clone)]
pub struct Client {
    job: Arc<Job>,
    pub(super) redis: Redis,
    clock: Clock,
    level: Level,
    is_plain: bool,
    wait: Duration,
    on_demand: Arc<OnDemand>,
    reserve: Option<Arc<Reserve>>,
}

impl Client {
    /// A client that uses the guarded pop. It checks the URL, but does not connect yet.
    ///
    /// ```
    /// use codepool::{Client, ErrorKind, Job};
    ///
    /// assert!(Client::new(Job::load("verify")?, "redis+sentinel://a:26379,b:26379/main").is_ok());
    /// let error = Client::new(Job::load("verify")?, "localhost").unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Input);
    /// # Ok::<(), codepool::Error>(())
    /// ```
    pub fn new(job: Job, redis_url: &str) -> Result<Self> {
        Ok(Self::on(job, Redis::new(Url::parse(redis_url)?)?))
    }

    pub(crate) fn on(job: Job, redis: Redis) -> Self {
        Self {
            job: Arc::new(job),
            redis,
            clock: Clock::system(),
            level: Level::Guarded,
            is_plain: false,
            wait: Duration::ZERO,
            on_demand: Arc::default(),
            reserve: None,
        }
    }

    /// Uses a plain `LPOP`, which repeats codes after Redis rolls back, until the next refill.
    #[must_use]
    pub fn plain(mut self) -> Self {
        self.is_plain = true;
        self
    }

    /// Also issues from a Redis that shows scripts no replication id, where the guard can't work.
    ///
    /// Run `pool refill --watch`, which replaces the pool after a rollback. Codes can repeat until it
    /// has, so keep a unique index and call [`Self::report_repeat`]. Where the id is shown, this
    /// changes nothing.
    #[must_use]
    pub fn accept_watched(mut self) -> Self {
        self.level = Level::Watched;
        let length = self.stock().map_or(Duration::ZERO, |stock| stock.length);
        self.reserve(length)
    }

    /// Keeps trying for this long while the pool is empty or stale, or Redis is unreachable.
    #[must_use]
    pub fn waiting(mut self, wait: Duration) -> Self {
        self.wait = wait;
        self
    }

    /// Keeps about this long of recent demand in memory, up to an hour, so that issuing goes on
    /// while Redis fails over.
    ///
    /// A thread starts fetching at once, always with the guarded pop. It ends when the last clone
    /// of the client is dropped, which waits for a fetch in flight. The codes held then are burned.
    /// A length of zero keeps no reserve, and nor does a job that issues on demand.
    ///
    /// ```no_run
    /// use codepool::{Client, Job};
    /// use std::time::Duration;
    ///
    /// let client = Client::new(Job::load("verify")?, "redis+sentinel://a:26379,b:26379/main")?
    ///     .reserve(Duration::from_secs(60));
    /// println!("your code is {}", client.pop()?);
    /// # Ok::<(), codepool::Error>(())
    /// ```
    #[must_use]
    pub fn reserve(mut self, length: Duration) -> Self {
        let is_wanted = !length.is_zero() && !self.job.is_on_demand();
        self.reserve = is_wanted.then(|| {
            let (job, redis, clock) = (self.job.clone(), self.redis.clone(), self.clock.clone());
            Arc::new(Reserve::start(Stock::new(
                job,
                redis,
                clock,
                length.min(MAX_LENGTH),
                self.level,
            )))
        });
        self
    }

    /// `None` if the client keeps no reserve. It does not ask Redis.
    pub fn reserve_status(&self) -> Option<ReserveStatus> {
        self.stock().map(Stock::status)
    }

    /// For this crate's tests. It must come before [`Self::reserve`].
    #[doc(hidden)]
    #[must_use]
    pub fn with_clock(mut self, clock: Clock) -> Self {
        self.clock = clock;
        self
    }

    /// Issues one code. If its order then fails, drop the code: never put it back.
    pub fn pop(&self) -> Result<String> {
        self.pop_many(1).map(|mut codes| codes.remove(0))
    }

    /// Issues 1 to 10,000 codes in one round trip. It gives fewer than `count` if the pool runs
    /// out, or only the reserve's are to be had, and an error rather than none.
    pub fn pop_many(&self, count: usize) -> Result<Vec<String>> {
        if let Some(codes) = self.take_from_reserve(count) {
            return Ok(codes);
        }
        let start = Instant::now();
        loop {
            let result = self.try_now(count);
            match self.pause_after(&result, start) {
                Some(pause) => std::thread::sleep(pause),
                None => return result,
            }
        }
    }

    /// Call this when a unique index refuses `code`, and then pop another.
    ///
    /// It drops the reserve and makes the code's pool stale, so that no service issues from it until
    /// a refill has replaced it. Reports that follow within two seconds count as the same one.
    /// The Redis user needs `+hset +hdel`.
    pub fn report_repeat(&self, code: &str) -> Result<()> {
        let parsed = self.job.parse(code).map_err(|fault| {
            Error::input(format!(
                "that is no code of the job {}: {fault}",
                self.job.name
            ))
        })?;
        self.stock().inspect(|stock| stock.drop_codes());
        let period = parsed
            .period()
            .unwrap_or(self.job.period_at(self.clock.now()));
        condemn(
            &self.redis,
            &PoolKeys::new(&self.job.name, period),
            Spare::IfDoneSince(None),
        )?;
        // The reserve's thread may have fetched more meanwhile.
        self.stock().inspect(|stock| stock.drop_codes());
        Ok(())
    }

    /// How long to pause before another try, if there should be one.
    pub(crate) fn pause_after<T>(&self, result: &Result<T>, start: Instant) -> Option<Duration> {
        match result.as_ref().err()?.kind() {
            // No refill will come.
            ErrorKind::Empty if self.job.is_on_demand() => None,
            ErrorKind::Empty | ErrorKind::Stale | ErrorKind::Unreachable => self
                .wait
                .checked_sub(start.elapsed())
                .map(|left| left.min(POLL)),
            ErrorKind::Input | ErrorKind::Refused => None,
        }
    }

    fn kind_of_pop(&self) -> Pop {
        match self.is_plain {
            true => Pop::Plain,
            false => Pop::Guarded(self.level),
        }
    }

    fn stock(&self) -> Option<&Stock> {
        self.reserve.as_ref().map(|reserve| &*reserve.stock)
    }

    /// All the codes asked for, if that needs no round trip.
    pub(crate) fn take_from_reserve(&self, count: usize) -> Option<Vec<String>> {
        let stock = self.stock().filter(|_| check_count(count).is_ok())?;
        stock.take(count, count)
    }

    pub(crate) fn try_now(&self, count: usize) -> Result<Vec<String>> {
        let without_reserve = || self.try_for(self.job.period_at(self.clock.now()), count);
        let Some(stock) = self.stock() else {
            return without_reserve();
        };
        check_count(count)?;
        if let Some(codes) = stock.take(count, count) {
            return Ok(codes);
        }
        let popped = match self.is_plain {
            false => stock.pop_directly(count),
            true => without_reserve(),
        };
        // The reserve makes up what Redis could not give, as far as it can.
        match popped {
            Ok(mut codes) => {
                codes.extend(stock.take(0, count - codes.len()).unwrap_or_default());
                Ok(codes)
            }
            Err(error) => stock.take(1, count).ok_or(error),
        }
    }

    pub(crate) fn try_for(&self, period: Period, count: usize) -> Result<Vec<String>> {
        check_count(count)?;
        match self.job.mode {
            Mode::Pooled => {
                let pool = PoolKeys::new(&self.job.name, period);
                self.kind_of_pop().take(&self.redis, &pool, count)
            }
            Mode::OnDemand => self.on_demand.issue(&self.job, &self.redis, period, count),
        }
    }
}

fn check_count(count: usize) -> Result<()> {
    if (1..=MAX_CODES_PER_CALL).contains(&count) {
        return Ok(());
    }
    let most = commas(MAX_CODES_PER_CALL as u64);
    Err(Error::input(format!("ask for 1 to {most} codes at a time")))
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("job", &self.job.name)
            .field("pop", &self.kind_of_pop())
            .finish_non_exhaustive()
    }
}
