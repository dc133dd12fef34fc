//! Drawing the other way round: the codes are chosen first, and the ledger is streamed past them
//! to strike those that it has. Memory then follows the draw, and not the ledger.

use super::memory::bytes_of_set;
use crate::engine::model::Codes;
use crate::format::{CompiledFilter, Space};
use hashbrown::HashSet;
use rand_chacha::ChaCha20Rng;
use xxhash_rust::xxh3::xxh3_64;

pub struct Candidates {
    /// In random order, and taken from the end.
    codes: Codes,
    /// The hashes of those that are not struck. Two codes with one hash only lose a candidate.
    free: HashSet<u64>,
}

impl Candidates {
    pub fn bytes_for(space: &Space, count: u64) -> u64 {
        count * space.width() as u64 + bytes_of_set(count)
    }

    /// Guesses `count` codes. Every batch of the ledger must be struck before one is drawn.
    pub fn new(space: &Space, count: usize, rng: &mut ChaCha20Rng) -> Self {
        let mut codes = Codes::with_capacity(space.width(), count);
        let mut free = HashSet::with_capacity(count);
        let mut code = space.blank().to_vec();
        for _ in 0..count {
            space.sample(rng, &mut code);
            if free.insert(xxh3_64(&code)) {
                codes.push(&code);
            }
        }
        Self { codes, free }
    }

    pub fn left(&self) -> u64 {
        self.free.len() as u64
    }

    pub fn strike(&mut self, taken: &Codes) {
        for code in taken.iter() {
            self.free.remove(&xxh3_64(code));
        }
    }

    /// Takes `count` codes, or as many as are left here. The space may have more.
    pub fn draw(&mut self, count: usize, filter: &CompiledFilter) -> Codes {
        let mut drawn = Codes::new(self.codes.width());
        let mut unused = self.codes.len();
        while drawn.len() < count && unused > 0 {
            unused -= 1;
            let code = self.codes.slice(unused..unused + 1);
            if self.free.remove(&xxh3_64(code)) && filter.allows(code) {
                drawn.push(code);
            }
        }
        self.codes.truncate(unused);
        drawn
    }

    /// Takes back what the last draw gave.
    pub fn release(&mut self, drawn: &Codes) {
        self.codes.push(drawn.bytes());
        self.free.extend(drawn.iter().map(xxh3_64));
    }
}
