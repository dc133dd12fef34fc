//! A mark: what Redis keeps of a ledger, so that an old or foreign copy of it is noticed.

use std::collections::BTreeSet;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The last batch that Redis was told of. Its digest covers all the batches before it.
    Batch {
        number: u64,
        digest: String,
        total: u64,
    },
    /// A recovery has begun to rewrite the ledger. No ledger agrees with this mark, so nothing
    /// more is pushed until the recovery has replaced it.
    Recovering {
        total: u64,
        /// Absent if the first release began the recovery.
        attempt: Option<Attempt>,
    },
}

/// What a recovery's count rests on, so that the next can go on from it after an interruption.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// Random, so that no two recoveries write the same mark.
    pub id: String,
    /// The digest of the last sound batch, if there was one. The total counts all codes up to it.
    pub base: Option<String>,
    /// The short digests of the broken tail's batches whose codes are in the total. Numbers would
    /// not do: a batch that was on its way can land on any that is free.
    pub salvaged: BTreeSet<String>,
    /// The total includes a guess.
    pub assumed: bool,
}

/// [`Mark::Recovering`] is stored as a batch that no ledger reaches, so every release refuses it.
const RECOVERING: &str = "999999999 recovering";

impl Mark {
    /// The codes ever drawn from the ledger, lost ones included. Nothing may lower it.
    pub fn total(&self) -> u64 {
        match self {
            Self::Batch { total, .. } | Self::Recovering { total, .. } => *total,
        }
    }

    /// Reads the stored form, which is what [`fmt::Display`] writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (batch, total) = text.rsplit_once(' ')?;
        let total = total.parse().ok()?;
        if let Some(rest) = batch.strip_prefix(RECOVERING) {
            let attempt = match rest.split(',').collect::<Vec<_>>()[..] {
                [""] => None,
                ["", id, base, salvaged, assumed] => Some(Attempt {
                    id: id.to_owned(),
                    base: (!base.is_empty()).then(|| base.to_owned()),
                    salvaged: salvaged.split_terminator('+').map(str::to_owned).collect(),
                    assumed: assumed.parse().ok()?,
                }),
                _ => return None,
            };
            return Some(Self::Recovering { total, attempt });
        }
        let (number, digest) = batch.split_once(' ')?;
        Some(Self::Batch {
            number: number.parse().ok()?,
            digest: digest.to_owned(),
            total,
        })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Batch {
                number,
                digest,
                total,
            } => write!(f, "{number} {digest} {total}"),
            Self::Recovering {
                total,
                attempt: None,
            } => write!(f, "{RECOVERING} {total}"),
            Self::Recovering {
                total,
                attempt: Some(attempt),
            } => {
                let Attempt { id, assumed, .. } = attempt;
                let base = attempt.base.as_deref().unwrap_or_default();
                let salvaged = Vec::from_iter(attempt.salvaged.iter().cloned()).join("+");
                write!(f, "{RECOVERING},{id},{base},{salvaged},{assumed} {total}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_keep_their_stored_spelling() {
        let batch = Mark::Batch {
            number: 3,
            digest: "ab12".into(),
            total: 700,
        };
        let recovering = |attempt| Mark::Recovering {
            total: 700,
            attempt,
        };
        let attempt = |base: Option<&str>, salvaged: &[&str]| Attempt {
            id: "7f".into(),
            base: base.map(str::to_owned),
            salvaged: salvaged.iter().map(|&digest| digest.into()).collect(),
            assumed: true,
        };
        for (mark, text) in [
            (batch, "3 ab12 700"),
            (recovering(None), "999999999 recovering 700"),
            (
                recovering(Some(attempt(None, &[]))),
                "999999999 recovering,7f,,,true 700",
            ),
            (
                recovering(Some(attempt(Some("ab12"), &["cd34", "ef56"]))),
                "999999999 recovering,7f,ab12,cd34+ef56,true 700",
            ),
        ] {
            assert_eq!(mark.to_string(), text);
            assert_eq!(Mark::parse(text), Some(mark));
        }
        for text in ["", "3 700", "x ab12 700", "3 ab12 many"] {
            assert_eq!(Mark::parse(text), None, "{text}");
        }
    }
}
