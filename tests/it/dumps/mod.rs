//! Files as databases, `redis-cli` and data tools write them.

mod limits;
mod text;
mod typed_columns;

use crate::support::*;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

fn six() -> Vec<&'static str> {
    include_str!("../../inputs/codes.txt").lines().collect()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A shop that has imported the six codes, so that a dry run tells whether a file has just those.
fn shop_with_six() -> TestEnv {
    let env = TestEnv::new();
    env.feed("import", six().join("\n")).exits(0);
    env
}

#[track_caller]
fn assert_has_the_six(output: Output, what: &str) -> Output {
    assert_eq!(output.code, 0, "{what}: {}", output.err);
    let report = output.json();
    assert_eq!(
        [
            &report["codes"],
            &report["recorded"],
            &report["repeated_rows"]
        ],
        [6, 0, 0],
        "{what}"
    );
    output
}

fn import_path(env: &TestEnv, flags: &str, path: PathBuf) -> Output {
    TestEnv::output(
        env.command(&format!("import --dry-run --json{flags}"))
            .arg(path),
    )
}

#[test]
fn each_sample_imports_with_no_flags_also_gzipped_and_through_a_pipe() {
    let env = shop_with_six();
    let samples = input("six")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let samples: Vec<_> = samples.chain([input("magento-excel.xml")]).collect();
    assert!(samples.len() > 10);
    for path in samples {
        let name = path.display().to_string();
        let output = assert_has_the_six(import_path(&env, "", path.clone()), &name);
        assert!(!output.err.contains("warning"), "{name}: {}", output.err);
        if let Ok(bytes) = std::fs::read(path) {
            assert_has_the_six(env.feed("import --dry-run --json", gzipped(&bytes)), &name);
        }
    }
}

#[test]
fn a_damaged_gzip_file_is_refused_though_its_start_can_be_read() {
    let whole = gzipped(six().join("\n").as_bytes());
    let mut damaged = whole.clone();
    damaged[whole.len() - 8] ^= 1;
    for file in [damaged.clone(), [damaged, whole].concat()] {
        let output = TestEnv::new().feed("import", file);
        output.exits(2).says("checksum");
    }
}

#[test]
fn several_files_are_read_whole_or_not_at_all() {
    let env = TestEnv::new();
    env.write("a.txt", six()[..3].join("\n"));
    env.write("b.json", json!(six()[3..]).to_string());
    env.write("empty.csv", "id,code\n");
    env.write("bad.txt", "K81C28XP\nK8OC28XP");
    env.run("import a.txt bad.txt").exits(2).says("bad.txt");
    env.ok("import a.txt empty.csv b.json --dry-run")
        .says("3 code(s) from a.txt: in column 1")
        .says("3 code(s) from b.json: in its text")
        .says("empty.csv: it has no verify codes")
        .says("6 would be recorded");
    assert!(env.archived().is_empty() && env.redis.get::<u64>("DBSIZE") == 0);
    env.ok("import a.txt b.json");
    assert_eq!(env.archived(), six());
}
