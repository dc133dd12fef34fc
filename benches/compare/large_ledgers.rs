//! Small draws from a ledger that never ends.

use crate::support::TestEnv;
use crate::{alternate, measure_cpu, show, target};

/// A shop whose job is the built-in `coupon`, with this many drawn and a full pool of 100,000.
pub fn shop_with_coupons(millions: u64) -> TestEnv {
    let mut env = TestEnv::new();
    env.set("POOL_JOB", "coupon");
    env.ok(&format!("export --count {millions}M --out old.txt"));
    std::fs::remove_file(env.path("old.txt")).unwrap();
    env.ok("refill");
    env
}

pub fn top_up_and_export() {
    for millions in [10, 30] {
        let env = shop_with_coupons(millions);
        let [inspect, top_up, export] = alternate(|contender| {
            let code = env.pop(1000).remove(0);
            std::fs::remove_file(env.path("out.txt")).ok();
            let lines = [
                &format!("inspect {code}"),
                "refill",
                "export --count 1000 --out out.txt",
            ];
            let cost = measure_cpu(&env, &env.command(lines[contender]));
            env.ok("refill");
            cost
        });
        show(&format!("{millions} M coupons, CPU: inspect"), inspect);
        for (name, cost) in [("top-up", top_up), ("export", export)] {
            show(&format!("{millions} M coupons, CPU: {name} of 1,000"), cost);
            target("times the CPU of inspect", cost[0] / inspect[0], ..=2.0);
            target("MiB", cost[1], ..=128.0);
        }
    }
}
