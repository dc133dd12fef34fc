//! `--job` given several times, or naming a folder.

use crate::support::*;
use serde_json::Value;

/// A shop whose `POOL_JOB` is a folder with the jobs `a` and `b`, and `c` of another format.
pub fn shop_with_three_jobs() -> TestEnv {
    let mut env = TestEnv::new();
    std::fs::create_dir(env.path("jobs")).unwrap();
    env.job("jobs/a", "size = 100");
    env.job("jobs/b", "size = 200");
    env.job(
        "jobs/c",
        "size = 300\n[format]\nname = 'c'\npattern = 'C-######'",
    );
    env.set("POOL_JOB", "jobs");
    env
}

fn jobs_in(output: &Output) -> Vec<Value> {
    output
        .json_lines()
        .iter()
        .map(|line| line["job"].clone())
        .collect()
}

#[test]
fn each_job_of_a_folder_gets_a_line_of_json_and_codes_of_its_own() {
    let env = shop_with_three_jobs();
    for other in [
        "jobs/.#a.toml",
        "jobs/._b.toml",
        "jobs/a.toml~",
        "jobs/README.md",
    ] {
        env.write(other, "not a job");
    }
    std::fs::create_dir(env.path("jobs/old.toml")).unwrap();
    for command in ["init", "refill --dry-run", "refill", "status", "check"] {
        assert_eq!(
            jobs_in(&env.ok(&format!("{command} --json"))),
            ["a", "b", "c"],
            "{command}"
        );
    }
    let drain = |job| {
        env.run(&format!("pop --count 1k --job jobs/{job}.toml"))
            .lines()
    };
    let popped = ["a", "b", "c"].map(drain);
    assert_eq!(popped.each_ref().map(Vec::len), [100, 200, 300]);
    assert_distinct(&popped.concat());
}

#[test]
fn a_job_may_be_named_in_many_ways_and_counts_once() {
    let env = shop_with_three_jobs();
    env.job("coupon", "name = 'not-built-in'");
    let line = "init --json --job shop --job jobs/b.toml --job ./jobs --job coupon --job shop.toml";
    assert_eq!(jobs_in(&env.ok(line)), ["shop", "b", "a", "c", "coupon"]);
    env.ok("refill --job shop");
    assert_eq!(env.ok("pop --job shop").lines().len(), 1);
    env.run("pop").exits(2).says("one job, but 3 were named");
}

#[test]
fn one_jobs_trouble_stops_no_other_and_the_worst_gives_the_exit_code() {
    let mut env = shop_with_three_jobs();
    env.unset("POOL_ARCHIVE");
    env.job("jobs/b", "size = 'many'");
    let refill = env.run("refill --json").exits(2).says("jobs/b.toml line 3");
    assert_eq!(jobs_in(&refill), ["a", "c"]);

    env.run("pop --count 100 --job jobs/a.toml").exits(0);
    env.run("status")
        .exits(3)
        .says("jobs/b.toml line 3")
        .says(" is empty");

    env.job("jobs/0", "archive = 'unmounted'");
    let refill = env
        .run("refill --json")
        .exits(4)
        .says("error: 0: there is no archive");
    assert_eq!(refill.json_lines()[0]["pools"][0]["added"], 100);
}

#[test]
fn a_folder_with_no_jobs_too_many_or_two_of_one_name_is_an_error() {
    let env = shop_with_three_jobs();
    env.job("jobs/copy of a", "name = 'a'\nsize = 999");
    let refill = env
        .run("refill --json")
        .exits(2)
        .says("has a job named a too");
    assert_eq!(jobs_in(&refill), ["a", "b", "c"]);
    assert_eq!(refill.json_lines()[0]["pools"][0]["waiting"], 100);

    std::fs::create_dir(env.path("other")).unwrap();
    for command in ["refill", "refill --watch", "status", "pop"] {
        env.run(&format!("{command} --job other"))
            .exits(2)
            .says("no job files");
    }
    (0..1001).for_each(|number| env.write(&format!("other/{number}.toml"), ""));
    env.run("refill --job other")
        .exits(2)
        .says("more than 1000");
}

#[test]
fn a_job_on_demand_is_passed_over_by_a_refill_of_many() {
    let env = shop_with_three_jobs();
    env.job(
        "jobs/d",
        "mode = 'on-demand'\n[format]\nname = 'd'\npattern = 'D####'",
    );
    assert_eq!(jobs_in(&env.ok("refill --json")), ["a", "b", "c"]);
    assert_eq!(jobs_in(&env.ok("status --json")), ["a", "b", "c", "d"]);
    env.run("refill --job jobs/d.toml")
        .exits(2)
        .says("on demand");
}

#[test]
fn inspect_answers_once_for_each_code_from_whichever_archive_has_it() {
    let mut env = shop_with_three_jobs();
    env.unset("POOL_ARCHIVE");
    env.write(
        "jobs/c.toml",
        format!("archive = 'own'\n{}", env.read("jobs/c.toml")),
    );
    env.ok("init");
    env.ok("refill");
    let [b, c] = ["b", "c"].map(|job| {
        env.ok(&format!("pop --job jobs/{job}.toml"))
            .lines()
            .remove(0)
    });
    assert_eq!(
        jobs_in(&env.ok(&format!("inspect --json {c} {b}"))),
        ["c", "b"]
    );

    let slip = format!("{}0", &c[..7]);
    let findings = env.run(&format!("inspect --json {slip} {b}")).exits(3);
    assert_eq!(findings.json_lines()[0]["suggestions"][0], c);

    std::fs::rename(env.path("jobs/own"), env.path("jobs/unmounted")).unwrap();
    env.run(&format!("inspect {c}"))
        .exits(4)
        .says("could not be asked");
}

#[test]
fn check_finds_a_stranger_in_any_jobs_list_and_says_so_once() {
    let env = shop_with_three_jobs();
    env.ok("refill");
    env.redis.run("DEL pool:open:{verify}");
    env.redis
        .run(&format!("RPUSH pool:b:{} STRANGER", env.day(0)));
    let check = env.run("check").exits(4);
    assert_eq!(check.out.matches("that the archive lacks").count(), 1);
}

#[test]
fn every_current_pool_is_filled_before_any_later_one() {
    let env = shop_with_three_jobs();
    for job in ["jobs/a.toml", "jobs/b.toml"] {
        env.write(job, env.read(job).replace("ahead = 0", "ahead = 1"));
    }
    let (proxy, tomorrow) = (Proxy::to(env.redis.port), env.day(1));
    proxy.hold_if(move |piece| piece.contains("RPUSH\r\n$17") && piece.contains(&tomorrow));
    let _refill = env.spawn(&format!("refill --redis {}?timeout=60", proxy.url()));
    wait_for("a push for tomorrow", || proxy.acted() > 0);
    env.ok("status --date today");
}

#[test]
fn a_silent_redis_is_waited_for_once_and_reported_once() {
    let env = shop_with_three_jobs();
    let proxy = Proxy::to(env.redis.port);
    for command in ["refill", "refill --dry-run", "status", "check"] {
        let requests = |jobs: &str| {
            proxy.set(|_| Act::Hold);
            let line = format!("{command} --job {jobs} --redis {}?timeout=0.3", proxy.url());
            assert_eq!(env.run(&line).exits(1).err.matches("error:").count(), 1);
            proxy.acted()
        };
        assert_eq!(requests("jobs"), requests("shop"), "{command}");
    }
}
