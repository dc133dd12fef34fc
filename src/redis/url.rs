//! Redis URLs. No message here quotes one, as it may hold a password.
//!
//! The parser is our own because the `url` crate takes only one host, and a Sentinel group or a
//! Cluster is named by several.

use super::address::Address;
use crate::error::{Error, Result};
use percent_encoding::percent_decode_str;
use std::{fmt, time::Duration};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Login {
    pub user: Option<String>,
    pub password: Option<String>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Url {
    /// The server, some nodes of a cluster, or the sentinels.
    pub(super) seeds: Vec<Address>,
    /// The name that the sentinels know the master by.
    pub(super) master: Option<String>,
    pub(super) login: Login,
    pub(super) sentinel_login: Login,
    pub(super) db: i64,
    pub(super) tls: bool,
    /// Paths of PEM files.
    pub(super) ca: Option<String>,
    pub(super) cert: Option<String>,
    pub(super) key: Option<String>,
    timeout: Option<Duration>,
}

fn fault(cause: &str) -> Error {
    Error::input(format!("the Redis URL {cause}"))
        .hint("Write redis://[user:password@]host:port[/db], rediss://… or unix:///path.")
        .hint("For Sentinel, write redis+sentinel://host:port,host:port/master.")
        .hint("In a password, write % as %25 and ? as %3F.")
}

fn decode(text: &str) -> Option<String> {
    Some(percent_decode_str(text).decode_utf8_lossy().into_owned()).filter(|text| !text.is_empty())
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let (scheme, rest) = text
            .trim()
            .split_once("://")
            .ok_or_else(|| fault("has no scheme"))?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self::default();
        match scheme
            .to_ascii_lowercase()
            .replace("valkey", "redis")
            .as_str()
        {
            "unix" | "redis+unix" => {
                let path = match rest.rfind("@/").filter(|_| !rest.starts_with('/')) {
                    Some(at) => {
                        url.read_login(&rest[..at]);
                        &rest[at + 1..]
                    }
                    None => rest,
                };
                if !path.starts_with('/') {
                    return Err(fault("needs the socket's full path"));
                }
                url.seeds.push(Address::Unix(
                    decode(path).ok_or_else(|| fault("has no path"))?.into(),
                ));
            }
            scheme @ ("redis" | "rediss" | "redis+sentinel" | "rediss+sentinel") => {
                url.tls = scheme.starts_with("rediss");
                url.read_hosts(rest, scheme.ends_with("sentinel"))?;
            }
            _ => return Err(fault("has an unknown scheme")),
        }
        query
            .split('&')
            .filter(|option| !option.is_empty())
            .try_for_each(|option| url.read_option(option))?;
        if url.cert.is_some() != url.key.is_some() {
            return Err(fault("needs cert and key together"));
        }
        Ok(url)
    }

    fn read_login(&mut self, login: &str) {
        let (user, password) = login.split_once(':').unwrap_or(("", login));
        self.login = Login {
            user: decode(user),
            password: decode(password),
        };
    }

    fn read_hosts(&mut self, text: &str, sentinel: bool) -> Result<()> {
        let (login, text) = text.rsplit_once('@').unwrap_or(("", text));
        self.read_login(login);
        let (hosts, mut path) = text.split_once('/').unwrap_or((text, ""));
        for host in hosts.split(',') {
            let address = Address::parse(host, if sentinel { 26379 } else { 6379 });
            self.seeds
                .push(address.ok_or_else(|| fault("has a bad host or port"))?);
        }
        if sentinel {
            let (master, db) = path.split_once('/').unwrap_or((path, ""));
            self.master = Some(decode(master).ok_or_else(|| fault("does not name the master"))?);
            path = db;
        }
        self.read_db(path.trim_end_matches('/'))
    }

    fn read_db(&mut self, db: &str) -> Result<()> {
        if !db.is_empty() {
            self.db = db
                .parse::<u16>()
                .map_err(|_| fault("has a bad database number"))?
                .into();
        }
        Ok(())
    }

    fn read_option(&mut self, option: &str) -> Result<()> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        match name {
            "db" => self.read_db(value)?,
            "user" => self.login.user = decode(value),
            "pass" | "password" => self.login.password = decode(value),
            "sentinel_user" => self.sentinel_login.user = decode(value),
            "sentinel_password" => self.sentinel_login.password = decode(value),
            "ca" | "cert" | "key" if !self.tls => {
                return Err(fault("has a TLS option, so it must start with rediss"));
            }
            "ca" => self.ca = decode(value),
            "cert" => self.cert = decode(value),
            "key" => self.key = decode(value),
            "timeout" => {
                let seconds = value
                    .parse()
                    .ok()
                    .filter(|seconds| (0.01..=600.0).contains(seconds));
                let seconds =
                    seconds.ok_or_else(|| fault("needs a timeout of 0.01 to 600 seconds"))?;
                self.timeout = Some(Duration::from_secs_f64(seconds));
            }
            _ => return Err(fault("has an option that docs/reference.md does not list")),
        }
        Ok(())
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

impl fmt::Debug for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Url")
            .field("seeds", &self.seeds)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentinel_url_has_all_its_parts_read() {
        let url = Url::parse("rediss+sentinel://me:p@s/s%3F@a:1,[::1]/main/3?sentinel_password=x")
            .unwrap();
        assert_eq!(
            url.seeds,
            [
                Address::Tcp("a".into(), 1),
                Address::Tcp("::1".into(), 26379)
            ]
        );
        assert_eq!(
            (url.master.as_deref(), url.db, url.tls),
            (Some("main"), 3, true)
        );
        assert_eq!(url.login.password.as_deref(), Some("p@s/s?"));
        assert_eq!(url.sentinel_login.password.as_deref(), Some("x"));
    }

    #[test]
    fn a_password_is_never_shown() {
        for bad in [
            ":hunter2@h",
            "http://:hunter2@h",
            "redis://:hunter2@h:x",
            "redis://:a?hunter2@h",
            "redis+sentinel://:hunter2@h",
        ] {
            assert!(
                !Url::parse(bad).unwrap_err().to_string().contains("hunter2"),
                "{bad}"
            );
        }
        for good in ["redis://:hunter2@h", "unix://:hunter2@/run/redis.sock"] {
            assert!(!format!("{:?}", Url::parse(good).unwrap()).contains("hunter2"));
        }
    }
}
