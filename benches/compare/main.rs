//! The benchmark, which `benches/run` starts. Contenders take turns, and medians are reported.

mod chart;
mod failover;
mod issuing;
mod loading;
mod reserve;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

use std::process::Command;
use std::time::Instant;
use support::TestEnv;

const ROUNDS: usize = 5;

type Part = (&'static str, fn());

const PARTS: [Part; 12] = [
    ("refill", loading::refill),
    ("file", loading::to_a_file),
    ("threads", loading::threads),
    ("scale", loading::scale),
    ("topup", loading::top_up),
    ("support", loading::support),
    ("issue", issuing::rates),
    ("reserve", reserve::rates),
    ("java", reserve::rates_in_java),
    ("failover", failover::checkouts),
    ("latency", issuing::during_a_refill),
    ("ids", issuing::order_ids),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    for (name, part) in PARTS
        .iter()
        .filter(|(name, _)| arguments.len() == 1 || arguments.iter().any(|chosen| chosen == name))
    {
        println!("\n== {name}");
        part();
    }
}

/// A JVM with the Java benchmarks on its class path, which `benches/run` sets.
fn java(main_class: &str) -> Command {
    let class_path = std::env::var("POOL_CLASSPATH").expect("start this with benches/run");
    let mut java = Command::new("java");
    java.args(["-cp", &class_path, main_class])
        .env("POOL_BIN", env!("CARGO_BIN_EXE_pool"));
    java
}

/// Seconds, and peak memory in MiB.
type Cost = [f64; 2];

/// Runs a command under GNU time.
fn measure(env: &TestEnv, command: &Command) -> Cost {
    let mut timed = Command::new("time");
    timed
        .args(["-f", "%M", "-o", "peak"])
        .arg(command.get_program())
        .args(command.get_args());
    timed
        .envs(
            command
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .current_dir(&env.folder);
    let start = Instant::now();
    TestEnv::output(&mut timed).exits(0);
    [
        start.elapsed().as_secs_f64(),
        env.read("peak").trim().parse::<f64>().unwrap() / 1024.0,
    ]
}

/// Runs each contender in turn, several times, and returns the median of each of its figures.
fn alternate<const N: usize, const FIGURES: usize>(
    mut run: impl FnMut(usize) -> [f64; FIGURES],
) -> [[f64; FIGURES]; N] {
    let rounds: Vec<[[f64; FIGURES]; N]> =
        (0..ROUNDS).map(|_| std::array::from_fn(&mut run)).collect();
    std::array::from_fn(|contender| {
        std::array::from_fn(|figure| {
            percentile(
                &mut rounds
                    .iter()
                    .map(|round| round[contender][figure])
                    .collect::<Vec<_>>(),
                50,
            )
        })
    })
}

fn percentile(figures: &mut [f64], percent: usize) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() * percent / 100]
}

fn show(what: &str, [seconds, memory]: Cost) {
    println!("{what:<58} {seconds:7.3} s {memory:6.0} MiB");
}

fn target(what: &str, figure: f64, wanted: impl std::ops::RangeBounds<f64> + std::fmt::Debug) {
    let verdict = if wanted.contains(&figure) {
        "met"
    } else {
        "MISSED"
    };
    println!("  {what}: {figure:.2}, target {wanted:?}: {verdict}");
}
