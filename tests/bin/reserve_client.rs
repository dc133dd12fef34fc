//! A service with a reserve, for tests to kill. It prints each code that it issues. With an
//! argument, it accepts the level `watched`.

use codepool::{Client, Job};
use std::time::Duration;

fn main() {
    let variable = |name| std::env::var(name).unwrap();
    let job = Job::load(variable("POOL_JOB")).unwrap();
    let client = Client::new(job, &variable("POOL_REDIS_URL")).unwrap();
    let client = match std::env::args().nth(1) {
        Some(_watched) => client.accept_watched(),
        None => client,
    };
    let client = client.reserve(Duration::from_secs(2));
    loop {
        if let Ok(code) = client.pop() {
            println!("{code}");
        }
        // Slow enough for the reserve to have codes when a fault strikes.
        std::thread::sleep(Duration::from_millis(1));
    }
}
