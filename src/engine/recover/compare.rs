//! Which of a ledger's batches Redis was told of.

use super::Remains;
use super::assess::{LedgerFacts, RedisKnows};
use crate::engine::archive::{Batch, Ledger};
use crate::engine::draw::Taken;
use crate::engine::model::{Attempt, Kind, Mark, Trail};
use std::cmp::Ordering;

/// That of a batch of a broken tail, which no chain of digests ties to the mark.
#[derive(PartialEq, Eq)]
pub enum Standing {
    /// Nothing shows that the mark has not counted it.
    Marked,
    BeyondMark,
    /// Redis was told of another batch with its number.
    Forked,
}

pub fn standing_of(batch: &Batch, redis: &RedisKnows, trail: &Trail) -> Standing {
    let own = batch.header.number;
    match redis {
        RedisKnows::Mark(Mark::Batch { number, digest, .. }) => match own.cmp(number) {
            Ordering::Greater => Standing::BeyondMark,
            Ordering::Equal if batch.digest != *digest => Standing::Forked,
            Ordering::Less if !trail.leads_to(*number, digest) => Standing::Marked,
            Ordering::Less if trail.has_another(own, &batch.digest) => Standing::Forked,
            _ => Standing::Marked,
        },
        // A batch that was on its way may have landed since that recovery counted.
        RedisKnows::Mark(Mark::Recovering { attempt, .. }) => match attempt {
            Some(attempt) if Some(own) > attempt.last_salvaged => Standing::BeyondMark,
            _ if trail.has_another(own, &batch.digest) => Standing::Forked,
            _ => Standing::Marked,
        },
        RedisKnows::NoMark | RedisKnows::BothLost => Standing::BeyondMark,
    }
}

pub fn facts_of(
    remains: &Remains,
    redis: &RedisKnows,
    trail: &Trail,
    known: &Taken,
) -> LedgerFacts {
    let ledger = &remains.ledger;
    let agrees_with_redis = match redis {
        RedisKnows::Mark(mark) => ledger.verify_mark(Some(mark)).is_ok(),
        RedisKnows::NoMark => true,
        RedisKnows::BothLost => false,
    };
    let resumed_at = match redis {
        RedisKnows::Mark(Mark::Recovering {
            attempt: Some(attempt),
            ..
        }) => batches_counted_by(attempt, ledger),
        _ => None,
    };
    let unmarked_codes = match resumed_at {
        // What that recovery went on to append was in its count too.
        Some(counted) => {
            let later = ledger.headers().skip(counted);
            let others = later.filter(|header| !matches!(header.origin.kind, Kind::Recovered(_)));
            others.map(|header| header.rows).sum()
        }
        None if agrees_with_redis => 0,
        None => codes_off_the_trail(ledger, trail),
    };
    let is_forked = |batch| standing_of(batch, redis, trail) == Standing::Forked;
    let broken_tail = remains.salvage.broken_tail;
    let has_moved_batch = broken_tail.is_some_and(|tail| tail.has_moved_batch);
    LedgerFacts {
        batches: ledger.batch_count(),
        codes: known.count(),
        agrees_with_redis,
        unmarked_codes,
        is_half_recovered: resumed_at.is_some(),
        earlier_loss: ledger.loss(),
        broken_tail,
        tail_is_forked: has_moved_batch || remains.salvage.readable.iter().any(is_forked),
    }
}

/// The codes of the batches that Redis was never told of.
fn codes_off_the_trail(ledger: &Ledger, trail: &Trail) -> u64 {
    let shared = trail.shared_batches(&ledger.digests().collect::<Vec<_>>());
    let mut codes = 0;
    for (position, header) in ledger.headers().enumerate() {
        let without_redis = matches!(header.origin.kind, Kind::Export { marked: false, .. });
        if position >= shared || without_redis {
            codes += header.rows;
        }
    }
    codes
}

/// How many batches the ledger had when a recovery began, or `None` if that was of another ledger.
fn batches_counted_by(attempt: &Attempt, ledger: &Ledger) -> Option<usize> {
    match &attempt.base {
        Some(base) => Some(ledger.digests().position(|digest| digest == base)? + 1),
        // It began with nothing, so it wrote the first batch itself.
        None => {
            let first = ledger.headers().next()?;
            matches!(first.origin.kind, Kind::Recovered(_)).then_some(0)
        }
    }
}
