//! Redis has lost marks, and the archive is then lost or goes back.

use super::damage::sell;
use super::recover_without_a_repeat;
use crate::support::*;
use std::fs;

#[test]
fn a_file_does_not_vouch_for_a_ledger_that_nothing_else_knows() {
    let env = TestEnv::new();
    env.digits("shop", "{YY}{MM}{DD}###", "size = 100");
    let sold = sell(&env, 1);
    env.redis.run("FLUSHALL");
    env.ok("refill --date tomorrow");
    fs::remove_dir_all(env.path("codes")).unwrap();
    env.write("half.txt", sold[..50].join("\n"));
    recover_without_a_repeat(&env, "--yes --issued half.txt", sold)
        .says("Nothing has a sure count");
}
