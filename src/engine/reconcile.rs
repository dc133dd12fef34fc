//! Comparing the orders' codes with what was issued, and settling the codes that were uncertain.

use super::JobContext;
use super::archive::{Archive, Header};
use super::console::Progress;
use super::draw::{Known, Taken};
use super::history::{Fate, History};
use super::model::{Amendment, CodeState, Selection, text_of};
use super::stale::set_aside_stale_lists;
use super::tabular::{Found, Source, Surplus};
use super::withdraw::refuse_if_waiting_elsewhere;
use crate::error::{Error, Result};
use crate::period::Period;
use crate::text::commas;
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

#[derive(Default, Serialize)]
pub struct Report {
    pub periods: Vec<Counts>,
    pub skipped_rows: u64,
    pub on_two_orders: Vec<String>,
    /// On an order, and yet in a list.
    pub still_waiting: Vec<String>,
    /// On an order, and yet known never to have been issued.
    pub counted_as_burned: Vec<String>,
    /// On an order, and revoked.
    pub revoked: Vec<String>,
}

/// Of every job that has the format.
#[derive(Default, Serialize)]
pub struct Counts {
    /// Absent for codes that are not ours, and whose date recurs.
    pub period: Option<Period>,
    /// Rows of the file.
    pub orders: u64,
    /// Codes that were uncertain, and are now recorded as issued.
    pub confirmed: u64,
    /// Popped, and on no order.
    pub without_order: u64,
    /// Perhaps popped, and on no order.
    pub uncertain: u64,
    pub not_ours: u64,
    /// Revoked, and on an order.
    pub revoked: u64,
}

pub fn reconcile(context: &JobContext, source: Source<'_>) -> Result<Report> {
    context.require_pooled("reconcile")?;
    // The file is read before Redis is, so each of its codes was popped by then.
    let read = context.read_codes(source, Surplus::Harmful)?;
    set_aside_stale_lists(context)?;
    let archive = context
        .archive()?
        .ok_or_else(|| Error::input("there is no archive yet, so no code has been issued"))?;
    let mut reconciler = Reconciler {
        context,
        archive,
        periods: BTreeMap::new(),
        report: Report {
            skipped_rows: read.bad_rows,
            ..Report::default()
        },
    };
    let total = read.ledgers.len() as u64;
    for (done, found) in (1..).zip(read.ledgers.into_values()) {
        reconciler.add_ledger(&found)?;
        context
            .console
            .progress("comparing ledgers", Progress::Part { done, total });
    }
    let Reconciler {
        periods,
        mut report,
        ..
    } = reconciler;
    report.periods.extend(
        periods
            .into_iter()
            .map(|(period, counts)| Counts { period, ..counts }),
    );
    Ok(report)
}

struct Reconciler<'a> {
    context: &'a JobContext,
    archive: Archive,
    periods: BTreeMap<Option<Period>, Counts>,
    report: Report,
}

impl Reconciler<'_> {
    fn add_ledger(&mut self, found: &Found) -> Result<()> {
        let (ordered, repeats) = count_orders(found)?;
        let context = self.context;
        let mut ledger = self
            .archive
            .contents
            .ledger(&context.job.format, &found.space);
        let mark = context.marks.read(&found.space.ledger)?.mark;
        let history = History::read(&ledger, ledger.read_headers()?, context)?;
        let overlaps = ledger.overlaps()?;
        refuse_if_waiting_elsewhere(context, history.untraced_pools())?;
        let waiting = match history.has_been_recovered() {
            true => waiting_in_lists(context, &ordered)?,
            false => HashSet::new(),
        };

        let mut confirmed = Selection::default();
        let (mut our_codes, mut our_orders) = (0, 0);
        let note = |header: &Header, fate: Fate<'_>| {
            let counts = self.periods.entry(header.origin.period).or_default();
            let state = fate.state_given(header, &overlaps);
            if !ordered.has(fate.code) {
                counts.without_order += u64::from(state == CodeState::Issued);
                counts.uncertain += u64::from(state == CodeState::Uncertain);
                return;
            }
            let orders = 1 + repeats.get(fate.code).unwrap_or(&0);
            (our_codes, our_orders) = (our_codes + 1, our_orders + orders);
            counts.orders += orders;
            if fate.is_revoked {
                counts.revoked += 1;
                self.report.revoked.push(text_of(fate.code));
            }
            match state {
                _ if waiting.contains(fate.code) => {
                    self.report.still_waiting.push(text_of(fate.code))
                }
                CodeState::Uncertain => {
                    confirmed.add(&header.id, fate.row..fate.row + 1);
                    counts.confirmed += 1;
                }
                CodeState::Waiting => self.report.still_waiting.push(text_of(fate.code)),
                CodeState::Burned => self.report.counted_as_burned.push(text_of(fate.code)),
                _ => {}
            }
        };
        history.find(&mut ledger, |_| true, note)?;
        if !confirmed.is_empty() {
            ledger.amend(&Amendment::Ordered(confirmed))?;
        }

        self.report
            .on_two_orders
            .extend(repeats.into_keys().map(text_of));
        let not_ours = ordered.count() - our_codes;
        if not_ours > 0 {
            let counts = self.periods.entry(found.period).or_default();
            counts.not_ours += not_ours;
            counts.orders += found.codes.len() as u64 - our_orders;
            if ledger.verify_mark(mark.as_ref()).is_err() || ledger.loss().missing > 0 {
                context.console.insist(&format!(
                    "the archive has lost codes of {}, so some that count as not ours may be",
                    ledger.folder
                ));
            }
        }
        Ok(())
    }
}

/// Those of the codes that are in a list that may be popped.
fn waiting_in_lists(context: &JobContext, codes: &Taken) -> Result<HashSet<Vec<u8>>> {
    let mut waiting = HashSet::new();
    for pool in context.open_pools_of(&codes.space)? {
        waiting.extend(pool.scan(|found: &mut Vec<_>, entry| {
            found.extend(Some(entry.code).filter(|code| codes.has(code)))
        })?);
    }
    Ok(waiting)
}

/// The codes that are on orders, and on how many more than one those are that repeat.
fn count_orders(found: &Found) -> Result<(Taken, BTreeMap<&[u8], u64>)> {
    let mut ordered = Taken::new(found.space.clone());
    ordered.make_room(found.codes.len() as u64)?;
    let mut repeats = BTreeMap::new();
    for code in found.codes.iter().filter(|code| !ordered.take(code)) {
        *repeats.entry(code).or_default() += 1;
    }
    Ok((ordered, repeats))
}

impl Report {
    /// An error if a customer has a code that they should not have.
    pub fn to_result(&self) -> Result<()> {
        let troubles = [
            (
                &self.on_two_orders,
                "are on two orders or more",
                "Give all but one of the orders a new code, and add a unique index.",
            ),
            (
                &self.still_waiting,
                "are on orders and still waiting",
                "They would be issued again: `pool import` them, and find out where they came from.",
            ),
            (
                &self.counted_as_burned,
                "are on orders but were never issued",
                "They were guessed or have leaked: see docs/operations.md#after-a-leak.",
            ),
        ];
        let found = troubles.into_iter().filter(|(codes, ..)| !codes.is_empty());
        let describe = |(codes, fact, remedy): (&Vec<String>, _, _)| {
            format!("{} code(s) {fact}\n  {remedy}", commas(codes.len() as u64))
        };
        let messages: Vec<_> = found.map(describe).collect();
        match messages.is_empty() {
            true => Ok(()),
            false => Err(Error::refused(messages.join("\n  "))),
        }
    }
}
