//! What a service sees, through the Rust client.

use crate::loading::reset;
use crate::support::TestEnv;
use crate::{alternate, percentile, target};
use codepool::{Client, OrderIds};
use std::sync::{Barrier, Condvar, Mutex};
use std::time::Instant;

/// Calls a second, then the median and the 99th percentile in milliseconds.
fn hammer(threads: usize, calls_each: usize, call: impl Fn() + Sync) -> [f64; 3] {
    let gate = Barrier::new(threads);
    let work = || {
        gate.wait();
        let start = Instant::now();
        let times: Vec<f64> = (0..calls_each).map(|_| milliseconds(&call)).collect();
        (start, Instant::now(), times)
    };
    let done: Vec<_> = std::thread::scope(|scope| {
        (0..threads)
            .map(|_| scope.spawn(work))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    let span = done.iter().map(|thread| thread.1).max().unwrap()
        - done.iter().map(|thread| thread.0).min().unwrap();
    let mut times: Vec<f64> = done.into_iter().flat_map(|thread| thread.2).collect();
    [
        times.len() as f64 / span.as_secs_f64(),
        percentile(&mut times, 50),
        percentile(&mut times, 99),
    ]
}

fn milliseconds(call: impl Fn()) -> f64 {
    let start = Instant::now();
    call();
    start.elapsed().as_secs_f64() * 1000.0
}

fn show(what: &str, [rate, p50, p99]: [f64; 3]) {
    println!("{what:<50} {rate:8.0} a second, p50 {p50:6.3} ms, p99 {p99:6.3} ms");
}

pub fn rates() {
    const CALLS: usize = 20_000;
    let env = TestEnv::new();
    env.ok("refill --size 1M");
    // A million codes, so that filling the set is quick and the calls add only 2%.
    env.digits("demand", "D######", "mode = \"on-demand\"");
    let (guarded, demand) = (
        env.client(),
        Client::new(env.load_job("demand"), &env.redis.url()).unwrap(),
    );
    let plain = guarded.clone().plain();
    let fill = |percent: usize| {
        let (set, mut connection) = ("pool:issued:{demand}:all", env.redis.connect());
        env.redis.run(&format!("DEL {set}"));
        for thousand in 0..percent * 10 {
            let codes: Vec<String> = (0..1000)
                .map(|unit| format!("D{thousand:03}{unit:03}"))
                .collect();
            redis::cmd("SADD")
                .arg(set)
                .arg(codes)
                .exec(&mut connection)
                .unwrap();
        }
    };
    for connections in [1, 50] {
        let figures: [_; 5] = alternate(|contender| {
            if contender < 2 {
                return hammer(connections, CALLS / connections, || {
                    drop([&plain, &guarded][contender].pop().unwrap())
                });
            }
            fill([0, 50, 90][contender - 2]);
            let failures = std::sync::atomic::AtomicUsize::new(0);
            let call = || {
                _ = failures.fetch_add(
                    demand.pop().is_err().into(),
                    std::sync::atomic::Ordering::Relaxed,
                )
            };
            let [rate, p50, p99] = hammer(connections, CALLS / connections, call);
            [
                rate * (1.0 - failures.into_inner() as f64 / CALLS as f64),
                p50,
                p99,
            ]
        });
        let names = [
            "plain LPOP",
            "guarded pop",
            "on demand, empty",
            "on demand, 50% full",
            "on demand, 90% full",
        ];
        names.iter().zip(figures).for_each(|(name, figures)| {
            show(&format!("{connections} connection(s): {name}"), figures)
        });
        target(
            "guarded pop, times the rate of LPOP",
            figures[1][0] / figures[0][0],
            0.85..,
        );
    }
    let bare = "return redis.call('LPOP', KEYS[1], 1)";
    for (name, script) in [
        ("a script that only pops", bare),
        ("the guarded pop", codepool::POP_SCRIPT),
    ] {
        let (script, mut connection) = (redis::Script::new(script), env.redis.connect());
        env.redis.run("CONFIG RESETSTAT");
        (0..CALLS).for_each(|_| {
            script
                .key(env.key())
                .key(env.state_key())
                .invoke(&mut connection)
                .unwrap()
        });
        let stats: String = env.redis.get("INFO commandstats");
        let time = |command| {
            stats
                .split(command)
                .nth(1)?
                .split("usec_per_call=")
                .nth(1)?
                .split(',')
                .next()
        };
        println!(
            "server time of {name}: {} µs, of which LPOP {}",
            time("_evalsha:").unwrap(),
            time("_lpop:").unwrap()
        );
    }
}

pub fn during_a_refill() {
    let env = TestEnv::new();
    let client = env.client();
    let [idle, busy] = alternate(|contender| {
        reset(&env);
        env.ok("refill --size 200k");
        let pop = || drop(client.pop().unwrap());
        if contender == 0 {
            return hammer(1, 20_000, pop);
        }
        let (mut refill, start) = (
            env.spawn("refill --job verify --date tomorrow --size 10M"),
            Instant::now(),
        );
        let mut times: Vec<f64> =
            std::iter::from_fn(|| (!refill.has_ended()).then(|| milliseconds(pop))).collect();
        assert_eq!(refill.exit_code(), Some(0));
        [
            times.len() as f64 / start.elapsed().as_secs_f64(),
            percentile(&mut times, 50),
            percentile(&mut times, 99),
        ]
    });
    show("guarded pops while idle", idle);
    show("guarded pops during a refill of 10 M", busy);
    target("p99 in ms", busy[2], ..5.0);
}

pub fn order_ids() {
    let env = TestEnv::new();
    let ids = OrderIds::new("order", &env.redis.url()).unwrap();
    // The first id of a new Redis waits for the next second.
    ids.next_id().unwrap();
    let incr = |size: usize| {
        let (idle, returned) = (
            Mutex::new((0..size).map(|_| env.redis.connect()).collect::<Vec<_>>()),
            Condvar::new(),
        );
        hammer(300, 100, || {
            let mut connection = returned
                .wait_while(idle.lock().unwrap(), |idle| idle.is_empty())
                .unwrap()
                .pop()
                .unwrap();
            redis::cmd("INCR")
                .arg("counter")
                .exec(&mut connection)
                .unwrap();
            idle.lock().unwrap().push(connection);
            returned.notify_one();
        })
    };
    let [ours, few, many] = alternate(|contender| match contender {
        0 => hammer(300, 100, || _ = ids.next_id().unwrap()),
        _ => incr([8, 64][contender - 1]),
    });
    show("300 threads x 100 ids: OrderIds", ours);
    show("one INCR an id, pool of 8 connections", few);
    show("one INCR an id, pool of 64 connections", many);
    target(
        "times the better rate",
        ours[0] / few[0].max(many[0]),
        3.0..,
    );
}
