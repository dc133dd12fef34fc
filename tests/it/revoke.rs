//! `pool revoke`.

use crate::accounts::{accounts, inspect_all};
use crate::support::*;
use serde_json::json;
use std::collections::HashSet;
use std::time::Duration;

fn lines_of(env: &TestEnv, file: &str) -> Vec<String> {
    env.read(file).lines().map(str::to_owned).collect()
}

fn revoked_in_status(env: &TestEnv) -> u64 {
    env.run("status --json --date today").pool()["revoked"]
        .as_u64()
        .unwrap()
}

#[track_caller]
fn assert_revoked(env: &TestEnv, codes: &[String]) {
    assert_eq!(inspect_all(env, codes), vec!["revoked"; codes.len()]);
}

#[test]
fn a_pools_waiting_codes_are_revoked_and_fresh_ones_loaded() {
    let env = TestEnv::stocked();
    let (issued, waiting) = (env.pop(100), env.list());
    env.feed("revoke --date today --out no.txt", "n\n")
        .exits(4)
        .says("This will revoke 900 code(s)")
        .says("100 other(s) had already gone to customers");
    assert!(env.list() == waiting && !env.path("no.txt").exists());

    let report = env
        .feed("revoke --date today --out out.txt --json", "y\n")
        .exits(0)
        .json();
    assert_eq!(
        [&report["revoked"], &report["issued"], &report["added"]],
        [900, 100, 1000]
    );
    assert_eq!(lines_of(&env, "out.txt"), waiting);
    assert_revoked(&env, &waiting);
    env.run(&format!("inspect {}", waiting[0]))
        .exits(3)
        .says("revoked");
    assert_eq!(env.state_of(&issued[99]), "issued");
    assert_eq!(
        (accounts(&env), revoked_in_status(&env)),
        ([100, 1000, 900, 0], 900)
    );
    assert_distinct(&[issued, waiting, env.drain()].concat());
    env.ok("check");
}

#[test]
fn a_pool_gets_back_as_many_as_it_had_and_a_date_without_codes_is_a_mistake() {
    let env = TestEnv::stocked();
    env.ok("refill --date tomorrow --size 3000");
    let today = env.list();
    assert_eq!(
        env.ok("revoke --date tomorrow..+5 --yes --json").json()["added"],
        3000
    );
    assert_eq!(env.list(), today);
    env.run("revoke --date +5 --yes")
        .exits(2)
        .says("no codes for those dates");
    let other = Server::start();
    env.run(&format!(
        "revoke --date today --yes --redis {}",
        other.url()
    ))
    .exits(4)
    .says("which this Redis lacks");
}

#[test]
fn a_revocation_outlives_any_rollback_of_redis() {
    for crash in [Server::crash, Server::crash_empty] {
        let mut env = TestEnv::stocked();
        let leaked = env.list();
        env.redis.run("SAVE");
        env.ok("revoke --date today --yes");
        crash(&mut env.redis);
        assert_revoked(&env, &leaked);
        env.ok("refill");
        assert_revoked(&env, &leaked);
        assert_eq!(
            (accounts(&env), revoked_in_status(&env)),
            ([0, 1000, 1000, 1000], 1000)
        );
        assert_distinct(&[leaked, env.drain()].concat());
    }
}

#[test]
fn under_pops_and_a_watcher_each_code_is_either_issued_or_revoked() {
    let env = TestEnv::new();
    env.job("shop", "size = 50_000");
    env.ok("refill");
    let leaked = env.list();
    let _watcher = env.spawn("refill --watch");
    let poppers = Poppers::start(&env.client());
    wait_for("pops", || env.length() < 49_900);
    env.ok("revoke --date today --yes --out out.txt");
    let all = [poppers.stop(), lines_of(&env, "out.txt")].concat();
    assert_distinct(&all);
    let all: HashSet<_> = all.into_iter().collect();
    assert!(leaked.iter().all(|code| all.contains(code)));
}

#[test]
fn a_push_that_is_on_its_way_adds_nothing_to_the_fresh_list() {
    let env = TestEnv::stocked();
    let proxy = Proxy::to(env.redis.port);
    proxy.hold_if(|piece| piece.contains("RPUSH") && !piece.contains("pool:scratch"));
    let mut refill = env.spawn(&format!(
        "refill --size 1500 --redis {}?timeout=60",
        proxy.url()
    ));
    wait_for("the push", || proxy.acted() > 0);
    let leaked = env.archived();
    env.ok("revoke --date today --yes");
    proxy.set(|_| Act::Pass);
    proxy.release();
    assert_eq!(refill.exit_code(), Some(0));
    assert_eq!(accounts(&env), [0, 1500, 1500, 0]);
    assert_distinct(&[leaked, env.drain()].concat());
}

#[test]
fn a_pop_names_a_revocation_that_was_interrupted_as_a_cause() {
    let env = TestEnv::stocked();
    let has_stopped_the_pool = |requests| {
        let proxy = Proxy::to(env.redis.port);
        proxy.once("\r\n", requests, Act::Hold);
        let url = proxy.url();
        let mut revoke = env.spawn(&format!(
            "revoke --date today --yes --redis {url}?timeout=60"
        ));
        wait_for("the request", || proxy.acted() > 0);
        revoke.kill();
        env.length() == 0
    };
    assert!((2..100).any(has_stopped_the_pool));
    env.run("pop").exits(3).says("stale").says("`pool revoke`");
}

/// Kills the command at one request to Redis after another.
#[test]
fn after_a_crash_at_any_point_no_revoked_code_is_issued_and_a_second_run_finishes() {
    for target in ["--date today", "leaked.txt"] {
        let mut crashes = 0;
        for requests in (2..).step_by(3) {
            let env = TestEnv::new();
            // Each has a letter. A file's all-digit codes, which `verify` has on some dates, come last.
            let format = "name = 'daily'\npattern = 'V{YY}{DDD}#####'\nalphabet = '0123456789'";
            env.job("shop", &format!("size = 50\n[format]\n{format}"));
            env.ok("refill");
            let leaked = env.list();
            env.write("leaked.txt", leaked.join("\n"));
            let proxy = Proxy::to(env.redis.port);
            proxy.once("\r\n", requests, Act::Hold);
            let mut revoke = env.spawn(&format!(
                "revoke {target} --yes --redis {}?timeout=60",
                proxy.url()
            ));
            wait_for("the request", || proxy.acted() > 0 || revoke.has_ended());
            if proxy.acted() == 0 {
                break;
            }
            revoke.kill();
            crashes += 1;

            let list: HashSet<_> = env.list().into_iter().collect();
            for (code, state) in leaked.iter().zip(inspect_all(&env, &leaked)) {
                assert!(state != "revoked" || !list.contains(code), "{requests}");
            }
            env.ok(&format!("revoke {target} --yes --out out.txt"));
            assert_eq!(lines_of(&env, "out.txt")[..50], leaked, "{requests}");
            assert_revoked(&env, &leaked);
            assert_eq!(env.length(), 50);
            assert_distinct(&[leaked, env.list()].concat());
        }
        assert!(crashes > 3);
    }
}

#[test]
fn any_refill_records_a_revocation_that_got_no_further_than_redis() {
    let env = TestEnv::stocked();
    let (leaked, proxy) = (env.list(), Proxy::to(env.redis.port));
    let mut has_revoked = false;
    proxy.hold_if(move |piece| {
        has_revoked |= piece.contains("Ends a live list");
        has_revoked && !piece.contains("Ends a live list")
    });
    let mut revoke = env.spawn(&format!(
        "revoke --date today --yes --redis {}?timeout=60",
        proxy.url()
    ));
    wait_for("the list to go", || proxy.acted() > 0);
    revoke.kill();
    std::fs::remove_dir_all(env.batch(1).with_file_name("_amendments")).unwrap();
    env.ok("refill");
    assert_revoked(&env, &leaked);
}

#[test]
fn reserves_drop_their_codes() {
    for target in ["--date today", "leaked.txt"] {
        let env = TestEnv::stocked();
        let leaked = env.list();
        env.write("leaked.txt", leaked.join("\n"));
        let client = env.client().reserve(Duration::from_secs(60));
        let held = || client.reserve_status().unwrap().codes;
        wait_for("a reserve", || held() > 0);
        env.ok(&format!("revoke {target} --yes"));
        wait_for("a fetch of fresh codes", || env.length() < 1000);
        wait_for("their arrival", || held() as u64 == 1000 - env.length());
        assert_distinct(&[leaked, client.pop_many(50).unwrap()].concat());
    }
}

#[test]
fn the_question_names_the_column_that_a_files_codes_are_from() {
    let env = TestEnv::stocked();
    env.write("leaked.csv", "id,code\n1,K81C28XP\n2,W81C28XQ\n");
    let declined = env.feed("revoke leaked.csv --quiet", "n\n").exits(4);
    declined.says("2 code(s) from leaked.csv: in column 2 (\"code\")");
}

#[test]
fn a_files_codes_are_revoked_whatever_became_of_them() {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 100");
    env.ok("refill");
    let list = || env.redis.get::<Vec<String>>("LRANGE pool:shop:all 0 -1");
    let (issued, waiting) = (env.pop(5), list());
    let exported = env.ok("export --count 2 --out -").lines();
    let drawn = env.archived();
    let never_drawn = (0..)
        .map(|number| format!("{number:03}"))
        .find(|code| !drawn.contains(code));
    let leaked = [
        &issued[..3],
        &waiting[10..14],
        &exported[..1],
        &[never_drawn.unwrap()],
    ]
    .concat();
    env.write(
        "leaked.txt",
        [&leaked[..], &leaked[..2]].concat().join("\n"),
    );

    assert_eq!(
        env.ok("revoke leaked.txt --yes --json --out out.txt")
            .json(),
        json!({
            "revoked": 9, "already_revoked": 0, "issued": 3, "uncertain": 0, "exported": 1,
            "from_elsewhere": 1, "added": 9,
        })
    );
    assert_eq!(lines_of(&env, "out.txt"), leaked);
    assert_revoked(&env, &leaked);
    assert_eq!(
        inspect_all(&env, &[issued[3].clone(), waiting[14].clone()]),
        ["issued", "waiting"]
    );
    let again = env.ok("revoke leaked.txt --yes --json").json();
    assert_eq!(
        [
            &again["revoked"],
            &again["already_revoked"],
            &again["issued"]
        ],
        [0, 9, 3]
    );
    assert_eq!(
        (accounts(&env), revoked_in_status(&env)),
        ([5, 100, 4, 0], 9)
    );

    env.run("refill --size 1000").exits(3);
    assert_distinct(&[leaked.clone(), list()].concat());
    env.redis
        .run(&format!("LSET pool:shop:all 0 {}", leaked[0]));
    env.run("check").exits(4).says("revoked");
}

#[test]
fn an_export_is_revoked_without_redis() {
    let mut env = TestEnv::new();
    let codes = env.ok("export --count 20 --label spring --out -").lines();
    let kept = env.ok("export --count 5 --label summer --out -").lines();
    env.redis.process.kill();
    assert_eq!(
        env.ok("revoke --export spring --yes --out -").lines(),
        codes
    );
    assert_revoked(&env, &codes);
    assert_eq!(env.state_of(&kept[0]), "exported");
    env.ok("revoke --export spring --yes")
        .says("20 had been revoked before");
    env.ok("export --again spring --out again.txt")
        .says("20 of these codes are revoked");
    env.run("revoke --export autumn --yes")
        .exits(2)
        .says("spring, summer");
}

#[test]
fn codes_that_a_recovery_found_in_a_list_are_revoked_with_it_and_never_confirmed() {
    let env = TestEnv::stocked();
    let issued = env.pop(10);
    env.write("issued.txt", issued.join("\n"));
    std::fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --yes --issued issued.txt");
    env.ok("refill");
    let (more_issued, waiting) = (env.pop(5), env.list());
    env.feed("reconcile", &waiting[0])
        .exits(4)
        .says("still waiting");

    env.ok("revoke --date today --yes --out out.txt");
    let written: HashSet<_> = lines_of(&env, "out.txt").into_iter().collect();
    assert!(written == waiting.iter().cloned().collect());
    assert_revoked(&env, &waiting);
    assert_eq!(revoked_in_status(&env), 995);
    assert!(!inspect_all(&env, &[issued, more_issued].concat()).contains(&"revoked".into()));
}

#[test]
fn uncertain_codes_are_revoked_only_on_request_and_not_those_of_orders() {
    let mut env = TestEnv::stocked();
    let leaked = env.list();
    let orders = env.roll_back(30);
    env.ok("revoke --date today --yes")
        .says("Revoked 0 code")
        .says("--with-uncertain");
    env.feed("reconcile", orders.join("\n")).exits(0);
    let replaced = env.list();
    env.ok("revoke --date today --yes --with-uncertain --out out.txt")
        .says("Revoked 1,970 code");
    assert_eq!(
        lines_of(&env, "out.txt"),
        [&leaked[30..], &replaced].concat()
    );
    assert_eq!(env.state_of(&orders[29]), "issued");
    assert_eq!(env.state_of(&env.list()[0]), "waiting");
}
