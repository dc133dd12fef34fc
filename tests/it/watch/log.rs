//! What a watcher's log holds.

use super::{wait_for_full, wait_for_line};
use crate::s3::{SERVER_ERROR, shop_on};
use crate::support::*;

#[test]
#[ignore = "needs MinIO"]
fn the_retries_of_a_buckets_client_are_left_out() {
    let minio = Minio::start();
    let env = shop_on(&minio);
    env.ok("init");
    minio.proxy.set(|_| Act::Answer(SERVER_ERROR));
    let _watcher = env.spawn("refill --watch --quiet");
    wait_for_line(&env, "after 3 retries");
    minio.proxy.set(|_| Act::Pass);
    wait_for_full(&env);

    let log = env.read("log");
    let mut first_lines = log.lines().filter(|line| !line.starts_with(' '));
    assert!(
        first_lines.all(|line| line.contains("Z error: the archive")),
        "{log}"
    );
}
