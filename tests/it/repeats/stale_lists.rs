//! A stale list is set aside before anything else, and its codes are never called burned.

use super::*;
use serde_json::json;

fn roll_back_and_lose_the_archive(shop: &mut Shop) -> Vec<String> {
    let forgotten = shop.roll_back(50);
    std::fs::rename(shop.path("codes"), shop.path("unmounted")).unwrap();
    forgotten
}

#[test]
fn a_refused_refill_sets_the_list_aside_and_recover_still_reads_it() {
    // The least ACL of the first release has no RENAME.
    for acl in ["+rename", "-rename"] {
        let mut shop = Shop::stocked();
        roll_back_and_lose_the_archive(&mut shop);
        shop.redis.run(&format!("ACL SETUSER default {acl}"));
        shop.run("refill").exits(4);
        assert_eq!(
            shop.redis
                .get::<Option<String>>(&format!("LPOP {}", shop.key())),
            None
        );
        shop.run("pop").exits(3).says("stale");
        assert_eq!(
            shop.run("recover --yes --json").json()["ledgers"][0]["found"],
            1000
        );
    }
}

#[test]
fn the_accounts_keep_their_evidence_when_the_archive_comes_back() {
    let mut shop = Shop::stocked();
    let issued = shop.pop(100);
    let forgotten = roll_back_and_lose_the_archive(&mut shop);
    shop.run("refill").exits(4);
    assert_eq!(shop.length(), 0);
    std::fs::rename(shop.path("unmounted"), shop.path("codes")).unwrap();

    let refilled = shop.ok("refill --json").pool();
    assert_eq!([&refilled["burned"], &refilled["uncertain"]], [900, 900]);
    let pool = shop.ok("status --json").pool();
    assert_eq!(
        [&pool["issued"], &pool["uncertain"], &pool["burned"]],
        [100, 900, 0]
    );
    assert_eq!(
        [shop.state_of(&issued[99]), shop.state_of(&forgotten[0])],
        ["issued", "uncertain"]
    );
    assert_eq!(shop.redis.get::<Vec<String>>("KEYS pool:stale:*"), [""; 0]);
}

#[test]
fn every_command_that_writes_sets_the_list_aside_though_it_then_fails() {
    for line in [
        "refill --date +3",
        "import nonesuch.csv",
        "export --count 1 --out a.txt",
        "recover",
    ] {
        let mut shop = Shop::stocked();
        roll_back_and_lose_the_archive(&mut shop);
        assert_ne!(shop.run(line).code, 0);
        assert_eq!(shop.length(), 0, "{line}");
    }
}

#[test]
fn a_list_without_its_state_is_set_aside_and_mended_later() {
    let shop = Shop::stocked();
    shop.redis.run(&format!("DEL {}", shop.state_key()));
    shop.run("refill --archive unmounted").exits(4);
    assert_eq!(shop.length(), 0);
    shop.ok("refill --date +3");
    assert_eq!(shop.length(), 1000);
}

#[test]
fn pools_that_the_refill_does_not_serve_are_set_aside_too() {
    let mut shop = Shop::new();
    shop.job("other", "size = 10");
    shop.ok("refill --job other.toml");
    shop.ok("refill --date +9");
    // Two zones, in which it is ten minutes to midnight and ten minutes past it.
    let time_of_day = shop.redis.get::<(i64, i64)>("TIME").0 % 86_400;
    let zones = [time_of_day + 600, time_of_day - 600].map(|behind| {
        let sign = if behind < 0 { '-' } else { '+' };
        format!(
            "XXX{sign}{}:{:02}",
            behind.abs() / 3600,
            behind.abs() / 60 % 60
        )
    });
    shop.write("night.toml", "size = 10\nahead = 0");
    let refill = |shop: &Shop, zone: &str| {
        Shop::output(shop.command("refill --job night.toml").env("TZ", zone)).exits(0)
    };
    refill(&shop, &zones[0]);
    let lists: Vec<String> = shop.redis.get("ZRANGE pool:open:{verify} 0 -1");
    assert_eq!(lists.len(), 3);

    shop.redis.run("SAVE");
    shop.redis.crash();
    refill(&shop, &zones[1]);
    for list in lists {
        assert_eq!(shop.redis.get::<u64>(&format!("LLEN {list}")), 0, "{list}");
    }
}

#[test]
fn importing_codes_that_a_rollback_brought_back_warns_of_them() {
    let mut shop = Shop::stocked();
    let forgotten = shop.roll_back(5);
    let report = shop
        .feed("import --json", forgotten.join("\n"))
        .exits(0)
        .json();
    assert_eq!(
        [&report["maybe_also_issued"], &report["removed"]],
        [&json!(forgotten), &json!(0)]
    );
    assert_eq!(shop.run("status --json").pool()["burned"], 0);
    shop.ok("refill").says("burned 0, uncertain 1,000");
}

#[test]
fn a_rollback_in_the_middle_of_an_import_is_noticed() {
    let mut shop = Shop::stocked();
    shop.redis.run("SAVE");
    let forgotten = shop.pop(5);
    // The import has looked at the pool, and waits for its input.
    let mut command = shop.command("import --json");
    let report = std::fs::File::create(shop.path("report")).unwrap();
    let mut import = Process(
        command
            .stdin(std::process::Stdio::piped())
            .stdout(report)
            .spawn()
            .unwrap(),
    );
    let mut input = import.0.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, &b"\n".repeat(1 << 17)).unwrap();
    shop.redis.crash();
    std::io::Write::write_all(&mut input, forgotten.join("\n").as_bytes()).unwrap();
    drop(input);

    assert_eq!(import.exit_code(), Some(0));
    let report: serde_json::Value = serde_json::from_str(&shop.read("report")).unwrap();
    assert_eq!(report["maybe_also_issued"], json!(forgotten));
}

#[test]
fn importing_a_code_that_the_archive_has_lost_warns_of_it() {
    let shop = shop_with_an_old_backup();
    let lost = shop.drain().pop().unwrap();
    shop.copy("backup", "codes");
    shop.run("recover --yes").exits(3);
    assert_eq!(
        shop.feed("import --json", &lost).exits(0).json()["maybe_also_issued"],
        json!([lost])
    );
}

#[test]
fn an_issued_code_is_not_called_waiting_because_a_lost_batch_was_purged() {
    let shop = shop_with_an_old_backup();
    shop.feed("import", shop.archived()[300..].join("\n"))
        .exits(0);
    shop.copy("backup", "codes");
    shop.ok("recover --accept-risk");
    shop.ok("refill");
    let last = shop.drain().pop().unwrap();
    assert_ne!(shop.state_of(&last), "waiting");
}
