//! Sending a command to whichever server has its key.

use super::address::Address;
use super::connection::Connector;
use super::failure::{Failure, FailureKind};
use super::idle::IdleConnections;
use super::retry::{self, Next, Resend};
use super::routes::Routes;
use super::{Connection, Script, Url, sentinel};
use crate::error::Result;
use crate::lock;
use redis::{Cmd, FromRedisValue, RedisResult, ToRedisArgs};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A redirection and an uncached script are routine. Only later tries are spaced out.
const TRIES_WITHOUT_PAUSE: usize = 4;
const PAUSE: Duration = Duration::from_millis(20);
/// After a sentinel has named a replica, a failover is likely to be under way.
const SENTINEL_PAUSE: Duration = Duration::from_millis(200);
const SENTINEL_INTERVAL: Duration = Duration::from_secs(1);

/// One server, a Sentinel group or a Cluster. Threads can share it. It connects when first used.
#[derive(Clone)]
pub struct Redis {
    /// How long a command may take.
    pub timeout: Duration,
    /// A demoted master may go on serving, so the sentinels are asked this often.
    sentinel_interval: Duration,
    shared: Arc<Shared>,
    idle: Arc<IdleConnections>,
}

struct Shared {
    connector: Connector,
    /// The name that the sentinels know the master by, if there are sentinels.
    master_name: Option<String>,
    routes: Mutex<Routes>,
    #[cfg(feature = "cli")]
    quirks: Mutex<Quirks>,
}

/// What the server has been found not to allow. To heed these is safe on any server.
#[cfg(feature = "cli")]
#[derive(Default)]
pub struct Quirks {
    /// Its scripts may not ask for the time.
    pub needs_time: bool,
    /// When it last took no script in a transaction.
    pub refused_transaction: Option<Instant>,
}

impl Redis {
    pub fn new(url: Url) -> Result<Self> {
        let timeout = url.timeout();
        let shared = Arc::new(Shared {
            master_name: url.master.clone(),
            routes: Mutex::new(Routes::new(url.seeds.clone())),
            #[cfg(feature = "cli")]
            quirks: Mutex::default(),
            connector: Connector::new(url)?,
        });
        let idle = Arc::default();
        Ok(Self {
            timeout,
            sentinel_interval: SENTINEL_INTERVAL,
            shared,
            idle,
        })
    }

    /// Runs a command on the server that has `key`. It may be sent more than once, so it must be
    /// safe to repeat. A pop is: a lost reply only burns codes.
    pub fn call<T: FromRedisValue>(&self, key: &str, command: &Cmd) -> Result<T> {
        self.with_retries(key, Resend::Always, |connection, _| {
            command.query(connection)
        })
    }

    /// Runs a script on the server that has its keys. It too may be sent more than once.
    pub fn eval<T: FromRedisValue>(
        &self,
        script: &Script,
        keys: &[&str],
        args: impl ToRedisArgs,
    ) -> Result<T> {
        self.eval_with(Resend::Always, script, keys, args)
    }

    pub fn eval_with<T: FromRedisValue>(
        &self,
        resend: Resend,
        script: &Script,
        keys: &[&str],
        args: impl ToRedisArgs,
    ) -> Result<T> {
        self.with_retries(keys[0], resend, |connection, in_full| match in_full {
            true => script.in_full(keys, &args).query(connection),
            false => script.by_hash(keys, &args).query(connection),
        })
    }

    /// Whether a script's keys must share a slot.
    pub fn is_cluster(&self) -> Result<bool> {
        // Connecting is what finds out.
        self.with_retries("", Resend::Always, |_, _| Ok(()))?;
        Ok(lock(&self.shared.routes).is_cluster)
    }

    /// `send` is told whether the server has asked for a script in full.
    pub fn with_retries<T>(
        &self,
        key: &str,
        resend: Resend,
        send: impl Fn(&mut Connection, bool) -> RedisResult<T>,
    ) -> Result<T> {
        let deadline = Instant::now() + self.timeout;
        let mut importing_node: Option<Address> = None;
        let mut script_in_full = false;
        let mut servers_left = 0;
        let mut tries = 0;
        loop {
            let is_asking = importing_node.is_some();
            let address = match importing_node.take() {
                Some(node) => node,
                None => self.locate(key)?,
            };
            let result = self.with_connection(&address, |connection| {
                if is_asking {
                    redis::cmd("ASKING").exec(connection)?;
                }
                Ok(send(connection, script_in_full))
            });
            let failure = match result {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };

            if retry::blames_server(&failure.kind) {
                self.idle.close_all_to(&address);
                lock(&self.shared.routes).distrust(&address);
            }
            if !resend.allows(&failure.kind) {
                return Err(failure.explain(&address, key));
            }
            let servers_known = lock(&self.shared.routes).nodes.len();
            match retry::route(&failure.kind, servers_left, servers_known) {
                Next::Redirect((host, port)) => {
                    lock(&self.shared.routes).redirect(key, address.peer(&host, port));
                }
                Next::AskOnce((host, port)) => importing_node = Some(address.peer(&host, port)),
                Next::SendScriptInFull => script_in_full = true,
                Next::SendAgain => {}
                Next::LeaveServer => {
                    servers_left += 1;
                    if self.shared.master_name.is_some() && failure.kind == FailureKind::ReadOnly {
                        std::thread::sleep(SENTINEL_PAUSE);
                    }
                }
                Next::GiveUp => return Err(failure.explain(&address, key)),
            }
            if Instant::now() >= deadline {
                return Err(match retry::is_detour(&failure.kind) {
                    true => failure.explain_as_late(&address),
                    false => failure.explain(&address, key),
                });
            }
            tries += 1;
            if tries >= TRIES_WITHOUT_PAUSE {
                std::thread::sleep(PAUSE);
            }
        }
    }

    /// The server that most likely has `key`.
    pub fn locate(&self, key: &str) -> Result<Address> {
        let Shared {
            connector, routes, ..
        } = &*self.shared;
        if let Some(name) = &self.shared.master_name
            && lock(routes).take_turn_to_ask_sentinels(self.sentinel_interval)
        {
            match sentinel::find_master(connector, routes, name) {
                Ok(master) => lock(routes).master = Some(master),
                // While the sentinels are away, the last master is the best guess.
                Err(_) if lock(routes).master.is_some() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(lock(routes).find(key))
    }

    /// Lends a connection, and never resends what `work` sends on it.
    ///
    /// If `work` fails, its connection is closed, as replies may be left unread. To keep it after
    /// an error that is a whole reply, return that error inside `Ok`.
    pub fn with_connection<T>(
        &self,
        address: &Address,
        work: impl FnOnce(&mut Connection) -> RedisResult<RedisResult<T>>,
    ) -> Result<T, Failure> {
        let mut connection = match self.idle.take(address) {
            Some(connection) => connection,
            None => self.connect(address)?,
        };
        let reply = work(&mut connection)?.map_err(Failure::from);
        if reply.as_ref().err().is_none_or(Failure::spares_connection) {
            self.idle.put(address, connection);
        }
        reply
    }

    fn connect(&self, address: &Address) -> Result<Connection, Failure> {
        let connected = self.shared.connector.to_server(address)?;
        if let Some(nodes) = connected.cluster_nodes {
            lock(&self.shared.routes).learn_cluster(nodes);
        }
        Ok(connected.connection)
    }
}

#[cfg(feature = "cli")]
impl Redis {
    /// Whether the two were made from one URL.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared)
    }

    /// Names the database, whatever the login and the options.
    pub fn place(&self) -> String {
        let Url {
            seeds, master, db, ..
        } = &self.shared.connector.url;
        format!("{seeds:?} {master:?} {db}")
    }

    pub fn quirks(&self) -> std::sync::MutexGuard<'_, Quirks> {
        lock(&self.shared.quirks)
    }

    /// Whether the URL accepts any certificate.
    pub fn is_insecure(&self) -> bool {
        self.shared.connector.url.is_insecure
    }

    /// The same Redis, through connections that nobody else uses, and with its own interval
    /// between questions to the sentinels.
    pub fn with_own_connections(&self, sentinel_interval: Duration) -> Self {
        Self {
            idle: Arc::default(),
            sentinel_interval,
            ..self.clone()
        }
    }
}
