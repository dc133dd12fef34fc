//! Looking codes up in the archive and in Redis.

use super::About;
use super::conclude::{Lookup, conclude};
use crate::engine::JobContext;
use crate::engine::archive::{Archive, Header, Ledger};
use crate::engine::history::History;
use crate::engine::model::{CodeState, Kind};
use crate::engine::pools::{IssuedOnDemand, Marks};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, Space};
use hashbrown::{HashMap, HashSet};
use std::collections::BTreeMap;

/// Codes to look for, by the name of their ledger.
pub struct Wanted(pub BTreeMap<String, WantedInLedger>);

pub struct WantedInLedger {
    space: Space,
    pub codes: HashSet<Vec<u8>>,
}

impl Wanted {
    /// Those of the texts that are codes of the format.
    pub fn new<'a>(format: &Format, typed: impl Iterator<Item = &'a String>) -> Self {
        let mut ledgers = BTreeMap::new();
        for (code, space) in typed.filter_map(|typed| format.parse(typed).ok()) {
            let codes = HashSet::new();
            let wanted = ledgers.entry(space.ledger.clone());
            let wanted = wanted.or_insert(WantedInLedger { space, codes });
            wanted.codes.insert(code.as_str().into());
        }
        Self(ledgers)
    }
}

pub struct Inspector<'a> {
    context: &'a JobContext,
    /// Absent for a job that issues on demand, or that has never been refilled.
    pub archive: Option<Archive>,
    redis_is_away: bool,
}

impl<'a> Inspector<'a> {
    pub fn new(context: &'a JobContext) -> Result<Self> {
        let mut inspector = Self {
            context,
            archive: None,
            redis_is_away: false,
        };
        if context.job.is_on_demand() {
            return Ok(inspector);
        }
        let current = context.pool(context.current_period());
        match context.marks.archive_id().and_then(|_| current.summary()) {
            Ok(summary) => context.warn_about(&current, &summary),
            Err(error) => inspector.do_without_redis(error)?,
        }
        let marks = (!inspector.redis_is_away).then_some(&context.marks);
        inspector.archive = context.archive_checked_by(marks)?;
        Ok(inspector)
    }

    /// The job's own format, and then the others of its archive.
    pub fn formats(&self) -> Result<Vec<Format>> {
        let own = &self.context.job.format;
        let mut formats = match &self.archive {
            Some(archive) => archive.contents.formats()?,
            None => Vec::new(),
        };
        formats.retain(|format| format.name() != own.name());
        formats.insert(0, own.clone());
        Ok(formats)
    }

    /// What is known of those wanted codes that are, or may be, ours.
    pub fn find(&mut self, format: &Format, wanted: &Wanted) -> Result<HashMap<String, About>> {
        let mut found = HashMap::new();
        for wanted in wanted.0.values() {
            let lookups = match &self.archive {
                Some(archive) => {
                    let ledger = archive.contents.ledger(format, &wanted.space);
                    self.look_in_ledger(format, ledger, wanted)?
                }
                None if self.context.job.is_on_demand() => self.look_in_redis(format, wanted)?,
                None => Vec::new(),
            };
            let period = wanted.space.ledger.parse().ok();
            for (code, lookup) in lookups {
                found.extend(conclude(lookup, period).map(|about| (code, about)));
            }
        }
        Ok(found)
    }

    fn look_in_ledger(
        &mut self,
        format: &Format,
        mut ledger: Ledger,
        wanted: &WantedInLedger,
    ) -> Result<Vec<(String, Lookup)>> {
        let marks = Marks::new(&self.context.redis, format.name());
        let witness = (!self.redis_is_away).then(|| marks.read(&wanted.space.ledger));
        let mark = witness.and_then(|witness| witness.ok()?.mark);

        let mut in_batches = HashMap::new();
        self.history_of(&ledger)?.find(
            &mut ledger,
            |code| wanted.codes.contains(code),
            |header, code, state| _ = in_batches.insert(code.to_vec(), about(header, state)),
        )?;
        let imported_later: HashSet<String> = ledger.overlaps()?.into_iter().collect();
        let ledger_has_lost_codes =
            ledger.verify_mark(mark.as_ref()).is_err() || ledger.loss().missing > 0;

        let lookups = wanted.codes.iter().map(|code| {
            let text = String::from_utf8_lossy(code).into_owned();
            let also_imported = imported_later.contains(&text);
            match in_batches.remove(code) {
                Some(about) => (
                    text,
                    Lookup::InBatch {
                        about,
                        also_imported,
                    },
                ),
                None => (
                    text,
                    Lookup::NotInLedger {
                        ledger_has_lost_codes,
                    },
                ),
            }
        });
        Ok(lookups.collect())
    }

    fn look_in_redis(
        &self,
        format: &Format,
        wanted: &WantedInLedger,
    ) -> Result<Vec<(String, Lookup)>> {
        let issued = IssuedOnDemand::new(&self.context.redis, format.name(), &wanted.space.ledger);
        let period_has_any = issued.count()? > 0;
        let lookups = wanted.codes.iter().map(|code| {
            let code = String::from_utf8_lossy(code).into_owned();
            Ok(match issued.contains(&code)? {
                true => (code, Lookup::IssuedOnDemand),
                false => (code, Lookup::NotIssuedOnDemand { period_has_any }),
            })
        });
        lookups.collect()
    }

    fn history_of(&mut self, ledger: &Ledger) -> Result<History> {
        if !self.redis_is_away {
            match History::read(ledger, self.context) {
                Ok(history) => return Ok(history),
                Err(error) => self.do_without_redis(error)?,
            }
        }
        History::read_without_redis(ledger)
    }

    /// The archive alone can tell whether a code is ours, so an outage is only a warning.
    fn do_without_redis(&mut self, error: Error) -> Result<()> {
        if error.kind() != ErrorKind::Unreachable {
            return Err(error);
        }
        self.redis_is_away = true;
        let message = error.to_string();
        let fact = message.lines().next().unwrap_or_default();
        self.context.console.warn(&format!(
            "{fact}\n  Going by the archive alone, where the codes of open pools are uncertain."
        ));
        Ok(())
    }
}

fn about(header: &Header, state: CodeState) -> About {
    let label = match &header.origin.kind {
        Kind::Export { label, .. } => Some(label.clone()),
        _ => None,
    };
    About {
        period: header.origin.period,
        state,
        job: Some(header.origin.job.clone()),
        batch: Some(header.number),
        label,
        fault: None,
    }
}
