//! The fault suite: clients pop without pause while a seeded schedule breaks things.
//! `scripts/faults` makes the long run.

mod clients;
mod stage;

use crate::support::*;
use clients::Pop;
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
    pop: Pop,
}

impl Round {
    fn play(&self, tally: &mut Tally) {
        let Round {
            seed, kind, pop, ..
        } = *self;
        // Shown if the round fails.
        println!("seed {seed}, {kind:?}, {pop:?}");
        if pop == Pop::Watched {
            FLAVOUR.set(Flavour::HiddenId);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut schedule = kind.faults().repeat(self.times);
        schedule.shuffle(&mut rng);
        let mut stage = Stage::start(kind, pop, rng);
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
            pop != Pop::Guarded || repeats(&popped) == 0,
            "seed {seed}: {} codes were issued twice",
            repeats(&popped)
        );
        tally.pops += popped.len();
        tally.repeats += repeats(&popped);
    }
}

fn short_run(kind: Kind, pop: Pop) -> Tally {
    let mut tally = Tally::default();
    Round {
        seed: 1,
        kind,
        times: 1,
        pops: 500,
        pop,
    }
    .play(&mut tally);
    assert_eq!(tally.recoveries.len(), kind.faults().len());
    tally
}

#[test]
fn one_server() {
    assert_eq!(
        short_run(Kind::Snapshot, Pop::Guarded).repeats
            + short_run(Kind::Aof, Pop::Guarded).repeats,
        0
    );
}

#[test]
fn sentinel() {
    assert_eq!(short_run(Kind::Sentinel, Pop::Guarded).repeats, 0);
}

#[test]
fn cluster() {
    assert_eq!(short_run(Kind::Cluster, Pop::Guarded).repeats, 0);
}

#[test]
#[ignore = "needs MinIO"]
fn s3() {
    assert_eq!(short_run(Kind::S3, Pop::Guarded).repeats, 0);
}

#[test]
fn servers_without_transactions() {
    FLAVOUR.set(Flavour::NoTransactions);
    for kind in [Kind::Snapshot, Kind::Aof, Kind::Cluster] {
        assert_eq!(short_run(kind, Pop::Guarded).repeats, 0);
    }
}

#[test]
fn watchers_replace_an_unguarded_pool_after_each_rollback() {
    for kind in [Kind::Snapshot, Kind::Sentinel] {
        short_run(kind, Pop::Watched);
    }
}

#[test]
fn the_control_with_plain_lpop_finds_repeats() {
    assert!(short_run(Kind::Snapshot, Pop::Plain).repeats > 0);
}

#[test]
#[ignore = "run by scripts/faults"]
fn long_run() {
    let setting =
        |name, default: usize| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (faults, pops) = (setting("FAULTS", 1000), setting("POPS", 10_000_000));
    let pop = match std::env::var("POP").as_deref() {
        Ok("plain") => Pop::Plain,
        Ok("watched") => Pop::Watched,
        _ => Pop::Guarded,
    };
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
            pop,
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
    let rollbacks = tally
        .recoveries
        .iter()
        .filter(|(fault, _)| fault.is_rollback());
    let mut times = rollbacks.flat_map(|(_, times)| times.clone()).collect();
    println!("total of rollbacks: {}", summary(&mut times));
    assert!(
        pop != Pop::Plain || tally.repeats > 0,
        "the control must find repeats"
    );
}
