//! How fast a reserve issues, with its fetching, beside the alternatives.

use crate::support::TestEnv;
use crate::{alternate, java, target};
use rand::RngExt;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use std::time::{Duration, Instant};

const ROUND_TRIPS: usize = 30_000;
/// Thirty times the most that a reserve holds, and it starts empty.
const FROM_RESERVE: usize = 3_000_000;
const ALPHABET: &[u8] = b"123456789ABCDEFGHJKMNPQRSTUVWXYZ";

fn rate(calls: usize, work: impl FnOnce()) -> [f64; 1] {
    let start = Instant::now();
    work();
    [calls as f64 / start.elapsed().as_secs_f64()]
}

fn plain_lpop(env: &TestEnv) -> [f64; 1] {
    let client = env.client().plain();
    rate(ROUND_TRIPS, || {
        (0..ROUND_TRIPS).for_each(|_| drop(client.pop().unwrap()))
    })
}

/// The usual generator: draw a code, and try again if a set has it already.
fn sadd_and_retry(env: &TestEnv) -> [f64; 1] {
    let (mut rng, mut connection) = (ChaCha8Rng::seed_from_u64(1), env.redis.connect());
    let mut is_new = || {
        let code = [(); 8].map(|()| ALPHABET[rng.random_range(0..ALPHABET.len())]);
        redis::cmd("SADD")
            .arg("issued")
            .arg(&code[..])
            .query::<bool>(&mut connection)
            .unwrap()
    };
    rate(ROUND_TRIPS, || {
        (0..ROUND_TRIPS).for_each(|_| while !is_new() {})
    })
}

fn from_reserve(env: &TestEnv, threads: usize) -> [f64; 1] {
    rate(FROM_RESERVE, || {
        let client = env.client().reserve(Duration::from_secs(60));
        std::thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| {
                    (0..FROM_RESERVE / threads).for_each(|_| drop(client.pop().unwrap()))
                });
            }
        });
    })
}

pub fn rates() {
    let [[lpop], [sadd], [one], [fifty]] = alternate(|contender| {
        let env = TestEnv::new();
        env.ok("refill --size 4M");
        match contender {
            0 => plain_lpop(&env),
            1 => sadd_and_retry(&env),
            2 => from_reserve(&env, 1),
            _ => from_reserve(&env, 50),
        }
    });
    report([lpop, sadd, one, fifty]);
}

pub fn rates_in_java() {
    let folder = tempfile::tempdir().unwrap();
    let results = folder.path().join("jmh.json");
    let mut jmh = java("org.openjdk.jmh.Main");
    TestEnv::output(
        jmh.args(["-foe", "true", "-rf", "json", "-rff"])
            .arg(&results),
    )
    .exits(0);
    let results: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(results).unwrap()).unwrap();
    let median = |name: &str| {
        let is_named =
            |result: &&serde_json::Value| result["benchmark"].as_str().unwrap().ends_with(name);
        let percentiles =
            &results.iter().find(is_named).unwrap()["primaryMetric"]["scorePercentiles"];
        percentiles["50.0"].as_f64().unwrap()
    };
    report(
        [
            "plainLpop",
            "saddAndRetry",
            "reserve",
            "reserveOnFiftyThreads",
        ]
        .map(median),
    );
}

fn report([lpop, sadd, one, fifty]: [f64; 4]) {
    for (name, rate) in [
        ("plain LPOP, 1 thread", lpop),
        ("SADD and retry, 1 thread", sadd),
        ("reserve, 1 thread", one),
        ("reserve, 50 threads", fifty),
    ] {
        println!("{name:<30} {rate:10.0} a second");
    }
    target("a reserve, times the rate of LPOP", one / lpop, 20.0..);
    target("50 threads, times the rate of one", fifty / one, 1.0..);
}
