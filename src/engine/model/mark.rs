//! A mark: what Redis keeps of a ledger, so that an old or foreign copy of it is noticed.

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
    /// more is claimed until the recovery has replaced it.
    Recovering { total: u64 },
}

/// [`Mark::Recovering`] is stored as a batch that no ledger reaches, so every release refuses it.
const RECOVERING: &str = "999999999 recovering";

impl Mark {
    /// The codes ever drawn from the ledger, lost ones included. Nothing may lower it.
    pub fn total(&self) -> u64 {
        match self {
            Self::Batch { total, .. } | Self::Recovering { total } => *total,
        }
    }

    /// Reads the stored form, which is what [`fmt::Display`] writes.
    pub fn parse(text: &str) -> Option<Self> {
        let (batch, total) = text.rsplit_once(' ')?;
        let total = total.parse().ok()?;
        if batch == RECOVERING {
            return Some(Self::Recovering { total });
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
            Self::Recovering { total } => write!(f, "{RECOVERING} {total}"),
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
        let recovering = Mark::Recovering { total: 700 };
        for (mark, text) in [
            (batch, "3 ab12 700"),
            (recovering, "999999999 recovering 700"),
        ] {
            assert_eq!(mark.to_string(), text);
            assert_eq!(Mark::parse(text), Some(mark));
        }
        for text in ["", "3 700", "x ab12 700", "3 ab12 many"] {
            assert_eq!(Mark::parse(text), None, "{text}");
        }
    }
}
