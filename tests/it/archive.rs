//! Archives that must be refused.

use crate::support::*;
use std::fs;

/// Spoils an archive of three batches, whose state after the first is in `backup`.
fn assert_refused(cause: &str, spoil: impl FnOnce(&TestEnv)) {
    let env = TestEnv::stocked();
    env.copy("codes", "backup");
    for _ in 0..2 {
        env.pop(10);
        env.ok("refill");
    }
    env.pop(900);
    env.job("second", "size = 1000");
    env.write("one.txt", &env.archived()[0]);
    let list = env.list();
    spoil(&env);
    let files = files_under(&env.path("codes"));
    for line in [
        "refill",
        "refill --if-low",
        "refill --job second.toml",
        "export --count 5 --out x.txt",
        "import one.txt",
        "check",
    ] {
        env.run(line).exits(4).says(cause);
    }
    assert_eq!((env.list(), files_under(&env.path("codes"))), (list, files));
    assert_eq!(env.redis.get::<Vec<String>>("KEYS pool:*second*"), [""; 0]);
}

#[test]
fn missing() {
    assert_refused("there is no archive", |env| {
        fs::remove_dir_all(env.path("codes")).unwrap()
    });
}

#[test]
fn foreign() {
    assert_refused(
        "is not the archive that this Redis was filled from",
        |env| {
            fs::remove_dir_all(env.path("codes")).unwrap();
            env.ok("init");
        },
    );
}

#[test]
fn gapped() {
    assert_refused("has a gap", |env| fs::remove_file(env.batch(2)).unwrap());
}

#[test]
fn damaged() {
    assert_refused("is damaged", |env| {
        let mut bytes = fs::read(env.batch(1)).unwrap();
        bytes[500] ^= 1;
        fs::write(env.batch(1), bytes).unwrap();
    });
    assert_refused("is damaged", |env| fs::write(env.batch(3), "").unwrap());
}

#[test]
fn a_batch_copied_over_another() {
    assert_refused("does not follow", |env| {
        _ = fs::copy(env.batch(1), env.batch(2)).unwrap()
    });
}

#[test]
fn restored_from_an_old_backup() {
    assert_refused("but Redis was sent batch 3", |env| {
        env.copy("backup", "codes")
    });
}

#[test]
fn restored_and_then_grown_without_this_redis() {
    assert_refused("has another batch 3", |env| {
        env.copy("backup", "codes");
        for name in ["a", "b", "c"] {
            TestEnv::output(
                env.command(&format!("export --count 5 --out {name}.txt"))
                    .env_remove("POOL_REDIS_URL"),
            )
            .exits(0);
        }
    });
}

#[test]
fn written_by_a_newer_release() {
    assert_refused("newer release", |env| {
        env.write("codes/_archive.json", r#"{"version":3}"#)
    });
    let env = TestEnv::stocked();
    env.redis.run(&format!("HSET {} v 2", env.state_key()));
    env.run("refill").exits(4).says("newer release");
}

#[test]
fn of_two_copies_that_race_only_one_pushes() {
    let env = TestEnv::stocked();
    env.copy("codes", "copy");
    env.job("second", "size = 1000");
    let proxy = Proxy::to(env.redis.port);
    // Held after it has verified its copy, and before it claims.
    proxy.once("ZADD", 0, Act::Hold);
    let mut slow = env.spawn(&format!(
        "refill --job second.toml --archive copy --redis {}?timeout=60",
        proxy.url()
    ));
    wait_for("the slow refill", || proxy.acted() > 0);
    env.ok("refill --size 2000");
    proxy.release();
    assert_eq!(slow.exit_code(), Some(4));
    assert_eq!(
        env.redis
            .get::<u64>(&format!("LLEN pool:second:{}", env.day(0))),
        0
    );
}

#[test]
fn a_configured_archive_is_created_only_by_init() {
    let env = TestEnv::new();
    env.run("refill --archive unmounted")
        .exits(4)
        .says("pool init");
    assert!(!env.path("unmounted").exists());
    env.ok("init").says("exists already");
}

#[test]
fn a_full_disk_pushes_nothing_unrecorded() {
    let env = TestEnv::new();
    // The first batch fits under this limit on a file's size, and the second does not.
    env.run_on_full_disk(1600, "refill --size 1M")
        .exits(1)
        .says("free space");
    assert!(env.length() > 0 && env.list() == env.archived());
    env.ok("refill --size 1M");
}

/// `tests/stored/` holds an archive for each released version of the files.
#[test]
fn a_stored_archive_of_version_1_opens_whole() {
    let env = TestEnv::new();
    env.copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v1"),
        "codes",
    );
    env.digits("shop", "##", "size = 100");
    let stored = env.archived();
    assert_eq!(env.ok("check --json").json()["codes"], stored.len());
    let states: Vec<String> = stored.iter().map(|code| env.state_of(code)).collect();
    let count = |state| states.iter().filter(|known| *known == state).count();
    assert_eq!(
        ["issued", "uncertain", "exported", "imported"].map(count),
        [5, 34, 10, 1]
    );
    env.ok("export --again flyers --out again.txt");
    env.run("refill").exits(3);
    assert_eq!(
        env.drain()
            .into_iter()
            .chain(stored)
            .collect::<std::collections::HashSet<_>>()
            .len(),
        100
    );
}

#[test]
fn a_stored_archive_of_version_2_opens_whole() {
    let env = TestEnv::new();
    env.copy(
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/v2"),
        "codes",
    );
    env.digits("shop", "{[1-9]}##", "size = 900");
    let stored = env.archived();
    assert_eq!(env.ok("check --json").json()["codes"], stored.len());
    let states = crate::accounts::inspect_all(&env, &stored);
    let count = |state| states.iter().filter(|known| *known == state).count();
    assert_eq!(
        ["issued", "uncertain", "exported", "revoked"].map(count),
        [8, 37, 8, 17]
    );
    assert_eq!(
        env.ok("exports --json").json()["exports"][0]["note"],
        "传单"
    );
    let again = env.ok("export --again flyers --out -").lines();
    assert!(again[9].starts_with("10\t") && again[9].contains("https://shop.example/r/"));
    env.run("refill").exits(3);
    let all = [env.drain(), stored].concat();
    assert!(repeats(&all) == 0 && all.len() == 900);
}

#[test]
fn init_keeps_the_mode_of_a_folder_that_has_other_things_in_it() {
    use std::os::unix::fs::PermissionsExt;
    let env = TestEnv::new();
    for folder in ["shared", "empty"] {
        fs::create_dir(env.path(folder)).unwrap();
        fs::set_permissions(env.path(folder), fs::Permissions::from_mode(0o1777)).unwrap();
    }
    env.write("shared/theirs.txt", "");
    let mode_after_init = |folder| {
        env.ok(&format!("init --archive {folder}"));
        env.path(folder).metadata().unwrap().permissions().mode() & 0o7777
    };
    assert_eq!(["shared", "empty"].map(mode_after_init), [0o1777, 0o700]);
    env.ok("refill --archive shared");
    assert_eq!(
        env.path("shared/verify")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o077,
        0
    );
}

#[test]
fn stray_files_in_any_folder_are_ignored() {
    use std::os::unix::ffi::OsStrExt;
    let env = TestEnv::stocked();
    env.feed("import", &env.list()[0]).exits(0);
    env.feed("revoke - --yes", &env.list()[0]).exits(0);
    env.ok("export --count 1 --out -");
    env.redis.fail_over();
    env.ok("refill");
    let files = files_under(&env.path("codes"));
    for folder in files
        .iter()
        .flat_map(|file| file.ancestors().skip(1).take(2))
    {
        let names: [&[u8]; 6] = [
            b"Icon\r",
            b"\xCB\xB5\xC3\xF7.txt",
            b".DS_Store",
            b"._a.json",
            b"Thumbs.db",
            b"batch-000000.parquet",
        ];
        for name in names {
            std::fs::write(folder.join(std::ffi::OsStr::from_bytes(name)), "junk").unwrap();
        }
    }
    let code = env.pop(1).remove(0);
    for line in [
        "refill",
        "check",
        "exports",
        "recover",
        &format!("inspect {code}"),
    ] {
        env.ok(line);
    }
    assert_eq!(env.ok("status").err, "");
}
