//! The Rust client's reserve.

use crate::support::*;
use codepool::internal::Clock;
use codepool::{AsyncClient, Client, ErrorKind};
use jiff::tz::TimeZone;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

const MINUTE: Duration = Duration::from_secs(60);

fn held(client: &Client) -> usize {
    client.reserve_status().unwrap().codes
}

fn redis_answers(client: &Client) -> bool {
    client.reserve_status().unwrap().redis_answers
}

/// A quiet client of a pool of 20,000, once it holds its floor of 100.
fn with_floor(client: Client) -> Client {
    let client = client.reserve(MINUTE);
    wait_for("the floor", || held(&client) == 100);
    client
}

fn stocked() -> TestEnv {
    let env = TestEnv::new();
    env.job("shop", "size = 20_000");
    env.ok("refill");
    env
}

fn pop(client: &Client, count: usize) -> Vec<String> {
    (0..count).map(|_| client.pop().unwrap()).collect()
}

/// Waits for a whole fetch that begins after this call. A client that is alone sends it.
fn wait_for_a_fetch(env: &TestEnv) {
    let calls = || {
        let stats: String = env.redis.get("INFO commandstats");
        let after = stats
            .split_once("cmdstat_evalsha:calls=")
            .map_or("0", |(_, after)| after);
        after.split(',').next().unwrap().parse::<u64>().unwrap()
    };
    let before = calls();
    wait_for("a fetch", || calls() >= before + 3);
}

#[test]
fn it_is_off_unless_asked_for() {
    let env = stocked();
    for client in [env.client(), env.client().reserve(Duration::ZERO)] {
        client.pop().unwrap();
        assert_eq!(client.reserve_status(), None);
    }
    assert_eq!(env.length(), 19_998);
}

#[test]
fn it_issues_through_an_outage_and_a_rollback_and_repeats_nothing() {
    let mut env = stocked();
    env.redis.run("SAVE");
    let client = with_floor(env.client());
    env.redis.process.kill();
    wait_for("the outage to show", || !redis_answers(&client));
    let mut issued = pop(&client, 50);

    env.redis.start_again();
    wait_for("Redis to answer", || redis_answers(&client));
    assert_eq!(
        env.length(),
        20_000,
        "the reserve's codes are back in the list"
    );
    issued.extend(client.pop_many(80).unwrap());
    assert_eq!(issued.len(), 100, "a rollback leaves the reserve alone");
    assert_eq!(client.pop().unwrap_err().kind(), ErrorKind::Stale);

    env.ok("refill");
    issued.extend(std::iter::from_fn(|| client.pop_many(100).ok()).flatten());
    assert_distinct(&issued);
    wait_for("the last codes", || {
        issued.extend(client.pop().ok());
        issued.len() == 20_100
    });
    assert_eq!(client.pop().unwrap_err().kind(), ErrorKind::Empty);
}

#[test]
fn demand_builds_it_and_its_codes_count_as_issued() {
    let env = TestEnv::new();
    env.ok("refill --size 100k");
    let client = with_floor(env.client());
    client.pop_many(1000).unwrap();
    wait_for("a minute of codes", || held(&client) >= 12_000);
    drop(client);
    let taken = 100_000 - env.length();
    assert!((13_000..=26_000).contains(&taken), "{taken}");
    assert_eq!(env.ok("status --json").pool()["issued"], taken);
}

#[test]
fn fifty_quiet_instances_share_200_codes() {
    // The second is the least ACL of the first release, which can't read a list's length.
    for acl in ["+@all", "-@all +eval +evalsha +lpop +hget +exists +info"] {
        let env = TestEnv::new();
        env.job("shop", "format = \"short\"\nsize = 200");
        env.ok("refill --date today..tomorrow");
        env.redis
            .run(&format!("ACL SETUSER service on >x ~pool:* {acl}"));
        let url = env.redis.url().replace("://", "://service:x@");
        // Stopped, as the hour might end meanwhile.
        let time = Clock::system().time() + Duration::from_secs(3600);
        let start = |_| {
            let client = Client::new(env.load_job("shop"), &url).unwrap();
            client
                .with_clock(stopped_at_half_past(time))
                .reserve(MINUTE)
        };
        let clients: Vec<Client> = (0..50).map(start).collect();
        wait_for("each to hold a code", || {
            clients.iter().all(|client| held(client) == 1)
        });
        let issued: Vec<String> = clients.iter().flat_map(|client| pop(client, 3)).collect();
        assert_distinct(&issued);
    }
}

fn stopped_at_half_past(time: SystemTime) -> Clock {
    let seconds = time.duration_since(UNIX_EPOCH).unwrap().as_secs();
    let half_past = UNIX_EPOCH + Duration::from_secs(seconds / 3600 * 3600 + 1800);
    Clock::new(move || half_past)
}

#[test]
fn tomorrows_codes_are_ready_at_midnight_and_todays_are_never_given_after_it() {
    let (mut env, time) = (stocked(), TestClock::default());
    env.ok("refill --date tomorrow");
    let tomorrow = format!("pool:shop:{}", env.day(1));
    let client = with_floor(env.client().with_clock(time.clock()));
    assert_eq!(env.redis.get::<u64>(&format!("LLEN {tomorrow}")), 20_000);

    let midnight = format!("{}T00:00", env.day(1)).parse().unwrap();
    let midnight = TimeZone::get(&env.zone)
        .unwrap()
        .to_timestamp(midnight)
        .unwrap();
    let midnight = SystemTime::try_from(midnight).unwrap();
    time.advance(midnight.duration_since(time.clock().time()).unwrap() - Duration::from_secs(55));
    wait_for("tomorrow's floor", || {
        env.redis.get::<u64>(&format!("LLEN {tomorrow}")) == 19_900
    });
    wait_for_a_fetch(&env);
    env.redis.process.kill();

    let day_of = |code: &String| {
        env.load_job("shop")
            .parse(code)
            .unwrap()
            .period()
            .unwrap()
            .to_string()
    };
    assert_eq!(day_of(&client.pop().unwrap()), env.day(0));
    time.advance(MINUTE);
    assert!(
        pop(&client, 100)
            .iter()
            .all(|code| day_of(code) == env.day(1))
    );
    assert_eq!(client.pop().unwrap_err().kind(), ErrorKind::Unreachable);
}

#[test]
fn an_import_empties_it_whatever_has_become_of_the_pool() {
    for case in ["live", "stale", "replaced", "lost"] {
        let mut env = stocked();
        let in_reserve: HashSet<String> = env.list().into_iter().take(100).collect();
        env.write("old.txt", in_reserve.iter().next().unwrap());
        let proxy = Proxy::to(env.redis.port);
        let url = format!("{}?timeout=60", proxy.url());
        let client = with_floor(Client::new(env.load_job("shop"), &url).unwrap());
        match case {
            "live" => {}
            "lost" => env
                .redis
                .run(&format!("DEL {} {}", env.key(), env.state_key())),
            _ => drop(env.roll_back(1)),
        }
        if case == "replaced" {
            // The client looks only when the stamp has had to outlive the pool's state.
            proxy.once("EVAL", 0, Act::Hold);
            wait_for("a fetch", || proxy.acted() > 0);
            env.ok("import old.txt");
            env.ok("refill");
            proxy.release();
        } else {
            env.ok("import old.txt");
        }
        wait_for_a_fetch(&env);
        let issued = client.pop_many(100).unwrap_or_default();
        assert!(
            issued.iter().all(|code| !in_reserve.contains(code)),
            "{case}"
        );
        env.ok("refill");
        env.ok("check");
    }
}

#[test]
fn an_import_of_codes_that_were_never_drawn_leaves_it_alone() {
    let env = stocked();
    let client = with_floor(env.client());
    let drawn: HashSet<String> = env.archived().into_iter().collect();
    let mut others = "123456789"
        .chars()
        .map(|last| format!("{}{last}", &env.archived()[0][..7]));
    env.feed("import", others.find(|code| !drawn.contains(code)).unwrap())
        .exits(0);
    wait_for_a_fetch(&env);
    assert_eq!((held(&client), env.length()), (100, 19_900));
}

#[test]
fn codes_that_a_lost_archive_had_given_it_are_dropped_before_the_orders_are_dumped() {
    for redis_is_lost_too in [false, true] {
        let env = TestEnv::new();
        env.digits("shop", "###", "size = 400");
        env.ok("refill");
        let client = env.client().reserve(MINUTE);
        wait_for("the floor", || held(&client) == 2);
        let mut sold = env.pop(10);
        std::fs::remove_dir_all(env.path("codes")).unwrap();
        if redis_is_lost_too {
            env.redis.run("FLUSHALL");
        }
        env.run("recover --yes");
        wait_for_a_fetch(&env);
        env.write("orders.txt", sold.join("\n"));
        env.ok("recover --accept-risk --issued orders.txt");
        env.run("refill --size 1000").exits(3).says("run out");
        sold.extend(env.drain());
        sold.extend(client.pop_many(1000).unwrap_or_default());
        assert_distinct(&sold);
    }
}

#[test]
fn rushes_on_several_instances_leave_codes_for_the_others() {
    let env = TestEnv::new();
    env.ok("refill --size 100k");
    let rush = |_| {
        let client = env.client().reserve(MINUTE);
        client.pop_many(1300).unwrap();
        wait_for("the reserve to grow", || held(&client) > 5000);
        client
    };
    let _clients: Vec<Client> = (0..4).map(rush).collect();
    let mut length = 0;
    wait_for("the reserves to stop growing", || {
        (0..4).for_each(|_| wait_for_a_fetch(&env));
        std::mem::replace(&mut length, env.length()) == length
    });
    assert!(length > 25_000, "{length}");
}

#[test]
fn dropping_the_last_clone_ends_its_thread_and_pushes_nothing_back() {
    let env = stocked();
    // The thread has a copy of the clock, and so of this.
    let token = Arc::new(());
    let (in_clock, system) = (token.clone(), Clock::system());
    let clock = Clock::new(move || {
        let _held = &in_clock;
        system.time()
    });
    let client = with_floor(env.client().with_clock(clock));
    let clone = client.clone();
    drop(client);
    clone.pop().unwrap();
    wait_for("the thread to go on", || held(&clone) == 100);
    drop(clone);
    assert_eq!(Arc::strong_count(&token), 1);
    assert_eq!(env.length(), 19_899);
}

#[test]
fn many_threads_get_each_code_once() {
    let env = stocked();
    let client = env.client().reserve(MINUTE);
    let mut issued: Vec<String> = std::thread::scope(|scope| {
        let threads = [(); 16].map(|()| scope.spawn(|| pop(&client, 1000)));
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    wait_for("the rest", || {
        issued.extend(client.pop_many(1000).unwrap_or_default());
        issued.len() == 20_000
    });
    assert_distinct(&issued);
}

#[test]
fn the_async_client_answers_from_it_without_a_blocking_thread() {
    let env = stocked();
    let client = AsyncClient::new(with_floor(env.client()));
    // With no runtime here, a pop that needed a thread would panic.
    let pop = futures_util::FutureExt::now_or_never(client.pop());
    assert_eq!(pop.unwrap().unwrap().len(), 8);
    assert!(client.reserve_status().unwrap().redis_answers);
}

#[test]
fn it_follows_sentinel_away_from_a_frozen_master() {
    let (mut env, group) = (TestEnv::new(), Sentinel::start());
    env.job("shop", "size = 20_000");
    env.set("POOL_REDIS_URL", &format!("{}?timeout=0.5", group.url()));
    let _watcher = env.spawn("refill --watch");
    let client = with_floor(env.client());
    group
        .sentinel
        .run("SENTINEL SET main down-after-milliseconds 1000");
    wait_for("the sentinel to know the replica", || {
        !group
            .sentinel
            .get::<Vec<redis::Value>>("SENTINEL REPLICAS main")
            .is_empty()
    });
    group.nodes[0].process.pause();
    wait_for("the silence to show", || !redis_answers(&client));
    let mut issued = pop(&client, 100);
    wait_for("codes from the new master", || held(&client) >= 100);
    issued.extend(pop(&client, 100));
    assert_distinct(&issued);
}

#[test]
fn a_refill_describes_its_job_and_a_watcher_puts_that_back() {
    let mut env = TestEnv::new();
    let described = |env: &TestEnv, job| -> HashMap<String, String> {
        env.redis.get(&format!("HGETALL pool:job:{job}"))
    };
    env.ok("refill --dry-run");
    assert!(described(&env, "shop").is_empty());
    env.ok("refill");
    let shop = described(&env, "shop");
    assert_eq!(
        [&shop["v"], &shop["format"], &shop["pattern"], &shop["zone"]],
        ["1", "verify", "", &env.zone]
    );

    // Another format under the same name is refused, or finds nothing to do.
    env.write(
        "clash.toml",
        "name = \"shop\"\nahead = 0\nsize = 10\n[format]\nname = \"x\"\npattern = \"X{y}{d}##\"",
    );
    env.run("refill --job clash.toml").exits(4);
    env.run("refill --job clash.toml --if-low");
    // With no date it has a pool of its own, and is loaded.
    env.digits("undated", "U###", "name = \"shop\"");
    env.ok("refill --job undated.toml")
        .says("a name of its own");
    env.write("abroad.toml", "name = \"shop\"\nahead = 0\nsize = 10");
    TestEnv::output(
        env.command("refill --job abroad.toml")
            .env("TZ", "Asia/Tokyo"),
    )
    .exits(0)
    .says("keep the time zone");
    assert_eq!(described(&env, "shop"), shop);

    env.drain();
    env.ok("refill --job undated.toml");
    assert_eq!(described(&env, "shop")["format"], "undated");

    let _watcher = env.spawn("refill --watch");
    env.redis.run("DEL pool:job:shop");
    wait_for("the description", || described(&env, "shop") == shop);

    // As in a container that was given only a copy of the host's /etc/localtime.
    env.set("TZ", "XXX-8");
    env.ok("refill --job coupon --size 10");
    let coupon = described(&env, "coupon");
    assert_eq!(
        [&coupon["pattern"], &coupon["zone"], &coupon["utc_offset"]],
        ["SALE-####-###?", "", "28800"]
    );
}
