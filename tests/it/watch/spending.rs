//! Unattended refills waste neither codes nor work.

use super::wait_for_line;
use crate::s3::shop_on;
use crate::support::*;
use std::time::Duration;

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
    wait_for_line(&env, "smaller loads");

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
fn restarts_leave_half_of_a_later_periods_codes_until_it_is_about_to_begin() {
    let mut env = TestEnv::new();
    let format = "[format]\nname = 'daily'\npattern = '{YY}{DDD}###'\nalphabet = '0123456789'";
    env.job("shop", &format!("size = 200\n{format}"));
    env.write(
        "shop.toml",
        env.read("shop.toml").replace("ahead = 0", "ahead = 1"),
    );
    // Over an hour apart, so that no cap holds them back.
    for restart in 0..6 {
        env.set_clock_ahead(Duration::from_secs(restart * 3700));
        env.redis.fail_over();
        env.run("refill --if-low");
    }
    let tomorrow = |env: &TestEnv| {
        env.run(&format!("status --json --date {}", env.day(1)))
            .pool()
    };
    assert_eq!(tomorrow(&env)["space_left"], 500);
    env.run("refill --if-low").says("left short");
    let status = env
        .run("status --date tomorrow")
        .exits(3)
        .says("held back until");
    assert!(!status.err.contains("pool refill"));
    env.run("status --prometheus").says("when=\"tomorrow\"} 1");

    let held_until = tomorrow(&env)["held_until"].as_i64().unwrap();
    let now = jiff::Timestamp::try_from(codepool::internal::Clock::system().time()).unwrap();
    let _watcher = env.spawn("refill --watch");
    env.set_clock_ahead(Duration::from_secs(
        (held_until + 1 - now.as_second()) as u64,
    ));
    wait_for("tomorrow's pool", || tomorrow(&env)["waiting"] == 200);
}

#[test]
#[ignore = "needs MinIO"]
fn an_exhausted_or_sealed_ledger_is_reported_once_and_then_left_alone() {
    for is_sealed in [false, true] {
        let minio = Minio::start();
        let env = shop_on(&minio);
        env.digits(
            "shop",
            "###",
            if is_sealed {
                "size = 100"
            } else {
                "size = 1000"
            },
        );
        env.ok("init");
        env.ok("refill");
        env.drain();
        if is_sealed {
            minio.delete("batch-000001.parquet");
            env.run("recover --yes").exits(3);
        }
        let watcher = Watcher::start(&env, "s3://shop/codes");
        wait_for_line(
            &env,
            if is_sealed {
                "is sealed"
            } else {
                "have run out"
            },
        );
        watcher.wait_for_round();
        minio.proxy.set(|_| Act::Cut);
        watcher.wait_for_round();
        assert_eq!(minio.proxy.acted(), 0);
        let log = env.read("log");
        assert_eq!(log.matches("error:").count(), 1, "{log}");

        minio.proxy.set(|_| Act::Pass);
        if is_sealed {
            env.ok("recover --accept-risk --yes");
            super::wait_for_full(&env);
        }
    }
}

#[test]
fn many_exhausted_hours_take_a_few_lines() {
    let env = TestEnv::new();
    env.job("shop", "format = 'short'\nsize = 1000");
    env.run("refill --date tomorrow");
    env.redis.fail_over();
    let refill = env
        .run("refill --date tomorrow --quiet")
        .exits(3)
        .says("later pool(s)");
    assert!(refill.err.lines().count() <= 4, "{}", refill.err);
}
