//! A watcher, as services and its host see it.

pub mod upkeep;
pub mod waits;

use crate::support::{Process, TestEnv, wait_for};
use codepool::Client;
use std::time::{Duration, Instant};

/// Gives the shop a folder of jobs in place of its own, and returns a client of each.
fn many_jobs(env: &mut TestEnv, count: usize, keys: impl Fn(usize) -> String) -> Vec<Client> {
    std::fs::create_dir(env.path("jobs")).unwrap();
    env.set("POOL_JOB", "jobs");
    let client = |number| {
        let name = format!("jobs/job{number}");
        let text = format!("timezone = \"{}\"\n{}", env.zone, keys(number));
        env.write(&format!("{name}.toml"), text);
        Client::new(env.load_job(&name), &env.redis.url()).unwrap()
    };
    (0..count).map(client).collect()
}

/// Starts a watcher, and waits until it has nothing left to do for the job.
fn idle_watcher(env: &TestEnv, format: &str, job: &str) -> Process {
    let field = format!("pool:format:{{{format}}} refilled:{job}");
    env.redis.run(&format!("HDEL {field}"));
    let watcher = env.spawn("refill --watch");
    wait_for("an idle watcher", || {
        env.redis.get(&format!("HEXISTS {field}"))
    });
    watcher
}

/// Seconds from now until each client has had a code.
fn seconds_until_issuing(clients: &[Client]) -> f64 {
    let start = Instant::now();
    for client in clients {
        let client = client.clone().waiting(Duration::ZERO);
        wait_for("a code", || client.pop().is_ok());
    }
    start.elapsed().as_secs_f64()
}
