//! Ledgers whose chain breaks before its last file.

use crate::support::*;
use std::fs;

fn shop() -> TestEnv {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 100");
    env
}

/// Each pool is one batch.
fn sell(env: &TestEnv, pools: usize) -> Vec<String> {
    let sell_one = |_| {
        env.ok("refill");
        env.drain()
    };
    (0..pools).flat_map(sell_one).collect()
}

fn batch(number: u64) -> String {
    format!("codes/shop/all/batch-{number:06}.parquet")
}

#[test]
fn a_recovery_that_fails_to_write_leaves_the_ledger_visibly_broken() {
    for pools in [3, 5] {
        let env = shop();
        let sold = sell(&env, pools);
        // A folder of that name makes a gap, and keeps the recovery from filling it.
        fs::remove_file(env.path(&batch(2))).unwrap();
        fs::create_dir(env.path(&batch(2))).unwrap();
        assert_ne!(env.run("recover --yes").code, 0);
        fs::remove_dir(env.path(&batch(2))).unwrap();

        env.redis.run("FLUSHALL");
        let refill = env.run("refill --size 1000");
        assert_distinct(&[sold, env.drain()].concat());
        refill.exits(4).says("gap");
        let recovery = env.run("recover --yes").exits(3).says("lost count too");
        recovery.says(&format!("record {} code(s)", (pools - 2) * 100));
    }
}
