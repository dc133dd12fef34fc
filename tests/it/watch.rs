//! `refill --watch`.

use crate::support::*;
use rustix::process::Signal;
use std::io::{Read, Write};
use std::time::{SystemTime, UNIX_EPOCH};

fn wait_for_full(shop: &Shop) {
    wait_for("a full pool", || shop.run("status").code == 0);
}

#[test]
fn it_tops_up_mends_outlives_outages_and_stops_on_sigterm() {
    let mut shop = Shop::new();
    shop.redis.process.kill();
    let mut watcher = shop.spawn("refill --watch");
    wait_for("a complaint", || {
        shop.read("log").contains("cannot be reached")
    });
    shop.redis.start_again();
    wait_for_full(&shop);
    let mut popped = shop.roll_back(100);
    wait_for_full(&shop);

    std::fs::rename(shop.path("codes"), shop.path("unmounted")).unwrap();
    popped.extend(shop.drain());
    wait_for("a complaint", || {
        shop.read("log").contains("there is no archive")
    });
    std::fs::rename(shop.path("unmounted"), shop.path("codes")).unwrap();
    wait_for_full(&shop);

    watcher.signal(Signal::TERM);
    assert_eq!(watcher.exit_code(), Some(0));
    popped.extend(shop.drain());
    assert_distinct(&popped);
}

#[test]
fn after_one_look_an_idle_watcher_leaves_the_archive_alone() {
    let shop = Shop::stocked();
    let watcher = Watcher::start(&shop, "codes");
    watcher.wait_for_round();
    std::fs::remove_dir_all(shop.path("codes")).unwrap();
    watcher.wait_for_round();
    shop.redis.run("HDEL pool:format:{verify} refilled:shop");
    wait_for("a round without a fault", || {
        shop.redis.get("HEXISTS pool:format:{verify} refilled:shop")
    });
    assert_eq!(shop.read("log"), "");
}

#[test]
fn either_of_two_watchers_may_die() {
    let shop = Shop::new();
    shop.digits("shop", "#####", "size = 2000");
    let mut watchers = [shop.spawn("refill --watch"), shop.spawn("refill --watch")];
    let mut popped = Vec::new();
    for round in 0..3 {
        wait_for_full(&shop);
        assert!(shop.redis.get::<u64>("LLEN pool:shop:all") <= 2000);
        watchers[round % 2].kill();
        popped.extend(shop.drain());
        wait_for_full(&shop);
        watchers[round % 2] = shop.spawn("refill --watch");
    }
    assert_distinct(&popped);
}

/// A POSIX time zone in which midnight is this many seconds away.
pub fn zone_with_midnight_in(seconds: u64) -> String {
    let behind = (SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap()
        .as_secs()
        + seconds)
        % 86_400;
    format!(
        "XXX{}:{:02}:{:02}",
        behind / 3600,
        behind / 60 % 60,
        behind % 60
    )
}

#[test]
fn it_rolls_over_at_midnight() {
    let mut shop = Shop::new();
    shop.write("shop.toml", "size = 10\nahead = 0");
    shop.set("TZ", &zone_with_midnight_in(5));
    let _watcher = shop.spawn("refill --watch");
    wait_for("the next day's pool", || {
        shop.redis.get::<Vec<String>>("KEYS pool:shop:*").len() == 2
    });
    wait_for_full(&shop);
}

#[test]
fn a_flapping_redis_gets_less_each_time_but_never_nothing() {
    let shop = Shop::new();
    shop.job("shop", "size = 64_000");
    let _watcher = shop.spawn("refill --watch");
    for _ in 0..20 {
        wait_for("a load", || shop.length() > 0);
        shop.redis.run("FLUSHALL");
    }
    wait_for("a load", || shop.length() > 0);
    assert!(
        shop.archived().len() < 5 * 64_000,
        "21 whole loads would be 1,344,000"
    );
    assert!(shop.read("log").contains("smaller loads"));

    // Demand brings the size back.
    let client = shop.client();
    wait_for("loads to grow", || {
        client
            .pop_many(10_000)
            .is_ok_and(|codes| codes.len() > 4000)
    });
}

#[test]
fn an_evicting_redis_is_not_taken_for_demand() {
    let shop = Shop::on(Server::with("maxmemory-policy allkeys-lru"));
    shop.job("shop", "size = 64_000");
    // Only the list goes, as the state is used more often.
    let evict = || {
        let state: Vec<u8> = shop.redis.get(&format!("DUMP {}", shop.state_key()));
        shop.redis.run("CONFIG SET maxmemory 1");
        wait_for("evictions", || shop.redis.get::<u64>("DBSIZE") == 0);
        shop.redis.run("CONFIG SET maxmemory 0");
        redis::cmd("RESTORE")
            .arg((shop.state_key(), 0, &state))
            .exec(&mut shop.redis.connect())
            .unwrap();
    };
    for _ in 0..8 {
        shop.ok("refill --if-low");
        evict();
    }
    assert_eq!(
        shop.ok("refill --if-low --json")
            .says("smaller loads")
            .pool()["added"],
        1000
    );
    assert_eq!(shop.run("status --json").pool()["issued"], 0);
    assert_eq!(shop.ok("refill --json").pool()["waiting"], 64_000);

    // A list that pops have drained is no loss, whatever else is being evicted.
    let (client, state) = (shop.client(), shop.state_key());
    shop.redis.run(&format!("HSET {state} evictions 0"));
    while client.pop().is_ok() {}
    assert_eq!(shop.run("status --json").pool()["issued"], 64_000);
}

#[test]
fn a_redis_that_refuses_pushes_gets_less_each_time() {
    let shop = Shop::new();
    shop.job("shop", "size = 64_000");
    shop.redis.run("ACL SETUSER default -rpush");
    (0..20).for_each(|_| drop(shop.run("refill --if-low").exits(1)));
    assert!(shop.archived().len() < 5 * 64_000);
}

#[test]
fn it_serves_metrics() {
    let (shop, port) = (Shop::stocked(), free_port());
    let _watcher = shop.spawn(&format!("refill --watch --metrics 127.0.0.1:{port}"));
    wait_for("the server", || shop.read("log").contains("serving"));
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
            shop.day(0)
        )),
        "{reply}"
    );
}
