//! A watcher whose rounds a test can wait for.

use super::{Act, Process, Proxy, TestEnv, wait_for};
use std::sync::mpsc;

/// A watcher behind a proxy. Its output goes to the shop's file `log`.
pub struct Watcher {
    pub process: Process,
    proxy: Proxy,
}

impl Watcher {
    pub fn start(env: &TestEnv, archive: &str) -> Self {
        let proxy = Proxy::to(env.redis.port);
        let line = format!(
            "refill --watch --archive {archive} --redis {}?timeout=60",
            proxy.url()
        );
        Self {
            process: env.spawn(&line),
            proxy,
        }
    }

    /// Waits until the watcher has done all of its routine work, from the start. A sweep lists all
    /// open pools, and the task for later pools ends by listing those that are due for closing.
    pub fn wait_for_round(&self) {
        let (sender, listings) = mpsc::channel();
        self.proxy.set(move |piece| {
            if piece.contains("BYSCORE") {
                sender.send(piece.contains("+inf")).ok();
            }
            Act::Pass
        });
        let (mut sweeps, mut closings) = (0, 0);
        wait_for("a whole round", || {
            for lists_all in listings.try_iter() {
                *if lists_all {
                    &mut sweeps
                } else {
                    &mut closings
                } += 1;
            }
            sweeps >= 2 && closings >= 2
        });
    }
}

/// Waits until a watcher has put back the mark of the undated format `shop`.
pub fn wait_for_the_shops_mark(env: &TestEnv) {
    wait_for("the marks to be put back", || {
        env.redis.get("HEXISTS pool:format:{shop} mark:all")
    });
}
