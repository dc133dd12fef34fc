//! Clients that pop without pause, and record every code.

use crate::support::*;
use redis::{Connection, FromRedisValue, RedisResult, Value};
use std::fs::File;
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

/// Pops that a pinned client sends at once, each for one code.
const PIPELINE: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pop {
    Guarded,
    /// On servers that hide their replication id.
    Watched,
    Plain,
}

#[derive(Default)]
struct Shared {
    codes: Mutex<Vec<String>>,
    /// Good pops by the library's client, which follows Sentinel and Cluster.
    followed: AtomicUsize,
    stop: AtomicBool,
}

pub struct Clients {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
    pop: redis::Cmd,
    /// A process that issues from a reserve, and appends its codes to the file `reserved`.
    with_reserve: Process,
}

fn start_with_reserve(env: &TestEnv) -> Process {
    let output = File::options()
        .create(true)
        .append(true)
        .open(env.path("reserved"));
    let mut command = Command::new(example("reserve_client"));
    command
        .envs(env.variables.clone())
        .args((FLAVOUR.get() == Flavour::HiddenId).then_some("watched"))
        .current_dir(&env.folder)
        .stdout(output.unwrap());
    Process(command.spawn().unwrap())
}

impl Clients {
    /// Each node also gets a client that keeps its connection to it, whatever the node's role.
    pub fn start(env: &TestEnv, nodes: Vec<u16>, kind: Pop) -> Self {
        let shared = Arc::<Shared>::default();
        let mut pop = redis::cmd("EVALSHA");
        let hash = redis::Script::new(codepool::POP_SCRIPT)
            .get_hash()
            .to_owned();
        pop.arg((hash, 2, env.key(), env.state_key()));
        let client = match kind {
            Pop::Guarded => env.client(),
            Pop::Watched => {
                pop.arg((1, "watched"));
                env.client().accept_watched()
            }
            Pop::Plain => {
                pop = redis::cmd("LPOP").arg(env.key()).take();
                env.client().plain()
            }
        };
        let mut clients = Self {
            shared: shared.clone(),
            threads: Vec::new(),
            pop: pop.clone(),
            with_reserve: start_with_reserve(env),
        };
        clients.spawn(move || {
            client
                .pop()
                .inspect(|_| _ = shared.followed.fetch_add(1, SeqCst))
                .into_iter()
                .collect()
        });
        for port in nodes {
            let (mut connection, pop) = (None, pop.clone());
            clients.spawn(move || {
                let mut codes = Vec::new();
                let open = connection
                    .take()
                    .map_or_else(|| Server::connect_to(port), Ok);
                connection = open
                    .and_then(|mut open| {
                        pop_many(&mut open, &pop, PIPELINE, &mut codes).map(|()| open)
                    })
                    .ok();
                codes
            });
        }
        clients
    }

    fn spawn(&mut self, mut pop: impl FnMut() -> Vec<String> + Send + 'static) {
        let shared = self.shared.clone();
        self.threads.push(std::thread::spawn(move || {
            while !shared.stop.load(SeqCst) {
                match pop() {
                    // Only after a failure, so that an outage does not starve the servers of CPU.
                    none if none.is_empty() => std::thread::sleep(Duration::from_millis(20)),
                    codes => shared.codes.lock().unwrap().extend(codes),
                }
            }
        }));
    }

    #[track_caller]
    pub fn wait_for_pops(&self, more: usize) {
        let count = || self.shared.codes.lock().unwrap().len();
        let goal = count() + more;
        wait_for("issuing to go on", || count() >= goal);
    }

    /// Waits for a good pop on this very master, and then for one by the library's client.
    #[track_caller]
    pub fn wait_for_service(&self, master: &Server) {
        let mut codes = Vec::new();
        wait_for("issuing to resume", || {
            pop_many(&mut master.connect(), &self.pop, 1, &mut codes).is_ok() && !codes.is_empty()
        });
        self.shared.codes.lock().unwrap().extend(codes);
        let before = self.shared.followed.load(SeqCst);
        wait_for("the client to resume", || {
            self.shared.followed.load(SeqCst) > before
        });
    }

    /// Kills the process with the reserve once it has issued some more, and starts another.
    pub fn kill_reserve(&mut self, env: &TestEnv) {
        let bytes = || env.path("reserved").metadata().unwrap().len();
        let goal = bytes() + 500;
        wait_for("codes from the reserve", || bytes() >= goal);
        self.with_reserve.kill();
        self.with_reserve = start_with_reserve(env);
    }

    pub fn stop(&mut self, env: &TestEnv) -> Vec<String> {
        self.with_reserve.kill();
        self.shared.stop.store(true, SeqCst);
        self.threads
            .drain(..)
            .for_each(|thread| thread.join().unwrap());
        let mut codes: Vec<String> = env.read("reserved").lines().map(str::to_owned).collect();
        assert!(!codes.is_empty());
        codes.append(&mut self.shared.codes.lock().unwrap());
        codes
    }
}

impl Drop for Clients {
    fn drop(&mut self) {
        self.shared.stop.store(true, SeqCst);
    }
}

fn pop_many(
    connection: &mut Connection,
    pop: &redis::Cmd,
    count: usize,
    codes: &mut Vec<String>,
) -> RedisResult<()> {
    connection.send_packed_command(&pop.get_packed_command().repeat(count))?;
    let mut uncached = false;
    for _ in 0..count {
        match connection.recv_response()? {
            Value::BulkString(code) => codes.push(String::from_utf8(code).unwrap()),
            Value::Array(some) => codes.extend(
                some.into_iter()
                    .map(|code| String::from_redis_value(code).unwrap()),
            ),
            Value::ServerError(error) => uncached |= error.code() == "NOSCRIPT",
            _ => {}
        }
    }
    if uncached {
        redis::cmd("SCRIPT")
            .arg("LOAD")
            .arg(codepool::POP_SCRIPT)
            .exec(connection)
    } else {
        Ok(())
    }
}
