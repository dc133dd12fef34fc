//! What became of a ledger's codes. Where the facts were lost with Redis, the answer is "uncertain".

use crate::engine::JobContext;
use crate::engine::archive::{Header, Ledger};
use crate::engine::model::{CodeState, End, Generation, Kind};
use crate::error::Result;
use crate::redis::keys::PoolKeys as Pool;
use serde::Serialize;
use std::collections::{BTreeSet, HashMap, HashSet};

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

/// A ledger's batches, and then the runs that they were claimed for.
pub struct History {
    headers: Vec<Header>,
    runs: HashMap<String, Generation>,
}

impl Header {
    /// The pool that this batch's codes may be in.
    pub(crate) fn pool(&self) -> Option<Pool> {
        let pooled = matches!(
            self.origin.kind,
            Kind::Refill { .. } | Kind::Recovered { .. }
        );
        self.origin
            .period
            .filter(|_| pooled)
            .map(|period| Pool::new(&self.origin.job, period))
    }

    fn run(&self) -> Option<&str> {
        match &self.origin.kind {
            Kind::Refill {
                generation: run, ..
            } => Some(run),
            _ => None,
        }
    }
}

impl History {
    /// Without Redis, only the runs that have ended are known.
    pub fn read(ledger: &Ledger, redis: Option<&JobContext>) -> Result<Self> {
        let headers = ledger.read_headers()?;
        let mut runs = HashMap::new();
        if let Some(redis) = redis {
            for pool in headers
                .iter()
                .filter_map(Header::pool)
                .collect::<BTreeSet<_>>()
            {
                runs.extend(
                    redis
                        .pool_at(pool)
                        .full_state()?
                        .generation
                        .map(|run| (run.id.clone(), run)),
                );
            }
        }
        // A record beats a state that a rollback has brought back.
        let ids: BTreeSet<&str> = headers.iter().filter_map(Header::run).collect();
        runs.extend(
            ledger
                .generations(ids.into_iter())?
                .into_iter()
                .map(|run| (run.id.clone(), run)),
        );
        Ok(Self { headers, runs })
    }

    /// The codes of the whole ledger.
    pub fn total(&self) -> u64 {
        self.headers.last().map_or(0, |header| header.total)
    }

    /// What became of a batch's codes that were not pushed.
    fn unpushed(header: &Header, run: &Generation) -> CodeState {
        let in_flight = matches!(&header.origin.kind, Kind::Refill { lease, .. } if run.lease.as_ref() == Some(lease));
        if in_flight || run.end == End::Lost {
            CodeState::Uncertain
        } else {
            CodeState::Burned
        }
    }

    pub fn accounts(&self, pool: &Pool) -> Accounts {
        let mut sums = Accounts::default();
        let (mut runs, mut recovered) = (BTreeSet::new(), 0u64);
        let known: HashSet<&String> = self.headers.iter().map(|header| &header.id).collect();
        for header in self
            .headers
            .iter()
            .filter(|header| header.origin.period == Some(pool.period))
        {
            match (
                &header.origin.kind,
                header.run().and_then(|id| self.runs.get(id)),
            ) {
                (Kind::Import, _) => sums.imported += header.rows,
                _ if header.origin.job != pool.job => {}
                (Kind::Export { .. }, _) => sums.exported += header.rows,
                (Kind::Recovered { .. }, _) => recovered += header.rows,
                (_, None) => sums.uncertain += header.rows,
                (_, Some(run)) => {
                    runs.insert(&run.id);
                    let unpushed = header.rows.saturating_sub(
                        run.batches.get(&header.id).map_or(0, |pushed| pushed.count),
                    );
                    match Self::unpushed(header, run) {
                        CodeState::Burned => sums.burned += unpushed,
                        _ => sums.uncertain += unpushed,
                    }
                }
            }
        }
        for run in runs.into_iter().map(|id| &self.runs[id]) {
            let (pushed, removed) = (
                run.batches.values().map(|pushed| pushed.count).sum::<u64>(),
                run.removed.len() as u64,
            );
            // The run's log may count recovered codes already, under the batches that were lost.
            let lost = run.batches.iter().filter(|(id, _)| !known.contains(id));
            recovered = recovered.saturating_sub(lost.map(|(_, pushed)| pushed.count).sum());
            sums.issued += run.issued;
            sums.burned += removed;
            *if run.end == End::Lost {
                &mut sums.uncertain
            } else {
                &mut sums.unused
            } += pushed.saturating_sub(removed + run.issued);
        }
        sums.uncertain += recovered;
        sums.drawn = sums.issued + sums.unused + sums.burned + sums.uncertain;
        sums
    }

    /// Reads the ledger, which must be unread, and tells the state of each code that is `wanted`.
    pub fn trace(
        &self,
        ledger: &mut Ledger,
        wanted: impl Fn(&[u8]) -> bool,
        mut found: impl FnMut(&Header, &[u8], CodeState),
    ) -> Result<()> {
        let removed: HashSet<&[u8]> = self
            .runs
            .values()
            .flat_map(|run| &run.removed)
            .map(String::as_bytes)
            .collect();
        // A run pushes its batches in the ledger's order, so these count the removals so far.
        let mut removals: HashMap<&str, u64> = HashMap::new();
        let ids: HashSet<&String> = self.headers.iter().map(|header| &header.id).collect();
        ledger.read_new(|header, codes| {
            let known = header.number <= self.headers.len() as u64;
            let run = header
                .run()
                .filter(|_| known)
                .and_then(|id| self.runs.get(id));
            let pushed = run.and_then(|run| run.batches.get(&header.id));
            // Codes were taken out of batches that the archive has lost, at places unknown.
            let follows_a_loss = run.zip(pushed).is_some_and(|(run, pushed)| {
                run.batches
                    .iter()
                    .any(|(id, other)| other.start < pushed.start && !ids.contains(id))
            });
            for (index, code) in (0..).zip(codes.iter()) {
                let taken_out = !removed.is_empty() && removed.contains(code);
                if let (true, Some(run)) = (taken_out, run) {
                    *removals.entry(&run.id).or_default() += 1;
                }
                if !wanted(code) {
                    continue;
                }
                let state = match (
                    &header.origin.kind,
                    run,
                    pushed.filter(|pushed| index < pushed.count),
                ) {
                    _ if taken_out => CodeState::Imported,
                    (Kind::Import, ..) => CodeState::Imported,
                    (Kind::Export { .. }, ..) => CodeState::Exported,
                    (_, None, _) => CodeState::Uncertain,
                    (_, Some(run), None) => Self::unpushed(header, run),
                    (_, Some(run), Some(pushed)) => match run.end {
                        _ if pushed.start + index
                            < run.issued + removals.get(run.id.as_str()).unwrap_or(&0) =>
                        {
                            CodeState::Issued
                        }
                        _ if follows_a_loss
                            && pushed.start + index < run.issued + run.removed.len() as u64 =>
                        {
                            CodeState::Uncertain
                        }
                        End::Open => CodeState::Waiting,
                        End::Closed => CodeState::Burned,
                        End::Lost => CodeState::Uncertain,
                    },
                };
                found(header, code, state);
            }
            true
        })
    }
}
