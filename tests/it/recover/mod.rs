//! `pool recover`, end to end, in a space so crowded that any forgotten code would repeat.

mod counts;
mod damage;
mod interruptions;
mod late_batches;
mod lost_marks;

use crate::support::*;
use std::fs;
use std::time::Duration;

fn shop_that_sold(count: usize) -> (TestEnv, Vec<String>) {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 200");
    env.ok("refill");
    env.copy("codes", "backup");
    let mut sold = Vec::new();
    for _ in 0..2 {
        sold.extend(env.pop(count / 2));
        env.ok("refill");
    }
    (env, sold)
}

fn sell_out(env: &TestEnv, mut sold: Vec<String>) {
    env.ok("check");
    env.run("refill --size 1000").exits(3).says("run out");
    sold.extend(env.drain());
    assert_distinct(&sold);
    assert_eq!(sold.len(), 1000);
}

/// Runs a recovery that must leave nothing to sell, and then tries to draw the whole space.
fn recover_without_a_repeat(env: &TestEnv, flags: &str, sold: Vec<String>) -> Output {
    let recovery = env.run(&format!("recover {flags}"));
    refill_without_a_repeat(env, sold);
    recovery.exits(3)
}

/// Asks for the whole space, and sells what it gets.
#[track_caller]
fn refill_without_a_repeat(env: &TestEnv, sold: Vec<String>) -> Output {
    let refill = env.run("refill --size 1000");
    assert_distinct(&[sold, env.drain()].concat());
    refill
}

#[test]
fn an_old_backup_is_made_whole_from_the_list() {
    let (env, sold) = shop_that_sold(150);
    env.copy("backup", "codes");
    env.run("refill").exits(4);
    env.run("recover")
        .exits(4)
        .says("None is missing")
        .says("nothing was changed");
    env.run("refill").exits(4);
    env.feed("recover", "y\n").exits(0);
    env.ok("recover").says("nothing to recover");
    assert_eq!(env.ok("status --json").pool()["drawn"], 350);
    sell_out(&env, sold);
}

#[test]
fn a_lost_archive_is_sealed_until_the_orders_fill_the_gap() {
    let (env, mut sold) = shop_that_sold(300);
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --yes")
        .says("Up to 300 codes")
        .says("1 new code in 2");
    assert_eq!(env.state_of(&sold[0]), "uncertain");
    sold.extend(env.pop(50));
    env.run("refill").exits(4).says("sealed");

    env.write("orders.csv", format!("verify_code\n{}", sold.join("\n")));
    env.ok("recover --yes --issued orders.csv")
        .says("None is missing");
    sell_out(&env, sold);
}

/// The file lacks 20 of the codes that were sold, and has 30 ids that were never drawn.
fn lose_archive_and_dump_ids(env: &TestEnv, sold: &[String]) {
    let drawn = env.archived();
    let numbers = (0..1000).map(|number| format!("{number:03}"));
    let ids = numbers.filter(|id| !drawn.contains(id)).take(30);
    let dump = Vec::from_iter(sold[20..].iter().cloned().chain(ids));
    env.write("dump.txt", dump.join("\n"));
    fs::remove_dir_all(env.path("codes")).unwrap();
}

#[test]
fn ids_in_the_file_do_not_make_up_for_codes_that_are_missing() {
    for is_sealed_first in [false, true] {
        let (env, sold) = shop_that_sold(300);
        lose_archive_and_dump_ids(&env, &sold);
        if is_sealed_first {
            env.ok("recover --yes");
        }
        let refused = env.run("recover --yes --issued dump.txt");
        env.run("refill --size 1000");
        let waiting: Vec<String> = env.redis.get("LRANGE pool:shop:all 0 -1");
        assert_distinct(&[&sold[..], &waiting].concat());
        let refused = refused.exits(4).says("10 more code(s)");
        let refused = refused.says("any of the 300").says("1 new code in 1 ");
        refused.says("nothing was changed").says("--accept-risk");
        let declined = env.feed("recover --issued dump.txt", "y\nn\n");
        declined.exits(4).says("10 more code(s)");

        env.write("orders.txt", sold.join("\n"));
        env.ok("recover --yes --issued orders.txt")
            .says("None is missing");
        sell_out(&env, sold);
    }
}

#[test]
fn an_export_that_redis_never_counted_can_be_imported_before_the_file_is_given() {
    let (env, mut sold) = shop_that_sold(300);
    let other = Server::start();
    let export = format!("export --count 30 --out flyers.txt --redis {}", other.url());
    env.ok(&export);
    sold.extend(env.read("flyers.txt").lines().map(String::from));
    env.write("all.txt", sold.join("\n"));
    fs::remove_dir_all(env.path("codes")).unwrap();
    let refused = env.run("recover --yes --issued all.txt");
    refused
        .exits(4)
        .says("Redis never counted")
        .says("every ledger");

    env.ok("recover --yes");
    env.ok("import flyers.txt");
    env.ok("recover --yes --issued all.txt")
        .says("None is missing");
    sell_out(&env, sold);
}

#[test]
fn a_file_with_too_many_codes_is_taken_at_the_users_risk() {
    for (flag, answers) in [(" --accept-risk", ""), ("", "y\ny\n")] {
        let (env, sold) = shop_that_sold(300);
        lose_archive_and_dump_ids(&env, &sold);
        let line = format!("recover --issued dump.txt --json{flag}");
        let output = env.feed(&line, answers).exits(0).says("10 too many");
        assert!(!output.err.contains("No risk"));
        let repair = &output.json()["ledgers"][0];
        let counts = ["surplus", "from_file", "missing"].map(|name| &repair[name]);
        assert_eq!(counts, [10, 310, 300]);
        assert_eq!(repair["repeat_one_in"], 1.0);
        assert_eq!(env.state_of(&sold[0]), "uncertain");
        env.ok("refill --size 490");
        assert_distinct(&[&sold[20..], &env.drain()].concat());
    }
}

#[test]
fn a_file_with_too_many_codes_does_not_unseal_a_period_that_has_ended() {
    let mut env = TestEnv::new();
    env.ok("refill --size 100");
    let sold = env.drain();
    let without_redis = Server::start();
    env.ok(&format!(
        "export --count 30 --out flyers.txt --redis {}",
        without_redis.url()
    ));
    env.write("orders.txt", sold[20..].join("\n"));
    fs::remove_dir_all(env.path("codes")).unwrap();

    env.set_clock_ahead(Duration::from_secs(3 * 24 * 3600));
    let output = env.ok("recover --accept-risk --issued orders.txt flyers.txt --json");
    let repair = &output.json()["ledgers"][0];
    assert_eq!([&repair["ended"], &repair["sealed"]], [true, true]);
    assert_eq!([&repair["surplus"], &repair["from_file"]], [10, 110]);

    // For a host with another clock or time zone, the period goes on.
    env.set_clock_ahead(Duration::ZERO);
    env.run("refill").exits(4).says("sealed");
}

#[test]
fn with_no_safe_way_it_gives_the_odds_and_asks() {
    let (env, _) = shop_that_sold(100);
    env.drain();
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("init");
    env.run("recover --yes")
        .exits(3)
        .says("1 new code in 3 repeats")
        .says("--accept-risk");
    env.feed("recover", "y\nn\n")
        .exits(3)
        .says("Accept those odds");
    env.run("refill").exits(4);
    env.feed("recover", "y\ny\n").exits(0);
    assert_eq!(env.ok("refill --json").pool()["added"], 200);
}

#[test]
fn a_damaged_batch_is_set_aside_and_the_later_ones_are_kept() {
    let (env, sold) = shop_that_sold(100);
    env.write("codes/shop/all/batch-000002.parquet", "rot");
    env.ok("recover --yes").says("None is missing");
    assert_eq!(files_under(&env.path("codes/shop/all/_set-aside")).len(), 2);
    sell_out(&env, sold);
}

#[test]
fn damage_is_not_forgiven_because_redis_was_lost_too() {
    let (env, _) = shop_that_sold(100);
    env.write("codes/shop/all/batch-000003.parquet", "rot");
    env.redis.run("FLUSHALL");
    env.run("recover --yes").exits(3);
    env.run("refill").exits(4).says("sealed");
}

#[test]
fn an_archive_that_lost_only_its_id_loses_nothing() {
    let (env, sold) = shop_that_sold(300);
    fs::remove_file(env.path("codes/_archive.json")).unwrap();
    env.run("init").exits(4);
    env.ok("recover --yes");
    sell_out(&env, sold);
}

#[test]
fn an_archive_that_lost_only_its_id_is_not_sealed_for_a_new_redis() {
    let (env, sold) = shop_that_sold(300);
    let drawn = [sold, env.drain()].concat();
    fs::remove_file(env.path("codes/_archive.json")).unwrap();
    env.redis.run("FLUSHALL");
    env.ok("recover --yes");
    sell_out(&env, drawn);
}

#[test]
fn tomorrow_goes_on_untouched_while_today_is_sealed() {
    let env = TestEnv::new();
    env.ok("refill --date today..tomorrow");
    env.pop(600);
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --yes");
    env.run("refill --date today..+2 --size 2000")
        .exits(4)
        .says("added 1,000")
        .says("added 2,000");
    assert_eq!(env.length(), 400);
}

#[test]
fn with_everything_lost_it_assumes_a_pool_went_out() {
    let env = TestEnv::stocked();
    env.redis.run("FLUSHALL");
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.run("recover --yes").exits(3).says("assumes that 1,000");
    env.ok("refill --date tomorrow");
    env.run("recover --yes --job coupon")
        .exits(3)
        .says("assumes");
}

#[test]
fn a_redis_that_rolled_back_is_not_trusted_to_know_what_was_lost() {
    let (mut env, _) = shop_that_sold(100);
    env.redis.run("SAVE");
    env.ok("refill --size 400");
    env.redis.crash();
    env.copy("backup", "codes");
    env.run("recover --yes")
        .exits(3)
        .says("Nothing has a sure count");
    env.run("refill").exits(4).says("sealed");
}

#[test]
fn the_orders_show_an_old_archive_that_a_lost_redis_cannot() {
    let (env, sold) = shop_that_sold(300);
    env.copy("backup", "codes");
    env.redis.run("FLUSHALL");
    env.write("orders.txt", sold.join("\n"));
    env.run("recover --yes --issued orders.txt")
        .exits(3)
        .says("record 100")
        .says("Nothing has a sure count");
    assert_eq!(env.state_of(&sold[299]), "uncertain");
    env.ok("recover --accept-risk");
    refill_without_a_repeat(&env, sold).exits(3);
}

#[test]
fn a_count_that_has_passed_the_space_is_not_lowered() {
    let (env, _) = shop_that_sold(300);
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --accept-risk");
    env.copy("codes", "backup");
    let refilled = env.ok("refill --size 900 --json").pool();
    assert_eq!(refilled["space_left"], 0.0);
    let mark = || env.redis.get::<String>("HGET pool:format:{shop} mark:all");
    assert!(mark().ends_with(" 1200"), "{}", mark());

    // A watcher would take a lower count for a rollback, and put the old mark back.
    env.copy("backup", "codes");
    env.pop(400);
    env.ok("recover --yes");
    assert!(mark().ends_with(" 1200"), "{}", mark());
}

#[test]
fn damage_does_not_hide_an_earlier_loss() {
    let (env, _) = shop_that_sold(100);
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --accept-risk").says("Up to 100 codes");
    env.ok("refill --size 250");
    env.ok("refill --size 300");
    env.write("codes/shop/all/batch-000003.parquet", "rot");
    env.redis.run("FLUSHALL");
    // The earlier 100, the damaged batch's 50, and a guess of 200.
    env.run("recover").says("assumes that 350");
}

#[test]
fn a_recovery_does_not_take_its_own_mark_for_anothers() {
    let (env, sold) = shop_that_sold(150);
    env.copy("backup", "codes");
    let proxy = Proxy::to(env.redis.port);
    // The first is answered with NOSCRIPT.
    proxy.once("999999999 recovering", 1, Act::LoseReply);
    env.ok(&format!("recover --yes --redis {}", proxy.url()));
    assert_eq!(proxy.acted(), 1);
    sell_out(&env, sold);
}
