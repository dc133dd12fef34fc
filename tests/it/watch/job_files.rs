//! One watcher for a folder of jobs that changes.

use super::{scrape, wait_for_full, wait_for_line};
use crate::many_jobs::shop_with_three_jobs;
use crate::support::*;

fn wait_for_length(env: &TestEnv, job: &str, length: u64) {
    let command = format!("LLEN pool:{job}:{}", env.day(0));
    wait_for(&command, || env.redis.get::<u64>(&command) == length);
}

fn empty(env: &TestEnv, job: &str) {
    env.redis
        .run(&format!("LPOP pool:{job}:{} 10000", env.day(0)));
}

#[test]
fn it_takes_up_added_changed_and_removed_files_and_serves_all_their_metrics() {
    let (env, port) = (shop_with_three_jobs(), free_port());
    let _watcher = env.spawn(&format!("refill --watch --metrics 127.0.0.1:{port}"));
    wait_for_full(&env);
    let jobs_served = || {
        let metrics = scrape(port);
        assert_eq!(metrics.matches("# TYPE pool_up").count(), 1);
        let names = metrics
            .lines()
            .filter_map(|line| line.strip_prefix("pool_up{pool_job=\""));
        let mut names: Vec<_> = names.map(|rest| rest[..1].to_owned()).collect();
        names.sort();
        names
    };
    assert_eq!(jobs_served(), ["a", "b", "c"]);

    env.job("jobs/d", "size = 400");
    env.job("jobs/a", "size = 500");
    std::fs::remove_file(env.path("jobs/b.toml")).unwrap();
    for change in ["added the job d", "reloaded the job a", "removed the job b"] {
        wait_for_line(&env, change);
    }
    wait_for_length(&env, "d", 400);
    wait_for_length(&env, "a", 500);
    assert_eq!(jobs_served(), ["a", "c", "d"]);
    for job in ["b", "d"] {
        empty(&env, job);
    }
    wait_for_length(&env, "d", 400);
    wait_for_length(&env, "b", 0);
    assert_distinct(&env.archived());
}

#[test]
fn whatever_breaks_a_file_its_last_good_version_goes_on() {
    let mut env = shop_with_three_jobs();
    env.unset("POOL_ARCHIVE");
    env.job("jobs/never-good", "size = -1");
    let _watcher = env.spawn("refill --watch");
    wait_for_line(&env, "jobs/never-good.toml line 3");
    let still_goes_on = |complaint: &str| {
        wait_for_line(&env, complaint);
        empty(&env, "b");
        wait_for_length(&env, "b", 200);
    };
    env.job("jobs/b", "size = 'many'");
    still_goes_on("jobs/b.toml line 3");
    env.write("jobs/b.toml", "");
    still_goes_on("has become empty");
    env.job("jobs/b", "name = 'a'");
    still_goes_on("has a job named a too");
    env.job("jobs/b", "format = 'short'");
    still_goes_on("the format of the job b has changed");
    env.job("jobs/b", "archive = 'mistyped'");
    still_goes_on("jobs/b.toml: there is no archive");
    std::fs::rename(env.path("jobs"), env.path("unmounted")).unwrap();
    still_goes_on("cannot read the folder");

    env.job("unmounted/b", "size = 700");
    std::fs::rename(env.path("unmounted"), env.path("jobs")).unwrap();
    wait_for_length(&env, "b", 700);
}

#[test]
fn the_marks_are_remembered_while_a_job_is_replaced() {
    let env = shop_with_three_jobs();
    env.ok("refill");
    let _watcher = Watcher::start(&env, "codes");
    wait_for("the marks to be read", || {
        env.redis.get("HEXISTS pool:format:{c} watcher:c")
    });
    let text = env.read("jobs/c.toml");
    std::fs::remove_file(env.path("jobs/c.toml")).unwrap();
    wait_for_line(&env, "removed the job c");

    env.redis.run("DEL pool:format:{c}");
    std::fs::remove_dir_all(env.path("codes/c")).unwrap();
    env.write("jobs/c.toml", text);
    wait_for_line(&env, "error: c: ");
    env.run("refill --job jobs/c.toml").exits(4);
}

#[test]
fn idle_jobs_share_their_connections() {
    let env = shop_with_three_jobs();
    (0..60).for_each(|number| env.job(&format!("jobs/{number}"), "size = 10"));
    env.ok("refill");
    let watcher = Watcher::start(&env, "codes");
    watcher.wait_for_round();
    let connections: u32 = env.redis.info("connected_clients").parse().unwrap();
    assert!(connections < 25, "{connections}");
}
