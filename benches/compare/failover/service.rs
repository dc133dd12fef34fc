//! A service that makes 200 checkouts a second, each on a thread that waits up to 2 s for a code.

use super::deployment::Deployment;
use crate::java;
use crate::support::{Process, TestEnv, wait_for};
use codepool::Client;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const INTERVAL: Duration = Duration::from_millis(5);
const MAX_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
pub enum Language {
    Rust,
    Java,
}

pub struct Checkout {
    pub ended: SystemTime,
    pub took: Duration,
    pub code: Option<String>,
}

pub enum Service {
    Rust {
        stop: Arc<AtomicBool>,
        thread: JoinHandle<Vec<Checkout>>,
    },
    Java {
        process: Process,
        log: PathBuf,
    },
}

impl Service {
    /// Returns once it is selling.
    pub fn start(
        language: Language,
        reserve: Duration,
        env: &TestEnv,
        deployment: &Deployment,
    ) -> Self {
        if let Language::Rust = language {
            let client = env.client().waiting(MAX_WAIT).reserve(reserve);
            let stop = Arc::new(AtomicBool::new(false));
            let threads_stop = stop.clone();
            let thread = thread::spawn(move || sell(&client, &threads_stop));
            return Self::Rust { stop, thread };
        }
        let log = env.path(&format!("java-{}.log", reserve.as_secs()));
        let mut command = java("codepool.benchmarks.Checkouts");
        command
            .args(deployment.spring_settings())
            .args([
                "--codepool.job=shop",
                &format!("--codepool.reserve={}", reserve.as_secs()),
            ])
            .stdin(Stdio::piped())
            .stdout(File::create(&log).unwrap());
        let process = Process(command.spawn().unwrap());
        wait_for("the first checkout", || {
            fs::read_to_string(&log).unwrap().contains("\ncheckout ")
        });
        Self::Java { process, log }
    }

    pub fn stop(self) -> Vec<Checkout> {
        match self {
            Self::Rust { stop, thread } => {
                stop.store(true, Ordering::Relaxed);
                thread.join().unwrap()
            }
            Self::Java { mut process, log } => {
                drop(process.0.stdin.take());
                assert_eq!(process.exit_code(), Some(0));
                fs::read_to_string(log)
                    .unwrap()
                    .lines()
                    .filter_map(parse_checkout)
                    .collect()
            }
        }
    }
}

#[allow(
    clippy::disallowed_methods,
    reason = "Java's checkouts are timed by it too"
)]
fn sell(client: &Client, stop: &AtomicBool) -> Vec<Checkout> {
    let (results, inbox) = mpsc::channel();
    let mut due = Instant::now();
    while !stop.load(Ordering::Relaxed) {
        let (client, results) = (client.clone(), results.clone());
        thread::spawn(move || {
            let start = Instant::now();
            let code = client.pop().ok();
            let (ended, took) = (SystemTime::now(), start.elapsed());
            results.send(Checkout { ended, took, code }).unwrap();
        });
        due += INTERVAL;
        thread::sleep(due.saturating_duration_since(Instant::now()));
    }
    drop(results);
    inbox.into_iter().collect()
}

fn parse_checkout(line: &str) -> Option<Checkout> {
    let (millis, rest) = line.strip_prefix("checkout ")?.split_once(' ')?;
    let (micros, code) = rest.split_once(' ')?;
    Some(Checkout {
        ended: UNIX_EPOCH + Duration::from_millis(millis.parse().unwrap()),
        took: Duration::from_micros(micros.parse().unwrap()),
        code: (code != "-").then(|| code.to_owned()),
    })
}
