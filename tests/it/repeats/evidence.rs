//! What Redis knows of the archive is heeded by every command, and outlives Redis in a watcher.

use super::*;

#[test]
fn a_watcher_goes_on_refusing_an_old_archive_after_redis_is_emptied() {
    let mut shop = shop_with_an_old_backup();
    let watcher = Watcher::start(&shop, "codes");
    shop.pop(150);
    wait_for("a top-up", || length(&shop) == 200);
    shop.copy("codes", "real");
    shop.copy("backup", "codes");
    shop.pop(150);
    wait_for_log(&shop, "error");

    shop.redis.crash_empty();
    wait_for("the marks to be put back", || {
        shop.redis.get("HEXISTS pool:format:{shop} mark:all")
    });
    shop.run("refill").exits(4).says("Redis was sent batch 3");
    watcher.wait_for_round();
    assert_eq!(length(&shop), 0);

    shop.copy("real", "codes");
    wait_for("a refill from the real archive", || length(&shop) == 200);
}

#[test]
fn an_idle_watcher_puts_back_marks_that_others_raised() {
    let mut shop = shop_with_an_old_backup();
    shop.redis.run("SAVE");
    shop.copy("codes", "backup");
    let watcher = Watcher::start(&shop, "backup");
    watcher.wait_for_round();
    shop.ok("export --count 300 --out printed.txt");
    watcher.wait_for_round();

    shop.redis.crash();
    watcher.wait_for_round();
    shop.run("refill --archive backup")
        .exits(4)
        .says("Redis was sent batch 3");
    assert_eq!(length(&shop), 0);
}

#[test]
fn a_watcher_with_another_archive_refuses_from_its_start_and_after_a_restart() {
    let mut shop = shop_with_an_old_backup();
    shop.ok("init --archive other");
    let watcher = Watcher::start(&shop, "other");
    wait_for_log(&shop, "is not the archive that this Redis was filled from");

    shop.redis.crash_empty();
    watcher.wait_for_round();
    assert_eq!(length(&shop), 0);
    shop.run("refill --archive other")
        .exits(4)
        .says("is not the archive");
    shop.ok("refill");
}

#[test]
fn a_recovery_lets_a_watcher_go_on() {
    for archive_is_old in [true, false] {
        let mut shop = shop_with_an_old_backup();
        let mut sold = shop.archived();
        shop.write("orders.txt", sold.join("\n"));
        let watcher = Watcher::start(&shop, "codes");
        watcher.wait_for_round();
        match archive_is_old {
            true => shop.copy("backup", "codes"),
            false => std::fs::remove_dir_all(shop.path("codes")).unwrap(),
        }
        shop.redis.crash_empty();
        watcher.wait_for_round();

        shop.ok("recover --yes --issued orders.txt")
            .says("None is missing");
        wait_for("the watcher to go on", || length(&shop) == 200);
        sold.extend(shop.pop(200));
        assert_distinct(&sold);
    }
}

#[test]
fn a_recovery_that_did_not_know_the_marks_does_not_silence_a_watcher() {
    use rustix::process::Signal;
    let mut shop = shop_with_an_old_backup();
    let watcher = Watcher::start(&shop, "codes");
    watcher.wait_for_round();
    watcher.process.signal(Signal::STOP);
    shop.copy("backup", "codes");
    shop.redis.crash_empty();
    shop.ok("recover --yes").says("nothing to recover");
    watcher.process.signal(Signal::CONT);
    watcher.wait_for_round();
    assert_eq!(length(&shop), 0);
}

#[test]
fn a_refill_that_a_seal_refuses_still_tells_an_emptied_redis_of_the_ledger() {
    let mut shop = shop_with_an_old_backup();
    shop.drain();
    shop.copy("backup", "codes");
    shop.run("recover --yes").exits(3);
    shop.redis.crash_empty();
    shop.run("refill").exits(4).says("sealed");
    shop.run("refill --archive backup")
        .exits(4)
        .says("Redis was sent");
}

#[test]
fn export_heeds_the_default_redis_as_refill_does() {
    let mut shop = Shop::new();
    shop.unset("POOL_REDIS_URL");
    shop.unset("POOL_ARCHIVE");
    shop.set("POOL_DEFAULT_REDIS_URL", &shop.redis.url());
    shop.ok("refill");
    let data = shop.path(if cfg!(target_os = "macos") {
        "Library"
    } else {
        ".local"
    });
    std::fs::remove_dir_all(&data).unwrap();
    shop.run("export -q --count 5 --out a.txt")
        .exits(4)
        .says("no archive");
    assert!(!data.exists() && !shop.path("a.txt").exists());

    // No refill with these settings can have used a server that wants a password.
    shop.redis.run("CONFIG SET requirepass theirs");
    shop.ok("export --count 5 --out a.txt")
        .says("can't be detected");
    shop.redis.process.kill();
    shop.ok("export --count 5 --out b.txt")
        .says("can't be detected");
}
