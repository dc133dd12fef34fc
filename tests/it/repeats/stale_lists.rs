//! A stale list is set aside before anything else, and its codes are never called burned.

use super::*;
use serde_json::json;

fn roll_back_and_lose_the_archive(env: &mut TestEnv) -> Vec<String> {
    let forgotten = env.roll_back(50);
    std::fs::rename(env.path("codes"), env.path("unmounted")).unwrap();
    forgotten
}

#[test]
fn a_refused_refill_sets_the_list_aside_and_recover_still_reads_it() {
    // The least ACL of the first release has no RENAME.
    for acl in ["+rename", "-rename"] {
        let mut env = TestEnv::stocked();
        roll_back_and_lose_the_archive(&mut env);
        env.redis.run(&format!("ACL SETUSER default {acl}"));
        env.run("refill").exits(4);
        assert_eq!(
            env.redis
                .get::<Option<String>>(&format!("LPOP {}", env.key())),
            None
        );
        env.run("pop").exits(3).says("stale");
        assert_eq!(
            env.run("recover --yes --json").json()["ledgers"][0]["found"],
            1000
        );
    }
}

#[test]
fn the_accounts_keep_their_evidence_when_the_archive_comes_back() {
    let mut env = TestEnv::stocked();
    let issued = env.pop(100);
    let forgotten = roll_back_and_lose_the_archive(&mut env);
    env.run("refill").exits(4);
    assert_eq!(env.length(), 0);
    std::fs::rename(env.path("unmounted"), env.path("codes")).unwrap();

    let refilled = env.ok("refill --json").pool();
    assert_eq!([&refilled["burned"], &refilled["uncertain"]], [900, 900]);
    let pool = env.ok("status --json").pool();
    assert_eq!(
        [&pool["issued"], &pool["uncertain"], &pool["burned"]],
        [100, 900, 0]
    );
    assert_eq!(
        [env.state_of(&issued[99]), env.state_of(&forgotten[0])],
        ["issued", "uncertain"]
    );
    assert_eq!(env.redis.get::<Vec<String>>("KEYS pool:stale:*"), [""; 0]);
}

#[test]
fn every_command_that_writes_sets_the_list_aside_though_it_then_fails() {
    for line in [
        "refill --date +3",
        "import nonesuch.csv",
        "export --count 1 --out a.txt",
        "recover",
    ] {
        let mut env = TestEnv::stocked();
        roll_back_and_lose_the_archive(&mut env);
        assert_ne!(env.run(line).code, 0);
        assert_eq!(env.length(), 0, "{line}");
    }
}

#[test]
fn a_list_without_its_state_is_set_aside_and_mended_later() {
    let env = TestEnv::stocked();
    env.redis.run(&format!("DEL {}", env.state_key()));
    env.run("refill --archive unmounted").exits(4);
    assert_eq!(env.length(), 0);
    env.ok("refill --date +3");
    assert_eq!(env.length(), 1000);
}

#[test]
fn pools_that_the_refill_does_not_serve_are_set_aside_too() {
    let mut env = TestEnv::new();
    env.job("other", "size = 10");
    env.ok("refill --job other.toml");
    env.ok("refill --date +9");
    // Two zones, in which it is ten minutes to midnight and ten minutes past it.
    let time_of_day = env.redis.get::<(i64, i64)>("TIME").0 % 86_400;
    let zones = [time_of_day + 600, time_of_day - 600].map(|behind| {
        let sign = if behind < 0 { '-' } else { '+' };
        format!(
            "XXX{sign}{}:{:02}",
            behind.abs() / 3600,
            behind.abs() / 60 % 60
        )
    });
    env.write("night.toml", "size = 10\nahead = 0");
    let refill = |env: &TestEnv, zone: &str| {
        TestEnv::output(env.command("refill --job night.toml").env("TZ", zone)).exits(0)
    };
    refill(&env, &zones[0]);
    let lists: Vec<String> = env.redis.get("ZRANGE pool:open:{verify} 0 -1");
    assert_eq!(lists.len(), 3);

    env.redis.run("SAVE");
    env.redis.crash();
    refill(&env, &zones[1]);
    for list in lists {
        assert_eq!(env.redis.get::<u64>(&format!("LLEN {list}")), 0, "{list}");
    }
}

#[test]
fn importing_codes_that_a_rollback_brought_back_warns_of_them() {
    let mut env = TestEnv::stocked();
    let forgotten = env.roll_back(5);
    let report = env
        .feed("import --json", forgotten.join("\n"))
        .exits(0)
        .json();
    assert_eq!(
        [&report["maybe_also_issued"], &report["removed"]],
        [&json!(forgotten), &json!(0)]
    );
    assert_eq!(env.run("status --json").pool()["burned"], 0);
    env.ok("refill").says("burned 0, uncertain 1,000");
}

#[test]
fn a_rollback_in_the_middle_of_an_import_is_noticed() {
    let mut env = TestEnv::stocked();
    env.redis.run("SAVE");
    let forgotten = env.pop(5);
    // The import has looked at the pool, and waits for its input.
    let mut command = env.command("import --json");
    let report = std::fs::File::create(env.path("report")).unwrap();
    let mut import = Process(
        command
            .stdin(std::process::Stdio::piped())
            .stdout(report)
            .spawn()
            .unwrap(),
    );
    let mut input = import.0.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, &b"\n".repeat(1 << 17)).unwrap();
    env.redis.crash();
    std::io::Write::write_all(&mut input, forgotten.join("\n").as_bytes()).unwrap();
    drop(input);

    assert_eq!(import.exit_code(), Some(0));
    let report: serde_json::Value = serde_json::from_str(&env.read("report")).unwrap();
    assert_eq!(report["maybe_also_issued"], json!(forgotten));
}

#[test]
fn importing_a_code_that_the_archive_has_lost_warns_of_it() {
    let env = shop_with_an_old_backup();
    let lost = env.drain().pop().unwrap();
    env.copy("backup", "codes");
    env.run("recover --yes").exits(3);
    assert_eq!(
        env.feed("import --json", &lost).exits(0).json()["maybe_also_issued"],
        json!([lost])
    );
}

#[test]
fn an_issued_code_is_not_called_waiting_because_a_lost_batch_was_purged() {
    let env = shop_with_an_old_backup();
    env.feed("import", env.archived()[300..].join("\n"))
        .exits(0);
    env.copy("backup", "codes");
    env.ok("recover --accept-risk");
    env.ok("refill");
    let last = env.drain().pop().unwrap();
    assert_ne!(env.state_of(&last), "waiting");
}
