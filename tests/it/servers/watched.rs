//! An imitation of a server that hides its replication id, with and without a watcher.

use crate::support::*;
use codepool::ErrorKind;
use rustix::process::Signal;
use std::time::Duration;

fn unguarded_shop() -> TestEnv {
    FLAVOUR.set(Flavour::HiddenId);
    let env = TestEnv::new();
    env.job("shop", "size = 20_000");
    env.ok("refill");
    env
}

fn generation(env: &TestEnv) -> Option<String> {
    env.redis.get(&format!("HGET {} run", env.state_key()))
}

fn wait_for_replacement(env: &TestEnv, of: &Option<String>) {
    wait_for("a fresh pool", || {
        generation(env) != *of && env.length() == 20_000
    });
}

/// Returns once the watcher has replaced the pool that it found.
fn start_watcher(env: &TestEnv, url: &str) -> Process {
    let found = generation(env);
    let watcher = env.spawn(&format!("refill --watch --redis {url}?timeout=60"));
    wait_for_replacement(env, &found);
    wait_for_visits(env, 2);
    watcher
}

fn wait_for_visits(env: &TestEnv, more: u64) {
    let counts = || {
        env.redis
            .get::<Vec<u64>>(&format!("HVALS pool:visits:{{{}}}", env.key()))
    };
    let goal = counts().iter().sum::<u64>() + more;
    wait_for("visits", || counts().iter().sum::<u64>() >= goal);
}

fn pop(env: &TestEnv, count: usize) -> Vec<String> {
    env.client().accept_watched().pop_many(count).unwrap()
}

#[test]
fn the_level_follows_the_watcher_and_no_client_falls_back_by_itself() {
    let env = unguarded_shop();
    let level_is = |level: &str| {
        env.run("status --prometheus")
            .out
            .contains(&format!("level=\"{level}\"}} 1"))
            && env
                .run("status")
                .out
                .contains(&format!("protection {level}"))
            && env
                .run("check")
                .out
                .contains(&format!("protection {level}"))
    };
    assert!(level_is("none"));
    let _watcher = start_watcher(&env, &env.redis.url());
    wait_for("the level to rise", || level_is("watched"));

    let with_reserve = || env.client().reserve(Duration::from_secs(60));
    for client in [env.client(), with_reserve()] {
        assert_eq!(client.pop().unwrap_err().kind(), ErrorKind::Refused);
    }
    let client = with_reserve().accept_watched();
    wait_for("a reserve", || client.reserve_status().unwrap().codes > 0);
    client.pop().unwrap();
}

#[test]
fn a_watcher_replaces_the_pool_after_a_restart_and_reserves_drop_their_codes() {
    let mut env = unguarded_shop();
    let watcher = start_watcher(&env, &env.redis.url());
    let saved = generation(&env);
    watcher.pause();
    env.redis.run("SAVE");
    let before = pop(&env, 500);
    env.redis.crash();

    let client = env
        .client()
        .accept_watched()
        .reserve(Duration::from_secs(60));
    wait_for("a reserve of repeats", || {
        client.reserve_status().unwrap().codes > 0
    });
    watcher.resume();
    wait_for_replacement_while_popped(&env, &saved);
    wait_for("a fetch from the new pool", || env.length() < 20_000);
    wait_for("its codes", || client.reserve_status().unwrap().codes > 0);
    assert_distinct(&[before, client.pop_many(50).unwrap(), pop(&env, 500)].concat());
}

fn wait_for_replacement_while_popped(env: &TestEnv, of: &Option<String>) {
    wait_for("a fresh pool", || {
        generation(env) != *of && env.length() > 19_000
    });
}

#[test]
fn a_watcher_notices_a_rollback_that_breaks_no_connection() {
    let (env, replica) = (unguarded_shop(), Server::start());
    let watcher = start_watcher(&env, &env.redis.url());
    replica.follow(&env.redis);
    replica.run("REPLICAOF NO ONE");
    let (saved, before) = (generation(&env), pop(&env, 500));
    wait_for_visits(&env, 2);

    watcher.pause();
    env.redis.follow(&replica);
    env.redis.run("REPLICAOF NO ONE");
    watcher.resume();
    wait_for_replacement(&env, &saved);
    assert_distinct(&[before, pop(&env, 500)].concat());
}

#[test]
fn a_changed_job_file_and_a_second_watcher_cost_no_pool() {
    let env = unguarded_shop();
    let _watcher = start_watcher(&env, &env.redis.url());
    let kept = generation(&env);
    env.job("shop", "size = 20_001");
    wait_for("the reload", || env.read("log").contains("reloaded"));
    let _second = env.spawn("refill --watch");
    let visits = format!("pool:visits:{{{}}}", env.key());
    wait_for("the second watcher", || {
        env.redis.get::<u64>(&format!("HLEN {visits}")) == 2
    });
    wait_for_visits(&env, 10);
    assert_eq!(
        env.redis.get::<i64>(&format!("TTL {visits}")),
        -1,
        "it could be evicted"
    );
    assert_eq!(generation(&env), kept);
}

#[test]
fn a_person_has_the_pools_replaced() {
    let mut env = unguarded_shop();
    env.ok("refill --date +5");
    env.redis.run("SAVE");
    let before = pop(&env, 500);
    env.redis.crash();
    assert_eq!(
        env.ok("refill --replace --dry-run --json").pool()["burned"],
        20_000
    );
    assert_eq!(env.list()[0], before[0]);

    assert_eq!(
        env.ok("refill --replace --json").pool()["uncertain"],
        20_000
    );
    assert_distinct(&[before, pop(&env, 500)].concat());
    env.run("pop --accept-watched --date +5")
        .exits(3)
        .says("stale");
}

#[test]
fn a_service_that_meets_a_repeat_stops_the_pool_and_its_own_reserve() {
    let mut env = unguarded_shop();
    env.redis.run("SAVE");
    let before = pop(&env, 500);
    env.redis.crash();
    let client = env
        .client()
        .accept_watched()
        .reserve(Duration::from_secs(60));
    wait_for("a reserve of repeats", || {
        client.reserve_status().unwrap().codes > 0
    });
    let repeat = client.pop().unwrap();
    assert!(before.contains(&repeat));

    client.report_repeat(&repeat).unwrap();
    assert_eq!(client.pop().unwrap_err().kind(), ErrorKind::Stale);
    env.ok("refill --if-low");
    assert_distinct(&[before, client.pop_many(500).unwrap()].concat());
    assert_eq!(
        client.report_repeat("x").unwrap_err().kind(),
        ErrorKind::Input
    );
}

#[test]
fn reports_of_one_rollback_cost_one_pool() {
    let env = unguarded_shop();
    let (client, code) = (env.client(), pop(&env, 1).remove(0));
    client.report_repeat(&code).unwrap();
    env.ok("refill --if-low");
    let field = format!("{} condemned", env.state_key());
    assert!(env.redis.get::<bool>(&format!("HEXISTS {field}")));
    for (ms_ago, is_spared) in [(-1000, true), (2500, false)] {
        let now = codepool::internal::Clock::system().now_ms();
        env.redis.run(&format!("HSET {field} {}", now - ms_ago));
        client.report_repeat(&code).unwrap();
        assert_eq!(env.run("pop --accept-watched").code == 0, is_spared);
    }
}

#[test]
fn a_watcher_that_has_no_archive_stops_no_pool_and_protects_none() {
    let env = unguarded_shop();
    let watcher = Watcher::start(&env, "mistyped");
    watcher.wait_for_round();
    pop(&env, 1);
    assert_eq!(env.ok("status --json").json()["protection"], "none");
}

#[test]
fn a_condemnation_from_before_the_rollback_spares_nothing_whatever_its_clock() {
    let mut env = unguarded_shop();
    let _watcher = start_watcher(&env, &env.redis.url());
    let ahead = codepool::internal::Clock::system().now_ms() + 1500;
    env.redis
        .run(&format!("HSET {} condemned {ahead}", env.state_key()));
    wait_for_visits(&env, 2);
    let saved = generation(&env);
    env.redis.run("SAVE");
    env.redis.crash();
    wait_for_replacement(&env, &saved);
}

#[test]
#[ignore = "needs Twemproxy"]
fn a_shard_that_is_dead_or_hangs_hides_no_rollback_of_another() {
    for signal in [Signal::KILL, Signal::STOP] {
        FLAVOUR.set(Flavour::HiddenId);
        let (mut env, other) = (TestEnv::new(), Server::start());
        let proxy = Program::twemproxy(&[&env.redis, &other], "hash_tag: \"{}\"");
        env.set("POOL_REDIS_URL", &format!("{}?timeout=0.5", proxy.url()));
        env.set("POOL_JOB", "jobs");
        std::fs::create_dir(env.path("jobs")).unwrap();
        (0..12)
            .for_each(|number| env.write(&format!("jobs/{number}.toml"), "size = 10\nahead = 3"));
        let _watcher = env.spawn("refill --watch");
        let visited = |server: &Server| server.get::<Vec<String>>("KEYS pool:visits:*");
        wait_for("visits", || {
            visited(&env.redis).len() + visited(&other).len() == 12
        });
        let is_ready = |job: &serde_json::Value| job["protection"] == "watched";
        wait_for("full pools", || {
            let status = env.run("status --json");
            status.code == 0 && status.json_lines().iter().all(is_ready)
        });

        let states: Vec<_> = visited(&env.redis)
            .iter()
            .map(|key| key.replace("visits", "state"))
            .collect();
        let stamps = |server: &Server| -> Vec<Option<String>> {
            states
                .iter()
                .map(|state| server.get(&format!("HGET {state} stamp")))
                .collect()
        };
        let saved = stamps(&env.redis);
        env.redis.run("SAVE");
        let counted = env.redis.calls_of("hincrby");
        wait_for("visits that the snapshot lacks", || {
            env.redis.calls_of("hincrby") > counted + 24
        });
        other.process.signal(signal);
        env.redis.crash();
        wait_for("each of its pools to be condemned", || {
            stamps(&env.redis)
                .iter()
                .zip(&saved)
                .all(|(now, before)| now != before)
        });
    }
}

#[test]
fn a_rollback_in_the_middle_of_a_watchers_start_is_not_missed() {
    let mut env = unguarded_shop();
    let proxy = Proxy::to(env.redis.port);
    let mut has_condemned = false;
    // Stops the watcher just after it has made the pool that it found stale.
    proxy.hold_if(move |piece| {
        let is_held = has_condemned;
        has_condemned |= piece.contains("local spare_ms");
        is_held
    });
    env.redis.run("SAVE");
    let (saved, before) = (generation(&env), pop(&env, 500));
    let _watcher = env.spawn(&format!(
        "refill --watch --redis {}?timeout=60",
        proxy.url()
    ));
    wait_for("the start", || {
        env.read("log").contains("while no watcher ran")
    });
    env.redis.crash();
    proxy.set(|_| Act::Pass);
    proxy.release();
    wait_for_replacement(&env, &saved);
    // The start may end before the failed visit is acted on, which makes the pool stale once more.
    let mut after = Vec::new();
    wait_for("codes", || {
        match env.client().accept_watched().pop_many(500) {
            Ok(codes) => after = codes,
            Err(error) => assert!(
                matches!(error.kind(), ErrorKind::Stale | ErrorKind::Empty),
                "{error}"
            ),
        }
        !after.is_empty()
    });
    assert_distinct(&[before, after].concat());
}

#[test]
fn a_failover_is_noticed_within_a_few_visits_while_the_old_master_goes_on_serving() {
    FLAVOUR.set(Flavour::HiddenId);
    let (mut env, mut group) = (TestEnv::new(), Sentinel::start());
    env.job("shop", "size = 1000");
    env.set("POOL_REDIS_URL", &group.url());
    let _watcher = env.spawn("refill --watch");
    let visits = |server: &Server| -> u64 {
        let counts: Vec<u64> = server.get(&format!("HVALS pool:visits:{{{}}}", env.key()));
        counts.iter().sum()
    };
    let generation =
        |server: &Server| server.get::<Option<String>>(&format!("HGET {} run", env.state_key()));
    wait_for("visits", || visits(&group.nodes[1]) > 5);
    let before = generation(&group.nodes[1]);

    group.fail_over();
    let [master, old_master] = &group.nodes;
    let visits_so_far = visits(old_master);
    wait_for("a fresh pool", || generation(master) != before);
    assert!(visits(old_master) <= visits_so_far + 3);
}

fn head_of_tomorrow(env: &TestEnv) -> Option<String> {
    env.redis.get(&format!("LINDEX pool:shop:{} 0", env.day(1)))
}

#[test]
fn later_pools_are_replaced_even_if_a_service_reported_the_rollback_first() {
    let mut env = unguarded_shop();
    let watcher = start_watcher(&env, &env.redis.url());
    watcher.pause();
    env.ok("refill --date tomorrow");
    let (saved, code) = (head_of_tomorrow(&env), pop(&env, 1).remove(0));
    env.redis
        .run(&format!("HDEL {} condemned", env.state_key()));
    env.redis.run("SAVE");
    env.redis.crash();
    env.client().report_repeat(&code).unwrap();
    watcher.resume();
    wait_for("tomorrow's list to go", || head_of_tomorrow(&env) != saved);
}

#[test]
fn a_watcher_whose_archive_hangs_goes_on_visiting_after_redis_has_hung_too() {
    let env = unguarded_shop();
    let proxy = Proxy::to(env.redis.port);
    let found = generation(&env);
    let _watcher = env.spawn(&format!("refill --watch --redis {}?timeout=1", proxy.url()));
    wait_for_replacement(&env, &found);
    wait_for_visits(&env, 2);

    let identity = env.path("codes/_archive.json");
    std::fs::remove_file(&identity).unwrap();
    let made = std::process::Command::new("mkfifo").arg(identity).status();
    assert!(made.unwrap().success());
    pop(&env, 10_000);
    pop(&env, 1);
    wait_for_visits(&env, 5);
    proxy.once("HINCRBY", 0, Act::Hold);
    wait_for("the pool to be stopped", || {
        env.run("pop --accept-watched").err.contains("stale")
    });
}
