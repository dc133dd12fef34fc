//! What Redis knows of the archive is heeded by every command, and outlives Redis in a watcher.

use super::*;

#[test]
fn a_watcher_goes_on_refusing_an_old_archive_after_redis_is_emptied() {
    let mut env = shop_with_an_old_backup();
    let watcher = Watcher::start(&env, "codes");
    env.pop(150);
    wait_for("a top-up", || length(&env) == 200);
    env.copy("codes", "real");
    env.copy("backup", "codes");
    env.pop(150);
    wait_for_log(&env, "error");

    env.redis.crash_empty();
    wait_for_the_shops_mark(&env);
    env.run("refill").exits(4).says("Redis was sent batch 3");
    watcher.wait_for_round();
    assert_eq!(length(&env), 0);

    env.copy("real", "codes");
    wait_for("a refill from the real archive", || length(&env) == 200);
}

#[test]
fn an_idle_watcher_puts_back_marks_that_others_raised() {
    let mut env = shop_with_an_old_backup();
    env.redis.run("SAVE");
    env.copy("codes", "backup");
    let watcher = Watcher::start(&env, "backup");
    watcher.wait_for_round();
    env.ok("export --count 300 --out printed.txt");
    watcher.wait_for_round();

    env.redis.crash();
    watcher.wait_for_round();
    env.run("refill --archive backup")
        .exits(4)
        .says("Redis was sent batch 3");
    assert_eq!(length(&env), 0);
}

#[test]
fn a_watcher_with_another_archive_refuses_from_its_start_and_after_a_restart() {
    let mut env = shop_with_an_old_backup();
    env.ok("init --archive other");
    let watcher = Watcher::start(&env, "other");
    wait_for_log(&env, "is not the archive that this Redis was filled from");

    env.redis.crash_empty();
    watcher.wait_for_round();
    assert_eq!(length(&env), 0);
    env.run("refill --archive other")
        .exits(4)
        .says("is not the archive");
    env.ok("refill");
}

#[test]
fn a_recovery_lets_a_watcher_go_on() {
    for archive_is_old in [true, false] {
        let mut env = shop_with_an_old_backup();
        let mut sold = env.archived();
        env.write("orders.txt", sold.join("\n"));
        let watcher = Watcher::start(&env, "codes");
        watcher.wait_for_round();
        match archive_is_old {
            true => env.copy("backup", "codes"),
            false => std::fs::remove_dir_all(env.path("codes")).unwrap(),
        }
        env.redis.crash_empty();
        watcher.wait_for_round();

        env.ok("recover --yes --issued orders.txt")
            .says("None is missing");
        wait_for("the watcher to go on", || length(&env) == 200);
        sold.extend(env.pop(200));
        assert_distinct(&sold);
    }
}

#[test]
fn a_recovery_that_did_not_know_the_marks_does_not_silence_a_watcher() {
    let mut env = shop_with_an_old_backup();
    let watcher = Watcher::start(&env, "codes");
    watcher.wait_for_round();
    watcher.process.pause();
    env.copy("backup", "codes");
    env.redis.crash_empty();
    env.ok("recover --yes").says("nothing to recover");
    watcher.process.resume();
    watcher.wait_for_round();
    assert_eq!(length(&env), 0);
}

#[test]
fn a_refill_that_a_seal_refuses_still_tells_an_emptied_redis_of_the_ledger() {
    let mut env = shop_with_an_old_backup();
    env.drain();
    env.copy("backup", "codes");
    env.run("recover --yes").exits(3);
    env.redis.crash_empty();
    env.run("refill").exits(4).says("sealed");
    env.run("refill --archive backup")
        .exits(4)
        .says("Redis was sent");
}

#[test]
fn export_heeds_the_default_redis_as_refill_does() {
    let mut env = TestEnv::new();
    env.unset("POOL_REDIS_URL");
    env.unset("POOL_ARCHIVE");
    env.set("POOL_DEFAULT_REDIS_URL", &env.redis.url());
    env.ok("refill");
    let data = env.path(if cfg!(target_os = "macos") {
        "Library"
    } else {
        ".local"
    });
    std::fs::remove_dir_all(&data).unwrap();
    env.run("export -q --count 5 --out a.txt")
        .exits(4)
        .says("no archive");
    assert!(!data.exists() && !env.path("a.txt").exists());

    // No refill with these settings can have used a server that wants a password.
    env.redis.run("CONFIG SET requirepass theirs");
    env.ok("export --count 5 --out a.txt")
        .says("can't be detected");
    env.redis.process.kill();
    env.ok("export --count 5 --out b.txt")
        .says("can't be detected");
}

#[test]
fn a_watcher_of_many_pools_learns_the_mark_of_a_new_pool_between_its_sweeps() {
    let env = TestEnv::new();
    env.write("shop.toml", "size = 10\nahead = 300");
    env.ok("refill");
    let proxy = Proxy::to(env.redis.port);
    let _watcher = env.spawn(&format!("refill --watch --redis {}", proxy.url()));
    wait_for("a sweep", || {
        env.redis.get("HEXISTS pool:format:{verify} watcher:shop")
    });

    // A sweep or a reading of all marks may happen to come first, but not each time.
    let is_learnt_in_between = |day| {
        let (sender, requests) = std::sync::mpsc::channel();
        let (mark, pool) = (
            format!("mark:{}", env.day(day)),
            format!("{}}}", env.day(day)),
        );
        proxy.set(move |piece| {
            let is_routine =
                piece.contains(&pool) || piece.contains("HGETALL\r\n$20\r\npool:format");
            if is_routine || piece.contains(&mark) {
                sender.send(is_routine).ok();
            }
            Act::Pass
        });
        env.ok(&format!("refill --date +{day}"));
        requests.recv_timeout(std::time::Duration::from_secs(60)) == Ok(false)
    };
    assert!((310..314).any(is_learnt_in_between));
}
