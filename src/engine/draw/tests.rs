use super::candidates::Candidates;
use super::*;
use crate::format::{CompiledFilter, FilterConfig, Format, Space, tests::pattern};
use crate::period::Period;
use rand::SeedableRng;
use rand_chacha::ChaCha20Rng;
use std::collections::HashSet;

fn verify(date: &str) -> Space {
    Format::built_in("verify")
        .unwrap()
        .space(date.parse().unwrap())
        .unwrap()
}

fn digits(text: &str) -> Space {
    pattern(text, "0123456789")
        .unwrap()
        .space(Period::ALL)
        .unwrap()
}

fn draw(space: &Space, count: usize, filters: &FilterConfig, seed: u64) -> Result<Codes> {
    Sampler::new(Taken::new(space.clone())).draw(
        count,
        &filters.prepare(space)?,
        &mut ChaCha20Rng::seed_from_u64(seed),
    )
}

fn blocking(words: &[&str]) -> FilterConfig {
    FilterConfig {
        block: words.iter().map(|word| word.to_string()).collect(),
        ..FilterConfig::default()
    }
}

/// Holds the counts to five standard deviations of the chi-squared statistic.
fn assert_uniform(counts: &[u64]) {
    let expected = counts.iter().sum::<u64>() as f64 / counts.len() as f64;
    let chi: f64 = counts
        .iter()
        .map(|&count| (count as f64 - expected).powi(2) / expected)
        .sum();
    let freedom = (counts.len() - 1) as f64;
    assert!(
        chi < freedom + 5.0 * (2.0 * freedom).sqrt(),
        "chi-squared {chi} with {freedom} degrees"
    );
}

#[test]
fn characters_are_uniform_and_a_code_says_nothing_of_the_next() {
    let space = verify("2026-12-26");
    let codes = draw(&space, 300_000, &FilterConfig::default(), 1).unwrap();
    let indexes: Vec<u64> = codes
        .iter()
        .map(|code| space.index(code).unwrap())
        .collect();
    assert_eq!(indexes.iter().collect::<HashSet<_>>().len(), 300_000);
    for shift in [0, 5, 10, 15, 20] {
        let digit = |index: u64| (index >> shift) as usize % 32;
        let (mut singles, mut pairs) = ([0; 32], [0; 1024]);
        for pair in indexes.chunks(2) {
            singles[digit(pair[0])] += 1;
            pairs[digit(pair[0]) * 32 + digit(pair[1])] += 1;
        }
        assert_uniform(&singles);
        assert_uniform(&pairs);
    }
}

#[test]
fn the_last_free_codes_come_in_every_order_equally() {
    let space = digits("#####");
    let mut orders = std::collections::HashMap::new();
    for seed in 0..600 {
        let mut sampler = Sampler::new(Taken::new(space.clone()));
        sampler.taken.reserve(1);
        (3..100_000).for_each(|index| assert!(sampler.taken.take_key(index)));
        let codes = sampler
            .draw(
                5,
                &CompiledFilter::default(),
                &mut ChaCha20Rng::seed_from_u64(seed),
            )
            .unwrap();
        *orders.entry(codes.bytes().to_vec()).or_insert(0) += 1;
    }
    assert_eq!(orders.len(), 6);
    assert_uniform(&orders.into_values().collect::<Vec<_>>());
}

#[test]
fn a_space_is_filled_to_its_last_allowed_code() {
    let codes = draw(&digits("######?"), 1_000_000, &FilterConfig::default(), 2).unwrap();
    assert_eq!(codes.iter().collect::<HashSet<_>>().len(), 1_000_000);
    let codes = draw(&digits("#####"), 100_000, &blocking(&["7"]), 3).unwrap();
    assert_eq!(
        (codes.len(), codes.iter().collect::<HashSet<_>>().len()),
        (59_049, 59_049)
    );
}

#[test]
fn a_blocked_word_may_use_a_date_character() {
    let space = verify("2027-01-19");
    let count = |filters| {
        let codes = draw(&space, 1_000_000, &filters, 4).unwrap();
        (
            codes.len(),
            codes
                .iter()
                .filter(|code| code.windows(3).any(|three| three == b"NMB"))
                .count(),
        )
    };
    assert!((850..1100).contains(&count(FilterConfig::default()).1));
    assert_eq!(count(blocking(&["nmb"])), (1_000_000, 0));
}

#[test]
fn rude_words_and_numbers_can_be_left_out() {
    let all = |text, alphabet, filters| {
        let space = pattern(text, alphabet).unwrap().space(Period::ALL).unwrap();
        let codes = draw(&space, 1000, &filters, 5).unwrap();
        codes
            .iter()
            .map(|code| String::from_utf8(code.to_vec()).unwrap())
            .collect::<Vec<_>>()
    };
    let polite = all(
        "###",
        "AS",
        FilterConfig {
            rude: true,
            ..FilterConfig::default()
        },
    );
    assert!(polite.len() == 7 && !polite.contains(&"ASS".into()));
    let text = all(
        "###",
        "1E",
        FilterConfig {
            spreadsheet: true,
            ..FilterConfig::default()
        },
    );
    assert!(text.len() == 6 && !text.contains(&"1E1".into()) && !text.contains(&"111".into()));
}

#[test]
fn a_filter_that_leaves_too_few_ends_in_a_message() {
    let hopeless = draw(
        &digits("############"),
        100_000,
        &blocking(&["0", "1", "2", "3", "4"]),
        6,
    );
    assert!(
        hopeless
            .err()
            .unwrap()
            .to_string()
            .contains("too few codes")
    );
    assert!(draw(&digits("BAD-###"), 1, &blocking(&["BAD"]), 6).is_err());
}

#[test]
fn a_space_beyond_128_bits_is_drawn_from() {
    let alphabet: String = ('!'..='`').collect();
    let space = pattern(&"#".repeat(30), &alphabet)
        .unwrap()
        .space(Period::ALL)
        .unwrap();
    let codes = draw(&space, 20_000, &FilterConfig::default(), 7).unwrap();
    let mut taken = Taken::new(space);
    assert!(taken.learn(&codes) && !taken.learn(&codes));
    assert_eq!(taken.count(), 20_000);
}

/// Why on-demand mode needs its set.
#[test]
fn blind_draws_collide_as_the_birthday_problem_says() {
    let (space, mut rng) = (verify("2026-12-26"), ChaCha20Rng::seed_from_u64(8));
    let mut code = space.blank().to_vec();
    for (count, rate) in [(1000, 0.000015), (10_000, 0.00015), (100_000, 0.0015)] {
        let mut collisions = 0.0;
        for _ in 0..100 {
            let mut taken = Taken::new(space.clone());
            taken.reserve(count);
            for _ in 0..count {
                space.sample(&mut rng, &mut code);
                collisions += f64::from(!taken.take(&code));
            }
        }
        let expected = rate * count as f64 * 100.0;
        println!(
            "{count} codes collide at {}",
            collisions / (count as f64 * 100.0)
        );
        assert!(
            (collisions - expected).abs() < 3.0 * expected.sqrt(),
            "{collisions} in draws of {count}"
        );
    }
}

#[test]
fn candidates_give_each_free_and_allowed_code_at_most_once() {
    let space = digits("####");
    let taken = draw(&space, 6000, &FilterConfig::default(), 9).unwrap();
    let filter = blocking(&["7"]).prepare(&space).unwrap();
    let mut candidates = Candidates::new(&space, 200_000, &mut ChaCha20Rng::seed_from_u64(10));

    // A draw that lost a race is taken back, and the winner's codes are then struck.
    let lost = candidates.draw(3000, &filter);
    candidates.release(&lost);
    candidates.strike(&taken);
    let mut drawn = candidates.draw(100, &filter);
    drawn.push(candidates.draw(10_000, &filter).bytes());

    let taken: HashSet<&[u8]> = taken.iter().collect();
    let all = (0..10_000).map(|number| format!("{number:04}").into_bytes());
    let free: Vec<_> = all
        .filter(|code| !taken.contains(&code[..]) && !code.contains(&b'7'))
        .collect();
    let mut drawn: Vec<_> = drawn.iter().collect();
    drawn.sort();
    assert!(drawn == free && candidates.left() == 0);
}

#[test]
fn only_a_small_draw_from_a_large_and_sparse_ledger_uses_candidates() {
    let (coupons, day) = (digits("###########"), verify("2026-12-26"));
    for (space, total, wanted, uses_candidates) in [
        (&coupons, 10_000_000, 1000, true),
        (&coupons, 10_000_000, 100_000, true),
        (&coupons, 1_000_000, 1_000_000, false),
        (&coupons, 100_000, 1000, false),
        (&day, 5_000_000, 1000, false),
        (&digits("########"), 50_000_000, 1000, false),
    ] {
        let supply = Supply::new(space, total, wanted).unwrap();
        let has_candidates = matches!(supply, Supply::Candidates { .. });
        assert_eq!(has_candidates, uses_candidates, "{wanted} after {total}");
    }
}

#[test]
fn the_last_free_codes_follow_the_filter_of_each_draw() {
    let (space, mut rng) = (digits("###"), ChaCha20Rng::seed_from_u64(11));
    let mut sampler = Sampler::new(Taken::new(space.clone()));
    let no_sevens = blocking(&["7"]).prepare(&space).unwrap();
    assert_eq!(sampler.draw(1000, &no_sevens, &mut rng).unwrap().len(), 729);
    let rest = sampler.draw(1000, &CompiledFilter::default(), &mut rng);
    assert_eq!(rest.unwrap().len(), 271);
}
