//! Archives that must be refused.

use crate::support::*;
use std::fs;

/// Spoils an archive of three batches, whose state after the first is in `backup`.
fn assert_refused(cause: &str, spoil: impl FnOnce(&Shop)) {
    let shop = Shop::stocked();
    shop.copy("codes", "backup");
    for _ in 0..2 {
        shop.pop(10);
        shop.ok("refill");
    }
    shop.pop(900);
    shop.job("second", "size = 1000");
    shop.write("one.txt", &shop.archived()[0]);
    let list = shop.list();
    spoil(&shop);
    let files = files_under(&shop.path("codes"));
    for line in [
        "refill",
        "refill --if-low",
        "refill --job second.toml",
        "export --count 5 --out x.txt",
        "import one.txt",
        "check",
    ] {
        shop.run(line).exits(4).says(cause);
    }
    assert_eq!(
        (shop.list(), files_under(&shop.path("codes"))),
        (list, files)
    );
    assert_eq!(shop.redis.get::<Vec<String>>("KEYS pool:*second*"), [""; 0]);
}

#[test]
fn missing() {
    assert_refused("there is no archive", |shop| {
        fs::remove_dir_all(shop.path("codes")).unwrap()
    });
}

#[test]
fn foreign() {
    assert_refused(
        "is not the archive that this Redis was filled from",
        |shop| {
            fs::remove_dir_all(shop.path("codes")).unwrap();
            shop.ok("init");
        },
    );
}

#[test]
fn gapped() {
    assert_refused("has a gap", |shop| fs::remove_file(shop.batch(2)).unwrap());
}

#[test]
fn damaged() {
    assert_refused("is damaged", |shop| {
        let mut bytes = fs::read(shop.batch(1)).unwrap();
        bytes[500] ^= 1;
        fs::write(shop.batch(1), bytes).unwrap();
    });
    assert_refused("is damaged", |shop| fs::write(shop.batch(3), "").unwrap());
}

#[test]
fn a_batch_copied_over_another() {
    assert_refused("does not follow", |shop| {
        _ = fs::copy(shop.batch(1), shop.batch(2)).unwrap()
    });
}

#[test]
fn restored_from_an_old_backup() {
    assert_refused("but Redis was sent batch 3", |shop| {
        shop.copy("backup", "codes")
    });
}

#[test]
fn restored_and_then_grown_without_this_redis() {
    assert_refused("has another batch 3", |shop| {
        shop.copy("backup", "codes");
        for name in ["a", "b", "c"] {
            Shop::output(
                shop.command(&format!("export --count 5 --out {name}.txt"))
                    .env_remove("POOL_REDIS_URL"),
            )
            .exits(0);
        }
    });
}

#[test]
fn written_by_a_newer_release() {
    assert_refused("newer release", |shop| {
        shop.write("codes/_archive.json", r#"{"version":2}"#)
    });
    let shop = Shop::stocked();
    shop.redis.run(&format!("HSET {} v 2", shop.state_key()));
    shop.run("refill").exits(4).says("newer release");
}

#[test]
fn of_two_copies_that_race_only_one_pushes() {
    let shop = Shop::stocked();
    shop.copy("codes", "copy");
    shop.job("second", "size = 1000");
    let proxy = Proxy::to(shop.redis.port);
    // Held after it has verified its copy, and before it claims.
    proxy.once("ZADD", 0, Act::Hold);
    let mut slow = shop.spawn(&format!(
        "refill --job second.toml --archive copy --redis {}?timeout=60",
        proxy.url()
    ));
    wait_for("the slow refill", || proxy.acted() > 0);
    shop.ok("refill --size 2000");
    proxy.release();
    assert_eq!(slow.exit_code(), Some(4));
    assert_eq!(
        shop.redis
            .get::<u64>(&format!("LLEN pool:second:{}", shop.day(0))),
        0
    );
}

#[test]
fn a_configured_archive_is_created_only_by_init() {
    let shop = Shop::new();
    shop.run("refill --archive unmounted")
        .exits(4)
        .says("pool init");
    assert!(!shop.path("unmounted").exists());
    shop.ok("init").says("exists already");
}

#[test]
fn a_full_disk_pushes_nothing_unrecorded() {
    let shop = Shop::new();
    // The first batch fits under this limit on a file's size, and the second does not.
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 1600; exec \"$0\" refill --size 1M",
        env!("CARGO_BIN_EXE_pool"),
    ]);
    Shop::output(
        limited
            .envs(shop.variables.clone())
            .current_dir(&shop.folder),
    )
    .exits(1)
    .says("free space");
    assert!(shop.length() > 0 && shop.list() == shop.archived());
    shop.ok("refill --size 1M");
}

/// `tests/stored/` holds an archive for each released version of the files.
#[test]
fn a_stored_archive_of_version_1_opens_whole() {
    let shop = Shop::new();
    shop.copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1"),
        "codes",
    );
    shop.digits("shop", "##", "size = 100");
    let stored = shop.archived();
    assert_eq!(shop.ok("check --json").json()["codes"], stored.len());
    let states: Vec<String> = stored.iter().map(|code| shop.state_of(code)).collect();
    let count = |state| states.iter().filter(|known| *known == state).count();
    assert_eq!(
        ["issued", "uncertain", "exported", "imported"].map(count),
        [5, 34, 10, 1]
    );
    shop.ok("export --again flyers --out again.txt");
    shop.run("refill").exits(3);
    assert_eq!(
        shop.drain()
            .into_iter()
            .chain(stored)
            .collect::<std::collections::HashSet<_>>()
            .len(),
        100
    );
}

#[test]
fn init_keeps_the_mode_of_a_folder_that_has_other_things_in_it() {
    use std::os::unix::fs::PermissionsExt;
    let shop = Shop::new();
    for folder in ["shared", "empty"] {
        fs::create_dir(shop.path(folder)).unwrap();
        fs::set_permissions(shop.path(folder), fs::Permissions::from_mode(0o1777)).unwrap();
    }
    shop.write("shared/theirs.txt", "");
    let mode_after_init = |folder| {
        shop.ok(&format!("init --archive {folder}"));
        shop.path(folder).metadata().unwrap().permissions().mode() & 0o7777
    };
    assert_eq!(["shared", "empty"].map(mode_after_init), [0o1777, 0o700]);
    shop.ok("refill --archive shared");
    assert_eq!(
        shop.path("shared/verify")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o077,
        0
    );
}
