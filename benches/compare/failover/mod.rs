//! Checkouts through a failover, as customers see them. Four services share each deployment: Rust
//! and the Spring Boot starter, each with a reserve of 60 s and, as the control, with none.

mod deployment;
mod service;

use crate::support::{TestEnv, repeats};
use crate::target;
use deployment::{Deployment, Fault};
use service::{Checkout, Language, Service};
use std::time::Duration;

const RESERVE: Duration = Duration::from_secs(60);
/// Before the fault.
const WARM_UP: Duration = Duration::from_secs(10);
/// After it. Nothing may be left of a reserve from before the fault, if a service is to show that
/// it has found the new master.
const AFTERWARDS: Duration = Duration::from_secs(75);

pub fn checkouts() {
    println!(
        "{:<22}{:<18}{:>10}{:>8}{:>13}{:>10}{:>14}",
        "", "", "checkouts", "failed", "over 100 ms", "slowest", "longest gap"
    );
    for fault in Fault::ALL {
        play(fault);
    }
}

fn play(fault: Fault) {
    let mut env = TestEnv::new();
    env.job("shop", "");
    let mut deployment = Deployment::start(fault);
    env.set("POOL_REDIS_URL", &deployment.url());
    env.ok("refill");
    let _watcher = env.spawn("refill --watch");
    let contenders = [
        (Language::Java, RESERVE),
        (Language::Java, Duration::ZERO),
        (Language::Rust, RESERVE),
        (Language::Rust, Duration::ZERO),
    ];
    let services =
        contenders.map(|(language, reserve)| Service::start(language, reserve, &env, &deployment));

    deployment.suffer(fault, WARM_UP, &env.key());
    std::thread::sleep(AFTERWARDS);

    let mut codes = Vec::new();
    let mut misses = 0;
    for ((language, reserve), service) in contenders.into_iter().zip(services) {
        let checkouts = service.stop();
        let count =
            |is_counted: fn(&&Checkout) -> bool| checkouts.iter().filter(is_counted).count();
        let failed = count(|checkout| checkout.code.is_none());
        let slow = count(|checkout| checkout.took > Duration::from_millis(100));
        let slowest = checkouts
            .iter()
            .map(|checkout| checkout.took)
            .max()
            .unwrap();
        let gap = longest_gap(&checkouts);
        let name = format!(
            "{language:?}, {}",
            if reserve.is_zero() {
                "control"
            } else {
                "reserve"
            }
        );
        println!(
            "{:<22}{name:<18}{:>10}{failed:>8}{slow:>13}{slowest:>10.1?}{gap:>14.2?}",
            format!("{fault:?}"),
            checkouts.len()
        );
        if !reserve.is_zero() {
            misses += failed + slow;
        }
        codes.extend(checkouts.into_iter().filter_map(|checkout| checkout.code));
    }
    target("failed or slow with a reserve", misses as f64, ..=0.0);
    target("repeats among all four", repeats(&codes) as f64, ..=0.0);
}

/// The longest time in which no customer got a code, which is from the fault to the next good
/// checkout. If there was none, it lasts to the end.
fn longest_gap(checkouts: &[Checkout]) -> Duration {
    let good = checkouts.iter().filter(|checkout| checkout.code.is_some());
    let mut times: Vec<_> = good.map(|checkout| checkout.ended).collect();
    times.extend(checkouts.iter().map(|checkout| checkout.ended).max());
    times.sort();
    let gaps = times.windows(2).map(|two| two[1].duration_since(two[0]));
    gaps.flatten().max().unwrap()
}
