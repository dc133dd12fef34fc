//! The main job, from a refill to a popped code.

use crate::support::*;
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_list_and_the_archive_hold_the_same_codes_in_the_same_order() {
    let env = TestEnv::new();
    let report = env.ok("refill --size 400k --json").pool();
    assert_eq!(
        (&report["added"], &report["space_left"]),
        (&400_000.into(), &33_154_432.into())
    );
    assert!(env.list() == env.archived() && env.batch(3).exists());
    assert_distinct(&env.list());
    let file = bytes::Bytes::from(std::fs::read(env.batch(3)).unwrap());
    assert_eq!(codes_in(file.clone(), "job"), vec!["shop"; 25_000]);
    assert_eq!(codes_in(file, "period"), vec![env.day(0); 25_000]);
}

#[test]
fn codes_carry_the_date_characters_of_the_vectors() {
    let env = TestEnv::new();
    for (date, shape) in include_str!("../vectors/verify.csv")
        .lines()
        .skip(1)
        .map(|line| line.split_once(',').unwrap())
    {
        let refill = env.run(&format!("refill --date {date}"));
        if date < env.day(0).as_str() {
            refill.exits(2).says("has ended");
            continue;
        }
        let codes: Vec<String> = env.redis.get(&format!("LRANGE pool:shop:{date} 0 -1"));
        assert_eq!(codes.len(), 1000);
        assert!(codes.iter().all(|code| {
            code.chars()
                .zip(shape.chars())
                .all(|(has, wants)| wants == '?' || has == wants)
        }));
    }
}

#[test]
fn the_built_in_job_needs_no_files() {
    let env = TestEnv::new();
    let run = |line| {
        TestEnv::output(
            env.command(line)
                .env_remove("POOL_JOB")
                .env_remove("POOL_ARCHIVE"),
        )
    };
    run("refill --date tomorrow")
        .exits(0)
        .says("added 100,000")
        .says("created the archive")
        .says("current pool");
    assert_eq!(
        env.redis
            .get::<String>(&format!("LPOP pool:verify:{}", env.day(1)))
            .len(),
        8
    );
    assert_eq!(
        run("refill --json").exits(0).json()["pools"]
            .as_array()
            .unwrap()
            .len(),
        3
    );

    // The default archive is not made again while Redis knows of one.
    std::fs::remove_dir_all(env.path(if cfg!(target_os = "macos") {
        "Library"
    } else {
        ".local"
    }))
    .unwrap();
    run("refill").exits(4).says("no archive");
}

#[test]
fn two_new_archives_draw_unrelated_codes() {
    let (a, b) = (TestEnv::stocked().list(), TestEnv::stocked().list());
    assert!(repeats(&[a.clone(), b].concat()) < 5 && !a.is_sorted());
}

/// A pool of 300 from a space of 1,000, so that a forgotten code would be drawn again at once.
fn crowded_shop() -> TestEnv {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 300");
    env.ok("refill");
    env
}

#[test]
fn refills_after_pops_and_after_flushall_repeat_nothing() {
    let env = crowded_shop();
    assert_eq!(env.ok("refill --json").pool()["added"], 0);
    let mut popped = env.pop(200);
    assert_eq!(env.ok("refill --json").pool()["added"], 200);
    popped.extend(env.pop(250));
    env.redis.run("FLUSHALL");
    env.ok("refill");
    popped.extend(env.drain());
    env.run("refill").exits(3).says("added 200").says("run out");
    popped.extend(env.drain());
    assert_eq!(popped.len(), 950);
    assert_distinct(&popped);
}

#[test]
fn a_second_or_renamed_job_shares_the_ledger() {
    let env = crowded_shop();
    let mut popped = env.drain();
    for job in ["renamed.toml", "second.toml"] {
        env.write(job, env.read("shop.toml"));
        env.ok(&format!("--job {job} refill"));
        popped.extend(env.ok(&format!("pop --count 300 --job {job}")).lines());
    }
    assert_distinct(&popped);
}

#[test]
fn four_refills_at_once_leave_one_size() {
    let env = TestEnv::new();
    for mut refill in [(); 4].map(|()| env.spawn("refill --size 300k")) {
        assert_eq!(refill.exit_code(), Some(0), "{}", env.read("log"));
    }
    assert_eq!(env.length(), 300_000);
    assert_distinct(&env.archived());
}

#[test]
fn jobs_that_race_on_one_ledger_fill_it_exactly() {
    let env = TestEnv::new();
    env.digits("shop", "###", "size = 125");
    let jobs: Vec<String> = (0..8).map(|number| format!("job{number}.toml")).collect();
    jobs.iter()
        .for_each(|job| env.write(job, env.read("shop.toml")));
    for mut refill in jobs
        .iter()
        .map(|job| env.spawn(&format!("refill --job {job}")))
        .collect::<Vec<_>>()
    {
        assert_eq!(refill.exit_code(), Some(0), "{}", env.read("log"));
    }
    let mut popped: Vec<_> = jobs
        .iter()
        .flat_map(|job| env.ok(&format!("pop --count 125 --job {job}")).lines())
        .collect();
    popped.sort();
    assert_eq!(
        popped,
        (0..1000)
            .map(|number| format!("{number:03}"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn after_a_rollback_the_guard_holds_until_any_refill_replaces_the_list() {
    let mut env = TestEnv::stocked();
    let mut popped = Vec::new();
    for refill in ["refill --if-low", "refill", "refill --date +3"] {
        popped.extend(env.roll_back(100));
        assert!(
            env.list().contains(&popped[popped.len() - 1]),
            "the rollback brought codes back"
        );
        assert!(env.run("pop").exits(3).says("stale").out.is_empty());
        assert_eq!(env.run("status --json").exits(3).pool()["state"], "stale");
        assert_eq!(env.ok(&format!("{refill} --json")).pool()["burned"], 1000);
        assert_eq!(env.length(), 1000);
    }
    popped.extend(env.drain());
    assert_distinct(&popped);
}

#[test]
fn the_printed_script_answers_as_lpop_does() {
    let env = TestEnv::new();
    let script = env.ok("pop --script").out;
    let eval = |count: Option<u32>| {
        redis::cmd("EVAL")
            .arg((&script, 2, env.key(), env.state_key()))
            .arg(count)
            .query::<redis::Value>(&mut env.redis.connect())
    };
    assert_eq!(
        (eval(None).unwrap(), eval(Some(2)).unwrap()),
        (redis::Value::Nil, redis::Value::Nil)
    );
    env.ok("refill");
    let list: Vec<_> = env
        .list()
        .into_iter()
        .map(|code| redis::Value::BulkString(code.into()))
        .collect();
    assert_eq!(
        (eval(None).unwrap(), eval(Some(2)).unwrap()),
        (list[0].clone(), redis::Value::Array(list[1..3].to_vec()))
    );
    env.redis.run(&format!("DEL {}", env.state_key()));
    assert_eq!(eval(None).unwrap_err().code(), Some("STALE"));
}

#[test]
fn if_low_skips_a_pool_at_low_water() {
    let env = TestEnv::stocked();
    env.pop(500);
    assert_eq!(env.ok("refill --if-low --json").pool()["added"], 0);
    env.ok("status");
    env.pop(1);
    env.run("status").exits(3).says("is low");
    assert_eq!(env.ok("refill --if-low --json").pool()["added"], 501);
}

#[test]
fn a_dry_run_estimates_and_writes_nothing() {
    let env = TestEnv::new();
    env.ok("refill --dry-run --size 100,000")
        .says("would add 100,000")
        .says("1.0 MiB")
        .says("1 in 336");
    assert_eq!(
        (
            env.redis.get::<u64>("DBSIZE"),
            files_under(&env.path("codes")).len()
        ),
        (0, 1)
    );
}

#[test]
fn quiet_is_silent_and_no_report_shows_a_code() {
    let env = TestEnv::new();
    let quiet = env.ok("refill --quiet --date tomorrow");
    assert_eq!(quiet.out + &quiet.err, "");
    let said = ["refill", "refill --json", "status", "check"]
        .map(|line| env.ok(line))
        .map(|said| said.out + &said.err)
        .concat();
    assert!(!said.contains(['\r', '\u{1B}']) && env.list().iter().all(|code| !said.contains(code)));
    assert_eq!(env.ok("pop --quiet").lines().len(), 1);
}

#[test]
fn only_its_owner_can_read_the_archive() {
    let env = TestEnv::stocked();
    for path in files_under(&env.path("codes"))
        .into_iter()
        .chain([env.path("codes")])
    {
        assert_eq!(
            path.metadata().unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
    }
}

#[test]
fn keys_expire_two_days_after_their_period_even_once_drained() {
    let env = TestEnv::stocked();
    env.drain();
    env.ok("refill");
    for key in [env.key(), env.state_key()] {
        assert!((58 * 3600..=60 * 3600).contains(&env.redis.get::<i64>(&format!("TTL {key}"))));
    }
    assert_eq!(env.redis.get::<i64>("TTL pool:format:{verify}"), -1);
    assert!(
        env.redis
            .get::<Vec<String>>("KEYS *")
            .iter()
            .all(|key| key.starts_with("pool:"))
    );
}

#[test]
fn a_short_pop_delivers_what_there_is_and_a_closed_pipe_is_an_error() {
    let env = TestEnv::stocked();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    TestEnv::output(env.command("pop").stdout(writer))
        .exits(1)
        .says("burned");
    let short = env
        .run("pop --count 1000 --json")
        .exits(3)
        .says("only 999 of 1,000");
    assert_eq!(short.json()["codes"].as_array().unwrap().len(), 999);
}

#[test]
fn a_host_in_another_zone_says_so() {
    let env = TestEnv::new();
    env.write("shop.toml", "size = 10");
    let refill = |zone| {
        TestEnv::output(
            env.command(&format!("refill --date {}", env.day(5)))
                .env("TZ", zone),
        )
        .exits(0)
    };
    assert!(!refill("Asia/Shanghai").err.contains("time zone"));
    refill("UTC").says("opened in the time zone Asia/Shanghai");
}

#[test]
fn a_bad_number_in_a_pools_state_is_an_error_and_not_zero() {
    let env = TestEnv::stocked();
    env.redis
        .run(&format!("HSET {} pushed many", env.state_key()));
    for command in ["status", "refill"] {
        env.run(command)
            .exits(4)
            .says("the field pushed of pool:state:");
    }
    assert_eq!(env.archived().len(), 1000);

    // The way out that the message gives.
    env.redis.run(&format!("DEL {}", env.state_key()));
    env.ok("refill");
    assert_eq!((env.length(), env.archived().len()), (1000, 2000));
}
