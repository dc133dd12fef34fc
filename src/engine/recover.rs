//! `pool recover`: the deliberate way out of a lost, damaged or out-of-date archive.
//!
//! It finds again what it can of the lost codes. A ledger that still misses some is sealed, which
//! has no risk, unless a person accepts the odds of drawing one of them again.

use super::import::read::{self, Found};
use super::stale::set_aside_stale_lists;
use super::{JobContext, now};
use crate::engine::archive::{Archive, Kind, LARGEST_BATCH, Ledger, Loss, Origin, Salvage};
use crate::engine::draw::Taken;
use crate::engine::pools::evidence::Evidence;
use crate::engine::pools::marks::{Mark, Marks};
use crate::engine::pools::state::PoolCondition;
use crate::engine::pools::trail::Trail;
use crate::error::{Error, Result};
use crate::format::{Codes, Space};
use crate::period::Period;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// No ledger gets this far, so a mark with it stops every refill until the recovery has finished.
const UNREACHED: u64 = 999_999_999;

#[derive(Serialize)]
pub struct Plan {
    pub archive: String,
    pub creates_archive: bool,
    /// Redis will take this archive in place of the one it knew.
    pub adopts_archive: bool,
    pub ledgers: Vec<Repair>,
    #[serde(skip)]
    basis: Basis,
}

/// The facts that a plan rests on. It is carried out only if they still hold.
struct Basis {
    /// Remembers the evidence, in case Redis loses it while a person reads the plan.
    marks: Marks,
    evidence: Evidence,
    archive_id: Option<String>,
}

#[derive(Serialize)]
pub struct Repair {
    pub ledger: String,
    /// Its period is over for good, so nothing more is drawn from it anyway.
    pub ended: bool,
    /// Codes in its pools, which go on being issued.
    pub waiting: u64,
    /// Lost codes that were found in the lists, in whole batches or in the file of issued codes.
    pub found: u64,
    /// Those of them that only the file had.
    pub from_file: u64,
    #[serde(flatten)]
    pub loss: Loss,
    /// If drawing went on, one new code in this many would repeat a missing one.
    pub repeat_one_in: Option<f64>,
    /// The repeats to expect in a pool's worth of new codes.
    pub repeats_per_pool: f64,
    /// There is no way to go on selling from it but to take that risk, or the user has done all
    /// that can lower it.
    pub needs_decision: bool,
    #[serde(skip)]
    work: Work,
}

struct Work {
    space: Space,
    salvage: Option<(Ledger, Salvage)>,
    /// With the job and period that each lot was for.
    found: Vec<(String, Option<Period>, Codes)>,
    total: u64,
}

/// Works out what a recovery would do. It changes nothing, except that it sets stale lists aside.
pub fn plan(context: &JobContext, issued: Option<&Path>, column: Option<&str>) -> Result<Plan> {
    context.require_pooled("recover")?;
    set_aside_stale_lists(context)?;
    let (format, location) = (&context.job.format, context.location()?);
    let mut issued = issued
        .map(|file| read::read(context, file, column, false))
        .transpose()?
        .map(|read| read.ledgers);
    let remembering = context.marks.remembering();
    let evidence = remembering.evidence()?;
    let Evidence {
        archive: known_id,
        marks,
    } = evidence.clone();
    let archive = Archive::open(&location)?;
    let archive_id = archive.as_ref().map(|archive| archive.id.clone());
    let basis = Basis {
        marks: remembering,
        evidence,
        archive_id,
    };
    // Without its id, what is left of an archive can still be read.
    let readable = archive
        .clone()
        .map_or_else(|| Archive::remains(&location), |archive| Ok(Some(archive)))?;
    let mut names: BTreeSet<String> = marks.keys().cloned().collect();
    if let Some(archive) = &readable {
        archive.check_format(format)?;
        names.extend(archive.ledgers(format.name())?);
    }
    let current = format.space(context.job.period_at(now()))?.ledger;
    let all_lost = known_id.is_none() && names.is_empty();
    if all_lost {
        names.insert(current.clone());
    }
    names.extend(issued.iter().flat_map(BTreeMap::keys).cloned());
    let adopts_archive =
        known_id.is_some() && known_id.as_ref() != archive.as_ref().map(|archive| &archive.id);

    let mut ledgers = Vec::new();
    for space in names.iter().filter_map(|name| format.space_named(name)) {
        let unknown = all_lost.then(|| Mark {
            number: UNREACHED,
            digest: "unknown".into(),
            total: 0,
        });
        let mark = marks.get(&space.ledger).or(unknown.as_ref());
        let from_file = issued
            .as_mut()
            .and_then(|ledgers: &mut BTreeMap<String, Found>| ledgers.remove(&space.ledger));
        let ledger = readable
            .as_ref()
            .map(|archive| archive.ledger(format, &space));
        let foreign = adopts_archive && archive.is_some();
        if let Some(mut repair) = assess(context, space, ledger, mark, foreign, from_file)? {
            repair.needs_decision = repair.repeat_one_in.is_some()
                && (issued.is_some() || (repair.ledger == current && repair.waiting == 0));
            ledgers.push(repair);
        }
    }
    Ok(Plan {
        archive: location.to_string(),
        creates_archive: archive.is_none(),
        adopts_archive,
        ledgers,
        basis,
    })
}

fn assess(
    context: &JobContext,
    space: Space,
    ledger: Option<Ledger>,
    mark: Option<&Mark>,
    foreign: bool,
    from_file: Option<Found>,
) -> Result<Option<Repair>> {
    let job = &context.job;
    let ended = !job.format.recurs()
        && space
            .ledger
            .parse()
            .is_ok_and(|period| job.zone.has_ended(period, now()));
    let mut taken = Taken::new(space.clone());
    let mut work = Work {
        space,
        salvage: None,
        found: Vec::new(),
        total: 0,
    };
    let (mut missing, mut rows) = (mark.map_or(0, |mark| mark.total), 0);
    // Whether the mark is all there is to tell how many codes were drawn.
    let (mut by_mark, mut assumed) = (true, mark.is_some_and(|mark| mark.total == 0));
    if let Some(mut ledger) = ledger {
        let salvage = ledger.salvage(|codes| taken.take_all(codes))?;
        let agrees = ledger.verify_mark(mark).is_ok();
        let lacks_issued = from_file
            .iter()
            .flat_map(|found| found.codes.iter())
            .any(|code| !taken.has(code));
        if agrees && !salvage.is_needed() && !lacks_issued && (ended || !ledger.loss().sealed) {
            return Ok(None);
        }
        by_mark = !agrees;
        // Codes that neither side knows of show that both have lost count.
        assumed |= ledger.loss().assumed
            || (agrees && lacks_issued && !salvage.is_needed() && ledger.loss().missing == 0);
        rows = taken.count();
        // Only batches that led to the mark make up for what it counts.
        let forked =
            !agrees && (foreign || mark.is_some_and(|mark| mark.number <= ledger.last_number()));
        let digests: Vec<&str> = ledger.digests().collect();
        let shared = context
            .marks
            .trail(&work.space.ledger)?
            .shared_batches(&digests);
        let unmarked = ledger
            .headers()
            .enumerate()
            .filter(|(at, header)| {
                *at >= shared || matches!(header.origin.kind, Kind::Export { marked: false, .. })
            })
            .map(|(_, header)| if agrees { 0 } else { header.rows })
            .sum::<u64>();
        let counted = if forked { 0 } else { rows - unmarked };
        let covers_files = mark.is_some_and(|mark| mark.number >= salvage.last_number());
        let by_files = if covers_files {
            ledger.total()
        } else {
            salvage.total
        };
        missing = missing
            .saturating_sub(counted)
            .max(by_files.saturating_sub(rows));
        work.found.push((
            job.name.clone(),
            None,
            taken.take_free(salvage.codes.iter()),
        ));
        work.salvage = Some((ledger, salvage));
    }

    let mut waiting = 0;
    let on_ledger = |period| {
        job.format
            .space(period)
            .is_ok_and(|space| space.ledger == work.space.ledger)
    };
    for pool in context
        .marks
        .pools(None)?
        .into_iter()
        .filter(|pool| on_ledger(pool.period))
    {
        let state = context.redis.summary(&pool)?;
        waiting += state.waiting();
        // A Redis that has rolled back has an old mark too.
        assumed |= by_mark && state.verdict() == PoolCondition::Stale;
        let collect = |list: &mut Vec<u8>, _, code: Vec<u8>| {
            list.extend(
                Some(code)
                    .filter(|code| code.len() == work.space.width())
                    .unwrap_or_default(),
            );
        };
        let mut list = context.redis.scan(&pool, collect)?;
        list.extend(context.redis.scan_stale(&pool, collect)?);
        work.found.push((
            pool.job,
            Some(pool.period),
            taken.take_free(list.chunks_exact(work.space.width())),
        ));
    }
    let before_file = taken.count();
    if let Some(Found { period, codes, .. }) = from_file {
        work.found
            .push((job.name.clone(), period, taken.take_free(codes.iter())));
    }
    let found = work
        .found
        .iter()
        .map(|(.., codes)| codes.len() as u64)
        .sum::<u64>();
    let missing = missing
        .saturating_sub(found)
        .max(if assumed { job.size } else { 0 })
        .min(work.space.left(rows + found));
    work.total = rows + found + missing;
    let free = (work.space.capacity() - (rows + found) as f64).max(1.0);
    let at_risk = missing > 0 && !ended;
    Ok(Some(Repair {
        ledger: work.space.ledger.clone(),
        ended,
        waiting,
        found,
        from_file: taken.count() - before_file,
        loss: Loss {
            missing,
            assumed,
            sealed: missing > 0,
        },
        repeat_one_in: at_risk.then(|| (free / missing as f64).floor()),
        repeats_per_pool: if at_risk {
            job.size as f64 * missing as f64 / free
        } else {
            0.0
        },
        needs_decision: false,
        work,
    }))
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.ledgers.is_empty() && !self.creates_archive && !self.adopts_archive
    }

    /// Leaves the ledgers that miss codes open for drawing.
    pub fn accept_risk(&mut self) {
        self.ledgers
            .iter_mut()
            .filter(|repair| !repair.ended)
            .for_each(|repair| repair.loss.sealed = false);
    }

    /// If it is interrupted, refills stay refused and it can be run again.
    pub fn carry_out(&mut self, context: &JobContext) -> Result<()> {
        let mut blocked = self.block_refills(context)?;
        let archive = Archive::create(&context.location()?, true)?;
        archive.register(&context.job.format)?;
        let swap = |old: &Evidence, new: &Evidence| match context.marks.swap(old, new)? {
            true => Ok(()),
            false => Err(
                Error::unreachable("Redis lost or changed its marks during the recovery")
                    .hint("Run `pool recover` again."),
            ),
        };
        for Repair { work, loss, .. } in &mut self.ledgers {
            let name = &work.space.ledger;
            let mut ledger = match work.salvage.take() {
                Some((ledger, salvage)) => ledger.set_aside(&salvage).map(|()| ledger)?,
                None => archive.ledger(&context.job.format, &work.space),
            };
            let mut publish = |job: &str, period, bytes: &[u8], kind| {
                let mut codes = Codes::new(work.space.width());
                codes.push(bytes);
                ledger
                    .publish(
                        &Origin {
                            job: job.to_owned(),
                            period,
                            kind,
                        },
                        &codes,
                    )?
                    .map(drop)
                    .ok_or_else(|| {
                        Error::unreachable(format!(
                            "another process wrote to the ledger {name} meanwhile"
                        ))
                        .hint("Run `pool recover` again.")
                    })
            };
            // Each batch says how many are missing once it is in, so the total holds at every step.
            let mut to_come: u64 = work
                .found
                .iter()
                .map(|(.., codes)| codes.len() as u64)
                .sum();
            for (job, period, codes) in &work.found {
                for bytes in codes.bytes().chunks(LARGEST_BATCH * codes.width()) {
                    to_come -= (bytes.len() / codes.width()) as u64;
                    publish(
                        job,
                        *period,
                        bytes,
                        Kind::Recovered(Loss {
                            missing: loss.missing + to_come,
                            sealed: true,
                            ..*loss
                        }),
                    )?;
                }
            }
            publish(&context.job.name, None, &[], Kind::Recovered(*loss))?;
            context
                .marks
                .set_trail(name, &Trail::of(ledger.digests()))?;
            let repaired = ledger.mark().map(|mark| (name.clone(), mark));
            swap(
                &blocked,
                &Evidence {
                    archive: blocked.archive.clone(),
                    marks: repaired.into_iter().collect(),
                },
            )?;
        }
        blocked.marks.clear();
        swap(
            &blocked,
            &Evidence {
                archive: Some(archive.id),
                ..Evidence::default()
            },
        )
    }

    /// Stops refills of the ledgers to be repaired, unless the plan is out of date. Returns what
    /// Redis then holds for them.
    fn block_refills(&self, context: &JobContext) -> Result<Evidence> {
        let out_of_date = |cause: &str| {
            Error::refused(format!("the plan is out of date, so nothing was changed: {cause}")).hint(
                "Run `pool recover` again. If another host has the right archive, use that one instead.",
            )
        };
        let location = context.location()?;
        let archive_id = Archive::open(&location)?.map(|archive| archive.id);
        let remains = Archive::remains(&location)?;
        let mut same_archive = archive_id == self.basis.archive_id;
        for Repair { work, .. } in &self.ledgers {
            let ledger = remains
                .as_ref()
                .map(|archive| archive.ledger(&context.job.format, &work.space));
            let files = ledger
                .map(|ledger| ledger.files())
                .transpose()?
                .unwrap_or_default();
            same_archive &= files
                == work
                    .salvage
                    .as_ref()
                    .map_or(&[][..], |(_, salvage)| &salvage.files);
        }
        if !same_archive {
            return Err(out_of_date("the archive has changed since it was made"));
        }

        let planned_on = &self.basis.evidence;
        let mut blocked = Evidence {
            archive: planned_on.archive.clone(),
            ..Evidence::default()
        };
        for Repair { work, .. } in &self.ledgers {
            let mark = Mark {
                number: UNREACHED,
                digest: "recovering".into(),
                total: work.total,
            };
            blocked.marks.insert(work.space.ledger.clone(), mark);
        }
        // Any new mark shows that the archive to be replaced is still in use.
        let in_use = self.basis.marks.evidence()? != *planned_on && self.adopts_archive;
        if in_use || !context.marks.swap(planned_on, &blocked)? {
            return Err(out_of_date(
                "another process has drawn or recorded codes since it was made",
            ));
        }
        Ok(blocked)
    }

    /// An error if the shop still cannot sell.
    pub fn verdict(&self) -> Result<()> {
        match self
            .ledgers
            .iter()
            .find(|repair| repair.loss.sealed && repair.needs_decision && repair.waiting == 0)
        {
            Some(repair) => Err(Error::empty(format!(
                "the ledger {} is sealed, and none of its codes are waiting",
                repair.ledger
            ))
            .hint(
                "To sell in its period, use a job of another format, or run `pool recover --accept-risk`.",
            )),
            None => Ok(()),
        }
    }
}
