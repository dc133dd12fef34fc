//! Which of a ledger's batches Redis was told of.

use super::Remains;
use super::assess::LedgerFacts;
use crate::engine::archive::{Batch, Ledger};
use crate::engine::draw::Taken;
use crate::engine::model::{Attempt, Kind, Mark, Trail, short_digest};
use std::collections::BTreeMap;

/// That of a batch of a broken tail, which the ledger's sound beginning does not lead to.
#[derive(PartialEq, Eq)]
pub enum Standing {
    /// Nothing shows that the mark has not counted it.
    Marked,
    BeyondMark,
    /// Redis was told of another batch with its number, or of fewer codes than it states.
    Forked,
}

/// One for each of `batches`, which are in the order of their files.
pub fn standings_of(batches: &[Batch], mark: Option<&Mark>, trail: &Trail) -> Vec<Standing> {
    let Some(mark) = mark else {
        return batches.iter().map(|_| Standing::BeyondMark).collect();
    };
    let chain = chain_back_from(mark, batches);
    let standing = |batch: &Batch| {
        let on_chain = chain.get(&batch.header.number).copied();
        standing_of(batch, mark, on_chain, trail)
    };
    batches.iter().map(standing).collect()
}

/// `on_chain` is the digest that the mark vouches for under the batch's number.
fn standing_of(batch: &Batch, mark: &Mark, on_chain: Option<&str>, trail: &Trail) -> Standing {
    let (own_number, digest) = (batch.header.number, batch.digest.as_str());
    if on_chain == Some(digest) {
        return Standing::Marked;
    }
    let states_too_many = batch.header.recorded_total > mark.total();
    match mark {
        Mark::Recovering {
            attempt: Some(attempt),
            ..
        } => {
            let was_salvaged = attempt.salvaged.contains(short_digest(digest));
            match was_salvaged || trail.has(own_number, digest) {
                true => Standing::Marked,
                false => Standing::BeyondMark,
            }
        }
        Mark::Batch { number, .. } if own_number > *number => Standing::BeyondMark,
        _ if on_chain.is_some() || states_too_many => Standing::Forked,
        // The trail comes last, as it may be older than the mark, or lost.
        _ if trail.has_another(own_number, digest) => Standing::Forked,
        _ => Standing::Marked,
    }
}

/// The digests that the mark vouches for, by number. Each batch names the one before it, so these
/// reach back to the first that is not among `batches`.
fn chain_back_from<'a>(mark: &'a Mark, batches: &'a [Batch]) -> BTreeMap<u64, &'a str> {
    let end = match mark {
        Mark::Batch { number, digest, .. } => Some((*number, digest.as_str())),
        // It is in the tail if a batch before it has been damaged since that recovery counted.
        Mark::Recovering { attempt, .. } => {
            let base = attempt.as_ref().and_then(|attempt| attempt.base.as_ref());
            let batch = batches.iter().find(|batch| Some(&batch.digest) == base);
            batch.map(|batch| (batch.header.number, batch.digest.as_str()))
        }
    };
    let mut chain = BTreeMap::from_iter(end);
    for Batch { header, digest, .. } in batches.iter().rev() {
        if chain.get(&header.number) == Some(&digest.as_str())
            && let Some(previous) = &header.previous
        {
            chain.insert(header.number.saturating_sub(1), previous);
        }
    }
    chain
}

pub fn facts_of(
    remains: &Remains,
    mark: Option<&Mark>,
    trail: &Trail,
    known: &Taken,
) -> LedgerFacts {
    let ledger = &remains.ledger;
    let agrees_with_redis = mark.is_none() || ledger.verify_mark(mark).is_ok();
    let resumed_at = match mark {
        Some(Mark::Recovering {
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
        None => uncounted_codes(remains, mark, trail),
    };
    let standings = standings_of(&remains.salvage.readable, mark, trail);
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
        tail_is_forked: has_moved_batch || standings.contains(&Standing::Forked),
    }
}

/// The codes of the sound beginning's batches that Redis was never told of.
fn uncounted_codes(remains: &Remains, mark: Option<&Mark>, trail: &Trail) -> u64 {
    let ledger = &remains.ledger;
    let digests = Vec::from_iter(ledger.digests());
    let shared = match mark {
        Some(mark) if mark_disowns(remains, mark) => trail.proven_batches(&digests),
        _ => trail.shared_batches(&digests),
    };
    let mut codes = 0;
    for (position, header) in ledger.headers().enumerate() {
        let without_redis = matches!(header.origin.kind, Kind::Export { marked: false, .. });
        if position >= shared || without_redis {
            codes += header.rows;
        }
    }
    codes
}

/// Whether the mark shows, with no help from a trail, that it was not made from this sound beginning.
fn mark_disowns(Remains { ledger, salvage }: &Remains, mark: &Mark) -> bool {
    let began_with_nothing = match mark {
        Mark::Recovering { attempt, .. } => attempt.as_ref().is_some_and(|it| it.base.is_none()),
        Mark::Batch { .. } => false,
    };
    // No batch can follow a late one, so more than one is a backup that has been restored.
    if began_with_nothing && ledger.batch_count() == 1 {
        return true;
    }
    let chain = chain_back_from(mark, &salvage.readable);
    let marked_end = chain.get(&ledger.batch_count()).copied();
    marked_end.is_some_and(|end| ledger.digests().last() != Some(end))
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
