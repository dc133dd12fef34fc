//! A pool's codes, counted by what became of them. Nothing here does I/O.

use super::{History, state_if_not_pushed};
use crate::engine::model::{CodeState, End, Generation, Kind};
use crate::period::Period;
use serde::Serialize;
use std::collections::BTreeMap;

/// One pool's codes: `drawn` is the sum of the next four.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Accounts {
    pub drawn: u64,
    pub issued: u64,
    /// Still in the list, or in it when it was closed.
    pub unused: u64,
    pub burned: u64,
    pub uncertain: u64,
    pub exported: u64,
    pub imported: u64,
}

impl History {
    pub fn accounts(&self, job: &str, period: Period) -> Accounts {
        let mut sums = Accounts::default();
        let mut generations = BTreeMap::new();
        let mut recovered = 0;
        for header in &self.headers {
            let origin = &header.origin;
            match (&origin.kind, self.generation_of(header)) {
                _ if origin.period != Some(period) => {}
                (Kind::Import, _) => sums.imported += header.rows,
                _ if origin.job != job => {}
                (Kind::Export { .. }, _) => sums.exported += header.rows,
                (Kind::Recovered(_), _) => recovered += header.rows,
                (Kind::Refill { .. }, None) => sums.uncertain += header.rows,
                (Kind::Refill { .. }, Some(generation)) => {
                    generations.insert(&generation.id, generation);
                    let not_pushed = header.rows.saturating_sub(generation.pushed_of(&header.id));
                    match state_if_not_pushed(header, generation) {
                        CodeState::Burned => sums.burned += not_pushed,
                        _ => sums.uncertain += not_pushed,
                    }
                }
            }
        }
        for generation in generations.into_values() {
            sums.add_pushed(generation);
            // That has counted the pushes of lost batches too, and recovered codes are among them.
            recovered = recovered.saturating_sub(self.pushed_from_lost_batches(generation));
        }
        sums.uncertain += recovered;
        sums.drawn = sums.issued + sums.unused + sums.burned + sums.uncertain;
        sums
    }

    fn pushed_from_lost_batches(&self, generation: &Generation) -> u64 {
        let batches = generation.batches.iter();
        let lost = batches.filter(|(id, _)| !self.batch_ids.contains(*id));
        lost.map(|(_, pushed)| pushed.count).sum()
    }
}

impl Accounts {
    fn add_pushed(&mut self, generation: &Generation) {
        let pushed: u64 = generation.batches.values().map(|pushed| pushed.count).sum();
        let removed = generation.removed.len() as u64;
        let rest = pushed.saturating_sub(removed + generation.issued);
        self.issued += generation.issued;
        self.burned += removed;
        match generation.end {
            End::Open | End::Closed => self.unused += rest,
            End::Lost => self.uncertain += rest,
        }
    }
}
