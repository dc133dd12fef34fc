//! The count of missing codes, where one loss comes on top of another.

use super::{interrupt_recovery, shop_that_sold};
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
