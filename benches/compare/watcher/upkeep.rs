//! What a watcher costs when idle, and whether faults make it grow. Linux only.

use super::{idle_watcher, many_jobs, seconds_until_issuing};
use crate::support::{Process, TestEnv};
use crate::target;
use std::time::Duration;

const IDLE_SECONDS: u64 = 30;
/// Linux counts CPU time in hundredths of a second.
const TICKS_PER_SECOND: f64 = 100.0;

pub fn costs() {
    idle("one format", |_| "size = 1000".into());
    idle("a format each", |number| {
        format!(
            "size = 1000\n[format]\nname = \"f{number}\"\npattern = \"{number:03}-{{YY}}{{DDD}}-######\""
        )
    });
    through_faults();
}

fn idle(case: &str, keys: fn(usize) -> String) {
    let mut env = TestEnv::new();
    many_jobs(&mut env, 100, keys);
    env.ok("refill");
    let watcher = env.spawn("refill --watch");
    std::thread::sleep(Duration::from_secs(10));
    let before = cpu_seconds(&watcher);
    std::thread::sleep(Duration::from_secs(IDLE_SECONDS));
    let percent = (cpu_seconds(&watcher) - before) * 100.0 / IDLE_SECONDS as f64;
    let connections = env.redis.info("connected_clients");
    println!(
        "100 idle jobs, {case}: {}, {connections} connections",
        size_of(&watcher)
    );
    target("% of a core", percent, ..2.0);
}

fn through_faults() {
    let mut env = TestEnv::new();
    let watcher = idle_watcher(&env, "verify", "shop");
    let clients = [env.client()];
    for fault in 1..=1000 {
        match fault % 4 {
            0 => env.redis.fail_over(),
            1 => env.redis.run("FLUSHALL"),
            2 => env.redis.run("CLIENT KILL TYPE normal"),
            _ => env.redis.crash_empty(),
        }
        seconds_until_issuing(&clients);
        if [1, 100, 250, 500, 1000].contains(&fault) {
            std::thread::sleep(Duration::from_millis(2500));
            println!("after {fault:>4} faults: {}", size_of(&watcher));
        }
    }
}

fn proc_file(process: &Process, name: &str) -> String {
    std::fs::read_to_string(format!("/proc/{}/{name}", process.0.id())).unwrap()
}

fn cpu_seconds(process: &Process) -> f64 {
    let stat = proc_file(process, "stat");
    let user_and_system = stat.split(' ').skip(13).take(2);
    user_and_system
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / TICKS_PER_SECOND
}

fn size_of(process: &Process) -> String {
    let status = proc_file(process, "status");
    let number_after = |label: &str| -> u64 {
        let rest = status.split(label).nth(1).unwrap();
        rest.split_whitespace().next().unwrap().parse().unwrap()
    };
    format!(
        "{} threads, {} MiB",
        number_after("Threads:"),
        number_after("VmRSS:") / 1024
    )
}
