//! Opening a connection to one server or sentinel.

use super::address::Address;
use super::failure::{Failure, FailureKind};
use super::info::Info;
use super::url::{Login, Url};
use super::{Connection, tls};
use crate::error::Result;
use redis::{Cmd, FromRedisValue, RedisError, RedisResult, Value};
use rustls::ClientConfig;
use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

/// There are other sentinels to ask, so a silent one gets little time.
const SENTINEL_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Connector {
    pub url: Url,
    /// Present if the URL asks for TLS. It is never changed.
    tls: AssertUnwindSafe<Option<Arc<ClientConfig>>>,
}

pub struct Connected {
    pub connection: Connection,
    /// If the server is part of a cluster: the nodes to try when it is gone.
    pub cluster_nodes: Option<Vec<Address>>,
}

impl Connector {
    /// Reads the certificates that the URL names.
    pub fn new(url: Url) -> Result<Self> {
        let config = url.tls.then(|| tls::client_config(&url)).transpose()?;
        let tls = AssertUnwindSafe(config.map(Arc::new));
        Ok(Self { url, tls })
    }

    pub fn to_server(&self, address: &Address) -> Result<Connected, Failure> {
        let url = &self.url;
        let open = || self.open(address, &url.login, url.db, url.timeout());
        let mut connection = open()?;
        let info = match ask_info(&mut connection, "server") {
            Err(failure) if failure.kind == FailureKind::Disconnected => {
                connection = open()?;
                connection.survives_info = false;
                Info::default()
            }
            info => info?,
        };
        if let Some(version) = info.unsupported_version() {
            return Err(Failure::new(
                FailureKind::TooOld,
                format!("version {version}"),
            ));
        } else if info.is_sentinel() {
            let url = self.sentinel_url(&mut connection, address);
            return Err(Failure::new(FailureKind::IsSentinel, url));
        } else if url.master.is_some() && connection.survives_info {
            // The sentinel that named this server may not have heard of the last failover.
            if ask_info(&mut connection, "replication")?.get("role") == Some("slave") {
                return Err(Failure::new(FailureKind::ReadOnly, "it is a replica"));
            }
        }
        let cluster_nodes = match info.is_cluster() {
            true => Some(cluster_nodes(&mut connection, address)?),
            false => None,
        };
        Ok(Connected {
            connection,
            cluster_nodes,
        })
    }

    pub fn to_sentinel(&self, address: &Address) -> Result<Connection, Failure> {
        let timeout = self.url.timeout().min(SENTINEL_TIMEOUT);
        self.open(address, &self.url.sentinel_login, 0, timeout)
    }

    fn open(
        &self,
        address: &Address,
        login: &Login,
        db: i64,
        timeout: Duration,
    ) -> Result<Connection, Failure> {
        let opened = Connection::open(address, self.tls.as_ref(), timeout);
        let mut connection = opened.map_err(|cause| {
            match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(_)) => {
                    Failure::new(FailureKind::Untrusted, cause.to_string())
                }
                _ => RedisError::from(cause).into(),
            }
        })?;
        if login.user.is_some() || login.password.is_some() {
            let password = login.password.as_deref().unwrap_or_default();
            let answer = redis::cmd("AUTH")
                .arg(&login.user)
                .arg(password)
                .exec(&mut connection);
            answer.map_err(Failure::of_login)?;
        }
        if db != 0 {
            redis::cmd("SELECT").arg(db).exec(&mut connection)?;
        }
        Ok(connection)
    }

    /// The URL for the master of a sentinel that was taken for a server.
    fn sentinel_url(&self, connection: &mut Connection, address: &Address) -> String {
        let masters: RedisResult<Vec<HashMap<String, String>>> =
            redis::cmd("SENTINEL").arg("masters").query(connection);
        let name = match masters.as_deref() {
            Ok([only]) => only.get("name").cloned(),
            _ => None,
        };
        let scheme = if self.url.tls { "rediss" } else { "redis" };
        format!(
            "{scheme}+sentinel://{address}/{}",
            name.unwrap_or("MASTER".into())
        )
    }
}

fn ask_info(connection: &mut Connection, section: &str) -> Result<Info, Failure> {
    let text: String = if_allowed(connection, redis::cmd("INFO").arg(section))?;
    Ok(Info::parse(&text))
}

fn cluster_nodes(connection: &mut Connection, own: &Address) -> RedisResult<Vec<Address>> {
    // Each range is its first slot, its last slot, and then the nodes that have it.
    let ranges: Vec<Vec<Value>> = if_allowed(connection, redis::cmd("CLUSTER").arg("SLOTS"))?;
    let address_of = |node: &Value| {
        let [host, Value::Int(port), ..] = node.as_sequence()? else {
            return None;
        };
        let host = String::from_redis_value_ref(host).unwrap_or_default();
        Some(own.peer(&host, u16::try_from(*port).ok()?))
    };
    let nodes = ranges.iter().flat_map(|range| range.iter().skip(2));
    Ok(nodes.filter_map(address_of).collect())
}

/// Runs a command that an ACL may forbid. The answer is then empty.
fn if_allowed<T: FromRedisValue + Default>(
    connection: &mut Connection,
    command: &Cmd,
) -> RedisResult<T> {
    match command.query(connection) {
        Err(refusal) if refusal.code().is_some() => Ok(T::default()),
        answer => answer,
    }
}
