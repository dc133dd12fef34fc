//! The count of missing codes, where one loss comes on top of another.

use super::interruptions::interrupt_recovery;
use super::{recover_without_a_repeat, shop_that_sold};
use crate::support::*;
use std::fs;

#[test]
fn a_guess_comes_on_top_of_what_was_counted_but_only_once() {
    let (mut env, _) = shop_that_sold(300);
    env.drain();
    env.redis.run("SAVE");
    env.redis.crash();
    fs::remove_dir_all(env.path("codes")).unwrap();
    interrupt_recovery(&env, "--yes");
    for _ in 0..2 {
        env.run("recover --yes").exits(3).says("assumes that 700");
    }
}

#[test]
fn damage_to_the_batch_that_states_a_loss_does_not_lift_the_seal() {
    for is_deleted in [false, true] {
        let (env, mut sold) = shop_that_sold(300);
        sold.extend(env.drain());
        let drawn = env.archived();
        let mut numbers = (0..1000).map(|number| format!("{number:03}"));
        let unused = numbers.find(|code| !drawn.contains(code)).unwrap();
        env.copy("backup", "codes");
        env.run("recover --yes").exits(3).says("Up to 300 codes");
        env.feed("import", unused).exits(0);

        env.redis.run("FLUSHALL");
        let statement = env.path("codes/shop/all/batch-000002.parquet");
        match is_deleted {
            true => fs::remove_file(statement).unwrap(),
            false => fs::write(statement, "rot").unwrap(),
        }
        recover_without_a_repeat(&env, "--yes", sold).says("Nothing has a sure count");
    }
}

#[test]
fn a_count_past_the_space_is_kept_where_only_the_archive_has_it() {
    let (env, _) = shop_that_sold(300);
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.ok("recover --accept-risk");
    env.ok("refill --size 700");
    env.copy("codes", "backup");
    env.ok("refill --size 900");
    env.drain();
    env.copy("backup", "codes");
    env.run("recover --yes").exits(3);
    let mark = || env.redis.get::<String>("HGET pool:format:{shop} mark:all");
    assert!(mark().ends_with(" 1200"), "{}", mark());

    // A watcher that missed this would put its old mark back over a lower count.
    env.redis.run("FLUSHALL");
    env.ok("recover --accept-risk");
    assert!(mark().ends_with(" 1200"), "{}", mark());
}

#[test]
fn a_guess_is_no_count_after_the_archive_goes_back_again() {
    for flags in ["--yes", "--accept-risk"] {
        let (mut env, mut sold) = shop_that_sold(2);
        env.redis.run("SAVE");
        env.ok("refill --size 700");
        sold.extend(env.drain());
        env.redis.crash();
        fs::remove_dir_all(env.path("codes")).unwrap();
        env.run(&format!("recover {flags}"))
            .says("Nothing has a sure count");
        // This reopens the pool, so that it no longer shows the rollback.
        env.run("refill --size 1");
        env.drain();
        fs::remove_dir_all(env.path("codes")).unwrap();

        let plan = env.run("recover --yes --json").json_lines().remove(0);
        let guessed = plan["ledgers"][0]["missing"].as_u64().unwrap() as usize;
        let archived = env.archived();
        let unknown = sold.iter().filter(|code| !archived.contains(code));
        env.write(
            "some.txt",
            Vec::from_iter(unknown.take(guessed).cloned()).join("\n"),
        );
        recover_without_a_repeat(&env, "--yes --issued some.txt", sold)
            .says("Nothing has a sure count");
    }
}

#[test]
fn the_odds_leave_out_the_codes_that_filters_block() {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 243\nblock = [\"4\"]");
    env.ok("refill");
    env.drain();
    fs::remove_dir_all(env.path("codes")).unwrap();
    // The filter leaves 729 codes.
    let plan = env.ok("recover --accept-risk --json").json();
    assert_eq!(plan["ledgers"][0]["repeat_one_in"], 3.0);
    assert_eq!(plan["ledgers"][0]["repeats_per_pool"], 81.0);
}

#[test]
fn a_filter_that_is_added_later_does_not_block_recorded_codes_twice() {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 800");
    env.ok("refill");
    env.drain();
    env.copy("codes", "backup");
    let unfiltered = env.archived();
    env.digits("shop", "###", "size = 50\nblock = [\"4\"]");
    env.ok("refill");
    env.drain();
    env.copy("backup", "codes");

    let free = 729 - unfiltered.iter().filter(|code| !code.contains('4')).count();
    let plan = env.ok("recover --accept-risk --json").json();
    let repeats = plan["ledgers"][0]["repeats_per_pool"].as_f64().unwrap();
    assert!(
        (repeats - 50.0 * 50.0 / free as f64).abs() < 1e-9,
        "{repeats}"
    );
}
