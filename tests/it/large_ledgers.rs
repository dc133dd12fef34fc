//! Ledgers that are too large to keep in memory for a small draw, or to read twice.

use crate::support::*;
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

/// Half a million of a hundred million, so that 1 blind guess in 200 would be a repeat.
fn shop_with_a_large_ledger(keys: &str) -> TestEnv {
    let env = TestEnv::new();
    env.digits("shop", "########", "");
    env.ok("export --count 500k --out printed.txt");
    env.digits("shop", "########", keys);
    env
}

#[test]
fn small_draws_that_race_repeat_nothing() {
    let env = shop_with_a_large_ledger("size = 5000");
    let lines = [
        "refill",
        "export --count 5000 --out a.txt",
        "export --count 5000 --out b.txt",
    ];
    for mut process in lines.map(|line| env.spawn(line)) {
        assert_eq!(process.exit_code(), Some(0), "{}", env.read("log"));
    }
    let files = ["printed.txt", "a.txt", "b.txt"].map(|name| env.read(name));
    let mut issued: Vec<String> = files.concat().lines().map(str::to_owned).collect();
    issued.extend(env.pop(5000));
    assert_eq!(issued.len(), 515_000);
    assert_distinct(&issued);
}

#[test]
fn a_draw_whose_filter_rejects_most_candidates_is_still_whole() {
    let env = shop_with_a_large_ledger("size = 2000\nblock = [\"1\", \"2\", \"3\"]");
    env.ok("refill");
    assert!(
        env.pop(2000)
            .iter()
            .all(|code| !code.contains(['1', '2', '3']))
    );
    assert_distinct(&env.archived());
}

#[test]
#[cfg(target_os = "linux")]
fn a_draw_beyond_ulimit_is_refused_before_anything_is_claimed() {
    let env = TestEnv::new();
    env.digits("shop", "############", "size = 100_000_000");
    env.run_limited("ulimit -v 1000000", "refill")
        .exits(2)
        .says("ulimit -v");
    assert!(env.archived().is_empty());
}

#[test]
#[ignore = "needs MinIO"]
fn inspect_and_check_read_each_batch_once() {
    let minio = Minio::start();
    let mut env = TestEnv::new();
    env.variables.extend(minio.variables());
    env.ok("init");
    (1..=5).for_each(|step| drop(env.ok(&format!("refill --size {}", step * 100))));
    let list = env.list();
    env.feed("import", &list[3]).exits(0);
    env.pop(200);
    let last = list[0].chars().last().unwrap();
    let slip = format!("{}{}", &list[0][..7], if last == '2' { '3' } else { '2' });

    for (line, answer) in [
        (format!("inspect {}", list[200]), "issued"),
        (format!("inspect {}", list[201]), "waiting"),
        (format!("inspect {slip}"), &list[0]),
        ("check".to_owned(), "0 problem(s)"),
    ] {
        let reads = Arc::new(Mutex::new(HashMap::new()));
        let counted = reads.clone();
        minio.proxy.set(move |piece| {
            let request = piece.lines().next().unwrap_or_default();
            if request.contains(".parquet") {
                *counted
                    .lock()
                    .unwrap()
                    .entry(request.to_owned())
                    .or_insert(0) += 1;
            }
            Act::Pass
        });
        env.run(&line).says(answer);
        let reads: Vec<u32> = reads.lock().unwrap().values().copied().collect();
        assert_eq!(reads, [1; 5], "{line}");
    }
}

#[test]
fn inspect_counts_removed_codes_that_an_interrupted_import_did_not_record() {
    let env = TestEnv::stocked();
    let list = env.list();
    env.feed("import", &list[3]).exits(0);
    std::fs::remove_dir_all(env.batch(1).with_file_name("_overlaps")).unwrap();
    env.pop(200);
    assert_eq!(env.state_of(&list[200]), "issued");
    assert_eq!(env.state_of(&list[201]), "waiting");
}
