//! Why a batch's codes entered their ledger.

use crate::period::Period;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    pub job: String,
    /// Unknown for codes from elsewhere whose date recurs.
    pub period: Option<Period>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Kind {
    /// Drawn for one generation of a pool, under one lease. Both are named by their ids.
    Refill {
        #[serde(rename = "run")]
        generation: String,
        #[serde(rename = "turn")]
        lease: String,
    },
    Import,
    /// `marked` is whether a Redis was told of the batch.
    Export {
        label: String,
        marked: bool,
    },
    /// Codes found again after a loss.
    Recovered(Loss),
}

/// What a ledger still lacks after a recovery. The last one in the ledger holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loss {
    /// At most this many drawn codes are unknown.
    pub missing: u64,
    /// Neither Redis nor the archive had a sure count, so `missing` is only an estimate.
    pub assumed: bool,
    /// Nothing more may be drawn.
    pub sealed: bool,
}

impl Kind {
    /// As the column `kind` of a batch has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Refill { .. } => "refill",
            Self::Import => "import",
            Self::Export { .. } => "export",
            Self::Recovered { .. } => "recovered",
        }
    }
}
