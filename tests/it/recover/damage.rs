//! Ledgers whose chain breaks before its last file.

use super::{recover_without_a_repeat, refill_without_a_repeat, sell_out};
use crate::support::*;
use std::fs;

pub fn shop() -> TestEnv {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 100");
    env
}

pub fn daily_shop() -> TestEnv {
    let env = TestEnv::new();
    env.digits("shop", "{YY}{MM}{DD}###", "size = 100");
    env
}

/// Each pool is one batch.
pub fn sell(env: &TestEnv, pools: usize) -> Vec<String> {
    let sell_one = |_| {
        env.ok("refill");
        env.drain()
    };
    (0..pools).flat_map(sell_one).collect()
}

pub fn batch(number: u64) -> String {
    format!("codes/shop/all/batch-{number:06}.parquet")
}

/// Makes a gap, and keeps the recovery from filling it.
pub fn fail_to_recover_batch(env: &TestEnv, number: u64) {
    fs::remove_file(env.path(&batch(number))).unwrap();
    fail_to_recover_file(env, &batch(number));
}

/// A folder of that name makes the recovery fail when it comes to write the file.
pub fn fail_to_recover_file(env: &TestEnv, file: &str) {
    let path = env.path(file);
    fs::create_dir_all(&path).unwrap();
    env.run("recover --yes").exits(1);
    fs::remove_dir(&path).unwrap();
}

#[test]
fn a_recovery_that_fails_to_write_leaves_the_ledger_visibly_broken() {
    for pools in [3, 5] {
        let env = shop();
        let sold = sell(&env, pools);
        fail_to_recover_batch(&env, 2);
        env.redis.run("FLUSHALL");
        let refill = refill_without_a_repeat(&env, sold);
        refill.exits(4).says("gap");
        let recovery = env
            .run("recover --yes")
            .exits(3)
            .says("Nothing has a sure count");
        recovery.says(&format!("record {} code(s)", (pools - 2) * 100));
    }
}

#[test]
fn a_second_recovery_is_refused_while_the_first_may_still_move_batches() {
    let env = shop();
    let mut sold = sell(&env, 4);
    env.write("orders.txt", sold.join("\n"));
    env.write(&batch(2), "rot");
    let proxy = Proxy::to(env.redis.port);
    // Its reserves are dropped after the mark is set, and before any batch is moved.
    proxy.hold_after("recovering,", "pool:shop:all");
    let mut first = env.spawn(&format!("recover --yes --redis {}?timeout=60", proxy.url()));
    wait_for("the step", || proxy.acted() > 0);

    let second = env.run("recover --yes --issued orders.txt");
    sold.extend((0..3).flat_map(|_| export(&env, 10, "")));
    proxy.release();
    let first_exit = first.exit_code();

    env.write("orders.txt", sold.join("\n"));
    env.ok("recover --yes --issued orders.txt");
    sell_out(&env, sold);
    assert_eq!(first_exit, Some(3));
    second.exits(4).says("another recovery of shop is running");
}

fn export(env: &TestEnv, count: usize, flags: &str) -> Vec<String> {
    let output = env.run(&format!("export --count {count} --out -{flags}"));
    output.out.lines().map(String::from).collect()
}

/// As `rsync -a` does, this deletes nothing.
fn copy_over(env: &TestEnv, from: &str, to: &str) {
    for file in files_under(&env.path(from)) {
        let copy = env
            .path(to)
            .join(file.strip_prefix(env.path(from)).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
}

#[test]
fn a_mark_that_rolled_back_does_not_cover_the_batches_that_took_its_numbers() {
    let mut env = shop();
    let mut given = export(&env, 10, "");
    env.copy("codes", "backup");
    given.extend((0..4).flat_map(|_| export(&env, 10, "")));
    env.redis.run("SAVE");
    given.extend(export(&env, 200, ""));
    env.write("some.txt", given.join("\n"));
    given.extend(export(&env, 300, ""));
    env.copy("backup", "codes");
    env.run("recover --yes --issued some.txt").says("Up to 300");

    // With no pool, nothing else shows the rollback.
    env.redis.crash();
    env.write(&batch(1), "rot");
    let recovery = env.run("recover --yes");
    assert_distinct(&[given, export(&env, 500, "")].concat());
    recovery.exits(3).says("assumes that 410");
}

/// A copy of the archive that is tried out on another Redis, and gets a batch of each size.
pub fn fork(env: &TestEnv, sizes: &[usize]) {
    env.copy("codes", "fork");
    let other = Server::start();
    for &size in sizes {
        export(
            env,
            size,
            &format!(" --archive fork --redis {}", other.url()),
        );
    }
}

pub fn copy_from_fork(env: &TestEnv, number: u64) {
    let in_fork = batch(number).replacen("codes", "fork", 1);
    fs::copy(env.path(&in_fork), env.path(&batch(number))).unwrap();
}

pub fn assert_is_sealed_by_a_recovery(env: &TestEnv, sold: Vec<String>) {
    recover_without_a_repeat(env, "--yes", sold).says("sealed");
}

#[test]
fn the_codes_of_a_damaged_fork_do_not_make_up_for_missing_ones() {
    let env = shop();
    let mut sold = sell(&env, 3);
    fork(&env, &[300]);
    sold.extend(sell(&env, 1));
    env.copy("fork", "codes");
    env.write(&batch(2), "rot");
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn the_codes_of_a_forks_last_batch_do_not_make_up_for_missing_ones() {
    let env = shop();
    let mut sold = sell(&env, 1);
    fork(&env, &[1, 1, 200]);
    sold.extend(export(&env, 300, ""));
    env.copy("codes", "backup");
    sold.extend(sell(&env, 1));
    env.copy("backup", "codes");
    env.run("recover --yes").says("Up to 100");
    copy_from_fork(&env, 4);
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn batches_that_a_backup_has_kept_since_a_recovery_do_no_harm() {
    let env = shop();
    let sold = sell(&env, 6);
    env.write("orders.txt", sold.join("\n"));
    env.copy("codes", "backup");
    env.write(&batch(2), "rot");
    env.ok("recover --yes --issued orders.txt");
    copy_over(&env, "codes", "backup");

    env.copy("backup", "codes");
    env.run("refill").exits(4);
    env.ok("recover --yes").says("None is missing");
    sell_out(&env, sold);
}

#[test]
fn a_batch_beyond_the_mark_leaves_the_count_exact_if_it_can_be_read() {
    for (damaged, plan) in [(2, "Up to 100"), (4, "Nothing has a sure count")] {
        let env = shop();
        let mut sold = sell(&env, 3);
        let other = Server::start();
        sold.extend(export(&env, 50, &format!(" --redis {}", other.url())));
        env.write(&batch(damaged), "rot");
        env.run("recover --yes").exits(3).says(plan);
        env.write("all.txt", sold.join("\n"));
        let recovery = env.run("recover --yes --issued all.txt");
        assert_eq!(recovery.err.contains("None is missing"), damaged == 2);
    }
}

#[test]
fn batches_that_were_set_aside_show_that_later_ones_are_gone() {
    let env = shop();
    let sold = sell(&env, 5);
    env.write(&batch(2), "rot");
    env.run("recover --yes").says("Up to 100");
    for number in [2, 3] {
        fs::remove_file(env.path(&batch(number))).unwrap();
    }
    env.redis.run("FLUSHALL");
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn a_batch_of_another_day_that_was_set_aside_shows_nothing() {
    let env = TestEnv::new();
    env.ok("refill --date today..tomorrow");
    let mut batches = files_under(&env.path("codes/verify"));
    batches.retain(|file| file.ends_with("batch-000001.parquet"));
    let stray = batches[0].with_file_name("batch-000002.parquet");
    fs::copy(&batches[1], stray).unwrap();
    env.run("recover --yes").says("None is missing");
    env.ok("recover --yes").says("nothing to recover");
}

#[test]
fn damage_after_an_interruption_leaves_the_count_exact() {
    // In the second case no digest leads back to batch 2, so only the trail knows it.
    for (has_trail, damaged) in [(false, &[1][..]), (true, &[1, 3])] {
        let env = shop();
        let sold = sell(&env, 5);
        env.write("orders.txt", sold.join("\n"));
        if !has_trail {
            set_trail(&env, "");
        }
        fail_to_recover_batch(&env, 4);
        for &number in damaged {
            env.write(&batch(number), "rot");
        }
        env.ok("recover --yes --issued orders.txt")
            .says("None is missing");
        sell_out(&env, sold);
    }
}

#[test]
fn a_trail_that_the_first_releases_recovery_left_behind_shows_no_fork() {
    let env = shop();
    let sold = sell(&env, 4);
    env.write("orders.txt", sold.join("\n"));
    let trail: String = env.redis.get("HGET pool:format:{shop} trail:all");
    env.write(&batch(3), "rot");
    env.ok("recover --yes --issued orders.txt");
    env.ok("refill");
    set_trail(&env, &trail);

    env.write(&batch(2), "rot");
    env.ok("recover --yes --issued orders.txt")
        .says("None is missing");
    sell_out(&env, sold);
}

/// The first release moves a mark and leaves its trail as it is.
pub fn set_trail(env: &TestEnv, trail: &str) {
    set_field(env, "trail:all", trail);
}

pub fn set_field(env: &TestEnv, field: &str, value: &str) {
    let mut command = redis::cmd("HSET");
    command.arg(("pool:format:{shop}", field, value));
    command.exec(&mut env.redis.connect()).unwrap();
}

#[test]
fn a_forks_batch_is_known_though_the_trail_is_old_or_lost() {
    // In the second case the next batch can't name the right one, so only the trail does.
    for (has_trail, damaged) in [(false, 2), (true, 4)] {
        let env = shop();
        let mut given = export(&env, 10, "");
        fork(&env, &[1, 400]);
        given.extend((0..3).flat_map(|_| export(&env, 50, "")));
        let trail: String = env.redis.get("HGET pool:format:{shop} trail:all");
        given.extend(export(&env, 50, ""));
        set_trail(&env, if has_trail { &trail } else { "" });

        copy_from_fork(&env, 3);
        env.write(&batch(damaged), "rot");
        assert_is_sealed_by_a_recovery(&env, given);
    }
}

#[test]
fn a_recovery_that_redis_has_forgotten_shows_that_it_went_back() {
    let mut env = shop();
    let mut given = export(&env, 10, "");
    fork(&env, &[1, 300]);
    given.extend((0..4).flat_map(|_| export(&env, 50, "")));
    env.redis.run("SAVE");
    copy_from_fork(&env, 3);
    fs::remove_file(env.path(&batch(5))).unwrap();
    // This sets the fork's batch aside, where nothing tells it from the others.
    fail_to_recover_batch(&env, 2);

    env.redis.crash();
    assert_is_sealed_by_a_recovery(&env, given);
}
