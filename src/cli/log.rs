//! A watcher's log: the lines that any command prints, each after its time.

use crate::clock::Clock;
use std::io;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::fmt::writer::MakeWriterExt;

/// The target of events that go to standard output. All others go to standard error.
const RESULTS: &str = "results";

pub fn start(clock: Clock) {
    let results = io::stdout.with_filter(|event| event.target() == RESULTS);
    tracing_subscriber::fmt()
        .with_writer(results.or_else(io::stderr))
        .with_timer(Timestamps(clock))
        // Messages say "error:" or "warning:" themselves, as they do outside a watcher.
        .with_level(false)
        .with_target(false)
        // A watcher goes on even if its log is full.
        .log_internal_errors(false)
        .init();
}

pub fn result(text: &str) {
    text.lines()
        .for_each(|line| tracing::info!(target: RESULTS, "{line}"));
}

pub fn message(text: &str) {
    tracing::info!("{text}");
}

struct Timestamps(Clock);

impl FormatTime for Timestamps {
    fn format_time(&self, writer: &mut Writer<'_>) -> std::fmt::Result {
        let now = jiff::Timestamp::try_from(self.0.time()).map_err(|_| std::fmt::Error)?;
        write!(writer, "{now:.3}")
    }
}
