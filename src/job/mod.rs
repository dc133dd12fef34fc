//! Jobs: a named configuration, validated.

mod file;

use crate::error::{Error, Result};
use crate::format::{Code, Fault, FilterConfig, Format};
use crate::period::{DateSpec, Period, Zone};
use crate::text::{check_name, commas, quoted};
use std::path::{Path, PathBuf};

const BUILT_IN: [(&str, &str); 4] = [
    ("verify", include_str!("../../jobs/verify.toml")),
    ("short", include_str!("../../jobs/short.toml")),
    ("long", include_str!("../../jobs/long.toml")),
    ("coupon", include_str!("../../jobs/coupon.toml")),
];

/// The most codes in one pool or one export.
const LARGEST: u64 = 1_000_000_000;

/// A named configuration: the format of the codes, and the time zone that decides what today is.
/// A service and the refill must agree on the name, the format and the zone.
///
/// ```
/// use std::time::{Duration, UNIX_EPOCH};
///
/// let job = codepool::Job::load("verify")?.with_timezone("Asia/Shanghai")?;
/// // 2026-12-31T16:00:00Z is already the new year in Shanghai.
/// let instant = UNIX_EPOCH + Duration::from_secs(1_798_732_800);
/// assert_eq!(job.key_at(instant), "pool:verify:2027-01-01");
/// # Ok::<(), codepool::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) name: String,
    pub(crate) format: Format,
    pub(crate) zone: Zone,
    pub(crate) zone_is_set: bool,
    pub(crate) size: u64,
    low_water: Option<u64>,
    pub(crate) ahead: u32,
    pub(crate) redis: Option<RedisSetting>,
    pub(crate) archive: Option<Location>,
    pub(crate) mode: Mode,
    pub(crate) filters: FilterConfig,
}

/// The URL in a job file. A job knows no connection, so whoever connects checks it.
#[derive(Clone, PartialEq, Eq)]
pub struct RedisSetting {
    pub url: String,
    /// The file and the line, for an error.
    pub place: String,
}

impl std::fmt::Debug for RedisSetting {
    /// Leaves out the URL, which may hold a password.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the URL at {}", self.place)
    }
}

/// How a job's codes are issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// From lists that refills load.
    Pooled,
    /// Drawn at request time, with no archive.
    OnDemand,
}

/// Where an archive is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Folder(PathBuf),
    S3 { bucket: String, prefix: String },
}

impl Job {
    /// Loads a built-in job (`verify`, `short`, `long` or `coupon`) or a job file.
    pub fn load(name_or_file: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_file.as_ref();
        match BUILT_IN.iter().find(|(name, _)| path.as_os_str() == *name) {
            Some((name, text)) => file::parse(text, Path::new(name)),
            None => file::read(path),
        }
    }

    /// Reads the text of a job file, for example from `include_str!`. It must set `name`.
    pub fn from_toml(text: &str) -> Result<Self> {
        file::parse(text, Path::new(""))
    }

    /// The same job under another name, and so with other keys.
    pub fn with_name(mut self, name: &str) -> Result<Self> {
        check_name("a job's name", name)?;
        self.name = name.to_owned();
        Ok(self)
    }

    /// The same job in another time zone, given by its IANA name.
    pub fn with_timezone(mut self, name: &str) -> Result<Self> {
        (self.zone, self.zone_is_set) = (Zone::named(name)?, true);
        Ok(self)
    }

    /// Cleans up a code as a person typed it: case, spaces, dashes, full-width and invisible
    /// characters, and I or L for 1.
    ///
    /// ```
    /// let job = codepool::Job::load("verify")?;
    /// let code = job.parse("ｋ８ｌｃ－２８ｘｐ").unwrap();
    /// assert_eq!(code.as_str(), "K81C28XP");
    /// assert_eq!(code.period().unwrap().to_string(), "2026-12-25");
    ///
    /// let fault = job.parse("K8OC28XP").unwrap_err();
    /// assert_eq!((fault.cause(), fault.position()), (codepool::Cause::Character, Some(3)));
    /// # Ok::<(), codepool::Error>(())
    /// ```
    pub fn parse(&self, typed: &str) -> Result<Code, Fault> {
        self.format.parse(typed).map(|(code, _)| code)
    }

    pub(crate) fn is_on_demand(&self) -> bool {
        self.mode == Mode::OnDemand
    }

    pub(crate) fn period_at(&self, now: i64) -> Period {
        self.zone.period_at(self.format.grain(), now)
    }

    pub(crate) fn low_water(&self) -> u64 {
        self.low_water.unwrap_or(self.size / 2).clamp(1, self.size)
    }

    pub(crate) fn periods(&self, when: DateSpec, now: i64) -> Result<Vec<Period>> {
        let periods = when.periods(self.format.grain(), &self.zone, now);
        let known = |periods: Vec<Period>| {
            periods
                .iter()
                .try_for_each(|period| self.format.space(*period).map(drop))
                .map(|()| periods)
        };
        periods.and_then(known)
    }

    /// The periods named that have not ended. There is at least one.
    pub(crate) fn open_periods(&self, when: DateSpec, now: i64) -> Result<Vec<Period>> {
        let mut periods = self.periods(when, now)?;
        let last = periods[periods.len() - 1];
        periods.retain(|period| !self.zone.has_ended(*period, now));
        if periods.is_empty() {
            return Err(
                Error::input(format!("{last} has ended in {}", self.zone.name()))
                    .hint(format!("It is {} there now.", self.period_at(now))),
            );
        }
        Ok(periods)
    }

    /// The one period that a command is to issue codes for.
    pub(crate) fn issuing_period(&self, when: Option<DateSpec>, now: i64) -> Result<Period> {
        match when {
            None => Ok(self.period_at(now)),
            Some(when) if when.is_range() => Err(Error::input("give one day here, not a range")),
            Some(when) => Ok(self.open_periods(when, now)?[0]),
        }
    }

    /// The periods that should be loaded: the current one first, then `ahead` days.
    pub(crate) fn horizon(&self, now: i64) -> Result<Vec<Period>> {
        self.format.space(self.period_at(now))?;
        let mut periods =
            DateSpec::through(self.ahead).periods(self.format.grain(), &self.zone, now)?;
        periods.retain(|period| {
            !self.zone.has_ended(*period, now) && self.format.space(*period).is_ok()
        });
        Ok(periods)
    }

    /// The periods that should be loaded, and those that ended in the last `delay` seconds.
    pub(crate) fn unclosed_periods(&self, now: i64, delay: i64) -> Vec<Period> {
        let mut periods: Vec<Period> = (now - delay..=now)
            .step_by(1800)
            .map(|instant| self.period_at(instant))
            .collect();
        periods.extend(self.horizon(now).unwrap_or_default());
        periods
    }

    /// Refuses more codes than a period has.
    pub(crate) fn check_size(&self, size: u64) -> Result<()> {
        let capacity = self.format.capacity();
        if size <= capacity.min(LARGEST) {
            return Ok(());
        }
        let limit = if capacity < LARGEST {
            format!(
                "the capacity of {} that the format {} has for one period",
                commas(capacity),
                self.format.name()
            )
        } else {
            format!("the limit of {}", commas(LARGEST))
        };
        Err(
            Error::input(format!("{} codes is more than {limit}", commas(size)))
                .hint("Ask for fewer, or see docs/formats.md for a larger format."),
        )
    }
}

impl Location {
    /// A relative folder is taken from `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        match text.split_once("://") {
            // The text is not quoted back, in case it holds a password.
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("s3") => {
                let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                if rest.contains('@') || check_name("a bucket", bucket).is_err() {
                    return Err(
                        Error::input("an archive on S3 is written s3://bucket/prefix")
                            .hint("Credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."),
                    );
                }
                Ok(Self::S3 {
                    bucket: bucket.into(),
                    prefix: prefix.trim_matches('/').into(),
                })
            }
            Some(("file", path)) => Ok(Self::Folder(path.into())),
            Some((scheme, _)) => Err(Error::input(format!(
                "an archive cannot be on {}",
                quoted(scheme)
            ))
            .hint("Give a folder, or s3://bucket/prefix.")),
            None if text.trim().is_empty() => Err(Error::input("the archive's name is empty")),
            None => Ok(Self::Folder(
                match (text.strip_prefix("~/"), std::env::home_dir()) {
                    (Some(rest), Some(home)) => home.join(rest),
                    _ => base.join(text),
                },
            )),
        }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::S3 { bucket, prefix } => write!(f, "s3://{bucket}/{prefix}"),
        }
    }
}
