//! Mistakes of an operator, and odd servers, that could repeat a code with no error shown.

mod evidence;
mod identity;
mod lost_rows;
mod outdated_plans;
mod stale_lists;

use crate::support::*;

const LIST: &str = "pool:shop:all";

/// A pool of 200 from a space of 1,000, so that a forgotten code would soon be drawn again.
/// The folder `backup` has its first batch, and `codes` also a second.
fn shop_with_an_old_backup() -> Shop {
    let shop = Shop::new();
    shop.digits("shop", "###", "size = 200");
    shop.ok("refill");
    shop.copy("codes", "backup");
    shop.pop(150);
    shop.ok("refill");
    shop
}

fn length(shop: &Shop) -> u64 {
    shop.redis.get(&format!("LLEN {LIST}"))
}

fn wait_for_log(shop: &Shop, text: &str) {
    wait_for(text, || shop.read("log").contains(text));
}
