//! A batch that a slow refill publishes after its number has come free. Redis never counts it.

use super::damage::{
    assert_is_sealed_by_a_recovery, batch, copy_from_fork, fail_to_recover_batch, fork, sell,
    set_field, set_trail, shop,
};
use super::interruptions::interrupt_recovery;
use super::sell_out;
use crate::support::*;
use std::fs;

#[test]
fn a_batch_that_lands_during_a_recovery_makes_up_for_no_missing_code() {
    let env = shop();
    let sold = sell(&env, 3);
    // It was drawn before the recovery began, as by a watcher.
    fork(&env, &[300]);
    fail_to_recover_batch(&env, 2);
    copy_from_fork(&env, 4);
    assert_is_sealed_by_a_recovery(&env, sold.clone());

    env.write("orders.txt", sold.join("\n"));
    env.ok("recover --yes --issued orders.txt")
        .says("None is missing");
}

#[test]
fn a_batch_that_lands_on_a_number_that_a_recovery_has_freed_makes_up_for_no_missing_code() {
    for has_trail in [true, false] {
        let env = shop();
        let mut sold = sell(&env, 3);
        // A slow refill has drawn it, and has yet to learn that another got the number.
        fork(&env, &[300]);
        sold.extend(sell(&env, 1));
        if !has_trail {
            set_trail(&env, "");
        }
        env.write(&batch(2), "rot");
        interrupt_recovery(&env, "--yes");
        assert!(!env.path(&batch(4)).exists());
        copy_from_fork(&env, 4);
        assert_is_sealed_by_a_recovery(&env, sold);
    }
}

#[test]
fn a_batch_that_lands_in_a_lost_ones_place_makes_up_for_no_missing_code_without_a_trail() {
    let env = shop();
    let mut sold = sell(&env, 1);
    fork(&env, &[300]);
    sold.extend(sell(&env, 2));
    set_trail(&env, "");
    copy_from_fork(&env, 2);
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn a_first_batch_that_lands_during_a_recovery_makes_up_for_no_missing_code_without_a_trail() {
    let env = shop();
    fork(&env, &[300]);
    let sold = sell(&env, 2);
    set_trail(&env, "");
    fail_to_recover_batch(&env, 1);
    copy_from_fork(&env, 1);
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn a_batch_that_passes_the_count_of_the_first_releases_recovery_makes_up_for_no_missing_code() {
    let env = shop();
    let sold = sell(&env, 3);
    fork(&env, &[300]);
    env.write(&batch(2), "rot");
    set_field(&env, "mark:all", "999999999 recovering 300");
    copy_from_fork(&env, 4);
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn a_batch_that_a_recovery_set_aside_unread_makes_up_for_no_missing_code() {
    let env = shop();
    let mut sold = sell(&env, 1);
    fork(&env, &[300]);
    sold.extend(sell(&env, 2));
    env.write(&batch(2), "rot");
    env.run("recover --yes").says("Up to 100");
    // It took the damaged file's place just before that was moved.
    let late = env.path("fork/shop/all/batch-000002.parquet");
    fs::copy(late, env.path("codes/shop/all/_set-aside/000002-late")).unwrap();
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn an_import_that_redis_never_counted_does_not_let_a_late_batch_lift_a_seal() {
    let env = shop();
    let sold = sell(&env, 4);
    fork(&env, &[100]);
    env.write(&batch(2), "rot");
    env.run("recover --yes").says("Up to 100");

    let numbers = (0..1000).map(|number| format!("{number:03}"));
    let late = codes_in(
        fs::read(env.path("fork/shop/all/batch-000005.parquet"))
            .unwrap()
            .into(),
        "code",
    );
    let is_unused = |code: &String| !sold.contains(code) && !late.contains(code);
    let others = Vec::from_iter(numbers.filter(is_unused).take(200));
    env.write("others.txt", others.join("\n"));
    let other_redis = Server::start();
    env.ok(&format!("import others.txt --redis {}", other_redis.url()));

    copy_from_fork(&env, 5);
    assert_is_sealed_by_a_recovery(&env, sold);
}

#[test]
fn a_backup_that_is_restored_after_an_interruption_is_not_taken_for_a_late_batch() {
    let env = shop();
    let sold = sell(&env, 3);
    env.copy("codes", "backup");
    set_trail(&env, "");
    fail_to_recover_batch(&env, 1);
    env.copy("backup", "codes");
    env.ok("recover --yes").says("None is missing");
    sell_out(&env, sold);
}
