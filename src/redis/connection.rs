//! Connections to one server, a Sentinel group or a Cluster.
//!
//! This uses only the plain connections of the `redis` crate. Its cluster clients resend a command
//! on their own, and have no transactions.

use super::errors::{explain, says};
use super::routes::Routes;
use super::url::{Address, Url};
use crate::error::{Error, Result};
use crate::lock;
use redis::{Cmd, Connection, FromRedisValue, RedisResult, TlsCertificates, ToRedisArgs, Value};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(3);
const SENTINEL_TIMEOUT: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(20);
const MAX_IDLE: usize = 128;

pub struct Script {
    pub body: String,
    hash: String,
}

impl Script {
    pub fn new(parts: &[&str]) -> Self {
        let body = parts.concat();
        let hash = redis::Script::new(&body).get_hash().to_owned();
        Self { body, hash }
    }
}

/// The fields of `INFO`. It is empty where the server or the user's ACL hides them.
pub struct Info(HashMap<String, String>);

impl Info {
    fn parse(text: &str) -> Self {
        let fields = text.lines().filter_map(|line| line.split_once(':'));
        Self(
            fields
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
        )
    }

    pub fn text(&self, field: &str) -> &str {
        self.0.get(field).map_or("", String::as_str)
    }

    pub fn number(&self, field: &str) -> u64 {
        self.text(field).parse().unwrap_or(0)
    }

    /// The bytes left below `maxmemory`, if that is set.
    pub fn room(&self) -> Option<u64> {
        let used = self
            .number("used_memory")
            .saturating_sub(self.number("mem_not_counted_for_evict"));
        Some(self.number("maxmemory"))
            .filter(|&limit| limit > 0)
            .map(|limit| limit.saturating_sub(used))
    }
}

pub fn out_of_memory() -> Error {
    Error::unreachable("Redis is at its maxmemory limit")
        .hint("Raise maxmemory, free some memory, or lower the job's size or ahead.")
}

/// A handle that threads can share. It connects when first used.
#[derive(Clone)]
pub struct Redis(Arc<Shared>);

struct Shared {
    url: Url,
    certificates: Option<TlsCertificates>,
    timeout: Duration,
    routes: Mutex<Routes>,
    idle: Mutex<Vec<(Address, Connection)>>,
}

impl Redis {
    pub fn new(url: Url) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            certificates: url.certificates()?,
            timeout: url.timeout.unwrap_or(DEFAULT_TIMEOUT),
            routes: Mutex::new(Routes::new(url.seeds.clone())),
            idle: Mutex::default(),
            url,
        })))
    }

    pub fn timeout(&self) -> Duration {
        self.0.timeout
    }

    /// Runs a command on the server that has `key`. It may be sent more than once, so it must be
    /// safe to repeat. A pop is: a lost reply only burns codes.
    pub fn call<T: FromRedisValue>(&self, key: &str, command: &Cmd) -> Result<T> {
        self.route(key, command, None)
    }

    /// Runs a script on the server that has its keys, as [`Self::call`] does.
    pub fn eval<T: FromRedisValue>(
        &self,
        script: &Script,
        keys: &[&str],
        args: impl ToRedisArgs,
    ) -> Result<T> {
        let command = |name, script: &str| {
            redis::cmd(name)
                .arg(script)
                .arg(keys.len())
                .arg(keys)
                .arg(&args)
                .take()
        };
        self.route(
            keys[0],
            &command("EVALSHA", &script.hash),
            Some(&|| command("EVAL", &script.body)),
        )
    }

    /// `INFO` from the server that had `key` when it was last used.
    pub fn info(&self, key: &str) -> Info {
        Info::parse(
            &self
                .call::<String>(key, &redis::cmd("INFO"))
                .unwrap_or_default(),
        )
    }

    /// A setting, if the server is willing to tell.
    pub fn config(&self, key: &str, name: &str) -> Option<String> {
        let reply: Result<(String, String)> =
            self.call(key, redis::cmd("CONFIG").arg("GET").arg(name));
        reply.ok().map(|(_, value)| value)
    }

    /// False only if no refill can be using this URL: nothing listens there, or it wants a password.
    pub fn may_be_in_use(&self) -> bool {
        let address = &self.0.url.seeds[0];
        match self
            .dial(address, false)
            .and_then(|mut connection| redis::cmd("TIME").exec(&mut connection))
        {
            Err(error) => !error.is_connection_refusal() && !says(&error, "NOAUTH"),
            Ok(()) => true,
        }
    }

    /// Whether a script's keys must share a slot.
    pub fn is_cluster(&self) -> Result<bool> {
        self.call::<Value>("", &redis::cmd("TIME"))?;
        Ok(lock(&self.0.routes).cluster)
    }

    fn route<T: FromRedisValue>(
        &self,
        key: &str,
        command: &Cmd,
        uncached: Option<&dyn Fn() -> Cmd>,
    ) -> Result<T> {
        let deadline = Instant::now() + self.0.timeout;
        let (mut asking, mut in_full, mut failures) = (None, None, 0);
        for attempt in 0.. {
            let asked = asking.is_some();
            let address = asking.take().map_or_else(|| self.locate(key), Ok)?;
            let error = match self.checkout(&address)? {
                Err(error) => error,
                Ok(mut connection) => {
                    match send(&mut connection, in_full.as_ref().unwrap_or(command), asked) {
                        Ok(reply) => {
                            self.checkin(address, connection);
                            return Ok(reply);
                        }
                        Err(error) if error.code().is_none() => error,
                        Err(error) => {
                            self.checkin(address.clone(), connection);
                            error
                        }
                    }
                }
            };

            let again = match (error.code(), error.redirect_node()) {
                (code, Some((node, _))) => {
                    let (host, port) = node.rsplit_once(':').unwrap_or_default();
                    let node = address.peer(host, port.parse().unwrap_or(0));
                    match code {
                        Some("ASK") => asking = Some(node),
                        _ => lock(&self.0.routes).redirect(key, node),
                    }
                    true
                }
                (Some("NOSCRIPT"), _) => {
                    in_full = uncached.map(|build| build());
                    true
                }
                (Some("TRYAGAIN" | "LOADING"), _) => true,
                (code, _)
                    if error.is_io_error()
                        || says(&error, "READONLY")
                        || code == Some("CLUSTERDOWN") =>
                {
                    // A new connection may reach a new master behind the same name.
                    lock(&self.0.idle).retain(|(idle, _)| *idle != address);
                    let mut routes = lock(&self.0.routes);
                    routes.distrust(&address);
                    failures += 1;
                    failures <= routes.nodes.len()
                }
                _ => false,
            };
            if !again || Instant::now() >= deadline {
                return Err(explain(&error, &address, key));
            }
            if attempt > 2 {
                std::thread::sleep(PAUSE);
            }
        }
        unreachable!("the deadline ends the loop")
    }

    /// Lends a connection to the server that has `key`. Nothing sent on it is ever resent.
    pub fn once<T>(
        &self,
        key: &str,
        work: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> Result<T> {
        let address = self.locate(key)?;
        let failed = |error| explain(&error, &address, key);
        let mut connection = self.checkout(&address)?.map_err(failed)?;
        let result = work(&mut connection).map_err(failed)?;
        self.checkin(address, connection);
        Ok(result)
    }

    fn locate(&self, key: &str) -> Result<Address> {
        if let Some(name) = &self.0.url.master
            && lock(&self.0.routes).ask_now()
        {
            let answer = self.ask_sentinels(name);
            let mut routes = lock(&self.0.routes);
            // While the sentinels are away, the last master is the best guess.
            routes.master = Some(answer.or_else(|error| routes.master.clone().ok_or(error))?);
        }
        Ok(lock(&self.0.routes).find(key))
    }

    fn ask_sentinels(&self, name: &str) -> Result<Address> {
        let sentinels = lock(&self.0.routes).nodes.clone();
        let mut failure = Error::unreachable(format!("no sentinel knows a master named {name:?}"))
            .hint("Check the name at the end of the Redis URL.");
        for sentinel in sentinels {
            let question = redis::cmd("SENTINEL")
                .arg("get-master-addr-by-name")
                .arg(name)
                .take();
            match self
                .dial(&sentinel, true)
                .and_then(|mut to| question.query::<Option<(String, u16)>>(&mut to))
            {
                Ok(Some((host, port))) => return Ok(Address::Tcp(host, port)),
                Ok(None) => {}
                Err(error) => failure = explain(&error, &sentinel, name).at("asking the sentinels"),
            }
            lock(&self.0.routes).distrust(&sentinel);
        }
        Err(failure)
    }

    /// The outer error is final, and the inner one may not be.
    fn checkout(&self, address: &Address) -> Result<RedisResult<Connection>> {
        let mut idle = lock(&self.0.idle);
        if let Some(at) = idle.iter().rposition(|(idle, _)| idle == address) {
            return Ok(Ok(idle.remove(at).1));
        }
        drop(idle);
        let (connection, info) = match self
            .dial(address, false)
            .and_then(|connection| self.greet(address, connection))
        {
            Ok(greeted) => greeted,
            Err(error) => return Ok(Err(error)),
        };
        let version = info.text("redis_version");
        let numbers: Vec<u32> = version
            .split('.')
            .map_while(|number| number.parse().ok())
            .collect();
        if !numbers.is_empty() && numbers < vec![6, 2] {
            return Err(Error::unreachable(format!(
                "Redis at {address} is version {version}, which is too old"
            ))
            .hint("pool needs Redis 6.2 or later, or Valkey."));
        }
        Ok(Ok(connection))
    }

    fn checkin(&self, address: Address, connection: Connection) {
        let mut idle = lock(&self.0.idle);
        if idle.len() >= MAX_IDLE {
            idle.remove(0);
        }
        idle.push((address, connection));
    }

    fn dial(&self, address: &Address, sentinel: bool) -> RedisResult<Connection> {
        let timeout = if sentinel {
            self.0.timeout.min(SENTINEL_TIMEOUT)
        } else {
            self.0.timeout
        };
        let settings = self.0.url.settings(address, sentinel)?;
        let client = match &self.0.certificates {
            Some(certificates) => redis::Client::build_with_tls(settings, certificates.clone())?,
            None => redis::Client::open(settings)?,
        };
        let connection = client.get_connection_with_timeout(timeout)?;
        connection.set_read_timeout(Some(timeout))?;
        connection.set_write_timeout(Some(timeout))?;
        Ok(connection)
    }

    /// Learns the server's version and, in a cluster, the nodes to try when this one is gone.
    fn greet(
        &self,
        address: &Address,
        mut connection: Connection,
    ) -> RedisResult<(Connection, Info)> {
        let info = Info::parse(&optional::<String>(
            &mut connection,
            redis::cmd("INFO").arg("server"),
        )?);
        if [info.text("redis_mode"), info.text("server_mode")].contains(&"cluster") {
            lock(&self.0.routes).cluster = true;
            let slots: Vec<Vec<Value>> =
                optional(&mut connection, redis::cmd("CLUSTER").arg("SLOTS"))?;
            for node in slots.iter().flat_map(|range| range.iter().skip(2)) {
                if let Some([host, Value::Int(port), ..]) = node.as_sequence() {
                    let host = String::from_redis_value_ref(host).unwrap_or_default();
                    lock(&self.0.routes).learn(address.peer(&host, *port as u16));
                }
            }
        }
        Ok((connection, info))
    }
}

fn send<T: FromRedisValue>(
    connection: &mut Connection,
    command: &Cmd,
    asked: bool,
) -> RedisResult<T> {
    if asked {
        redis::cmd("ASKING").exec(connection)?;
    }
    command.query(connection)
}

/// Runs a command that the server may refuse.
fn optional<T: FromRedisValue + Default>(
    connection: &mut Connection,
    command: &Cmd,
) -> RedisResult<T> {
    command.query(connection).or_else(|error| {
        if error.code().is_some() {
            Ok(T::default())
        } else {
            Err(error)
        }
    })
}
