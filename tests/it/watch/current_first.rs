//! Whatever else a watcher is held up by, the current pools are mended.

use super::{wait_for_full, wait_for_line};
use crate::many_jobs::shop_with_three_jobs;
use crate::s3::shop_on;
use crate::support::*;
use rustix::process::Signal;
use std::time::Duration;

#[test]
fn today_is_mended_while_tomorrow_loads_and_that_load_ends_in_a_live_list() {
    let env = TestEnv::new();
    env.write("shop.toml", "size = 300_000\nahead = 1");
    env.ok("refill --date today");
    let proxy = Proxy::to(env.redis.port);
    let push = format!("RPUSH\r\n$20\r\npool:shop:{}", env.day(1));
    proxy.hold_if(move |piece| piece.contains(&push));
    let _watcher = env.spawn(&format!(
        "refill --watch --redis {}?timeout=120",
        proxy.url()
    ));
    wait_for("a push for tomorrow", || proxy.acted() > 0);

    env.redis.fail_over();
    wait_for("a code", || env.run("pop").code == 0);
    proxy.release();
    wait_for_full(&env);
    env.ok("check");
}

#[test]
fn a_redis_that_hangs_holds_up_only_its_own_jobs() {
    let mut env = shop_with_three_jobs();
    env.unset("POOL_REDIS_URL");
    env.set("POOL_DEFAULT_REDIS_URL", &env.redis.url());
    let hung = Proxy::to(env.redis.port);
    hung.set(|_| Act::Hold);
    env.job("jobs/a", &format!("redis = '{}?timeout=120'", hung.url()));
    let _watcher = env.spawn("refill --watch");
    wait_for("a request", || hung.acted() > 0);
    for _ in 0..2 {
        wait_for("the other jobs", || {
            env.run("status --job jobs/b.toml --job jobs/c.toml").code == 0
        });
        env.redis.fail_over();
    }
}

#[test]
#[ignore = "needs MinIO"]
fn an_idle_watcher_mends_without_reading_a_batch() {
    let minio = Minio::start();
    let env = shop_on(&minio);
    env.ok("init");
    env.ok("refill");
    let watcher = Watcher::start(&env, "s3://shop/codes");
    watcher.wait_for_round();
    minio
        .proxy
        .hold_if(|piece| piece.starts_with("GET") && piece.contains(".parquet HTTP"));
    env.redis.fail_over();
    wait_for("a code", || env.run("pop").code == 0);
    assert_eq!(minio.proxy.acted(), 0);
}

#[test]
#[ignore = "needs MinIO"]
fn a_watcher_whose_write_hangs_gives_way_and_still_stops_on_sigterm() {
    let minio = Minio::start();
    let mut env = shop_on(&minio);
    env.ok("init");
    // MinIO hangs up unannounced after a 412, and a retry of the next request would log an error.
    minio.proxy.replace_in_replies(
        "412 Precondition Failed\r\n",
        "412 Precondition Failed\r\nConnection: close\r\n",
    );
    let proxy = Proxy::to(minio.proxy.port);
    proxy.hold_if(|piece| piece.starts_with("PUT") && piece.contains("batch-"));
    env.set(
        "AWS_ENDPOINT_URL",
        &format!("http://127.0.0.1:{}", proxy.port),
    );
    let mut stuck = env.spawn("refill --watch");
    wait_for("a write", || proxy.acted() > 0);

    env.variables.pop();
    let _healthy = env.spawn("refill --watch");
    wait_for_line(&env, "added 1,000");
    stuck.signal(Signal::TERM);
    assert_eq!(stuck.exit_code(), Some(0));
    let log = env.read("log");
    assert!(!log.contains("error"), "the write has timed out: {log}");

    proxy.release();
    let mut popped = env.drain();
    wait_for_full(&env);
    popped.extend(env.drain());
    assert_distinct(&popped);
}

#[test]
#[ignore = "needs MinIO"]
fn two_watchers_get_on_where_each_write_outlasts_a_lease() {
    let minio = Minio::start();
    let env = shop_on(&minio);
    env.ok("init");
    minio.proxy.set(
        |piece| match piece.starts_with("PUT") && piece.contains("batch-") {
            true => Act::Delay(Duration::from_millis(2500)),
            false => Act::Pass,
        },
    );
    let _watchers = [env.spawn("refill --watch"), env.spawn("refill --watch")];
    wait_for("a full pool", || env.length() == 1000);
    assert_distinct(&minio.archived());
}
