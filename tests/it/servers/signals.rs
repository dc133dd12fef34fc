//! A signal that interrupts the wait for a reply says nothing about Redis.

use crate::support::*;
use std::time::{Duration, Instant};

/// A `pool pop` whose `command` the proxy holds back.
fn waiting_pop(env: &TestEnv, command: &'static str, timeout: u64) -> (Process, Proxy) {
    let proxy = Proxy::to(env.redis.port);
    proxy.hold_if(move |piece| piece.contains(command));
    let pop = env.spawn(&format!("pop --redis {}?timeout={timeout}", proxy.url()));
    wait_for("the request", || proxy.acted() > 0);
    (pop, proxy)
}

/// A `pool pop` that has been paused for its whole timeout, while Redis replied to `command`.
fn overdue_pop(env: &TestEnv, command: &'static str) -> (Process, Proxy) {
    let timeout = 2;
    let (pop, proxy) = waiting_pop(env, command, timeout);
    pop.pause();
    let paused = Instant::now();
    proxy.release();
    wait_for("the timeout", || paused.elapsed().as_secs() >= timeout);
    (pop, proxy)
}

#[test]
fn a_pop_goes_on_waiting_and_burns_no_code() {
    let env = TestEnv::stocked();
    // Redis now knows the script, so each request takes a code.
    env.pop(1);
    let next = env.list().remove(0);
    let (mut pop, proxy) = waiting_pop(&env, "EVALSHA", 60);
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
    let (mut pop, _proxy) = waiting_pop(&env, "EVALSHA", 2);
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
fn a_reply_that_came_during_a_long_pause_is_read_and_the_next_step_has_a_whole_timeout() {
    let env = TestEnv::stocked();
    env.pop(1);
    let (mut pop, proxy) = overdue_pop(&env, "INFO");
    proxy.set(|_| Act::Delay(Duration::from_millis(100)));
    pop.resume();
    assert_eq!(pop.exit_code(), Some(0), "{}", env.read("log"));
    assert_eq!(env.length(), 998);
}

#[test]
fn a_script_that_redis_asks_for_too_late_is_not_sent_and_the_error_names_the_timeout() {
    let env = TestEnv::stocked();
    env.redis.run("SCRIPT FLUSH");
    let (mut pop, _proxy) = overdue_pop(&env, "EVALSHA");
    pop.resume();
    assert_eq!(pop.exit_code(), Some(1));
    let log = env.read("log");
    assert!(log.contains("but the time was up"), "{log}");
    assert_eq!(env.length(), 1000);
}
