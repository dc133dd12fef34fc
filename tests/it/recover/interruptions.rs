//! A recovery that is killed or fails midway, and is run again.

use super::{lose_archive_and_dump_ids, sell_out, shop_that_sold};
use crate::support::*;
use std::fs;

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
        proxy.set(move |piece| {
            let writes_marks = piece.contains("EVALSHA") && piece.contains("\r\narchive\r\n");
            seen += usize::from(writes_marks);
            if writes_marks && seen == writes + 1 {
                Act::Hold
            } else {
                Act::Pass
            }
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
    let refill = env.run("refill --size 1000");
    assert_distinct(&[sold, env.drain()].concat());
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
