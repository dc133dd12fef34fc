//! Clients that pop without pause, and record every code.

use crate::support::*;
use redis::{Connection, RedisResult, Value};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

/// Pops that a pinned client sends at once, each for one code.
const PIPELINE: usize = 50;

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
}

impl Clients {
    /// Each node also gets a client that keeps its connection to it, whatever the node's role.
    pub fn start(env: &TestEnv, nodes: Vec<u16>, guarded: bool) -> Self {
        let (shared, client) = (
            Arc::<Shared>::default(),
            if guarded {
                env.client()
            } else {
                env.client().plain()
            },
        );
        let pop = match guarded {
            true => redis::cmd("EVALSHA")
                .arg((
                    redis::Script::new(codepool::POP_SCRIPT).get_hash(),
                    2,
                    env.key(),
                    env.state_key(),
                ))
                .take(),
            false => redis::cmd("LPOP").arg(env.key()).take(),
        };
        let mut clients = Self {
            shared: shared.clone(),
            threads: Vec::new(),
            pop: pop.clone(),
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

    pub fn stop(&mut self) -> Vec<String> {
        self.shared.stop.store(true, SeqCst);
        self.threads
            .drain(..)
            .for_each(|thread| thread.join().unwrap());
        std::mem::take(&mut self.shared.codes.lock().unwrap())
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
