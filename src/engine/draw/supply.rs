//! Choosing the cheaper of the two ways to draw from a ledger.

use super::candidates::Candidates;
use super::memory::require_room;
use super::{Known, PIECE, Sampler, Taken};
use crate::engine::model::Codes;
use crate::entropy;
use crate::error::Result;
use crate::format::{CompiledFilter, Space};

/// A set of every code that fits in this is always kept: it never runs short, and finds repeats.
const SMALL_SET_BYTES: u64 = 8 << 20;
/// Running out of candidates costs a reading of the ledger, so each stock is this many times the
/// last. A process that goes on drawing thus soon keeps the whole set.
const STOCK_GROWTH: u64 = 4;

pub enum Supply {
    WholeSet(Box<Sampler>),
    /// `wanted` is the draw that they were made for.
    Candidates {
        candidates: Candidates,
        wanted: u64,
    },
}

impl Supply {
    /// For drawing about `wanted` codes from a ledger of about `total`, which it has yet to learn.
    pub fn new(space: &Space, total: u64, wanted: u64) -> Result<Self> {
        // The ledger will strike some, and filters will leave some out.
        let stock = 2 * wanted + PIECE as u64;
        let stock_bytes = Candidates::bytes_for(space, stock);
        let set_bytes = Taken::bytes_for(space, total + wanted);
        let is_sparse = space.left(total) / 4 >= total + stock;
        if is_sparse && set_bytes > SMALL_SET_BYTES.max(2 * stock_bytes) {
            require_room(space, total + wanted, stock_bytes)?;
            let candidates = Candidates::new(space, stock as usize, &mut entropy::rng()?);
            return Ok(Self::Candidates { candidates, wanted });
        }
        let mut taken = Taken::new(space.clone());
        taken.make_room(total + wanted)?;
        Ok(Self::WholeSet(Box::new(Sampler::new(taken))))
    }

    /// Takes `count` free codes, or fewer if this supply or the space runs out.
    pub fn draw(&mut self, count: usize, filter: &CompiledFilter) -> Result<Codes> {
        match self {
            Self::WholeSet(sampler) => sampler.draw(count, filter, &mut entropy::rng()?),
            Self::Candidates { candidates, .. } => Ok(candidates.draw(count, filter)),
        }
    }

    /// If this supply has too few for a draw of `count`: the draw to make the next one for.
    pub fn successor_for(&self, count: u64) -> Option<u64> {
        match self {
            Self::Candidates { candidates, wanted } if candidates.left() < count => {
                Some(STOCK_GROWTH * count.max(*wanted).max(PIECE as u64))
            }
            _ => None,
        }
    }
}

impl Known for Supply {
    fn make_room(&mut self, more: u64) -> Result<()> {
        match self {
            Self::WholeSet(sampler) => sampler.taken.make_room(more),
            Self::Candidates { .. } => Ok(()),
        }
    }

    fn learn(&mut self, codes: &Codes) -> bool {
        match self {
            Self::WholeSet(sampler) => sampler.taken.learn(codes),
            Self::Candidates { candidates, .. } => {
                candidates.strike(codes);
                true
            }
        }
    }

    fn release(&mut self, codes: &Codes) {
        match self {
            Self::WholeSet(sampler) => sampler.release(codes),
            Self::Candidates { candidates, .. } => candidates.release(codes),
        }
    }
}
