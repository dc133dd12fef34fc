//! Long lines, wide sheets and large values, and the memory that they take.

use super::{assert_has_the_six, shop_with_six, six};
use crate::support::*;
use arrow::array::{ArrayRef, DictionaryArray, Int32Array, RecordBatch, StringArray};
use serde_json::json;
use std::io::Write;
use std::sync::Arc;

#[test]
fn one_line_may_hold_megabytes_of_codes() {
    let env = TestEnv::new();
    let codes = env.ok("export --count 120k --out -").lines();
    let output = env
        .feed("import --dry-run", json!(codes).to_string())
        .exits(0);
    assert!(
        output
            .says("120,000 code(s) in 1 ledger(s): 0 would")
            .lines()
            .len()
            < 25
    );
}

/// The peak in MiB.
fn memory_to_import(env: &TestEnv, file: &[u8]) -> u64 {
    env.write("file", file);
    let pool = env.command("import file --dry-run --json");
    let mut timed = std::process::Command::new("time");
    timed
        .args(["-f", "%M", "-o", "usage"])
        .arg(pool.get_program())
        .args(pool.get_args());
    timed.envs(env.variables.clone()).current_dir(&env.folder);
    assert_has_the_six(TestEnv::output(&mut timed), "");
    env.read("usage").trim().parse::<u64>().unwrap() / 1024
}

#[test]
#[ignore = "needs GNU time"]
fn memory_follows_the_codes_and_not_the_rest_of_the_file() {
    let env = shop_with_six();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().write(0, 16_383, "stray").unwrap();
    sheet
        .write_column(1, 0, six())
        .unwrap()
        .write_column(1, 1, vec!["unpaid"; 20_000])
        .unwrap();
    assert!(memory_to_import(&env, &book.save_to_buffer().unwrap()) < 128);

    let codes = (0..2000).map(|row| six().get(row).copied());
    let long_text = Arc::new(StringArray::from(vec!["x".repeat(700_000)]));
    let remarks = DictionaryArray::new(Int32Array::from(vec![0; 2000]), long_text);
    let columns: [(_, ArrayRef); 2] = [
        ("code", Arc::new(StringArray::from_iter(codes))),
        ("remark", Arc::new(remarks)),
    ];
    let rows = RecordBatch::try_from_iter(columns).unwrap();
    assert!(memory_to_import(&env, &parquet_of(&rows)) < 128);
}

#[test]
fn a_workbook_with_too_many_shared_strings_is_refused() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file(
        "xl/sharedStrings.xml",
        zip::write::SimpleFileOptions::default(),
    )
    .unwrap();
    zip.write_all(b"<sst/>").unwrap();
    let mut bytes = zip.finish().unwrap().into_inner();
    let directory = bytes
        .windows(4)
        .position(|four| four == b"PK\x01\x02")
        .unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&(300u32 << 20).to_le_bytes());
    TestEnv::new()
        .feed("import", bytes)
        .exits(2)
        .says("256 MiB")
        .says("CSV");
}
