//! Redis URLs. No message here quotes one, as it may hold a password.
//!
//! The parser is our own because the `url` crate takes only one host, and a Sentinel group or a
//! Cluster is named by several.

use super::address::Address;
use crate::error::{Error, Result};
use crate::text::quoted;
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
    /// Whether any certificate is accepted.
    pub(super) is_insecure: bool,
    timeout: Option<Duration>,
}

fn fault(cause: &str) -> Error {
    Error::input(format!("the Redis URL {cause}"))
        .hint("Write redis://[user:password@]host:port[/db], rediss://… or unix:///path.")
        .hint("For Sentinel, write redis+sentinel://host:port,host:port/master.")
        .hint("In a password, write % as %25 and ? as %3F.")
}

/// The option is named only if it can't be the rest of a password with a `?` or an `&` in it.
fn unknown(option: &str, query: &str) -> Error {
    let may_be_secret = query.contains('@') || query.contains("pass");
    match option.split_once('=') {
        Some((name, _)) if !may_be_secret => Error::input(format!(
            "the Redis URL's option {} is unknown, or has an unknown value",
            quoted(name)
        ))
        .hint("docs/reference.md#redis-urls lists them."),
        _ => fault("has an option that docs/reference.md does not list"),
    }
}

fn decode(text: &str) -> Option<String> {
    Some(percent_decode_str(text).decode_utf8_lossy().into_owned()).filter(|text| !text.is_empty())
}

impl Url {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.starts_with(['"', '\'', '“', '‘']) {
            return Err(Error::input("the Redis URL starts with a quote").hint(
                "Take the quotes away: Docker's and Kubernetes' files of variables keep them.",
            ));
        }
        let (scheme, rest) = text
            .split_once("://")
            .ok_or_else(|| fault("has no scheme"))?;
        let scheme = scheme.to_ascii_lowercase().replace("valkey", "redis");
        // Lettuce names the master in an option or after a #, which a password may have too.
        let is_lettuce_sentinel = scheme.ends_with("-sentinel");
        let (rest, fragment) = match rest.rsplit_once('#') {
            Some((rest, master)) if is_lettuce_sentinel && !master.contains('@') => (rest, master),
            _ => (rest, ""),
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self::default();
        match scheme.as_str() {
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
                let path = url.read_hosts(rest, scheme.ends_with("sentinel"))?;
                match scheme.ends_with("sentinel") {
                    true => url.read_master_and_db(path)?,
                    false => url.read_db(path)?,
                }
            }
            "redis-sentinel" | "rediss-sentinel" => {
                url.tls = scheme.starts_with("rediss");
                let path = url.read_hosts(rest, true)?;
                url.read_db(path)?;
                url.master = decode(fragment);
            }
            _ => return Err(fault("has an unknown scheme")),
        }
        for option in query.split('&').filter(|option| !option.is_empty()) {
            url.read_option(option, &scheme)
                .unwrap_or_else(|| Err(unknown(option, query)))?;
        }
        if scheme.ends_with("sentinel") && url.master.is_none() {
            return Err(fault("does not name the master"));
        }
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

    /// Returns the path.
    fn read_hosts<'a>(&mut self, text: &'a str, sentinel: bool) -> Result<&'a str> {
        let (login, text) = text.rsplit_once('@').unwrap_or(("", text));
        self.read_login(login);
        let (hosts, path) = text.split_once('/').unwrap_or((text, ""));
        for host in hosts.split(',') {
            let address = Address::parse(host, if sentinel { 26379 } else { 6379 });
            self.seeds
                .push(address.ok_or_else(|| fault("has a bad host or port"))?);
        }
        Ok(path.trim_end_matches('/'))
    }

    fn read_master_and_db(&mut self, path: &str) -> Result<()> {
        let (master, db) = path.split_once('/').unwrap_or((path, ""));
        self.master = decode(master);
        self.read_db(db)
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

    /// `None` if the option is unknown. Some are spelled as other clients spell them.
    fn read_option(&mut self, option: &str, scheme: &str) -> Option<Result<()>> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        match (name, value.to_ascii_lowercase().as_str()) {
            ("db" | "database", _) => return Some(self.read_db(value)),
            ("timeout", _) => return Some(self.read_timeout(value)),
            ("user", _) => self.login.user = decode(value),
            ("pass" | "password", _) => self.login.password = decode(value),
            ("sentinel_user", _) => self.sentinel_login.user = decode(value),
            ("sentinel_password", _) => self.sentinel_login.password = decode(value),
            ("sentinelMasterId", _) if scheme.ends_with("sentinel") => self.master = decode(value),
            // Every server that speaks the third version of the protocol speaks the second too.
            ("protocol", "2" | "3" | "resp2" | "resp3") => {}
            ("ca" | "cert" | "key" | "insecure" | "ssl_cert_reqs" | "verifyPeer", _)
                if !self.tls =>
            {
                return Some(Err(fault("has a TLS option, so it must start with rediss")));
            }
            ("ca", _) => self.ca = decode(value),
            ("cert", _) => self.cert = decode(value),
            ("key", _) => self.key = decode(value),
            ("insecure", "true")
            | ("ssl_cert_reqs", "none" | "cert_none")
            | ("verifyPeer", "none") => {
                self.is_insecure = true;
            }
            ("insecure", "false")
            | ("ssl_cert_reqs", "required" | "cert_required")
            | ("verifyPeer", "full") => {}
            _ => return None,
        }
        Some(Ok(()))
    }

    fn read_timeout(&mut self, value: &str) -> Result<()> {
        let seconds = value.strip_suffix('s').unwrap_or(value).parse().ok();
        let seconds = seconds.filter(|seconds| (0.01..=600.0).contains(seconds));
        let seconds = seconds.ok_or_else(|| fault("needs a timeout of 0.01 to 600 seconds"))?;
        self.timeout = Some(Duration::from_secs_f64(seconds));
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
    fn urls_of_other_clients_mean_the_same() {
        for (theirs, ours) in [
            (
                "redis-sentinel://h:1/2?sentinelMasterId=m",
                "redis+sentinel://h:1/m/2",
            ),
            (
                "redis-sentinel://p#ss@h:1,i/2#m",
                "redis+sentinel://:p#ss@h:1,i/m/2",
            ),
            (
                "rediss-sentinel://h?timeout=5s#m",
                "rediss+sentinel://h/m?timeout=5",
            ),
            ("redis://h?protocol=3&database=1", "redis://h/1"),
            ("rediss://h?ssl_cert_reqs=none", "rediss://h?insecure=true"),
            ("rediss://h?ssl_cert_reqs=CERT_REQUIRED", "rediss://h"),
        ] {
            assert!(
                Url::parse(theirs).unwrap() == Url::parse(ours).unwrap(),
                "{theirs}"
            );
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        for (url, cause) in [
            ("\"redis://h\"", "quote"),
            ("redis://h?socket_timeout=5", "socket_timeout"),
            ("redis://h?protocol=4", "protocol"),
            ("redis://h?insecure=true", "rediss"),
            ("redis-sentinel://h/0", "name the master"),
        ] {
            assert!(
                Url::parse(url).unwrap_err().to_string().contains(cause),
                "{url}"
            );
        }
    }

    #[test]
    fn a_password_is_never_shown() {
        for bad in [
            ":hunter2@h",
            "http://:hunter2@h",
            "redis://:hunter2@h:x",
            "redis://:a?hunter2@h",
            "redis://a?hunter2=x@h",
            "unix:///s?pass=a&hunter2=x",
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
