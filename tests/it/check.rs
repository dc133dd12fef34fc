//! `pool check`. The faults of an archive are in `archive.rs`.

use crate::support::*;
use std::os::unix::fs::PermissionsExt;

#[test]
fn it_finds_codes_that_should_not_be_waiting() {
    let env = TestEnv::stocked();
    env.ok("export --count 1 --out one.txt");
    for (code, trouble) in [
        (env.list()[3].as_str(), "waiting twice"),
        ("K11128XP", "archive lacks"),
        ("x", "archive lacks"),
        (env.read("one.txt").trim(), "exported"),
    ] {
        env.redis.run(&format!("RPUSH {} {code}", env.key()));
        let found = env.run("check").exits(4).says(trouble);
        assert!(code == "x" || !found.out.contains(code));
        env.redis.run(&format!("RPOP {}", env.key()));
    }
    assert_eq!(
        env.ok("check --json").json()["warnings"],
        serde_json::json!([])
    );
}

#[test]
fn it_warns_of_each_risky_setting() {
    let env = TestEnv::on(Server::with(
        "maxmemory 30mb\nmaxmemory-policy allkeys-lru\nappendonly yes",
    ));
    let replica = Server::start();
    replica.follow(&env.redis);
    env.write("shop.toml", "size = 1_000_000");
    std::fs::set_permissions(env.path("codes"), std::fs::Permissions::from_mode(0o755)).unwrap();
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
        .fold(env.ok("check"), |said, warning| said.says(warning));
}

#[test]
#[ignore = "needs faketime"]
fn it_warns_of_skewed_clocks() {
    let env = TestEnv::new();
    let mut late = std::process::Command::new("faketime");
    late.args(["-f", "-90s", env!("CARGO_BIN_EXE_pool"), "check"])
        .envs(env.variables.clone())
        .current_dir(&env.folder);
    TestEnv::output(&mut late).exits(0).says("s apart");
}

#[test]
fn it_raises_no_false_alarm_on_a_live_server() {
    let env = TestEnv::new();
    env.job("shop", "size = 50_000\nlow_water = 50_000");
    let (_watcher, poppers) = (env.spawn("refill --watch"), Poppers::start(&env.client()));
    wait_for("several top-ups", || {
        env.ok("check");
        env.batch(4).exists()
    });
    assert_distinct(&poppers.stop());
}

#[test]
fn an_ended_days_ledger_may_be_deleted() {
    let env = TestEnv::stocked();
    env.feed("import", "K11128XP").exits(0);
    std::fs::remove_dir_all(env.path("codes/verify/2019-01-07")).unwrap();
    env.ok("check");
    env.feed("import", format!("K11128XP\n{}", env.list()[0]))
        .exits(4)
        .says("2019-01-07");
    assert_eq!(env.length(), 999);
}
