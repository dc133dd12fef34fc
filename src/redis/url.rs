//! Redis URLs. No message here quotes one, as it may hold a password.

use crate::error::{Error, Result};
use percent_encoding::percent_decode_str;
use redis::{
    ClientTlsConfig, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, RedisConnectionInfo,
    RedisResult, TlsCertificates, io::tcp::TcpSettings,
};
use std::{fmt, path::PathBuf, time::Duration};

/// One server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Tcp(String, u16),
    Unix(PathBuf),
}

#[derive(Clone, Default)]
struct Login {
    user: Option<String>,
    password: Option<String>,
}

#[derive(Clone, Default)]
pub struct Url {
    /// The server, some nodes of a cluster, or the sentinels.
    pub seeds: Vec<Address>,
    /// The name that the sentinels know the master by.
    pub master: Option<String>,
    pub timeout: Option<Duration>,
    login: Login,
    sentinel_login: Login,
    db: i64,
    tls: bool,
    ca: Option<String>,
    cert: Option<String>,
    key: Option<String>,
}

fn fault(cause: &str) -> Error {
    Error::input(format!("the Redis URL {cause}"))
        .hint("Write redis://[user:password@]host:port[/db], rediss://…, unix:///path or redis+sentinel://host:port,host:port/master.")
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

    pub fn certificates(&self) -> Result<Option<TlsCertificates>> {
        if !self.tls {
            return Ok(None);
        }
        // Fails only if the program has chosen a provider already.
        rustls::crypto::aws_lc_rs::default_provider()
            .install_default()
            .ok();
        let read = |path: &Option<String>| {
            let unreadable = |path, cause| {
                Error::input(format!(
                    "cannot read {path:?}, named in the Redis URL: {cause}"
                ))
            };
            path.as_ref()
                .map(|path| std::fs::read(path).map_err(|cause| unreadable(path, cause)))
                .transpose()
        };
        let identity = read(&self.cert)?.zip(read(&self.key)?);
        Ok(Some(TlsCertificates {
            client_tls: identity.map(|(client_cert, client_key)| ClientTlsConfig {
                client_cert,
                client_key,
            }),
            root_cert: read(&self.ca)?,
        }))
    }

    pub fn settings(&self, address: &Address, sentinel: bool) -> RedisResult<ConnectionInfo> {
        let (login, db) = if sentinel {
            (&self.sentinel_login, 0)
        } else {
            (&self.login, self.db)
        };
        let mut redis = RedisConnectionInfo::default()
            .set_db(db)
            .set_skip_set_lib_name();
        if let Some(user) = &login.user {
            redis = redis.set_username(user).set_password("");
        }
        if let Some(password) = &login.password {
            redis = redis.set_password(password);
        }
        let address = match address.clone() {
            Address::Unix(path) => ConnectionAddr::Unix(path),
            Address::Tcp(host, port) if self.tls => ConnectionAddr::TcpTls {
                host,
                port,
                insecure: false,
                tls_params: None,
            },
            Address::Tcp(host, port) => ConnectionAddr::Tcp(host, port),
        };
        let tcp = TcpSettings::default().set_nodelay(true);
        Ok(address
            .into_connection_info()?
            .set_redis_settings(redis)
            .set_tcp_settings(tcp))
    }
}

impl Address {
    fn parse(text: &str, default_port: u16) -> Option<Self> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, port.parse().ok()?),
            _ => (text, default_port),
        };
        let host = host.trim_matches(['[', ']']);
        let valid = !host.is_empty()
            && host
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
        valid.then(|| Self::Tcp(host.into(), port))
    }

    /// A node that this one names. Cluster leaves out a host that is the same as its own.
    pub fn peer(&self, host: &str, port: u16) -> Self {
        match self {
            Self::Tcp(own, _) if host.is_empty() || host == "?" => Self::Tcp(own.clone(), port),
            _ => Self::Tcp(host.into(), port),
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(host, port) => write!(f, "{host}:{port}"),
            Self::Unix(path) => path.display().fmt(f),
        }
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
