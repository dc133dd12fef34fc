//! `recover` acts only on facts that still hold.

use super::*;

#[test]
fn a_plan_changes_nothing_if_a_refill_ran_while_it_waited() {
    let env = shop_with_an_old_backup();
    let files = files_under(&env.path("backup"));
    let question = env.until_asked("recover --archive backup");
    env.pop(200);
    env.ok("refill");

    question
        .answer("y\n")
        .exits(4)
        .says("None is missing")
        .says("out of date");
    assert_eq!(files_under(&env.path("backup")), files);
    env.run("refill --archive backup --size 500").exits(4);
    env.ok("refill --size 300");
}

#[test]
fn an_outdated_plan_creates_no_archive() {
    let env = shop_with_an_old_backup();
    let question = env.until_asked("recover --archive unmounted");
    env.ok("export --count 5 --out printed.txt");
    question.answer("y\n").exits(4).says("out of date");
    assert!(!env.path("unmounted").exists());
}

#[test]
fn a_plan_changes_nothing_if_the_archive_came_back_while_it_waited() {
    for damaged in [true, false] {
        let env = shop_with_an_old_backup();
        env.copy("codes", "real");
        match damaged {
            true => env.write("codes/shop/all/batch-000002.parquet", "rot"),
            false => std::fs::remove_dir_all(env.path("codes")).unwrap(),
        }
        let question = env.until_asked("recover");
        env.copy("real", "codes");
        question.answer("y\n").exits(4).says("out of date");
        env.ok("refill --size 300");
    }
}

#[test]
fn a_plan_keeps_its_evidence_if_redis_is_emptied_while_it_waits() {
    let mut env = shop_with_an_old_backup();
    env.drain();
    let question = env.until_asked("recover --archive backup");
    env.redis.crash_empty();
    question.answer("y\nn\n").exits(3);
    env.run("refill --archive backup").exits(4).says("sealed");
}

#[test]
fn a_batch_that_redis_refused_does_not_make_up_for_lost_ones() {
    let env = shop_with_an_old_backup();
    env.copy("codes", "copy");
    // The copy's third batch loses the race for the mark, and stays in the copy.
    let proxy = Proxy::to(env.redis.port);
    proxy.once("ZADD", 0, Act::Hold);
    env.write("second.toml", env.read("shop.toml"));
    let line = format!(
        "refill --job second.toml --archive copy --redis {}?timeout=60",
        proxy.url()
    );
    let mut loser = env.spawn(&line);
    wait_for("the slow refill", || proxy.acted() > 0);
    env.ok("export --count 100 --out a.txt");
    env.ok("export --count 100 --out b.txt");
    proxy.release();
    assert_eq!(loser.exit_code(), Some(4));

    let plan = env.ok("recover --yes --json --archive copy").json();
    assert_eq!(plan["ledgers"][0]["missing"], 200);
}
