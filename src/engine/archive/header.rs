//! What a batch says of itself, in its footer.

use crate::engine::model::{Kind, Loss, Origin};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    /// Random.
    pub id: String,
    /// `<format>/<ledger>`.
    pub ledger: String,
    /// Its place in the ledger, from 1.
    pub number: u64,
    /// The digest of the batch before, so one digest stands for the whole ledger up to it.
    /// The first batch has none, which is stored as "".
    #[serde(serialize_with = "none_as_empty", deserialize_with = "empty_as_none")]
    pub previous: Option<String>,
    pub rows: u64,
    /// The rows of this batch and all before it. Unlike a mark's total, it leaves out lost codes.
    #[serde(rename = "total")]
    pub recorded_total: u64,
    /// In Unix seconds.
    pub created: i64,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Header {
    /// What a ledger with these batches still lacks.
    pub fn latest_loss<'a>(headers: impl DoubleEndedIterator<Item = &'a Self>) -> Loss {
        let loss_of = |header: &Self| match header.origin.kind {
            Kind::Recovered(loss) => Some(loss),
            _ => None,
        };
        headers.rev().find_map(loss_of).unwrap_or_default()
    }
}

fn none_as_empty<S: Serializer>(text: &Option<String>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(text.as_deref().unwrap_or_default())
}

fn empty_as_none<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Some(String::deserialize(from)?).filter(|text| !text.is_empty()))
}
