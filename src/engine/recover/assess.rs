//! How many of a ledger's codes are missing. Nothing here does I/O.
//!
//! Redis's mark and the ledger's own files each give a count of the codes ever drawn. The larger
//! shortfall is believed, since a count that is too high only makes the stated odds too gloomy.

use crate::engine::archive::BrokenTail;
use crate::engine::model::{Loss, Mark};

/// What is known of one ledger.
#[derive(Clone)]
pub struct Facts {
    /// What Redis has.
    pub mark: Option<Mark>,
    /// The mark's total includes an earlier recovery's guess.
    pub mark_has_guess: bool,
    /// Absent if the archive's folder is gone.
    pub ledger: Option<LedgerFacts>,
    /// The archive has another id than the one that Redis was filled from.
    pub is_foreign: bool,
    /// The user's file, or a batch that was set aside, has codes that the ledger's sound beginning lacks.
    pub has_unknown_codes: bool,
    /// One of the ledger's pools is stale, so Redis has rolled back, and its mark may be old.
    pub has_stale_pool: bool,
    /// The rest of the format shows that Redis and the archive both lost data, and this ledger is in
    /// use. That they agree on it then proves nothing.
    pub both_lost_data: bool,
    /// Codes found again that the ledger's sound beginning lacks.
    pub found: u64,
    /// Those of them that only the user's file has.
    pub from_file: u64,
    /// Those of them that are from batches which the mark never counted.
    pub found_unmarked: u64,
    /// The job's size, which is the guess at a loss that nothing has counted.
    pub pool_size: u64,
    /// The codes in the ledger's space, or `u64::MAX` if there are more.
    pub space_size: u64,
}

/// Of a ledger's sound beginning: its batches from the first on, as far as their chain holds.
#[derive(Clone, Default)]
pub struct LedgerFacts {
    pub batches: u64,
    pub codes: u64,
    /// Whether it has the batch that Redis's mark names. True if Redis has no mark.
    pub agrees_with_redis: bool,
    /// Those of its codes that the mark never counted: after a fork, or exported without Redis.
    pub unmarked_codes: u64,
    /// It is the very ledger whose codes an interrupted recovery counted in the mark.
    pub is_half_recovered: bool,
    /// What an earlier recovery left.
    pub earlier_loss: Loss,
    pub broken_tail: Option<BrokenTail>,
    /// That tail has a batch in place of one that Redis was told of, or one that a recovery has moved.
    pub tail_is_forked: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Assessment {
    pub loss: Loss,
    /// The codes that the ledger will have.
    pub recorded: u64,
    /// By how many the file overfills the gap that it is to fill. Some of its codes were then
    /// never counted, and may stand in for any number that are still missing.
    pub surplus: u64,
}

/// Whether there is nothing to recover. A sealed ledger whose period goes on is looked at again,
/// so that the user can accept the risk later.
pub fn is_sound(ledger: &LedgerFacts, has_unknown_codes: bool, has_ended: bool) -> bool {
    ledger.agrees_with_redis
        && ledger.broken_tail.is_none()
        && !has_unknown_codes
        && (has_ended || !ledger.earlier_loss.sealed)
}

/// Whether Redis may have rolled back, and the archive is lost or older still. Neither then knows
/// what was drawn since, from this ledger or from any other.
pub fn both_went_back(facts: &Facts) -> bool {
    let is_behind = |ledger: &LedgerFacts| match (ledger.broken_tail, &facts.mark) {
        (None, _) => !ledger.agrees_with_redis && !ledger.is_half_recovered,
        // A recovery that Redis has forgotten may have moved the last batch past the mark.
        (Some(tail), Some(Mark::Batch { number, .. })) => {
            tail.last_number < *number || tail.has_moved_batch
        }
        (Some(_), _) => false,
    };
    facts.has_stale_pool && facts.ledger.as_ref().is_none_or(is_behind)
}

pub fn assess(facts: &Facts) -> Assessment {
    let lost = lost_by_mark(facts).max(lost_by_files(facts));
    let assumed = was_guessed_before(facts) || count_is_lost(facts);
    // What the user's file is to fill.
    let gap = lost.saturating_sub(facts.found - facts.from_file);
    let surplus = match gap > 0 && !assumed {
        true => facts.from_file.saturating_sub(gap),
        false => 0,
    };
    let recorded = facts.ledger.as_ref().map_or(0, |ledger| ledger.codes) + facts.found;

    let counted = lost.saturating_sub(facts.found);
    let missing = if surplus > 0 {
        gap
    } else if assumed {
        // Only a guess is cut down to the space. A watcher would undo a count that was lowered.
        let room = facts.space_size.saturating_sub(recorded);
        add_guess(facts, counted).min(room).max(counted)
    } else {
        counted
    };
    let loss = Loss {
        missing,
        assumed,
        sealed: missing > 0,
    };
    Assessment {
        loss,
        recorded,
        surplus,
    }
}

/// The codes that Redis counted, less those of them that the sound beginning has. Codes that it never
/// counted come on top where they were found, so that they stand in for none.
fn lost_by_mark(facts: &Facts) -> u64 {
    let Some(mark) = &facts.mark else {
        return 0;
    };
    let Some(ledger) = &facts.ledger else {
        return mark.total();
    };
    // An old copy is shorter than the marked ledger. One that is as long has other batches, and the
    // first release leaves no trail to tell from where, so none of its codes are taken as counted.
    let is_as_long = matches!(mark, Mark::Batch { number, .. } if *number <= ledger.batches);
    let is_another_ledger = (facts.is_foreign || is_as_long) && !ledger.is_half_recovered;
    let still_there = if ledger.agrees_with_redis {
        // It may go on beyond the mark, and those batches make up for none of an earlier loss.
        let recorded = mark.total().saturating_sub(ledger.earlier_loss.missing);
        ledger.codes.min(recorded)
    } else if is_another_ledger {
        0
    } else {
        ledger.codes - ledger.unmarked_codes
    };
    mark.total().saturating_sub(still_there) + facts.found_unmarked
}

/// The codes that the ledger's own files show to be outside its sound beginning.
fn lost_by_files(facts: &Facts) -> u64 {
    let Some(ledger) = &facts.ledger else {
        return 0;
    };
    match uncounted_tail(facts) {
        Some(tail) => tail.stated_total.saturating_sub(ledger.codes),
        None => ledger.earlier_loss.missing,
    }
}

/// The broken tail, unless a mark covers it and so has the exact count.
fn uncounted_tail(facts: &Facts) -> Option<BrokenTail> {
    let ledger = facts.ledger.as_ref()?;
    let tail = ledger.broken_tail?;
    let is_covered = match &facts.mark {
        Some(Mark::Batch { number, .. }) => *number >= tail.last_number && !ledger.tail_is_forked,
        Some(Mark::Recovering { .. }) => true,
        None => false,
    };
    (!is_covered).then_some(tail)
}

/// Whether codes may have been drawn that neither Redis nor the files have counted.
fn count_is_lost(facts: &Facts) -> bool {
    match &facts.ledger {
        _ if facts.both_lost_data => true,
        Some(ledger) if tail_may_hide_a_loss(facts, ledger) => true,
        // Both sides say that nothing is missing, and those codes prove both wrong.
        Some(ledger) if ledger.agrees_with_redis => {
            facts.has_unknown_codes && ledger.earlier_loss.missing == 0
        }
        // Neither side knows the ledger, so nothing says that the file has all of it.
        None if facts.mark.is_none() => true,
        // The mark is all there is to go by, and it may have rolled back.
        _ => facts.has_stale_pool,
    }
}

/// A batch that is damaged or replaced may have stated a loss of any size. Only a mark that has seen
/// it knows.
fn tail_may_hide_a_loss(facts: &Facts, ledger: &LedgerFacts) -> bool {
    let Some(tail) = uncounted_tail(facts) else {
        return false;
    };
    let Some(Mark::Batch { number: marked, .. }) = facts.mark else {
        return true;
    };
    let is_unseen = |number| number > marked || ledger.tail_is_forked;
    facts.has_stale_pool || tail.last_unreadable.is_some_and(is_unseen)
}

/// Whether an earlier recovery had lost count.
fn was_guessed_before(facts: &Facts) -> bool {
    let states_a_guess = |ledger: &LedgerFacts| {
        ledger.earlier_loss.assumed || ledger.broken_tail.is_some_and(|tail| tail.assumed)
    };
    facts.mark_has_guess
        || resumes_a_guess(facts)
        || facts.ledger.as_ref().is_some_and(states_a_guess)
}

/// Whether the mark is that of an interrupted recovery, and has its guess in it.
fn resumes_a_guess(facts: &Facts) -> bool {
    match &facts.mark {
        Some(Mark::Recovering {
            attempt: Some(attempt),
            ..
        }) => attempt.assumed,
        _ => false,
    }
}

/// Each loss of the count adds a pool's worth, once. No codes that are found later take that away.
fn add_guess(facts: &Facts, counted: u64) -> u64 {
    if count_is_lost(facts) && !resumes_a_guess(facts) {
        let in_tail = uncounted_tail(facts).map_or(0, |tail| tail.most_unstated);
        counted
            .saturating_add(in_tail)
            .saturating_add(facts.pool_size)
    } else {
        counted.max(facts.pool_size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Redis was sent 5 batches of 100 codes, and the archive is a backup with the first 3.
    fn old_backup() -> Facts {
        Facts {
            mark: Some(Mark::Batch {
                number: 5,
                digest: "d".into(),
                total: 500,
            }),
            ledger: Some(LedgerFacts {
                batches: 3,
                codes: 300,
                ..LedgerFacts::default()
            }),
            mark_has_guess: false,
            is_foreign: false,
            has_unknown_codes: false,
            has_stale_pool: false,
            both_lost_data: false,
            found: 0,
            from_file: 0,
            found_unmarked: 0,
            pool_size: 1000,
            space_size: 10_000,
        }
    }

    fn ledger(facts: &mut Facts) -> &mut LedgerFacts {
        facts.ledger.as_mut().unwrap()
    }

    fn forget_mark(facts: &mut Facts) {
        facts.mark = None;
        ledger(facts).agrees_with_redis = true;
    }

    fn break_tail(facts: &mut Facts, last_number: u64) {
        ledger(facts).broken_tail = Some(BrokenTail {
            last_number,
            last_unreadable: Some(last_number),
            has_moved_batch: false,
            stated_total: 400,
            most_unstated: 1900,
            assumed: false,
        });
    }

    /// A name, a change to [`old_backup`], the codes missing, and whether that count is assumed.
    type Case = (&'static str, fn(&mut Facts), u64, bool);

    #[test]
    fn the_missing_codes_are_never_undercounted() {
        let cases: [Case; 19] = [
            ("an old backup", |_| {}, 200, false),
            ("some found again", |f| f.found = 150, 50, false),
            ("all found again", |f| f.found = 200, 0, false),
            ("no archive", |f| f.ledger = None, 500, false),
            ("another archive", |f| f.is_foreign = true, 500, false),
            (
                "a fork as long as the mark",
                |f| ledger(f).batches = 5,
                500,
                false,
            ),
            (
                "a short fork",
                |f| ledger(f).unmarked_codes = 100,
                300,
                false,
            ),
            (
                "damage that the mark covers",
                |f| break_tail(f, 5),
                200,
                false,
            ),
            ("damage beyond the mark", |f| break_tail(f, 6), 3100, true),
            (
                "damage and no mark",
                |f| {
                    forget_mark(f);
                    break_tail(f, 5)
                },
                3000,
                true,
            ),
            (
                "interrupted",
                |f| {
                    f.mark = Some(Mark::Recovering {
                        total: 700,
                        attempt: None,
                    })
                },
                400,
                false,
            ),
            (
                "an earlier loss",
                |f| {
                    forget_mark(f);
                    ledger(f).earlier_loss.missing = 70
                },
                70,
                false,
            ),
            (
                "Redis rolled back too",
                |f| f.has_stale_pool = true,
                1200,
                true,
            ),
            (
                "a mark with a guess",
                |f| f.mark_has_guess = true,
                1000,
                true,
            ),
            (
                "only the file knows",
                |f| {
                    forget_mark(f);
                    f.has_unknown_codes = true
                },
                1000,
                true,
            ),
            (
                "all is lost",
                |f| (f.mark, f.ledger, f.both_lost_data) = (None, None, true),
                1000,
                true,
            ),
            (
                "a small space",
                |f| (f.has_stale_pool, f.space_size) = (true, 600),
                300,
                true,
            ),
            (
                "an earlier loss that passes the space",
                |f| {
                    forget_mark(f);
                    ledger(f).earlier_loss.missing = 9900
                },
                9900,
                false,
            ),
            (
                "damage after a count that passes the space",
                |f| {
                    forget_mark(f);
                    break_tail(f, 5);
                    f.space_size = 350
                },
                100,
                true,
            ),
        ];
        for (case, change, missing, assumed) in cases {
            let mut facts = old_backup();
            change(&mut facts);
            let sealed = missing > 0;
            assert_eq!(
                assess(&facts).loss,
                Loss {
                    missing,
                    assumed,
                    sealed
                },
                "{case}"
            );
        }
    }

    #[test]
    fn a_file_with_a_surplus_does_not_close_the_gap() {
        let cases = [
            (190, 90, 0, 10),
            (200, 100, 0, 0),
            (210, 110, 10, 100),
            // It fills the space.
            (9700, 9600, 9500, 100),
            // The count does not rest on this file.
            (210, 10, 0, 0),
        ];
        for (found, from_file, surplus, missing) in cases {
            let assessment = assess(&Facts {
                found,
                from_file,
                ..old_backup()
            });
            assert_eq!(assessment.surplus, surplus, "{from_file} of {found}");
            assert_eq!(assessment.loss.missing, missing, "{from_file} of {found}");
        }
    }

    #[test]
    fn a_sealed_ledger_is_left_alone_only_once_its_period_has_ended() {
        let mut ledger = LedgerFacts {
            agrees_with_redis: true,
            ..LedgerFacts::default()
        };
        assert!(is_sound(&ledger, false, false));
        assert!(!is_sound(&ledger, true, true));
        ledger.earlier_loss.sealed = true;
        assert!(!is_sound(&ledger, false, false));
        assert!(is_sound(&ledger, false, true));
    }
}
