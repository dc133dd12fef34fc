//! A service with a reserve, for tests to kill. It prints each code that it issues.

use codepool::{Client, Job};
use std::time::Duration;

fn main() {
    let variable = |name| std::env::var(name).unwrap();
    let job = Job::load(variable("POOL_JOB")).unwrap();
    let client = Client::new(job, &variable("POOL_REDIS_URL")).unwrap();
    let client = client.reserve(Duration::from_secs(2));
    loop {
        if let Ok(code) = client.pop() {
            println!("{code}");
        }
        // Slow enough for the reserve to have codes when a fault strikes.
        std::thread::sleep(Duration::from_millis(1));
    }
}
