//! Opening a connection to one server or sentinel.

use super::address::Address;
use super::failure::Failure;
use super::info::Info;
use super::url::{Login, Url};
use crate::error::{Error, Result};
use redis::io::tcp::TcpSettings;
use redis::{
    ClientTlsConfig, Cmd, Connection, ConnectionAddr, FromRedisValue, IntoConnectionInfo,
    RedisConnectionInfo, RedisResult, TlsCertificates, Value,
};
use std::time::Duration;

/// There are other sentinels to ask, so a silent one gets little time.
const SENTINEL_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Connector {
    pub url: Url,
    /// Present if the URL asks for TLS.
    certificates: Option<TlsCertificates>,
}

pub struct Connected {
    pub connection: Connection,
    /// If the server is part of a cluster: the nodes to try when it is gone.
    pub cluster_nodes: Option<Vec<Address>>,
}

impl Connector {
    /// Reads the certificates that the URL names.
    pub fn new(url: Url) -> Result<Self> {
        let certificates = url.tls.then(|| read_certificates(&url)).transpose()?;
        Ok(Self { url, certificates })
    }

    pub fn to_server(&self, address: &Address) -> Result<Connected, Failure> {
        let url = &self.url;
        let mut connection = self.open(address, &url.login, url.db, url.timeout())?;
        let info: String = if_allowed(&mut connection, redis::cmd("INFO").arg("server"))?;
        let info = Info::parse(&info);
        if let Some(version) = info.unsupported_version() {
            return Err(Failure::too_old(version));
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

    pub fn to_sentinel(&self, address: &Address) -> RedisResult<Connection> {
        let timeout = self.url.timeout().min(SENTINEL_TIMEOUT);
        self.open(address, &self.url.sentinel_login, 0, timeout)
    }

    fn open(
        &self,
        address: &Address,
        login: &Login,
        db: i64,
        timeout: Duration,
    ) -> RedisResult<Connection> {
        let mut session = RedisConnectionInfo::default()
            .set_db(db)
            .set_skip_set_lib_name();
        if let Some(user) = &login.user {
            session = session.set_username(user).set_password("");
        }
        if let Some(password) = &login.password {
            session = session.set_password(password);
        }
        let address = match address.clone() {
            Address::Unix(path) => ConnectionAddr::Unix(path),
            Address::Tcp(host, port) if self.url.tls => ConnectionAddr::TcpTls {
                host,
                port,
                insecure: false,
                tls_params: None,
            },
            Address::Tcp(host, port) => ConnectionAddr::Tcp(host, port),
        };
        let settings = address
            .into_connection_info()?
            .set_redis_settings(session)
            .set_tcp_settings(TcpSettings::default().set_nodelay(true));
        let client = match &self.certificates {
            Some(certificates) => redis::Client::build_with_tls(settings, certificates.clone())?,
            None => redis::Client::open(settings)?,
        };
        let connection = client.get_connection_with_timeout(timeout)?;
        connection.set_read_timeout(Some(timeout))?;
        connection.set_write_timeout(Some(timeout))?;
        Ok(connection)
    }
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

fn read_certificates(url: &Url) -> Result<TlsCertificates> {
    // This fails only if the program has chosen a provider already.
    rustls::crypto::aws_lc_rs::default_provider()
        .install_default()
        .ok();
    let read = |path: &String| {
        std::fs::read(path).map_err(|cause| {
            Error::input(format!(
                "cannot read {path:?}, named in the Redis URL: {cause}"
            ))
            .caused_by(cause)
        })
    };
    let client_tls = match (&url.cert, &url.key) {
        (Some(cert), Some(key)) => Some(ClientTlsConfig {
            client_cert: read(cert)?,
            client_key: read(key)?,
        }),
        _ => None,
    };
    Ok(TlsCertificates {
        client_tls,
        root_cert: url.ca.as_ref().map(read).transpose()?,
    })
}
