//! `refill --watch`.

use crate::support::*;
use rustix::process::Signal;
use std::io::{Read, Write};
use std::time::Duration;

fn wait_for_full(env: &TestEnv) {
    wait_for("a full pool", || env.run("status").code == 0);
}

#[test]
fn it_tops_up_mends_outlives_outages_and_stops_on_sigterm() {
    let mut env = TestEnv::new();
    env.redis.process.kill();
    let mut watcher = env.spawn("refill --watch");
    wait_for("a complaint", || {
        env.read("log").contains("cannot be reached")
    });
    env.redis.start_again();
    wait_for_full(&env);
    let mut popped = env.roll_back(100);
    wait_for_full(&env);

    std::fs::rename(env.path("codes"), env.path("unmounted")).unwrap();
    popped.extend(env.drain());
    wait_for("a complaint", || {
        env.read("log").contains("there is no archive")
    });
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
    let tomorrow = format!("pool:shop:{}", env.day(1));
    assert!(!env.redis.get::<bool>(&format!("EXISTS {tomorrow}")));

    env.set_clock_ahead(Duration::from_secs(24 * 3600));
    wait_for("the next day's pool", || {
        env.read("log").contains(&tomorrow)
    });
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

#[test]
fn a_flapping_redis_gets_less_each_time_but_never_nothing() {
    let env = TestEnv::new();
    env.job("shop", "size = 64_000");
    let _watcher = env.spawn("refill --watch");
    for _ in 0..20 {
        wait_for("a load", || env.length() > 0);
        env.redis.run("FLUSHALL");
    }
    wait_for("a load", || env.length() > 0);
    assert!(
        env.archived().len() < 9 * 64_000,
        "21 whole loads would be 1,344,000"
    );
    assert!(env.read("log").contains("smaller loads"));

    // Demand brings the size back.
    let client = env.client();
    wait_for("loads to grow", || {
        client
            .pop_many(10_000)
            .is_ok_and(|codes| codes.len() > 4000)
    });
}

#[test]
fn three_failovers_do_not_hold_back_a_pool_with_room_for_hundreds() {
    let mut env = TestEnv::stocked();
    for _ in 0..3 {
        env.roll_back(10);
        assert_eq!(env.ok("refill --if-low --json").pool()["waiting"], 1000);
    }
}

#[test]
fn an_evicting_redis_is_not_taken_for_demand() {
    let env = TestEnv::on(Server::with("maxmemory-policy allkeys-lru"));
    env.job("shop", "size = 64_000");
    // Only the list goes, as the state is used more often.
    let evict = || {
        let state: Vec<u8> = env.redis.get(&format!("DUMP {}", env.state_key()));
        env.redis.run("CONFIG SET maxmemory 1");
        wait_for("evictions", || env.redis.get::<u64>("DBSIZE") == 0);
        env.redis.run("CONFIG SET maxmemory 0");
        redis::cmd("RESTORE")
            .arg((env.state_key(), 0, &state))
            .exec(&mut env.redis.connect())
            .unwrap();
    };
    for _ in 0..12 {
        env.ok("refill --if-low");
        evict();
    }
    assert_eq!(
        env.ok("refill --if-low --json")
            .says("smaller loads")
            .pool()["added"],
        1000
    );
    assert_eq!(env.run("status --json").pool()["issued"], 0);
    assert_eq!(env.ok("refill --json").pool()["waiting"], 64_000);

    // A list that pops have drained is no loss, whatever else is being evicted.
    let (client, state) = (env.client(), env.state_key());
    env.redis.run(&format!("HSET {state} evictions 0"));
    while client.pop().is_ok() {}
    assert_eq!(env.run("status --json").pool()["issued"], 64_000);
}

#[test]
fn a_redis_that_refuses_pushes_gets_less_each_time() {
    let env = TestEnv::new();
    env.job("shop", "size = 64_000");
    env.redis.run("ACL SETUSER default -rpush");
    (0..20).for_each(|_| drop(env.run("refill --if-low").exits(1)));
    assert!(env.archived().len() < 9 * 64_000);
}

#[test]
fn it_serves_metrics() {
    let (env, port) = (TestEnv::stocked(), free_port());
    let _watcher = env.spawn(&format!("refill --watch --metrics 127.0.0.1:{port}"));
    wait_for("the server", || env.read("log").contains("serving"));
    let _silent_client = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
    let (mut stream, mut reply) = (
        std::net::TcpStream::connect(("127.0.0.1", port)).unwrap(),
        String::new(),
    );
    stream
        .write_all(b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n")
        .unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(
        reply.contains(&format!(
            "pool_codes_waiting{{pool_job=\"shop\",period=\"{}\",when=\"current\"}} 1000",
            env.day(0)
        )),
        "{reply}"
    );
}
