//! What Redis knows of a format's archive, and which of it Redis has forgotten.

use super::{Mark, Trail};
use std::collections::BTreeMap;

/// The archive's id and its ledgers' marks, as Redis had them at some time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    pub archive_id: Option<String>,
    /// By the name of their ledger.
    pub marks: BTreeMap<String, Mark>,
    /// The [`Trail`] that went with a mark, as it is stored.
    pub trails: BTreeMap<String, String>,
}

impl Evidence {
    /// Empty if only the first release has marked the ledger.
    pub fn trail(&self, ledger: &str) -> Trail {
        let stored = self.trails.get(ledger);
        stored
            .and_then(|text| Trail::parse(text))
            .unwrap_or_default()
    }

    /// Whether Redis, which now has `mark` for a ledger, has gone back from this evidence.
    ///
    /// A recovery may lower a mark's batch number and change its digest, but nothing lowers its
    /// count of codes. So that count tells a loss from a recovery that knew what we know.
    pub fn is_ahead_of(&self, ledger: &str, mark: Option<&Mark>) -> bool {
        self.marks
            .get(ledger)
            .is_some_and(|known| mark.is_none_or(|mark| mark.total() < known.total()))
    }

    /// What Redis should hold: what it has now, and what it has forgotten of this evidence.
    pub fn restored(&self, in_redis: &Self) -> Self {
        let mut restored = in_redis.clone();
        restored.archive_id = restored.archive_id.or_else(|| self.archive_id.clone());
        for (ledger, mark) in &self.marks {
            if self.is_ahead_of(ledger, in_redis.marks.get(ledger)) {
                restored.set(ledger, mark, self.trails.get(ledger));
            }
        }
        restored
    }

    /// Takes in what Redis has since said of some ledgers.
    pub fn learn(&mut self, seen: &Self) {
        self.archive_id.clone_from(&seen.archive_id);
        for (ledger, mark) in &seen.marks {
            let trail = seen.trails.get(ledger);
            if trail.is_some() || self.marks.get(ledger) != Some(mark) {
                self.set(ledger, mark, trail);
            }
        }
    }

    /// Another mark's trail is dropped, as a recovery may have given its numbers to other batches.
    pub fn set(&mut self, ledger: &str, mark: &Mark, trail: Option<&String>) {
        self.marks.insert(ledger.to_owned(), mark.clone());
        match trail {
            Some(trail) => self.trails.insert(ledger.to_owned(), trail.clone()),
            None => self.trails.remove(ledger),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evidence(archive: Option<&str>, mark: Option<(u64, u64)>) -> Evidence {
        let mark = mark.map(|(number, total)| Mark::Batch {
            number,
            digest: number.to_string(),
            total,
        });
        let marks = mark
            .into_iter()
            .map(|mark| ("all".to_owned(), mark))
            .collect();
        Evidence {
            archive_id: archive.map(str::to_owned),
            marks,
            ..Evidence::default()
        }
    }

    #[test]
    fn a_trail_is_remembered_for_as_long_as_its_mark() {
        let mut known = Evidence::default();
        let mut seen = evidence(Some("a"), Some((1, 100)));
        seen.trails.insert("all".into(), "0 ab12cd34".into());
        known.learn(&seen);
        known.learn(&evidence(Some("a"), Some((1, 100))));
        assert_eq!(known.restored(&Evidence::default()), seen);

        let recovered = evidence(Some("a"), Some((2, 100)));
        known.learn(&recovered);
        assert_eq!(known.restored(&Evidence::default()), recovered);
    }

    #[test]
    fn only_what_redis_has_lost_is_restored() {
        let known = evidence(Some("a"), Some((5, 500)));
        for (case, in_redis, keeps_its_own) in [
            ("emptied", evidence(None, None), false),
            ("rolled back", evidence(Some("a"), Some((4, 400))), false),
            (
                "recovered without knowing the count",
                evidence(Some("a"), Some((7, 499))),
                false,
            ),
            ("refilled", evidence(Some("a"), Some((6, 600))), true),
            ("recovered", evidence(Some("a"), Some((2, 500))), true),
            (
                "recovered into a new archive",
                evidence(Some("b"), Some((1, 500))),
                true,
            ),
        ] {
            let expected = if keeps_its_own { &in_redis } else { &known };
            assert_eq!(&known.restored(&in_redis), expected, "{case}");
        }
    }
}
