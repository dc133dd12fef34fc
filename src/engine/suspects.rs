//! Pools of one job that may have been rolled back unseen, and have yet to be condemned.

use super::{JobContext, SilentServers};
use crate::client::condemn::Spare;
use crate::error::Result;
use crate::period::Period;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Suspects {
    periods: BTreeSet<Period>,
    /// Whether to look for pools beyond `ahead` too, which takes Redis.
    has_further_ones: bool,
}

impl Suspects {
    pub fn of(periods: Vec<Period>) -> Self {
        Self {
            periods: BTreeSet::from_iter(periods),
            has_further_ones: false,
        }
    }

    pub fn all_but(context: &JobContext, current: Period) -> Self {
        let mut periods = context.unclosed_periods();
        periods.remove(&current);
        Self {
            periods,
            has_further_ones: true,
        }
    }

    pub fn add(&mut self, more: Self) {
        self.periods.extend(more.periods);
        self.has_further_ones |= more.has_further_ones;
    }

    /// Those that it can't reach stay, so that another call condemns no pool a second time.
    pub fn condemn(&mut self, context: &JobContext) -> Result<()> {
        let mut silent = SilentServers::default();
        let mut result = self.condemn_known(context, &mut silent);
        if self.has_further_ones {
            let further = silent.attempt(context, || context.further_periods());
            self.has_further_ones = further.is_err();
            result = result.and(further.and_then(|periods| {
                self.periods.extend(periods);
                self.condemn_known(context, &mut silent)
            }));
        }
        result
    }

    fn condemn_known(&mut self, context: &JobContext, silent: &mut SilentServers) -> Result<()> {
        let mut failure = None;
        self.periods.retain(|&period| {
            let result = silent.attempt(context, || context.pool(period).condemn(Spare::Never));
            result.map_err(|error| failure = Some(error)).is_err()
        });
        failure.map_or(Ok(()), Err)
    }
}
