//! Issuing codes from a service.

use crate::entropy;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{CompiledFilter, Space};
use crate::job::Job;
use crate::period::{Period, unix_seconds};
use crate::redis::{Redis, Url};
use crate::text::commas;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

pub const MAX_CODES_PER_CALL: usize = 10_000;
const POLL: Duration = Duration::from_millis(50);
const ON_DEMAND_TRIES: usize = 10;
/// Draws that filters may reject in a row before a code is given up on.
const FILTER_TRIES: usize = 100_000;

type Drawing = Arc<(Space, CompiledFilter)>;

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
    redis: Redis,
    guarded: bool,
    wait: Duration,
    /// For on-demand mode: the last period's space and filter, which are slow to prepare.
    drawing: Arc<Mutex<Option<(Period, Drawing)>>>,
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
            guarded: true,
            wait: Duration::ZERO,
            drawing: Arc::default(),
        }
    }

    /// Uses a plain `LPOP`, which repeats codes after Redis rolls back, until the next refill.
    #[must_use]
    pub fn plain(mut self) -> Self {
        self.guarded = false;
        self
    }

    /// Keeps trying for this long while the pool is empty or stale, or Redis is unreachable.
    #[must_use]
    pub fn waiting(mut self, wait: Duration) -> Self {
        self.wait = wait;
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

    pub(crate) fn timeout(&self) -> Duration {
        self.redis.timeout()
    }

    /// How long to pause before another try, if there should be one.
    pub(crate) fn pause_after<T>(&self, result: &Result<T>, start: Instant) -> Option<Duration> {
        match result.as_ref().err()?.kind() {
            ErrorKind::Empty if self.job.on_demand => None,
            ErrorKind::Empty | ErrorKind::Stale | ErrorKind::Unreachable => self
                .wait
                .checked_sub(start.elapsed())
                .map(|left| left.min(POLL)),
            ErrorKind::Input | ErrorKind::Refused => None,
        }
    }

    pub(crate) fn try_now(&self, count: usize) -> Result<Vec<String>> {
        self.try_for(self.job.period_at(unix_seconds(SystemTime::now())), count)
    }

    pub(crate) fn try_for(&self, period: Period, count: usize) -> Result<Vec<String>> {
        if !(1..=MAX_CODES_PER_CALL).contains(&count) {
            return Err(Error::input(format!(
                "ask for 1 to {} codes at a time",
                commas(MAX_CODES_PER_CALL as u64)
            )));
        }
        if self.job.on_demand {
            return self.draw(period, count);
        }
        let pool = self.job.pool(period);
        let codes = self.redis.pop(&pool, count, self.guarded)?;
        if codes.is_empty() {
            return Err(Error::empty(format!("the pool {} is empty", pool.list))
                .hint("Run `pool refill`. If it has run, compare its job name and time zone with these."));
        }
        Ok(codes)
    }

    fn draw(&self, period: Period, count: usize) -> Result<Vec<String>> {
        let drawing = self.drawing_for(period)?;
        let ((space, filter), mut rng) = (&*drawing, entropy::rng()?);
        let mut sample = || {
            let mut code = space.blank().to_vec();
            let allowed = (0..FILTER_TRIES).any(|_| {
                space.sample(&mut rng, &mut code);
                filter.allows(&code)
            });
            allowed
                .then_some(code)
                .ok_or_else(|| CompiledFilter::too_strict(space))
        };
        let mut codes = Vec::new();
        for _ in 0..ON_DEMAND_TRIES {
            let drawn = (codes.len()..count)
                .map(|_| sample())
                .collect::<Result<Vec<_>>>()?;
            codes.extend(self.redis.add_new(
                self.job.format.name(),
                &space.ledger,
                self.job.zone.end(period),
                &drawn,
            )?);
            if codes.len() == count {
                break;
            }
        }
        if codes.is_empty() {
            return Err(Error::empty(format!(
                "{ON_DEMAND_TRIES} draws in a row gave codes already issued for {period}"
            ))
            .hint(
                "The period's codes are nearly used up. Use a format with more random characters.",
            ));
        }
        Ok(codes)
    }

    fn drawing_for(&self, period: Period) -> Result<Drawing> {
        let mut cached = crate::lock(&self.drawing);
        if let Some((_, drawing)) = cached.as_ref().filter(|(known, _)| *known == period) {
            return Ok(drawing.clone());
        }
        let space = self.job.format.space(period)?;
        let filter = self.job.filters.prepare(&space)?;
        Ok(cached.insert((period, Arc::new((space, filter)))).1.clone())
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Client")
            .field("job", &self.job.name)
            .field("guarded", &self.guarded)
            .finish_non_exhaustive()
    }
}
