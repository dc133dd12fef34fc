//! A seeded operator, who runs commands, restores backups and restarts Redis in any order.
//! `scripts/faults` makes the long run.

mod steps;
mod truth;

use steps::Operator;

/// Short enough that the space of 1,000 codes is seldom used up.
const STEPS_A_SHOP: u64 = 50;
/// A step mostly waits, for Redis or for a watcher's round.
const SHOPS_AT_ONCE: u64 = 8;

/// Plays one shop for each seed, and returns how many codes customers received in all.
fn play(seeds: std::ops::Range<u64>) -> usize {
    let play_shop = |seed| {
        let mut operator = Operator::new(seed);
        (0..STEPS_A_SHOP).for_each(|_| operator.step());
        operator.finish()
    };
    std::thread::scope(|scope| {
        let lanes: Vec<_> = (0..SHOPS_AT_ONCE)
            .map(|lane| {
                seeds
                    .clone()
                    .filter(move |seed| seed % SHOPS_AT_ONCE == lane)
            })
            .map(|seeds| scope.spawn(move || seeds.map(play_shop).sum::<usize>()))
            .collect();
        lanes.into_iter().map(|lane| lane.join().unwrap()).sum()
    })
}

#[test]
fn no_code_is_received_twice_and_inspect_tells_the_truth() {
    assert!(play(0..SHOPS_AT_ONCE) > 500);
}

#[test]
#[ignore = "run by scripts/faults"]
fn long_run() {
    let setting =
        |name, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, steps) = (setting("SEED", 0), setting("STEPS", 20_000));
    let received = play(first..first + steps.div_ceil(STEPS_A_SHOP));
    println!("total: {steps} steps, {received} codes received, none twice");
    assert!(received > 0);
}
