//! A signal that interrupts the wait for a reply says nothing about Redis.

use crate::support::*;
use std::time::{Duration, Instant};

/// A `pool pop` whose request the proxy holds back.
fn waiting_pop(env: &TestEnv, timeout: &str) -> (Process, Proxy) {
    let proxy = Proxy::to(env.redis.port);
    proxy.set(|piece| match piece.contains("EVALSHA") {
        true => Act::Hold,
        false => Act::Pass,
    });
    let pop = env.spawn(&format!("pop --redis {}?timeout={timeout}", proxy.url()));
    wait_for("the request", || proxy.acted() > 0);
    (pop, proxy)
}

#[test]
fn a_pop_goes_on_waiting_and_burns_no_code() {
    let env = TestEnv::stocked();
    // Redis now knows the script, so each request takes a code.
    env.pop(1);
    let next = env.list().remove(0);
    let (mut pop, proxy) = waiting_pop(&env, "60");
    for _ in 0..5 {
        pop.pause();
        pop.resume();
    }
    proxy.release();
    assert_eq!(pop.exit_code(), Some(0), "{}", env.read("log"));
    assert_eq!(env.read("log").trim(), next);
    assert_eq!(env.length(), 998);
}

#[test]
fn one_after_another_does_not_put_off_the_timeout() {
    let env = TestEnv::stocked();
    let (mut pop, _proxy) = waiting_pop(&env, "2");
    wait_for("the timeout", || {
        pop.pause();
        pop.resume();
        pop.has_ended()
    });
    assert_eq!(pop.exit_code(), Some(1));
    let log = env.read("log");
    assert!(log.contains("did not answer in time"), "{log}");
}

#[test]
fn a_pop_that_was_paused_past_its_timeout_still_sends_a_script_that_redis_lacks() {
    let env = TestEnv::stocked();
    env.redis.run("SCRIPT FLUSH");
    let (mut pop, proxy) = waiting_pop(&env, "2");
    pop.pause();
    let paused = Instant::now();
    proxy.release();
    wait_for("the timeout to pass", || paused.elapsed().as_secs() >= 2);
    // The next step must have a whole timeout again.
    proxy.set(|_| Act::Delay(Duration::from_millis(50)));
    pop.resume();
    assert_eq!(pop.exit_code(), Some(0), "{}", env.read("log"));
    assert_eq!(env.length(), 999);
}
