//! Taking codes out of a list that is too long to walk.

use crate::support::*;
use std::collections::HashSet;

/// Returns the list, and every 97th of its codes, which are in the file `some`.
fn long_list(env: &TestEnv) -> (Vec<String>, HashSet<String>) {
    env.ok("refill --size 150k");
    let list = env.list();
    let some: Vec<_> = list.iter().step_by(97).cloned().collect();
    env.write("some", some.join("\n"));
    (list, some.into_iter().collect())
}

fn without(list: &[String], some: &HashSet<String>) -> Vec<String> {
    list.iter()
        .filter(|code| !some.contains(*code))
        .cloned()
        .collect()
}

/// Starts an import, and holds it just before it puts its copy in the list's place.
fn import_up_to_the_swap(env: &TestEnv) -> (Process, Proxy) {
    let proxy = Proxy::to(env.redis.port);
    proxy.hold_after("RPUSH", "EVALSHA");
    let line = format!("import some --json --redis {}?timeout=60", proxy.url());
    let import = env.spawn(&line);
    wait_for("the swap", || proxy.acted() > 0);
    (import, proxy)
}

fn finish(mut import: Process, proxy: Proxy) {
    proxy.set(|_| Act::Pass);
    proxy.release();
    assert_eq!(import.exit_code(), Some(0));
}

#[test]
fn a_copy_takes_the_lists_place_and_what_was_popped_meanwhile_stays_popped() {
    let env = TestEnv::new();
    let (list, some) = long_list(&env);
    let (import, proxy) = import_up_to_the_swap(&env);
    assert_eq!(env.pop(1000), list[..1000]);
    finish(import, proxy);

    assert!(env.list() == without(&list[1000..], &some));
    assert_eq!(env.redis.calls_of("lrem"), 0);
    let report: serde_json::Value = serde_json::from_str(&env.read("log")).unwrap();
    assert_eq!(report["also_issued"].as_array().unwrap().len(), 11);
    assert_eq!(report["removed"], some.len() - 11);
    let states = [970, 999, 1000, 1067].map(|place| env.state_of(&list[place]));
    assert_eq!(states, ["issued", "issued", "waiting", "imported"]);
    assert!(env.redis.get::<i64>(&format!("TTL {}", env.key())) > 86_400);
    assert!(
        env.redis
            .get::<Vec<String>>("KEYS pool:scratch:*")
            .is_empty()
    );
    env.ok("check");
}

#[test]
fn a_copy_is_not_used_after_a_push_a_failover_or_the_loss_of_a_part_of_it() {
    let cut_copy = |env: &TestEnv| {
        let copies: Vec<String> = env.redis.get("KEYS pool:scratch:*");
        env.redis.run(&format!("LPOP {} 5", copies[0]));
    };
    let upsets: [&dyn Fn(&TestEnv); 3] = [
        &|env| drop(env.ok("refill --size 150k")),
        &|env| env.redis.fail_over(),
        &cut_copy,
    ];
    for upset in upsets {
        let env = TestEnv::new();
        let (_, some) = long_list(&env);
        let (import, proxy) = import_up_to_the_swap(&env);
        env.pop(1000);
        upset(&env);
        let is_live = !env.run("status").out.contains("stale");
        let expected = is_live.then(|| without(&env.list(), &some));
        finish(import, proxy);
        assert!(env.list() == expected.unwrap_or_default());
    }
}

#[test]
fn a_user_who_may_not_rename_removes_them_in_place() {
    let env = TestEnv::new();
    let (list, some) = long_list(&env);
    env.redis.run("ACL SETUSER default -rename");
    env.ok("import some");
    assert!(env.list() == without(&list, &some));
}
