//! Redis has lost marks, and the archive is then lost or goes back.

use super::damage::{assert_is_sealed_by_a_recovery, daily_shop, fork, sell, shop};
use super::recover_without_a_repeat;
use crate::support::*;
use std::fs;
use std::time::Duration;

/// Redis is back at yesterday, so it has no mark for today. Returns today's codes.
///
/// The backup lacks the last of yesterday's batches.
fn shop_whose_redis_forgot_today() -> (TestEnv, Vec<String>) {
    let mut env = daily_shop();
    sell(&env, 1);
    env.copy("codes", "backup");
    sell(&env, 1);
    env.redis.run("SAVE");
    env.set_clock_ahead(Duration::from_secs(86_400));
    let sold = sell(&env, 1);
    env.redis.crash();
    (env, sold)
}

#[test]
fn a_file_does_not_vouch_for_a_ledger_that_nothing_else_knows() {
    let env = daily_shop();
    let sold = sell(&env, 1);
    env.redis.run("FLUSHALL");
    env.ok("refill --date tomorrow");
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.write("half.txt", sold[..50].join("\n"));
    recover_without_a_repeat(&env, "--yes --issued half.txt", sold)
        .says("Nothing has a sure count");
}

#[test]
fn today_is_sealed_if_both_went_back_to_before_its_first_refill() {
    for loss in ["gone", "refused a refill", "made anew", "old"] {
        let (env, sold) = shop_whose_redis_forgot_today();
        fs::remove_dir_all(env.path("codes")).unwrap();
        match loss {
            "refused a refill" => drop(env.run("refill").exits(4)),
            "made anew" => drop(env.run("init")),
            "old" => env.copy("backup", "codes"),
            _ => {}
        }
        recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
    }
}

#[test]
fn empty_folders_do_not_vouch_for_their_ledgers() {
    for is_flushed in [false, true] {
        let (env, sold) = shop_whose_redis_forgot_today();
        if is_flushed {
            env.redis.run("FLUSHALL");
        }
        for file in files_under(&env.path("codes")) {
            fs::remove_file(file).unwrap();
        }
        recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
    }
}

#[test]
fn damage_does_not_hide_that_a_backup_is_old() {
    let (env, sold) = shop_whose_redis_forgot_today();
    env.copy("backup", "codes");
    let first = format!("codes/shop/{}/batch-000001.parquet", env.day(0));
    assert!(env.path(&first).exists());
    env.write(&first, "rot");
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn today_is_sealed_if_both_went_back_to_when_it_was_loaded_ahead() {
    let mut env = daily_shop();
    env.ok("refill --date tomorrow");
    env.copy("codes", "backup");
    env.ok("refill --date +2");
    env.redis.run("SAVE");
    env.set_clock_ahead(Duration::from_secs(86_400));
    let sold = sell(&env, 3);
    env.redis.crash();
    env.copy("backup", "codes");
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn a_refill_from_the_old_backup_does_not_keep_today_open() {
    let mut env = daily_shop();
    let mut sold = sell(&env, 1);
    env.copy("codes", "backup");
    env.ok("refill --date +5");
    env.redis.run("SAVE");
    sold.extend(sell(&env, 3));
    env.redis.crash();
    env.copy("backup", "codes");
    // Nothing can keep these from repeating, but the recovery must stop further ones.
    sell(&env, 1);
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn today_is_sealed_until_the_risk_is_accepted_even_if_it_lost_nothing() {
    let mut env = daily_shop();
    env.ok("refill --date +5");
    env.redis.run("SAVE");
    env.redis.crash();
    let sold = sell(&env, 1);
    fs::remove_dir_all(env.path(&format!("codes/shop/{}", env.day(5)))).unwrap();
    env.run("recover --yes").exits(3).says("assumes that 100");
    env.ok("recover --yes --accept-risk");
    env.ok("refill").says("added 100");
    assert_distinct(&[sold, env.drain()].concat());
}

#[test]
fn a_refill_that_failed_after_the_restart_does_not_keep_today_open() {
    let mut env = daily_shop();
    env.ok("refill --date +5");
    env.redis.run("SAVE");
    let sold = sell(&env, 3);
    env.redis.crash();
    // The limit lets small files through, so the pool is opened before its batch fails.
    env.run_on_full_disk(1, "refill").exits(1);
    fs::remove_dir_all(env.path("codes")).unwrap();
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn a_live_pool_on_another_node_than_the_marks_does_not_keep_today_open() {
    let (mut cluster, mut env) = (Cluster::start(), daily_shop());
    env.set("POOL_REDIS_URL", &cluster.url());
    let marks = cluster.shard_of("pool:format:{shop}");
    let is_with_marks =
        |day: &i64| cluster.shard_of(&format!("pool:shop:{}", env.day(*day))) == marks;
    let today = (0..20).find(|day| !is_with_marks(day)).unwrap();
    let later = (today + 1..40).find(is_with_marks).unwrap();
    env.set_clock_ahead(Duration::from_secs(86_400 * today as u64));
    let mut sold = sell(&env, 1);
    env.copy("codes", "backup");
    env.ok(&format!("refill --date {}", env.day(later)));
    cluster.shards[marks][0].run("SAVE");
    sold.extend(sell(&env, 3));
    cluster.shards[marks][0].crash();
    cluster.settle();
    env.copy("backup", "codes");
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn a_day_with_no_refill_yet_stays_open_unless_both_went_back() {
    for has_restarted in [false, true] {
        let mut env = daily_shop();
        sell(&env, 2);
        env.set_clock_ahead(Duration::from_secs(86_400));
        if has_restarted {
            env.redis.run("SAVE");
            env.redis.crash();
            let files = files_under(&env.path("codes/shop"));
            let first = files
                .iter()
                .find(|file| file.ends_with("batch-000001.parquet"));
            fs::write(first.unwrap(), "rot").unwrap();
        } else {
            fs::remove_dir_all(env.path("codes")).unwrap();
        }
        env.ok("recover --yes");
        env.ok("refill").says("added 100");
    }
}

#[test]
fn a_mark_that_a_watcher_has_put_back_still_tells_a_fork_from_an_old_copy() {
    let env = shop();
    let mut sold = sell(&env, 1);
    // As a backup has it, if a refill died before its mark and the archive then lost that batch.
    fork(&env, &[300]);
    sold.extend(sell(&env, 2));
    env.ok("refill");
    let watcher = Watcher::start(&env, "codes");
    watcher.wait_for_round();
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.redis.run("FLUSHALL");
    wait_for_the_shops_mark(&env);
    drop(watcher);
    env.copy("fork", "codes");
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn a_mark_that_a_watcher_has_put_back_still_tells_a_guess_from_a_count() {
    let env = shop();
    let sold = sell(&env, 3);
    env.redis.run("FLUSHALL");
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.run("recover --yes").says("assumes that 100");
    let watcher = Watcher::start(&env, "codes");
    watcher.wait_for_round();
    env.redis.run("FLUSHALL");
    wait_for_the_shops_mark(&env);
    drop(watcher);
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.write("some.txt", sold[..100].join("\n"));
    recover_without_a_repeat(&env, "--yes --issued some.txt", sold)
        .says("Nothing has a sure count");
}
