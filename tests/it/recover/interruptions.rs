//! A recovery that is killed or fails midway, and is run again.

use super::damage::{daily_shop, fail_to_recover_file, sell};
use super::{
    lose_archive_and_dump_ids, recover_without_a_repeat, refill_without_a_repeat, sell_out,
    shop_that_sold,
};
use crate::support::*;
use std::fs;
use std::time::Duration;

/// Kills a recovery that has written its batches, and is about to tell Redis of them.
pub fn interrupt_recovery(env: &TestEnv, flags: &str) {
    let proxy = Proxy::to(env.redis.port);
    proxy.set(
        |piece| match piece.contains("EVAL") && piece.contains("trail:all") {
            true => Act::Cut,
            false => Act::Pass,
        },
    );
    let _recovery = env.spawn(&format!("recover {flags} --redis {}", proxy.url()));
    wait_for("the step", || proxy.acted() > 0);
}

#[test]
fn an_interrupted_recovery_refuses_refills_and_can_be_run_again() {
    for writes in 0..3 {
        let (env, sold) = shop_that_sold(300);
        env.copy("backup", "codes");
        let proxy = Proxy::to(env.redis.port);
        let mut seen = 0;
        proxy.hold_if(move |piece| {
            let writes_marks = piece.contains("EVALSHA") && piece.contains("\r\narchive\r\n");
            seen += usize::from(writes_marks);
            writes_marks && seen == writes + 1
        });
        let recovery = env.spawn(&format!("recover --yes --redis {}", proxy.url()));
        wait_for("the step", || proxy.acted() > 0);
        drop(recovery);
        env.run("refill --size 500").exits(4);
        env.write("orders.txt", sold.join("\n"));
        env.ok("recover --yes --issued orders.txt");
        sell_out(&env, sold);
    }
}

#[test]
fn an_interruption_does_not_hide_that_a_file_had_too_many_codes() {
    let (env, sold) = shop_that_sold(300);
    lose_archive_and_dump_ids(&env, &sold);
    interrupt_recovery(&env, "--accept-risk --issued dump.txt");
    env.ok("recover --yes --issued dump.txt");
    let refill = refill_without_a_repeat(&env, sold);
    refill.exits(4).says("sealed");
}

#[test]
fn a_second_run_counts_as_the_interrupted_one_did() {
    for archive in ["backup", "foreign", "gone"] {
        let (env, _) = shop_that_sold(150);
        env.ok("init --archive foreign");
        let other_redis = Server::start();
        env.ok(&format!(
            "refill --size 5 --archive foreign --redis {}",
            other_redis.url()
        ));
        match archive {
            "gone" => fs::remove_dir_all(env.path("codes")).unwrap(),
            copy => env.copy(copy, "codes"),
        }
        let missing = || {
            let plan = env.run("recover").exits(4).err;
            let count = plan
                .split_once("Up to ")
                .and_then(|(_, rest)| rest.split_once(' '));
            count.map_or(0, |(count, _)| count.parse().unwrap())
        };
        let at_first = missing();
        assert_eq!(at_first == 0, archive == "backup");
        interrupt_recovery(&env, "--yes");
        env.run("refill --size 500").exits(4);
        assert_eq!(missing(), at_first, "{archive}");
    }
}

#[test]
fn an_interruption_does_not_turn_a_guess_into_a_count() {
    let (env, sold) = shop_that_sold(300);
    env.redis.run("FLUSHALL");
    fs::remove_dir_all(env.path("codes")).unwrap();
    interrupt_recovery(&env, "--yes");
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.run("refill").exits(4);

    env.write("some.txt", sold[..250].join("\n"));
    env.run("recover --yes --issued some.txt")
        .exits(3)
        .says("Nothing has a sure count");
    env.run("refill").exits(4).says("sealed");
}

fn fail_to_recover_ledger(env: &TestEnv, ledger: &str) {
    fail_to_recover_file(env, &format!("codes/shop/{ledger}/batch-000001.parquet"));
}

/// Sells three batches. The backup has only the second.
fn back_up_with_a_gap(env: &TestEnv) {
    sell(env, 2);
    env.copy("codes", "backup");
    let first = format!("backup/shop/{}/batch-000001.parquet", env.day(0));
    fs::remove_file(env.path(&first)).unwrap();
    sell(env, 1);
}

#[test]
fn today_is_sealed_before_the_backup_that_shows_its_loss_is_repaired() {
    let mut env = daily_shop();
    back_up_with_a_gap(&env);
    env.redis.run("SAVE");
    env.set_clock_ahead(Duration::from_secs(86_400));
    let sold = sell(&env, 1);
    env.redis.crash();
    env.copy("backup", "codes");

    // This moves the backup's last batch beyond the mark, so that it no longer looks old.
    fail_to_recover_ledger(&env, &env.day(0));
    env.redis.crash();
    recover_without_a_repeat(&env, "--yes", sold).says("Nothing has a sure count");
}

#[test]
fn a_past_ledger_that_was_repaired_does_not_vouch_for_today() {
    let mut env = daily_shop();
    sell(&env, 1);
    env.set_clock_ahead(Duration::from_secs(86_400));
    let sold = sell(&env, 1);
    fs::remove_dir_all(env.path("codes")).unwrap();
    fail_to_recover_ledger(&env, &env.day(1));
    env.redis.run("FLUSHALL");
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn a_new_archive_is_refused_until_its_recovery_has_finished() {
    for failed_day in [0, 1] {
        let env = daily_shop();
        let sold = sell(&env, 1);
        env.ok("refill --date tomorrow");
        fs::remove_dir_all(env.path("codes")).unwrap();
        fail_to_recover_ledger(&env, &env.day(failed_day));
        env.redis.run("FLUSHALL");

        let refill = refill_without_a_repeat(&env, sold.clone());
        refill.exits(4).says("no archive");
        env.run("init").exits(4).says("pool recover");
        recover_without_a_repeat(&env, "--yes", sold);
    }
}

/// Midnight passes before the recovery is run again, and the new day's waiting codes are sold.
fn sell_tomorrows_pool(env: &mut TestEnv) -> Vec<String> {
    env.set_clock_ahead(Duration::from_secs(86_400));
    env.pop(100)
}

#[test]
fn a_half_built_archive_does_not_vouch_for_the_next_day() {
    let mut env = daily_shop();
    sell(&env, 1);
    env.ok("refill --date tomorrow");
    fs::remove_dir_all(env.path("codes")).unwrap();
    fail_to_recover_ledger(&env, &env.day(1));
    let sold = sell_tomorrows_pool(&mut env);
    env.redis.run("FLUSHALL");
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn ledgers_that_have_ended_are_repaired_last() {
    let mut env = daily_shop();
    sell(&env, 1);
    env.set_clock_ahead(Duration::from_secs(86_400));
    sell(&env, 1);
    env.ok("refill --date tomorrow");
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("init");
    fail_to_recover_ledger(&env, &env.day(0));
    env.set_clock_ahead(Duration::from_secs(2 * 86_400));
    let sold = env.pop(100);
    env.redis.run("FLUSHALL");
    env.run("recover --yes");
    let refill = refill_without_a_repeat(&env, sold);
    refill.exits(3).says("run out");
}

#[test]
fn a_batch_that_a_recovery_has_moved_does_not_hide_that_a_backup_is_old() {
    let mut env = daily_shop();
    back_up_with_a_gap(&env);
    env.redis.run("SAVE");
    env.ok("refill --date tomorrow");
    env.copy("backup", "codes");
    fail_to_recover_ledger(&env, &env.day(0));
    let sold = sell_tomorrows_pool(&mut env);
    env.redis.crash();
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}

#[test]
fn today_is_repaired_first_though_no_ledger_of_its_format_ever_ends() {
    let mut env = TestEnv::new();
    env.digits("shop", "{MM}{DD}###", "size = 100");
    sell(&env, 1);
    env.copy("codes", "yesterday");
    env.set_clock_ahead(Duration::from_secs(86_400));
    let sold = sell(&env, 1);
    let today = fs::read_dir(env.path("codes/shop"))
        .unwrap()
        .map(|folder| folder.unwrap().file_name().into_string().unwrap())
        .find(|ledger| !env.path(&format!("yesterday/shop/{ledger}")).exists())
        .unwrap();
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("init");
    fail_to_recover_ledger(&env, &today);
    env.redis.run("FLUSHALL");
    recover_without_a_repeat(&env, "--yes", sold).says("assumes that 100");
}
