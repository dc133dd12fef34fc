//! Sampling without replacement. Every free code and every order is equally likely.

mod candidates;
mod memory;
mod sampler;
mod supply;
mod taken;
#[cfg(test)]
mod tests;

pub use memory::require_room;
pub use sampler::Sampler;
pub use supply::Supply;
pub use taken::Taken;

use crate::engine::model::Codes;
use crate::error::Result;

/// Guesses that one rayon task makes.
const PIECE: usize = 4096;

/// What is kept in memory of a ledger's codes, so as to choose only others.
pub trait Known {
    /// Sets memory aside for `more` codes, or refuses with an estimate.
    fn make_room(&mut self, more: u64) -> Result<()>;

    /// Takes in a batch's codes. Returns false if it finds one that is repeated or malformed.
    fn learn(&mut self, codes: &Codes) -> bool;

    /// Takes back codes that were chosen but not claimed.
    fn release(&mut self, codes: &Codes);
}
