//! What `status` shows and advises.

use crate::many_jobs::shop_with_three_jobs;
use crate::support::*;

#[test]
fn all_jobs_are_in_one_view_of_80_columns() {
    let env = shop_with_three_jobs();
    let long_name = "n".repeat(64);
    env.job("jobs/d", &format!("name = '{long_name}'\nformat = 'short'"));
    env.ok("refill");
    let status = env.run("status --date today..tomorrow").exits(0);
    let lines = status.lines();
    assert!(
        lines.iter().all(|line| line.chars().count() <= 80),
        "{}",
        status.out
    );
    let headings = lines[0]
        .split("  ")
        .map(str::trim)
        .filter(|heading| !heading.is_empty());
    assert_eq!(
        headings.collect::<Vec<_>>(),
        ["pool", "state", "full", "waiting", "codes/min", "dry in"]
    );
    for job in ["a", "b", "c"] {
        assert!(
            lines.contains(&format!("{job}: no watcher, protection guarded")),
            "{job}"
        );
    }
    assert!(status.out.contains(&long_name));
}

#[test]
fn it_knows_whether_a_watcher_is_alive_and_then_advises_no_refill() {
    let env = TestEnv::stocked();
    let is_watched = || env.run("status --json").json()["watcher_alive"] == true;
    assert!(!is_watched());
    let mut watcher = env.spawn("refill --watch");
    wait_for("a sign of life", is_watched);
    watcher.signal(rustix::process::Signal::TERM);
    assert_eq!((watcher.exit_code(), is_watched()), (Some(0), false));

    let mut watcher = env.spawn("refill --watch");
    wait_for("a sign of life", is_watched);
    watcher.kill();
    env.drain();
    let status = env.run("status").exits(3);
    let is_alive = status.out.contains("shop: watcher alive");
    assert_eq!(status.err.contains("Run `pool refill`"), !is_alive);

    wait_for("the sign of life to run out", || !is_watched());
    env.run("status")
        .exits(3)
        .says("shop: no watcher")
        .says("Run `pool refill`");
}

#[test]
fn it_advises_no_refill_of_a_ledger_that_is_used_up_or_sealed() {
    let env = TestEnv::new();
    env.digits("tiny", "##", "size = 100");
    env.ok("refill --job tiny");
    env.ok("pop --job tiny --count 100");
    let used_up = env.run("status --job tiny").exits(3).says("have run out");

    env.ok("refill");
    env.pop(900);
    std::fs::remove_file(env.batch(1)).unwrap();
    env.ok("recover --yes");
    let sealed = env.run("status").exits(3).says("is sealed");
    assert!(!(used_up.err + &sealed.err).contains("pool refill"));
}

#[test]
fn it_says_when_a_pool_is_held_back() {
    let env = TestEnv::new();
    env.job("shop", "size = 10_000");
    for _ in 0..12 {
        env.redis.run("FLUSHALL");
        env.ok("refill --if-low");
    }
    let held_to = env.run("status --json").pool()["held_to"].clone();
    let status = env
        .run("status")
        .exits(3)
        .says(&format!("held back to {held_to} codes"));
    assert!(!status.err.contains("pool refill"));
}
