//! `refill --watch`.

mod current_first;
mod job_files;
mod log;
mod spending;

use crate::support::*;
use rustix::process::Signal;
use std::io::Write;
use std::time::Duration;

fn wait_for_full(env: &TestEnv) {
    wait_for("a full pool", || env.run("status").code == 0);
}

#[track_caller]
fn wait_for_line(env: &TestEnv, text: &str) {
    wait_for(text, || env.read("log").contains(text));
}

#[test]
fn it_tops_up_mends_outlives_outages_and_stops_on_sigterm() {
    let mut env = TestEnv::new();
    env.redis.process.kill();
    let mut watcher = env.spawn("refill --watch");
    wait_for_line(&env, "cannot be reached");
    env.redis.start_again();
    wait_for_line(&env, "refills are working again");
    wait_for_full(&env);
    let mut popped = env.roll_back(100);
    wait_for_full(&env);

    std::fs::rename(env.path("codes"), env.path("unmounted")).unwrap();
    popped.extend(env.drain());
    wait_for_line(&env, "there is no archive");
    std::fs::rename(env.path("unmounted"), env.path("codes")).unwrap();
    wait_for_full(&env);

    watcher.signal(Signal::TERM);
    assert_eq!(watcher.exit_code(), Some(0));
    popped.extend(env.drain());
    assert_distinct(&popped);
}

#[test]
fn after_one_look_an_idle_watcher_leaves_the_archive_alone() {
    let env = TestEnv::stocked();
    let watcher = Watcher::start(&env, "codes");
    watcher.wait_for_round();
    std::fs::remove_dir_all(env.path("codes")).unwrap();
    watcher.wait_for_round();
    env.redis.run("HDEL pool:format:{verify} refilled:shop");
    wait_for("a round without a fault", || {
        env.redis.get("HEXISTS pool:format:{verify} refilled:shop")
    });
    assert_eq!(env.read("log"), "");
}

#[test]
fn either_of_two_watchers_may_die() {
    let env = TestEnv::new();
    env.digits("shop", "#####", "size = 2000");
    let mut watchers = [env.spawn("refill --watch"), env.spawn("refill --watch")];
    let mut popped = Vec::new();
    for round in 0..3 {
        wait_for_full(&env);
        assert!(env.redis.get::<u64>("LLEN pool:shop:all") <= 2000);
        watchers[round % 2].kill();
        popped.extend(env.drain());
        wait_for_full(&env);
        watchers[round % 2] = env.spawn("refill --watch");
    }
    assert_distinct(&popped);
}

#[test]
fn it_rolls_over_at_midnight_and_logs_the_time() {
    let mut env = TestEnv::new();
    env.set_clock_ahead(Duration::ZERO);
    let _watcher = env.spawn("refill --watch");
    wait_for_full(&env);
    // A load is logged some time after Redis shows it, and this line must have today's time.
    wait_for_line(&env, &env.key());
    let tomorrow = format!("pool:shop:{}", env.day(1));
    assert!(!env.redis.get::<bool>(&format!("EXISTS {tomorrow}")));

    env.set_clock_ahead(Duration::from_secs(24 * 3600));
    wait_for_line(&env, &tomorrow);
    wait_for_full(&env);
    let time_of = |line: &str| {
        line.split(' ')
            .next()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .unwrap()
    };
    let log = env.read("log");
    let first_lines = log.lines().filter(|line| !line.starts_with(' '));
    let times: Vec<_> = first_lines.map(time_of).collect();
    assert_eq!(
        times[times.len() - 1].duration_since(times[0]).as_hours(),
        24
    );
}

fn scrape(port: u16) -> String {
    let mut stream = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream
        .write_all(b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
        .unwrap();
    std::io::read_to_string(stream).unwrap()
}

#[test]
fn it_serves_metrics() {
    let (env, port) = (TestEnv::stocked(), free_port());
    let _watcher = env.spawn(&format!("refill --watch --metrics 127.0.0.1:{port}"));
    wait_for("the server", || env.read("log").contains("serving"));
    let _silent_client = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    let reply = scrape(port);
    assert!(
        reply.contains(&format!(
            "pool_codes_waiting{{pool_job=\"shop\",period=\"{}\",when=\"current\"}} 1000",
            env.day(0)
        )),
        "{reply}"
    );
}

#[test]
fn a_host_whose_clock_is_far_from_that_of_redis_is_warned_at_each_refill() {
    let mut env = TestEnv::stocked();
    assert_eq!(env.ok("refill").err, "");
    env.set_clock_ahead(Duration::from_secs(600));
    for line in ["refill", "refill --if-low"] {
        env.ok(line).says("about 10 min ahead of Redis's");
    }
    let _watcher = env.spawn("refill --watch");
    wait_for_line(&env, "about 10 min ahead of Redis's");
}
