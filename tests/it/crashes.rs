//! Refills that die, stall or lose their connection.

use crate::support::*;
use rand::{RngExt, SeedableRng};
use std::collections::HashSet;

fn assert_promise_kept(env: &TestEnv, mut popped: Vec<String>) {
    env.ok("check");
    popped.extend(env.drain());
    assert_distinct(&popped);
    let archived: HashSet<String> = env.archived().into_iter().collect();
    assert!(popped.iter().all(|code| archived.contains(code)));
}

/// Each step of a refill ends with a message to Redis, so this kills one before each message.
#[test]
fn kill_9_at_each_step() {
    let env = TestEnv::new();
    env.digits("shop", "######", "size = 27_000");
    let (proxy, mut popped) = (Proxy::to(env.redis.port), Vec::new());
    for step in 0.. {
        proxy.once("", step, Act::Hold);
        let mut refill = env.spawn(&format!("refill --redis {}", proxy.url()));
        wait_for("the step", || proxy.acted() > 0 || refill.has_ended());
        refill.kill();
        // The last message may or may not arrive, as the next refill starts.
        proxy.release();
        if proxy.acted() == 0 {
            assert!(step > 10, "a refill has more steps than {step}");
            break;
        }
        popped.extend(env.drain());
        env.redis.run("HDEL pool:state:{pool:shop:all} turn");
    }
    assert_promise_kept(&env, popped);
}

#[test]
fn kill_9_at_random_moments_while_clients_pop() {
    let env = TestEnv::new();
    env.digits("shop", "#######", "size = 150_000");
    let (poppers, mut rng) = (
        Poppers::start(&env.client()),
        rand_chacha::ChaCha8Rng::seed_from_u64(1),
    );
    for _ in 0..15 {
        let refill = env.spawn("refill");
        std::thread::sleep(std::time::Duration::from_millis(rng.random_range(0..120)));
        drop(refill);
        env.redis.run("HDEL pool:state:{pool:shop:all} turn");
    }
    env.ok("refill");
    assert_promise_kept(&env, poppers.stop());
}

#[test]
fn a_killed_refill_burns_its_batch_and_holds_up_nobody() {
    let (env, lost) = (TestEnv::new(), 1000);
    let proxy = Proxy::to(env.redis.port);
    proxy.once("RPUSH", 0, Act::Hold);
    let refill = env.spawn(&format!("refill --redis {}", proxy.url()));
    wait_for("the push", || proxy.acted() > 0);
    drop(refill);
    assert_eq!(env.run("status --json").pool()["uncertain"], lost);
    env.ok("refill");
    assert_eq!(env.list(), env.archived()[lost..]);
    assert_eq!(env.ok("status --json").pool()["burned"], lost);
}

#[test]
fn a_push_whose_reply_is_lost_is_not_sent_again() {
    let env = TestEnv::new();
    let proxy = Proxy::to(env.redis.port);
    proxy.once("EXEC", 0, Act::LoseReply);
    env.run(&format!("refill --redis {}", proxy.url()))
        .exits(1)
        .says("uncertain 1,000");
    assert_eq!(env.redis.calls_of("rpush"), 3, "two trials and one push");
    let popped = env.pop(600);
    assert_eq!(env.ok("refill --json").pool()["added"], 600);
    assert_promise_kept(&env, popped);
}

#[test]
fn a_push_that_something_sends_twice_lands_once() {
    let env = TestEnv::new();
    let proxy = Proxy::to(env.redis.port);
    let (sender, pushes) = std::sync::mpsc::channel();
    proxy.set(move |piece| {
        if piece.contains("RPUSH") {
            sender.send(piece.to_owned()).unwrap();
        }
        Act::Pass
    });
    env.ok(&format!("refill --size 100 --redis {}", proxy.url()));
    let (popped, push) = (env.pop(50), pushes.recv().unwrap());
    // As if the refill still had its turn, which has the same token as the run it began.
    let turn: String = env.redis.get(&format!("HGET {} run", env.state_key()));
    env.redis
        .run(&format!("HSET {} turn {turn}", env.state_key()));
    let mut connection = env.redis.connect();
    connection.send_packed_command(push.as_bytes()).unwrap();
    (0..4).for_each(|_| drop(connection.recv_response().unwrap()));
    assert_eq!(env.length(), 50);
    assert_promise_kept(&env, popped);
}

#[test]
fn a_stopped_refill_that_wakes_up_adds_nothing() {
    let env = TestEnv::new();
    let proxy = Proxy::to(env.redis.port);
    proxy.once("RPUSH", 0, Act::Hold);
    let mut sleeper = env.spawn(&format!("refill --redis {}?timeout=60", proxy.url()));
    wait_for("the push", || proxy.acted() > 0);
    sleeper.pause();
    env.ok("refill");
    let list = env.list();
    let transactions = env.redis.calls_of("exec");
    proxy.release();
    wait_for("its push to arrive", || {
        env.redis.calls_of("exec") > transactions
    });
    sleeper.resume();
    // Whether it finishes or gives up, the list stays as it was.
    assert!(matches!(sleeper.exit_code(), Some(0 | 1)) && env.list() == list);
}

#[test]
fn a_push_after_flushall_creates_no_state_and_leaves_no_codes() {
    let env = TestEnv::new();
    let proxy = Proxy::to(env.redis.port);
    proxy.once("RPUSH", 0, Act::Hold);
    let refill = env.spawn(&format!("refill --redis {}", proxy.url()));
    wait_for("the push", || proxy.acted() > 0);
    drop(refill);
    env.redis.run("FLUSHALL");
    proxy.release();
    wait_for("the push to arrive", || {
        env.redis
            .get::<String>("INFO commandstats")
            .contains("cmdstat_exec")
    });
    assert_eq!(env.redis.get::<u64>("DBSIZE"), 0);
}
