//! `recover` acts only on facts that still hold.

use super::*;

#[test]
fn a_plan_changes_nothing_if_a_refill_ran_while_it_waited() {
    let shop = shop_with_an_old_backup();
    let files = files_under(&shop.path("backup"));
    let question = shop.until_asked("recover --archive backup");
    shop.pop(200);
    shop.ok("refill");

    question
        .answer("y\n")
        .exits(4)
        .says("None is missing")
        .says("out of date");
    assert_eq!(files_under(&shop.path("backup")), files);
    shop.run("refill --archive backup --size 500").exits(4);
    shop.ok("refill --size 300");
}

#[test]
fn an_outdated_plan_creates_no_archive() {
    let shop = shop_with_an_old_backup();
    let question = shop.until_asked("recover --archive unmounted");
    shop.ok("export --count 5 --out printed.txt");
    question.answer("y\n").exits(4).says("out of date");
    assert!(!shop.path("unmounted").exists());
}

#[test]
fn a_plan_changes_nothing_if_the_archive_came_back_while_it_waited() {
    for damaged in [true, false] {
        let shop = shop_with_an_old_backup();
        shop.copy("codes", "real");
        match damaged {
            true => shop.write("codes/shop/all/batch-000002.parquet", "rot"),
            false => std::fs::remove_dir_all(shop.path("codes")).unwrap(),
        }
        let question = shop.until_asked("recover");
        shop.copy("real", "codes");
        question.answer("y\n").exits(4).says("out of date");
        shop.ok("refill --size 300");
    }
}

#[test]
fn a_plan_keeps_its_evidence_if_redis_is_emptied_while_it_waits() {
    let mut shop = shop_with_an_old_backup();
    shop.drain();
    let question = shop.until_asked("recover --archive backup");
    shop.redis.crash_empty();
    question.answer("y\nn\n").exits(3);
    shop.run("refill --archive backup").exits(4).says("sealed");
}

#[test]
fn a_batch_that_redis_refused_does_not_make_up_for_lost_ones() {
    let shop = shop_with_an_old_backup();
    shop.copy("codes", "copy");
    // The copy's third batch loses the race for the mark, and stays in the copy.
    let proxy = Proxy::to(shop.redis.port);
    proxy.once("ZADD", 0, Act::Hold);
    shop.write("second.toml", shop.read("shop.toml"));
    let line = format!(
        "refill --job second.toml --archive copy --redis {}?timeout=60",
        proxy.url()
    );
    let mut loser = shop.spawn(&line);
    wait_for("the slow refill", || proxy.acted() > 0);
    shop.ok("export --count 100 --out a.txt");
    shop.ok("export --count 100 --out b.txt");
    proxy.release();
    assert_eq!(loser.exit_code(), Some(4));

    let plan = shop.ok("recover --yes --json --archive copy").json();
    assert_eq!(plan["ledgers"][0]["missing"], 200);
}
