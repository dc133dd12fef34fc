//! A watcher's log: the lines that any command prints, each after its time.

use crate::clock::Clock;
use std::io;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::FormatTime;
use tracing_subscriber::fmt::writer::MakeWriterExt;

/// The target of events that go to standard output.
const RESULTS: &str = "results";
/// The target of events that go to standard error.
const MESSAGES: &str = "messages";

/// Libraries' events are left out. They heed neither `--quiet` nor the limit on repeats, and a
/// bucket's client has one for every retry.
pub fn start(clock: Clock) {
    let results = io::stdout.with_filter(|event| event.target() == RESULTS);
    let messages = io::stderr.with_filter(|event| event.target() == MESSAGES);
    tracing_subscriber::fmt()
        .with_writer(results.or_else(messages))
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
    tracing::info!(target: MESSAGES, "{text}");
}

struct Timestamps(Clock);

impl FormatTime for Timestamps {
    fn format_time(&self, writer: &mut Writer<'_>) -> std::fmt::Result {
        let now = jiff::Timestamp::try_from(self.0.time()).map_err(|_| std::fmt::Error)?;
        write!(writer, "{now:.3}")
    }
}
