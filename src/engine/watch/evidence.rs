//! A watcher is the only witness left when Redis is emptied, so it keeps reading the marks.

use crate::engine::JobContext;
use crate::engine::stale::Sweep;
use crate::error::Result;
use std::time::{Duration, Instant};

/// How often every mark is read. Those of open pools are read in each round.
const ALL_MARKS_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct EvidenceKeeper {
    all_marks_read: Option<Instant>,
}

impl EvidenceKeeper {
    /// Learns the marks that others have raised, and puts back those that Redis has lost. Reading
    /// them does both, as the context's marks remember.
    pub fn exchange(&mut self, context: &JobContext, sweep: &Sweep) -> Result<()> {
        let is_due = |read: Instant| read.elapsed() >= ALL_MARKS_INTERVAL;
        if sweep.found_stale || self.all_marks_read.is_none_or(is_due) {
            context.marks.restore_and_read_all()?;
            self.all_marks_read = Some(Instant::now());
            return Ok(());
        }
        let format = &context.job.format;
        let spaces = sweep
            .pools
            .iter()
            .filter_map(|pool| format.space(pool.period).ok());
        let ledgers: Vec<String> = spaces.map(|space| space.ledger).collect();
        context.marks.some_evidence(&ledgers).map(drop)
    }
}
