//! `pool check`. The faults of an archive are in `archive.rs`.

use crate::support::*;
use std::os::unix::fs::PermissionsExt;

#[test]
fn it_finds_codes_that_should_not_be_waiting() {
    let shop = Shop::stocked();
    shop.ok("export --count 1 --out one.txt");
    for (code, trouble) in [
        (shop.list()[3].as_str(), "waiting twice"),
        ("K11128XP", "archive lacks"),
        ("x", "archive lacks"),
        (shop.read("one.txt").trim(), "exported"),
    ] {
        shop.redis.run(&format!("RPUSH {} {code}", shop.key()));
        let found = shop.run("check").exits(4).says(trouble);
        assert!(code == "x" || !found.out.contains(code));
        shop.redis.run(&format!("RPOP {}", shop.key()));
    }
    assert_eq!(
        shop.ok("check --json").json()["warnings"],
        serde_json::json!([])
    );
}

#[test]
fn it_warns_of_each_risky_setting() {
    let shop = Shop::on(Server::with(
        "maxmemory 30mb\nmaxmemory-policy allkeys-lru\nappendonly yes",
    ));
    let replica = Server::start();
    replica.follow(&shop.redis);
    shop.write("shop.toml", "size = 1_000_000");
    std::fs::set_permissions(shop.path("codes"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let warnings = [
        "allkeys-lru",
        "restart from",
        "has replicas",
        "too little memory",
        "no time zone",
        "chmod 700",
        "1 guess in 34",
    ];
    warnings
        .iter()
        .fold(shop.ok("check"), |said, warning| said.says(warning));
}

#[test]
#[ignore = "needs faketime"]
fn it_warns_of_skewed_clocks() {
    let shop = Shop::new();
    let mut late = std::process::Command::new("faketime");
    late.args(["-f", "-90s", env!("CARGO_BIN_EXE_pool"), "check"])
        .envs(shop.variables.clone())
        .current_dir(&shop.folder);
    Shop::output(&mut late).exits(0).says("s apart");
}

#[test]
fn it_raises_no_false_alarm_on_a_live_server() {
    let shop = Shop::new();
    shop.job("shop", "size = 50_000\nlow_water = 50_000");
    let (_watcher, poppers) = (shop.spawn("refill --watch"), Poppers::start(&shop.client()));
    wait_for("several top-ups", || {
        shop.ok("check");
        shop.batch(4).exists()
    });
    assert_distinct(&poppers.stop());
}

#[test]
fn an_ended_days_ledger_may_be_deleted() {
    let shop = Shop::stocked();
    shop.feed("import", "K11128XP").exits(0);
    std::fs::remove_dir_all(shop.path("codes/verify/2019-01-07")).unwrap();
    shop.ok("check");
    shop.feed("import", format!("K11128XP\n{}", shop.list()[0]))
        .exits(4)
        .says("2019-01-07");
    assert_eq!(shop.length(), 999);
}
