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

    /// Waits for a whole round that begins after this call. A round starts by listing all open
    /// pools, and ends by listing those that are due for closing.
    pub fn wait_for_round(&self) {
        let (sender, listings) = mpsc::channel();
        self.proxy.set(move |piece| {
            if piece.contains("BYSCORE") {
                sender.send(piece.contains("+inf")).ok();
            }
            Act::Pass
        });
        wait_for("a round to start", || {
            listings.try_iter().any(|lists_all| lists_all)
        });
        wait_for("the round to end", || {
            listings.try_iter().any(|lists_all| !lists_all)
        });
    }
}
