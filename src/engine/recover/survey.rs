//! Gathering the facts for a recovery's plan.

use super::assess::{Assessment, Facts, assess, both_went_back, is_sound};
use super::compare::{Standing, facts_of, standings_of};
use super::{Basis, Material, Plan, Remains, Repair};
use crate::engine::JobContext;
use crate::engine::archive::{Archive, Contents};
use crate::engine::claim::FoundCodes;
use crate::engine::draw::{Known, Taken};
use crate::engine::model::{Codes, Evidence};
use crate::engine::pools::{Entry, Memory, PoolCondition};
use crate::engine::stale::set_aside_stale_lists;
use crate::engine::tabular::{Found as CodesOfLedger, Source, Surplus};
use crate::error::Result;
use crate::format::{Format, Space};
use std::collections::{BTreeMap, BTreeSet};

/// Works out what a recovery would do. It changes nothing, except that it sets stale lists aside and
/// puts back marks that Redis loses meanwhile.
///
/// `issued` is a file of the codes that went out.
pub fn plan(context: &JobContext, issued: Option<Source<'_>>) -> Result<Plan> {
    context.require_pooled("recover")?;
    set_aside_stale_lists(context)?;
    let format = &context.job.format;
    let location = context.archive_location()?;
    let mut file = match issued {
        Some(source) => context.read_codes(source, Surplus::Harmless)?.ledgers,
        None => BTreeMap::new(),
    };

    // The marks are read before the archive, so the right archive is never behind them.
    let marks = context.marks.remembering(Memory::default());
    let evidence = marks.restore_and_read_all()?;
    let archive_id = Archive::open(&location)?.map(|archive| archive.id);
    let contents = Contents::open(&location)?;

    let mut names: BTreeSet<String> = evidence.marks.keys().cloned().collect();
    // If neither side has a trace of the format, that the user runs a recovery says that both were lost.
    let mut all_is_lost = evidence.archive_id.is_none() && names.is_empty();
    if let Some(contents) = &contents {
        contents.check_format(format)?;
        let folders = contents.ledger_names(format.name())?;
        let has_id = archive_id.is_some();
        all_is_lost = all_is_lost && !any_has_survived(contents, format, &folders, has_id)?;
        names.extend(folders);
    }
    names.extend(file.keys().cloned());

    let adopts_archive = evidence.archive_id.is_some() && evidence.archive_id != archive_id;
    let survey = Survey {
        context,
        evidence: &evidence,
        contents,
        is_foreign: adopts_archive && archive_id.is_some(),
    };
    // The current ledger comes last, as the others may show that it has lost codes without a trace.
    let current = format.space(context.current_period())?;
    let current_is_known = names.remove(&current.ledger);
    let mut ledgers = Vec::new();
    for space in names.iter().filter_map(|name| format.space_named(name)) {
        let in_file = file.remove(&space.ledger);
        ledgers.extend(survey.repair_for(space, in_file, false)?);
    }
    // Its own pool can't vouch for it: that may be on another shard, or filled from an old backup.
    let both_lost_data = all_is_lost || ledgers.iter().any(|it| it.material.both_went_back);
    if current_is_known || both_lost_data {
        let in_file = file.remove(&current.ledger);
        ledgers.extend(survey.repair_for(current.clone(), in_file, both_lost_data)?);
        ledgers.sort_by(|one, other| one.ledger.cmp(&other.ledger));
    }
    for repair in &mut ledgers {
        let stops_sales = repair.ledger == current.ledger && repair.waiting == 0;
        let has_risk = repair.repeat_one_in.is_some();
        repair.needs_decision = has_risk && (issued.is_some() || stops_sales);
    }
    Ok(Plan {
        archive: location.to_string(),
        creates_archive: archive_id.is_none(),
        adopts_archive,
        ledgers,
        basis: Basis {
            marks,
            evidence,
            archive_id,
            current_ledger: current.ledger,
        },
    })
}

/// Whether any of the ledgers is more than a folder that a cleaner of old files has left behind, or
/// the work of a recovery that ended before it gave the archive an id.
fn any_has_survived(
    contents: &Contents,
    format: &Format,
    ledgers: &[String],
    has_id: bool,
) -> Result<bool> {
    for space in ledgers.iter().filter_map(|name| format.space_named(name)) {
        let ledger = contents.ledger(format, &space);
        if !ledger.files()?.is_empty() && (has_id || !ledger.was_begun_by_a_recovery()?) {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Survey<'a> {
    context: &'a JobContext,
    evidence: &'a Evidence,
    contents: Option<Contents>,
    is_foreign: bool,
}

/// What a ledger's open pools hold.
#[derive(Default)]
struct Lists {
    waiting: u64,
    any_is_stale: bool,
    found: Vec<FoundCodes>,
}

impl Survey<'_> {
    /// `None` if the ledger is sound.
    fn repair_for(
        &self,
        space: Space,
        in_file: Option<CodesOfLedger>,
        both_lost_data: bool,
    ) -> Result<Option<Repair>> {
        let job = &self.context.job;
        let ended = self.has_ended(&space);
        let mark = self.evidence.marks.get(&space.ledger);
        // Every code that is accounted for so far. Each source adds only what this lacks.
        let mut known = Taken::new(space.clone());
        let remains = self.read_remains(&space, &mut known)?;
        let trail = self.evidence.trail(&space.ledger);
        let ledger = remains
            .as_ref()
            .map(|remains| facts_of(remains, mark, &trail, &known));
        let codes_in_file = in_file.iter().flat_map(|file| file.codes.iter());
        let set_aside = remains.iter().flat_map(|it| it.salvage.set_aside.iter());
        let has_unknown_codes = codes_in_file
            .chain(set_aside)
            .any(|code| known.is_free(code));
        let looks_sound = ledger
            .as_ref()
            .is_some_and(|ledger| is_sound(ledger, has_unknown_codes, ended));
        if looks_sound && !both_lost_data {
            return Ok(None);
        }

        let (mut found, mut found_unmarked) = (Vec::new(), 0);
        if let Some(Remains { salvage, .. }) = &remains {
            let mut codes = known.take_free(salvage.set_aside.iter());
            // A recovery that finished has recorded all that it had read of these.
            if ledger.as_ref().is_some_and(|it| it.agrees_with_redis) {
                found_unmarked += codes.len() as u64;
            }
            let standings = standings_of(&salvage.readable, mark, &trail);
            for (batch, standing) in salvage.readable.iter().zip(standings) {
                let unknown = known.take_free(batch.codes.iter());
                if standing != Standing::Marked {
                    found_unmarked += unknown.len() as u64;
                }
                codes.push(unknown.bytes());
            }
            found.push(FoundCodes {
                job: job.name.clone(),
                period: None,
                codes,
            });
        }
        let lists = self.read_lists(&space, &mut known)?;
        found.extend(lists.found);
        let known_without_file = known.count();
        if let Some(file) = in_file {
            found.push(FoundCodes {
                job: job.name.clone(),
                period: file.period,
                codes: known.take_free(file.codes.iter()),
            });
        }
        let from_file = known.count() - known_without_file;

        let facts = Facts {
            mark: mark.cloned(),
            mark_has_guess: trail.assumed,
            ledger,
            is_foreign: self.is_foreign,
            has_unknown_codes,
            has_stale_pool: lists.any_is_stale,
            both_lost_data,
            found: found.iter().map(|lot| lot.codes.len() as u64).sum(),
            from_file,
            found_unmarked,
            pool_size: job.size,
            space_size: space.left(0),
        };
        let Assessment {
            loss,
            recorded,
            surplus,
        } = assess(&facts);
        // New codes would be drawn from all that pass the filters and are not known. The missing are
        // among those.
        let share = job.filters.share_passed(&space, |code| known.is_free(code));
        let drawable = (space.room(recorded) * share).round().max(1.0);
        let at_risk = (loss.missing > 0 && !ended).then_some(drawable.min(loss.missing as f64));
        let next_pool = drawable.min(job.size as f64);
        Ok(Some(Repair {
            ledger: space.ledger.clone(),
            ended,
            waiting: lists.waiting,
            found: facts.found,
            from_file,
            surplus,
            loss,
            repeat_one_in: at_risk.map(|missing| (drawable / missing).floor()),
            repeats_per_pool: at_risk.map_or(0.0, |missing| next_pool * missing / drawable),
            needs_decision: false,
            material: Material {
                space,
                remains,
                found,
                total: recorded + loss.missing,
                both_went_back: both_went_back(&facts),
            },
        }))
    }

    /// A ledger whose date recurs never ends.
    fn has_ended(&self, space: &Space) -> bool {
        let (job, now) = (&self.context.job, self.context.clock.now());
        let period = space.ledger.parse().ok().filter(|_| !job.format.recurs());
        period.is_some_and(|period| job.zone.has_ended(period, now))
    }

    /// Puts the codes of the ledger's sound beginning into `known`.
    fn read_remains(&self, space: &Space, known: &mut Taken) -> Result<Option<Remains>> {
        let Some(contents) = &self.contents else {
            return Ok(None);
        };
        let mut ledger = contents.ledger(&self.context.job.format, space);
        let salvage = ledger.salvage(|codes| known.learn(codes))?;
        Ok(Some(Remains { ledger, salvage }))
    }

    /// Finds the codes that `known` lacks in the ledger's lists, stale ones included.
    fn read_lists(&self, space: &Space, known: &mut Taken) -> Result<Lists> {
        let mut lists = Lists::default();
        for pool in self.context.open_pools_of(space)? {
            let summary = pool.summary()?;
            lists.waiting += summary.waiting();
            lists.any_is_stale |= summary.condition == PoolCondition::Stale;

            let collect = |bytes: &mut Vec<u8>, entry: Entry| {
                if entry.code.len() == space.width() {
                    bytes.extend(entry.code);
                }
            };
            let mut codes = Codes::new(space.width());
            codes.push(&pool.scan(collect)?);
            codes.push(&pool.scan_stale(collect)?);
            lists.found.push(FoundCodes {
                period: Some(pool.period()),
                job: pool.keys.job,
                codes: known.take_free(codes.iter()),
            });
        }
        Ok(lists)
    }
}
