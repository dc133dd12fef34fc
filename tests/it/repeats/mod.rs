//! Mistakes of an operator, and odd servers, that could repeat a code with no error shown.

mod copied_columns;
mod cut_output;
mod damaged_files;
mod evidence;
mod framed_tables;
mod hex_values;
mod identity;
mod lost_rows;
mod outdated_plans;
mod shifted_headings;
mod spaces;
mod stale_lists;

use crate::support::*;

const LIST: &str = "pool:shop:all";

/// A pool of 200 from a space of 1,000, so that a forgotten code would soon be drawn again.
/// The folder `backup` has its first batch, and `codes` also a second.
fn shop_with_an_old_backup() -> TestEnv {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 200");
    env.ok("refill");
    env.copy("codes", "backup");
    env.pop(150);
    env.ok("refill");
    env
}

fn length(env: &TestEnv) -> u64 {
    env.redis.get(&format!("LLEN {LIST}"))
}

fn wait_for_log(env: &TestEnv, text: &str) {
    wait_for(text, || env.read("log").contains(text));
}
