//! The main job, from a refill to a popped code.

use crate::support::*;
use std::os::unix::fs::PermissionsExt;

#[test]
fn the_list_and_the_archive_hold_the_same_codes_in_the_same_order() {
    let shop = Shop::new();
    let report = shop.ok("refill --size 400k --json").pool();
    assert_eq!(
        (&report["added"], &report["space_left"]),
        (&400_000.into(), &33_154_432.into())
    );
    assert!(shop.list() == shop.archived() && shop.batch(3).exists());
    assert_distinct(&shop.list());
    let file = bytes::Bytes::from(std::fs::read(shop.batch(3)).unwrap());
    assert_eq!(codes_in(file.clone(), "job"), vec!["shop"; 25_000]);
    assert_eq!(codes_in(file, "period"), vec![shop.day(0); 25_000]);
}

#[test]
fn codes_carry_the_date_characters_of_the_vectors() {
    let shop = Shop::new();
    for (date, shape) in include_str!("../vectors/verify.csv")
        .lines()
        .skip(1)
        .map(|line| line.split_once(',').unwrap())
    {
        let refill = shop.run(&format!("refill --date {date}"));
        if date < shop.day(0).as_str() {
            refill.exits(2).says("has ended");
            continue;
        }
        let codes: Vec<String> = shop.redis.get(&format!("LRANGE pool:shop:{date} 0 -1"));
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
    let shop = Shop::new();
    let run = |line| {
        Shop::output(
            shop.command(line)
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
        shop.redis
            .get::<String>(&format!("LPOP pool:verify:{}", shop.day(1)))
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
    std::fs::remove_dir_all(shop.path(if cfg!(target_os = "macos") {
        "Library"
    } else {
        ".local"
    }))
    .unwrap();
    run("refill").exits(4).says("no archive");
}

#[test]
fn two_new_archives_draw_unrelated_codes() {
    let (a, b) = (Shop::stocked().list(), Shop::stocked().list());
    assert!(repeats(&[a.clone(), b].concat()) < 5 && !a.is_sorted());
}

/// A pool of 300 from a space of 1,000, so that a forgotten code would be drawn again at once.
fn crowded_shop() -> Shop {
    let shop = Shop::new();
    shop.digits("shop", "###", "size = 300");
    shop.ok("refill");
    shop
}

#[test]
fn refills_after_pops_and_after_flushall_repeat_nothing() {
    let shop = crowded_shop();
    assert_eq!(shop.ok("refill --json").pool()["added"], 0);
    let mut popped = shop.pop(200);
    assert_eq!(shop.ok("refill --json").pool()["added"], 200);
    popped.extend(shop.pop(250));
    shop.redis.run("FLUSHALL");
    shop.ok("refill");
    popped.extend(shop.drain());
    shop.run("refill")
        .exits(3)
        .says("added 200")
        .says("run out");
    popped.extend(shop.drain());
    assert_eq!(popped.len(), 950);
    assert_distinct(&popped);
}

#[test]
fn a_second_or_renamed_job_shares_the_ledger() {
    let shop = crowded_shop();
    let mut popped = shop.drain();
    for job in ["renamed.toml", "second.toml"] {
        shop.write(job, shop.read("shop.toml"));
        shop.ok(&format!("--job {job} refill"));
        popped.extend(shop.ok(&format!("pop --count 300 --job {job}")).lines());
    }
    assert_distinct(&popped);
}

#[test]
fn four_refills_at_once_leave_one_size() {
    let shop = Shop::new();
    for mut refill in [(); 4].map(|()| shop.spawn("refill --size 300k")) {
        assert_eq!(refill.exit_code(), Some(0), "{}", shop.read("log"));
    }
    assert_eq!(shop.length(), 300_000);
    assert_distinct(&shop.archived());
}

#[test]
fn jobs_that_race_on_one_ledger_fill_it_exactly() {
    let shop = Shop::new();
    shop.digits("shop", "###", "size = 125");
    let jobs: Vec<String> = (0..8).map(|number| format!("job{number}.toml")).collect();
    jobs.iter()
        .for_each(|job| shop.write(job, shop.read("shop.toml")));
    for mut refill in jobs
        .iter()
        .map(|job| shop.spawn(&format!("refill --job {job}")))
        .collect::<Vec<_>>()
    {
        assert_eq!(refill.exit_code(), Some(0), "{}", shop.read("log"));
    }
    let mut popped: Vec<_> = jobs
        .iter()
        .flat_map(|job| shop.ok(&format!("pop --count 125 --job {job}")).lines())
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
    let mut shop = Shop::stocked();
    let mut popped = Vec::new();
    for refill in ["refill --if-low", "refill", "refill --date +3"] {
        popped.extend(shop.roll_back(100));
        assert!(
            shop.list().contains(&popped[popped.len() - 1]),
            "the rollback brought codes back"
        );
        assert!(shop.run("pop").exits(3).says("stale").out.is_empty());
        assert_eq!(shop.run("status --json").exits(3).pool()["state"], "stale");
        assert_eq!(shop.ok(&format!("{refill} --json")).pool()["burned"], 1000);
        assert_eq!(shop.length(), 1000);
    }
    popped.extend(shop.drain());
    assert_distinct(&popped);
}

#[test]
fn the_printed_script_answers_as_lpop_does() {
    let shop = Shop::new();
    let script = shop.ok("pop --script").out;
    let eval = |count: Option<u32>| {
        redis::cmd("EVAL")
            .arg((&script, 2, shop.key(), shop.state_key()))
            .arg(count)
            .query::<redis::Value>(&mut shop.redis.connect())
    };
    assert_eq!(
        (eval(None).unwrap(), eval(Some(2)).unwrap()),
        (redis::Value::Nil, redis::Value::Nil)
    );
    shop.ok("refill");
    let list: Vec<_> = shop
        .list()
        .into_iter()
        .map(|code| redis::Value::BulkString(code.into()))
        .collect();
    assert_eq!(
        (eval(None).unwrap(), eval(Some(2)).unwrap()),
        (list[0].clone(), redis::Value::Array(list[1..3].to_vec()))
    );
    shop.redis.run(&format!("DEL {}", shop.state_key()));
    assert_eq!(eval(None).unwrap_err().code(), Some("STALE"));
}

#[test]
fn if_low_skips_a_pool_at_low_water() {
    let shop = Shop::stocked();
    shop.pop(500);
    assert_eq!(shop.ok("refill --if-low --json").pool()["added"], 0);
    shop.ok("status");
    shop.pop(1);
    shop.run("status").exits(3).says("is low");
    assert_eq!(shop.ok("refill --if-low --json").pool()["added"], 501);
}

#[test]
fn a_dry_run_estimates_and_writes_nothing() {
    let shop = Shop::new();
    shop.ok("refill --dry-run --size 100,000")
        .says("would add 100,000")
        .says("1.0 MiB")
        .says("1 in 336");
    assert_eq!(
        (
            shop.redis.get::<u64>("DBSIZE"),
            files_under(&shop.path("codes")).len()
        ),
        (0, 1)
    );
}

#[test]
fn quiet_is_silent_and_no_report_shows_a_code() {
    let shop = Shop::new();
    let quiet = shop.ok("refill --quiet --date tomorrow");
    assert_eq!(quiet.out + &quiet.err, "");
    let said = ["refill", "refill --json", "status", "check"]
        .map(|line| shop.ok(line))
        .map(|said| said.out + &said.err)
        .concat();
    assert!(
        !said.contains(['\r', '\u{1B}']) && shop.list().iter().all(|code| !said.contains(code))
    );
    assert_eq!(shop.ok("pop --quiet").lines().len(), 1);
}

#[test]
fn only_its_owner_can_read_the_archive() {
    let shop = Shop::stocked();
    for path in files_under(&shop.path("codes"))
        .into_iter()
        .chain([shop.path("codes")])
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
    let shop = Shop::stocked();
    shop.drain();
    shop.ok("refill");
    for key in [shop.key(), shop.state_key()] {
        assert!((58 * 3600..=60 * 3600).contains(&shop.redis.get::<i64>(&format!("TTL {key}"))));
    }
    assert_eq!(shop.redis.get::<i64>("TTL pool:format:{verify}"), -1);
    assert!(
        shop.redis
            .get::<Vec<String>>("KEYS *")
            .iter()
            .all(|key| key.starts_with("pool:"))
    );
}

#[test]
fn a_short_pop_delivers_what_there_is_and_a_closed_pipe_is_an_error() {
    let shop = Shop::stocked();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Shop::output(shop.command("pop").stdout(writer))
        .exits(1)
        .says("burned");
    let short = shop
        .run("pop --count 1000 --json")
        .exits(3)
        .says("only 999 of 1,000");
    assert_eq!(short.json()["codes"].as_array().unwrap().len(), 999);
}

#[test]
fn a_host_in_another_zone_says_so() {
    let shop = Shop::new();
    shop.write("shop.toml", "size = 10");
    let refill = |zone| {
        Shop::output(
            shop.command(&format!("refill --date {}", shop.day(5)))
                .env("TZ", zone),
        )
        .exits(0)
    };
    assert!(!refill("Asia/Shanghai").err.contains("time zone"));
    refill("UTC").says("opened in the time zone Asia/Shanghai");
}
