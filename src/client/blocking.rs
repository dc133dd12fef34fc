//! Issuing codes from a service.

use super::MAX_CODES_PER_CALL;
use super::on_demand::OnDemand;
use super::pop::Pop;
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
    pop: Pop,
    wait: Duration,
    on_demand: Arc<OnDemand>,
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
            pop: Pop::Guarded,
            wait: Duration::ZERO,
            on_demand: Arc::default(),
        }
    }

    /// Uses a plain `LPOP`, which repeats codes after Redis rolls back, until the next refill.
    #[must_use]
    pub fn plain(mut self) -> Self {
        self.pop = Pop::Plain;
        self
    }

    /// Keeps trying for this long while the pool is empty or stale, or Redis is unreachable.
    #[must_use]
    pub fn waiting(mut self, wait: Duration) -> Self {
        self.wait = wait;
        self
    }

    /// For this crate's tests.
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
    /// out, and [`ErrorKind::Empty`] rather than none.
    pub fn pop_many(&self, count: usize) -> Result<Vec<String>> {
        let start = Instant::now();
        loop {
            let result = self.try_now(count);
            match self.pause_after(&result, start) {
                Some(pause) => std::thread::sleep(pause),
                None => return result,
            }
        }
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

    pub(crate) fn try_now(&self, count: usize) -> Result<Vec<String>> {
        self.try_for(self.job.period_at(self.clock.now()), count)
    }

    pub(crate) fn try_for(&self, period: Period, count: usize) -> Result<Vec<String>> {
        if !(1..=MAX_CODES_PER_CALL).contains(&count) {
            return Err(Error::input(format!(
                "ask for 1 to {} codes at a time",
                commas(MAX_CODES_PER_CALL as u64)
            )));
        }
        match self.job.mode {
            Mode::Pooled => {
                let pool = PoolKeys::new(&self.job.name, period);
                self.pop.take(&self.redis, &pool, count)
            }
            Mode::OnDemand => self.on_demand.issue(&self.job, &self.redis, period, count),
        }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("job", &self.job.name)
            .field("pop", &self.pop)
            .finish_non_exhaustive()
    }
}
