//! Sampling without replacement, on rayon. Every free code and every order is equally likely.

mod taken;
#[cfg(test)]
mod tests;

pub use taken::Taken;

use crate::error::Result;
use crate::format::{Codes, Filter};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha20Rng;
use rayon::prelude::*;

/// Guesses that one rayon task makes.
const PIECE: usize = 8192;
/// With fewer hits than one in this many, listing the free codes beats guessing.
const WORTH_GUESSING: usize = 8;
/// In a space too large to list, this many guesses a hit means that the filters are too strict.
const HOPELESS: usize = 1000;

pub struct Drawer {
    pub taken: Taken,
    /// Once guessing has stopped paying: the free indexes that the filter allows.
    last_free: Option<Vec<u64>>,
}

impl Drawer {
    pub fn new(taken: Taken) -> Self {
        Self { taken, last_free: None }
    }

    /// Frees codes that were drawn but never claimed.
    pub fn release(&mut self, codes: &Codes) {
        self.taken.release(codes);
        self.last_free = None;
    }

    /// Takes `count` free codes, or all that are left. The filter must be the same each time.
    pub fn draw(&mut self, count: usize, filter: &Filter, rng: &mut ChaCha20Rng) -> Result<Codes> {
        self.taken.reserve(count as u64);
        let mut drawn = Codes::with_capacity(self.taken.space.width(), count);
        let mut guessed = 0;
        while drawn.len() < count && self.last_free.is_none() {
            let before = drawn.len();
            let guesses = self.guess(count, filter, rng, &mut drawn);
            guessed += guesses;
            if drawn.len() == count || (drawn.len() - before) * WORTH_GUESSING >= guesses {
                continue;
            }
            let listable = |&size: &u64| size <= taken::SMALL_SPACE || size / 2 <= self.taken.count();
            if let Some(size) = self.taken.space.size().filter(listable) {
                self.last_free = Some(self.list_free(size, filter));
            } else if guessed > (drawn.len() + HOPELESS) * HOPELESS {
                self.release(&drawn);
                return Err(Filter::too_strict(&self.taken.space));
            }
        }
        let mut code = self.taken.space.blank().to_vec();
        while let Some(free) = self.last_free.as_mut().filter(|free| !free.is_empty() && drawn.len() < count)
        {
            let index = free.swap_remove(rng.random_range(0..free.len()));
            // Another process may have claimed it since the list was made.
            if self.taken.take_key(index) {
                self.taken.space.render(index, &mut code);
                drawn.push(&code);
            }
        }
        Ok(drawn)
    }

    /// One round: guesses in parallel, then keeps the free ones in order. Returns the guesses made.
    fn guess(&mut self, count: usize, filter: &Filter, rng: &mut ChaCha20Rng, drawn: &mut Codes) -> usize {
        let mut needed = count - drawn.len();
        let rngs: Vec<_> = (0..needed.div_ceil(PIECE)).map(|_| ChaCha20Rng::from_rng(rng)).collect();
        let pieces: Vec<_> = rngs.into_par_iter().map(|mut rng| self.piece(filter, &mut rng)).collect();
        for (keys, codes) in &pieces {
            // Copy whole stretches, as few guesses are lost here.
            let (mut kept, mut end) = (0, 0);
            while end < keys.len() && needed > 0 {
                if self.taken.take_key(keys[end]) {
                    needed -= 1;
                } else {
                    drawn.push(codes.slice(kept..end));
                    kept = end + 1;
                }
                end += 1;
            }
            drawn.push(codes.slice(kept..end));
        }
        pieces.len() * PIECE
    }

    fn piece(&self, filter: &Filter, rng: &mut ChaCha20Rng) -> (Vec<u64>, Codes) {
        let space = &self.taken.space;
        let (mut keys, mut codes) = match space.size() {
            Some(size) => {
                let mut indexes: Vec<u64> = match u32::try_from(size) {
                    Ok(size) => (0..PIECE).map(|_| rng.random_range(0..size).into()).collect(),
                    Err(_) => (0..PIECE).map(|_| rng.random_range(0..size)).collect(),
                };
                // In a crowded space, spare the rendering of codes that are gone.
                if self.taken.count() > size / 4 {
                    indexes.retain(|&index| !self.taken.has_key(index));
                }
                let codes = space.render_all(&indexes);
                (indexes, codes)
            }
            None => {
                let mut codes = Codes::repeat(space.blank(), PIECE);
                codes.iter_mut().for_each(|code| space.sample(rng, code));
                (codes.iter().map(|code| self.taken.key(code).expect("it is of this space")).collect(), codes)
            }
        };
        // Swapping in the last guess keeps the order random, as the guesses are independent.
        for at in filter.rejects(&codes).into_iter().rev() {
            keys.swap_remove(at);
            codes.swap_remove(at);
        }
        (keys, codes)
    }

    fn list_free(&self, size: u64, filter: &Filter) -> Vec<u64> {
        let starts: Vec<u64> = (0..size).step_by(PIECE).collect();
        let free_from = |start: u64| {
            let indexes = start..size.min(start + PIECE as u64);
            let mut free: Vec<u64> = indexes.filter(|&index| !self.taken.has_key(index)).collect();
            for at in filter.rejects(&self.taken.space.render_all(&free)).into_iter().rev() {
                free.swap_remove(at);
            }
            free
        };
        starts.into_par_iter().flat_map_iter(free_from).collect()
    }
}
