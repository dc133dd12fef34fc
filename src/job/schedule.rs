//! Which of a job's pools the pipeline works on, and when it finds one low.

use super::Job;
use crate::error::{Error, Result};
use crate::period::{DateSpec, Period};

impl Job {
    pub(crate) fn low_water(&self) -> u64 {
        self.low_water.unwrap_or(self.size / 2).clamp(1, self.size)
    }

    /// The periods named, if the format has codes for them all.
    pub(crate) fn periods(&self, when: DateSpec, now: i64) -> Result<Vec<Period>> {
        let periods = when.periods(self.format.grain(), &self.zone, now)?;
        for period in &periods {
            self.format.space(*period)?;
        }
        Ok(periods)
    }

    /// The periods named that have not ended. There is at least one.
    pub(crate) fn open_periods(&self, when: DateSpec, now: i64) -> Result<Vec<Period>> {
        let mut periods = self.periods(when, now)?;
        let last = periods[periods.len() - 1];
        periods.retain(|period| !self.zone.has_ended(*period, now));
        if periods.is_empty() {
            return Err(
                Error::input(format!("{last} has ended in {}", self.zone.name()))
                    .hint(format!("It is {} there now.", self.period_at(now))),
            );
        }
        Ok(periods)
    }

    /// The one period that a command is to issue codes for.
    pub(crate) fn issuing_period(&self, when: Option<DateSpec>, now: i64) -> Result<Period> {
        match when {
            None => Ok(self.period_at(now)),
            Some(when) if when.is_range() => Err(Error::input("give one day here, not a range")),
            Some(when) => Ok(self.open_periods(when, now)?[0]),
        }
    }

    /// The periods that should be loaded: the current one first, then `ahead` days.
    pub(crate) fn horizon(&self, now: i64) -> Result<Vec<Period>> {
        self.format.space(self.period_at(now))?;
        let mut periods =
            DateSpec::through(self.ahead).periods(self.format.grain(), &self.zone, now)?;
        periods.retain(|period| {
            !self.zone.has_ended(*period, now) && self.format.space(*period).is_ok()
        });
        Ok(periods)
    }

    /// The periods that should be loaded, and those that ended in the last `delay` seconds.
    pub(crate) fn unclosed_periods(&self, now: i64, delay: i64) -> Vec<Period> {
        let mut periods: Vec<Period> = (now - delay..=now)
            .step_by(1800)
            .map(|instant| self.period_at(instant))
            .collect();
        periods.extend(self.horizon(now).unwrap_or_default());
        periods
    }
}
