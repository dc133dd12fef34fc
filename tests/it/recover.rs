//! `pool recover`, end to end, in a space so crowded that any forgotten code would repeat.

use crate::support::*;
use std::fs;

fn shop_that_sold(count: usize) -> (Shop, Vec<String>) {
    let shop = Shop::new();
    shop.digits("shop", "###", "size = 200");
    shop.ok("refill");
    shop.copy("codes", "backup");
    let mut sold = Vec::new();
    for _ in 0..2 {
        sold.extend(shop.pop(count / 2));
        shop.ok("refill");
    }
    (shop, sold)
}

fn sell_out(shop: &Shop, mut sold: Vec<String>) {
    shop.ok("check");
    shop.run("refill --size 1000").exits(3).says("run out");
    sold.extend(shop.drain());
    assert_distinct(&sold);
    assert_eq!(sold.len(), 1000);
}

#[test]
fn an_old_backup_is_made_whole_from_the_list() {
    let (shop, sold) = shop_that_sold(150);
    shop.copy("backup", "codes");
    shop.run("refill").exits(4);
    shop.run("recover")
        .exits(4)
        .says("None is missing")
        .says("nothing was changed");
    shop.run("refill").exits(4);
    shop.feed("recover", "y\n").exits(0);
    shop.ok("recover").says("nothing to recover");
    assert_eq!(shop.ok("status --json").pool()["drawn"], 350);
    sell_out(&shop, sold);
}

#[test]
fn a_lost_archive_is_sealed_until_the_orders_fill_the_gap() {
    let (shop, mut sold) = shop_that_sold(300);
    fs::remove_dir_all(shop.path("codes")).unwrap();
    shop.ok("recover --yes")
        .says("Up to 300 codes")
        .says("1 new code in 2");
    assert_eq!(shop.state_of(&sold[0]), "uncertain");
    sold.extend(shop.pop(50));
    shop.run("refill").exits(4).says("sealed");

    shop.write("orders.csv", format!("verify_code\n{}", sold.join("\n")));
    shop.ok("recover --yes --issued orders.csv")
        .says("None is missing");
    sell_out(&shop, sold);
}

#[test]
fn with_no_safe_way_it_gives_the_odds_and_asks() {
    let (shop, _) = shop_that_sold(100);
    shop.drain();
    fs::remove_dir_all(shop.path("codes")).unwrap();
    shop.ok("init");
    shop.run("recover --yes")
        .exits(3)
        .says("1 new code in 3 repeats")
        .says("--accept-risk");
    shop.feed("recover", "y\nn\n")
        .exits(3)
        .says("Accept those odds");
    shop.run("refill").exits(4);
    shop.feed("recover", "y\ny\n").exits(0);
    assert_eq!(shop.ok("refill --json").pool()["added"], 200);
}

#[test]
fn a_damaged_batch_is_set_aside_and_the_later_ones_are_kept() {
    let (shop, sold) = shop_that_sold(100);
    shop.write("codes/shop/all/batch-000002.parquet", "rot");
    shop.ok("recover --yes").says("None is missing");
    assert_eq!(
        files_under(&shop.path("codes/shop/all/_set-aside")).len(),
        2
    );
    sell_out(&shop, sold);
}

#[test]
fn damage_is_not_forgiven_because_redis_was_lost_too() {
    let (shop, _) = shop_that_sold(100);
    shop.write("codes/shop/all/batch-000003.parquet", "rot");
    shop.redis.run("FLUSHALL");
    shop.run("recover --yes").exits(3);
    shop.run("refill").exits(4).says("sealed");
}

#[test]
fn an_archive_that_lost_only_its_id_loses_nothing() {
    let (shop, sold) = shop_that_sold(300);
    fs::remove_file(shop.path("codes/_archive.json")).unwrap();
    shop.run("init").exits(4);
    shop.ok("recover --yes");
    sell_out(&shop, sold);
}

#[test]
fn an_interrupted_recovery_refuses_refills_and_can_be_run_again() {
    for writes in 0..3 {
        let (shop, sold) = shop_that_sold(300);
        shop.copy("backup", "codes");
        let proxy = Proxy::to(shop.redis.port);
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
        let recovery = shop.spawn(&format!("recover --yes --redis {}", proxy.url()));
        wait_for("the step", || proxy.acted() > 0);
        drop(recovery);
        shop.run("refill --size 500").exits(4);
        shop.write("orders.txt", sold.join("\n"));
        shop.ok("recover --yes --issued orders.txt");
        sell_out(&shop, sold);
    }
}

#[test]
fn tomorrow_goes_on_untouched_while_today_is_sealed() {
    let shop = Shop::new();
    shop.ok("refill --date today..tomorrow");
    shop.pop(600);
    fs::remove_dir_all(shop.path("codes")).unwrap();
    shop.ok("recover --yes");
    shop.run("refill --date today..+2 --size 2000")
        .exits(4)
        .says("added 1,000")
        .says("added 2,000");
    assert_eq!(shop.length(), 400);
}

#[test]
fn with_everything_lost_it_assumes_a_pool_went_out() {
    let shop = Shop::stocked();
    shop.redis.run("FLUSHALL");
    fs::remove_dir_all(shop.path("codes")).unwrap();
    shop.run("recover --yes")
        .exits(3)
        .says("assumes that 1,000");
    shop.ok("refill --date tomorrow");
    shop.run("recover --yes --job coupon")
        .exits(3)
        .says("assumes");
}

#[test]
fn a_redis_that_rolled_back_is_not_trusted_to_know_what_was_lost() {
    let (mut shop, _) = shop_that_sold(100);
    shop.redis.run("SAVE");
    shop.ok("refill --size 400");
    shop.redis.crash();
    shop.copy("backup", "codes");
    shop.run("recover --yes").exits(3).says("lost count too");
    shop.run("refill").exits(4).says("sealed");
}

#[test]
fn the_orders_show_an_old_archive_that_a_lost_redis_cannot() {
    let (shop, sold) = shop_that_sold(300);
    shop.copy("backup", "codes");
    shop.redis.run("FLUSHALL");
    shop.write("orders.txt", sold.join("\n"));
    shop.run("recover --yes --issued orders.txt")
        .exits(3)
        .says("record 100")
        .says("lost count too");
    assert_eq!(shop.state_of(&sold[299]), "uncertain");
    shop.ok("recover --accept-risk");
    shop.run("refill --size 1000").exits(3);
    assert_distinct(&[sold, shop.drain()].concat());
}
