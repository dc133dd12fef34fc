//! Order ids.

use crate::support::*;
use codepool::{ErrorKind, OrderIds};
use std::time::{Duration, SystemTime};

fn ids(env: &TestEnv) -> OrderIds {
    OrderIds::new("order", &env.redis.url())
        .unwrap()
        .with_timezone(&env.zone)
        .unwrap()
}

fn counter_key(env: &TestEnv) -> String {
    format!("icr:order:{}", env.day(0).replace('-', ":"))
}

fn five(env: &TestEnv) -> Vec<String> {
    env.ok("id order --count 5").lines()
}

#[test]
fn the_layout_and_the_counter_are_those_of_the_java_generator() {
    let env = TestEnv::new();
    env.redis.run(&format!("SET {} 143", counter_key(&env)));
    let now = || env.redis.get::<(i64, i64)>("TIME").0 - 1_640_995_200;
    let (before, made) = (
        now(),
        env.ok("id order --epoch 2022-01-01T00:00:00Z --json")
            .json(),
    );
    let id: i64 = made["ids"][0].as_str().unwrap().parse().unwrap();
    assert!((before..=now()).contains(&(id >> 32)) && id as u32 == 144);
    assert_eq!(
        env.redis.get::<u64>(&format!("INCR {}", counter_key(&env))),
        145
    );
    env.ok("id --decode 148285184708444304 --epoch 2022-01-01")
        .says("2023-02-04T14:22:15Z, counter 144");
    assert_eq!(
        env.ok("id --decode 148285184708444305 --json").json()["id"],
        "148285184708444305"
    );
}

#[test]
fn ids_are_unique_and_increase_across_threads_and_makers() {
    let env = TestEnv::new();
    let (makers, latest) = ([ids(&env), ids(&env)], std::sync::atomic::AtomicI64::new(0));
    let make = |maker: &OrderIds| {
        let earlier = latest.load(std::sync::atomic::Ordering::SeqCst);
        let id = maker.next_id().unwrap();
        assert!(id > earlier);
        latest.fetch_max(id, std::sync::atomic::Ordering::SeqCst);
        id.to_string()
    };
    let all: Vec<String> = std::thread::scope(|scope| {
        let threads: Vec<_> = makers
            .iter()
            .cycle()
            .take(60)
            .map(|maker| scope.spawn(|| (0..100).map(|_| make(maker)).collect::<Vec<_>>()))
            .collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });
    assert_distinct(&all);
    let stats: String = env.redis.get("INFO commandstats");
    let calls: usize = stats
        .split_once("cmdstat_incrby:calls=")
        .unwrap()
        .1
        .split(',')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(calls < all.len(), "callers share round trips");
}

#[tokio::test]
async fn async_callers_get_increasing_ids() {
    let env = TestEnv::new();
    let maker = ids(&env);
    let (first, second) = tokio::join!(biased; maker.next_id_async(), maker.next_id_async());
    assert!(first.unwrap() < second.unwrap());
}

#[test]
fn a_lost_or_rolled_back_counter_repeats_no_id() {
    let mut env = TestEnv::new();
    // The first call returns as a second begins, so the next fall within it.
    let mut all = five(&env);
    env.redis.run(&format!("DEL {}", counter_key(&env)));
    all.extend(five(&env));
    env.redis.run("FLUSHALL");
    all.extend(five(&env));
    env.redis.run("SAVE");
    all.extend(five(&env));
    env.redis.crash();
    all.extend(five(&env));
    assert_distinct(&all);
    assert!(all.is_sorted());
}

#[test]
fn a_clock_set_back_is_waited_out_or_refused() {
    let env = TestEnv::new();
    let maker = ids(&env);
    maker.next_id().unwrap();
    // As if the last id had been made that much later than Redis now thinks it is.
    let set_back = |seconds: u64| {
        env.redis
            .get::<u64>(&format!("HINCRBY pool:id:{{order}} second {seconds}"))
    };
    let last = SystemTime::UNIX_EPOCH + Duration::from_secs(set_back(1));
    assert!(maker.decode(maker.next_id().unwrap()).unwrap().0 >= last);
    set_back(3600);
    assert!(
        maker
            .next_id()
            .unwrap_err()
            .to_string()
            .contains("clock is behind")
    );
}

#[test]
fn overflow_of_either_field_is_refused() {
    let env = TestEnv::new();
    env.run("id order --epoch 1950-01-01")
        .exits(4)
        .says("68 years");
    env.run("id order --epoch 2999-01-01")
        .exits(4)
        .says("in the past");
    env.redis
        .run(&format!("SET {} {}", counter_key(&env), u32::MAX - 1));
    let maker = ids(&env);
    assert_eq!(maker.next_id().unwrap() as u32, u32::MAX);
    assert_eq!(maker.next_id().unwrap_err().kind(), ErrorKind::Refused);
}
