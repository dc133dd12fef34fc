//! The fault suite: clients pop without pause while a seeded schedule breaks things.
//! `scripts/faults` makes the long run.

mod clients;
mod stage;

use crate::support::*;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use stage::{Fault, Kind, Stage};
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

#[derive(Default)]
struct Tally {
    pops: usize,
    repeats: usize,
    /// From Redis taking writes again to the next good pop.
    recoveries: BTreeMap<Fault, Vec<Duration>>,
}

struct Round {
    seed: u64,
    kind: Kind,
    /// How often each of the deployment's faults is applied.
    times: usize,
    /// After each fault.
    pops: usize,
    guarded: bool,
}

impl Round {
    fn play(&self, tally: &mut Tally) {
        let Round {
            seed,
            kind,
            guarded,
            ..
        } = *self;
        // Shown if the round fails.
        println!("seed {seed}, {kind:?}, guarded: {guarded}");
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut schedule = kind.faults().repeat(self.times);
        schedule.shuffle(&mut rng);
        let mut stage = Stage::start(kind, guarded, rng);
        for fault in schedule {
            tally
                .recoveries
                .entry(fault)
                .or_default()
                .push(stage.suffer(fault));
            stage.clients.wait_for_pops(self.pops);
        }
        let (popped, archived) = stage.finish();
        assert_distinct(&archived);
        let archived: HashSet<String> = archived.into_iter().collect();
        assert!(
            popped.iter().all(|code| archived.contains(code)),
            "seed {seed}: a code is not in the archive"
        );
        assert!(
            !guarded || repeats(&popped) == 0,
            "seed {seed}: {} codes were issued twice",
            repeats(&popped)
        );
        tally.pops += popped.len();
        tally.repeats += repeats(&popped);
    }
}

fn short_run(kind: Kind, guarded: bool) -> Tally {
    let mut tally = Tally::default();
    Round {
        seed: 1,
        kind,
        times: 1,
        pops: 500,
        guarded,
    }
    .play(&mut tally);
    assert_eq!(tally.recoveries.len(), kind.faults().len());
    tally
}

#[test]
fn one_server() {
    assert_eq!(
        short_run(Kind::Snapshot, true).repeats + short_run(Kind::Aof, true).repeats,
        0
    );
}

#[test]
fn sentinel() {
    assert_eq!(short_run(Kind::Sentinel, true).repeats, 0);
}

#[test]
fn cluster() {
    assert_eq!(short_run(Kind::Cluster, true).repeats, 0);
}

#[test]
#[ignore = "needs MinIO"]
fn s3() {
    assert_eq!(short_run(Kind::S3, true).repeats, 0);
}

#[test]
fn the_control_with_plain_lpop_finds_repeats() {
    assert!(short_run(Kind::Snapshot, false).repeats > 0);
}

#[test]
#[ignore = "run by scripts/faults"]
fn long_run() {
    let setting =
        |name, default: usize| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (faults, pops, guarded) = (
        setting("FAULTS", 1000),
        setting("POPS", 10_000_000),
        setting("GUARDED", 1) == 1,
    );
    let mut tally = Tally::default();
    let kinds = [
        Kind::Snapshot,
        Kind::Sentinel,
        Kind::Aof,
        Kind::Cluster,
        Kind::S3,
    ];
    for (seed, kind) in (setting("SEED", 1) as u64..).zip(kinds.into_iter().cycle()) {
        if tally.recoveries.values().flatten().count() >= faults {
            break;
        }
        Round {
            seed,
            kind,
            times: 5,
            pops: pops.div_ceil(faults),
            guarded,
        }
        .play(&mut tally);
    }
    let mut all: Vec<Duration> = tally.recoveries.values().flatten().copied().collect();
    let summary = |times: &mut Vec<Duration>| {
        times.sort();
        let late = times.iter().filter(|time| time.as_secs_f64() > 2.0).count();
        format!(
            "{} faults, recovery median {:.2?}, worst {:.2?}, {late} over 2 s",
            times.len(),
            times[times.len() / 2],
            times[times.len() - 1]
        )
    };
    tally
        .recoveries
        .iter_mut()
        .for_each(|(fault, times)| println!("{fault:?}: {}", summary(times)));
    println!(
        "total: {}; {} pops, {} repeats",
        summary(&mut all),
        tally.pops,
        tally.repeats
    );
    assert_eq!(
        tally.repeats == 0,
        guarded,
        "the guard must find no repeat, and the control some"
    );
}
