//! On-demand mode: draw a code at request time, and keep it if a set in Redis did not have it.

use crate::error::{Error, Result};
use crate::format::{CompiledFilter, Space};
use crate::job::Job;
use crate::period::Period;
use crate::redis::keys::{FormatKeys, MARK_PREFIX};
use crate::redis::{Redis, SERVER_LUA, Script};
use crate::{entropy, lock};
use rand::Rng;
use std::sync::{Arc, LazyLock, Mutex};

static ADD_NEW: LazyLock<Script> =
    LazyLock::new(|| Script::new(&[SERVER_LUA, include_str!("on_demand.lua")]));

const MAX_ROUND_TRIPS: usize = 10;
/// Draws that filters may reject in a row before a code is given up on.
const MAX_FILTERED_DRAWS: usize = 100_000;

#[derive(Default)]
pub struct OnDemand {
    /// Kept from the last call, as a filter is slow to prepare.
    latest: Mutex<Option<Arc<Prepared>>>,
}

/// What drawing for one period needs.
struct Prepared {
    period: Period,
    space: Space,
    filter: CompiledFilter,
}

impl OnDemand {
    /// Issues at least one code, and at most `count`.
    pub fn issue(
        &self,
        job: &Job,
        redis: &Redis,
        period: Period,
        count: usize,
    ) -> Result<Vec<String>> {
        let prepared = self.prepare(job, period)?;
        let ledger = &prepared.space.ledger;
        let format_keys = FormatKeys::new(job.format.name());
        let issued_key = format_keys.issued_on_demand(ledger);
        let mark_field = format!("{MARK_PREFIX}{ledger}");
        let period_end = job.zone.end(period).map(|end| end.to_string());
        let period_end = period_end.unwrap_or_default();

        let mut rng = entropy::rng()?;
        let mut codes = Vec::new();
        for _ in 0..MAX_ROUND_TRIPS {
            let drawn = (codes.len()..count).map(|_| prepared.draw(&mut rng));
            let drawn = drawn.collect::<Result<Vec<_>>>()?;
            let args = (&mark_field, &period_end, drawn);
            let fresh: Vec<String> =
                redis.eval(&ADD_NEW, &[&format_keys.hash, &issued_key], args)?;
            codes.extend(fresh);
            if codes.len() == count {
                break;
            }
        }
        if codes.is_empty() {
            return Err(Error::empty(format!(
                "{MAX_ROUND_TRIPS} draws in a row gave codes already issued for {period}"
            ))
            .hint("The period's codes are nearly used up.")
            .hint("Use a format with more random characters."));
        }
        Ok(codes)
    }

    fn prepare(&self, job: &Job, period: Period) -> Result<Arc<Prepared>> {
        let mut latest = lock(&self.latest);
        if let Some(prepared) = latest.as_ref().filter(|known| known.period == period) {
            return Ok(prepared.clone());
        }
        let space = job.format.space(period)?;
        let filter = job.filters.prepare(&space)?;
        let prepared = Arc::new(Prepared {
            period,
            space,
            filter,
        });
        *latest = Some(prepared.clone());
        Ok(prepared)
    }
}

impl Prepared {
    fn draw(&self, rng: &mut impl Rng) -> Result<Vec<u8>> {
        let mut code = self.space.blank().to_vec();
        for _ in 0..MAX_FILTERED_DRAWS {
            self.space.sample(rng, &mut code);
            if self.filter.allows(&code) {
                return Ok(code);
            }
        }
        Err(CompiledFilter::too_strict(&self.space))
    }
}
