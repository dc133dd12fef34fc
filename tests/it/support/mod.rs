//! Servers that the tests start and stop, and a shop that runs the binary against them.

mod clock;
mod env;
mod group;
mod minio;
mod programs;
mod proxy;
mod server;
mod watcher;
mod workbook;

pub use clock::TestClock;
pub use env::{Output, Poppers, TestEnv, codes_in, files_under};
pub use group::{Cluster, Sentinel};
pub use minio::{Minio, PASSWORD, USER};
pub use programs::Program;
pub use proxy::{Act, Proxy};
pub use server::{FLAVOUR, Flavour, Process, Server, free_port};
pub use watcher::{Watcher, wait_for_the_shops_mark};
pub use workbook::save_edited;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[track_caller]
pub fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn parquet_of(rows: &arrow::array::RecordBatch) -> Vec<u8> {
    let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), rows.schema(), None).unwrap();
    writer.write(rows).unwrap();
    writer.into_inner().unwrap()
}

pub fn input(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("tests/inputs")
        .join(name)
}

/// A program that `cargo test` builds beside the tests.
pub fn example(name: &str) -> PathBuf {
    let pool = Path::new(env!("CARGO_BIN_EXE_pool"));
    let program = pool.with_file_name("examples").join(name);
    assert!(program.is_file(), "run `cargo build --examples` first");
    program
}

pub fn repeats(codes: &[String]) -> usize {
    codes.len() - codes.iter().collect::<HashSet<_>>().len()
}

#[track_caller]
pub fn assert_distinct(codes: &[String]) {
    assert!(!codes.is_empty(), "there are no codes to compare");
    assert_eq!(repeats(codes), 0, "codes were repeated, of {}", codes.len());
}
