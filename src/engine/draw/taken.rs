//! The set of a space's codes that are gone, in memory that follows their number.

use super::memory::{bytes_of_set, require_room};
use super::{Known, PIECE};
use crate::engine::model::Codes;
use crate::error::Result;
use crate::format::Space;
use hashbrown::HashSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// A space this small always gets a bitmap, of at most 8 MiB.
pub const SMALL_SPACE: u64 = 1 << 26;
/// How many of a batch's codes are turned into keys at once.
const KEYS_AT_ONCE: usize = 1 << 17;

pub struct Taken {
    pub space: Space,
    keys: Keys,
    count: u64,
}

enum Keys {
    Bitmap(Vec<u64>),
    Set(HashSet<u64>),
}

impl Taken {
    pub fn new(space: Space) -> Self {
        Self {
            space,
            keys: Keys::Set(HashSet::new()),
            count: 0,
        }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// The memory that this many codes of a space take.
    pub fn bytes_for(space: &Space, codes: u64) -> u64 {
        bitmap_for(space, codes).map_or(bytes_of_set(codes), |size| size / 8)
    }

    pub fn reserve(&mut self, more: u64) {
        match (bitmap_for(&self.space, self.count + more), &mut self.keys) {
            (Some(size), Keys::Set(set)) => {
                let mut words = vec![0; size.div_ceil(64) as usize];
                set.iter().for_each(|&key| _ = set_bit(&mut words, key));
                self.keys = Keys::Bitmap(words);
            }
            (None, Keys::Set(set)) => set.reserve(more as usize),
            (_, Keys::Bitmap(_)) => {}
        }
    }

    /// A code's index or, in a space too large for those, its hash. Two codes with one hash would
    /// only keep the second from being drawn. `None` for a code of another space.
    #[inline]
    pub fn key(&self, code: &[u8]) -> Option<u64> {
        let index = self.space.index(code)?;
        Some(if self.space.size().is_some() {
            index
        } else {
            xxh3_64(code)
        })
    }

    #[inline]
    pub fn has_key(&self, key: u64) -> bool {
        match &self.keys {
            Keys::Bitmap(words) => words[(key / 64) as usize] >> (key % 64) & 1 == 1,
            Keys::Set(set) => set.contains(&key),
        }
    }

    pub fn has(&self, code: &[u8]) -> bool {
        self.key(code).is_some_and(|key| self.has_key(key))
    }

    /// A code of another space is neither taken nor free.
    pub fn is_free(&self, code: &[u8]) -> bool {
        self.key(code).is_some_and(|key| !self.has_key(key))
    }

    /// Returns whether the key was free.
    #[inline]
    pub fn take_key(&mut self, key: u64) -> bool {
        let free = match &mut self.keys {
            Keys::Bitmap(words) => set_bit(words, key),
            Keys::Set(set) => set.insert(key),
        };
        self.count += u64::from(free);
        free
    }

    /// Takes the keys that are free, and drops the others.
    pub fn take_keys(&mut self, keys: &mut Vec<u64>) {
        let Keys::Bitmap(words) = &mut self.keys else {
            return keys.retain(|&key| self.take_key(key));
        };
        // With no branch on a word's bit, the processor fetches many words at once.
        let mut kept = 0;
        for at in 0..keys.len() {
            let key = keys[at];
            keys[kept] = key;
            kept += usize::from(set_bit(words, key));
        }
        keys.truncate(kept);
        self.count += kept as u64;
    }

    /// Returns whether the code is of this space, and was free.
    pub fn take(&mut self, code: &[u8]) -> bool {
        self.key(code).is_some_and(|key| self.take_key(key))
    }

    /// Takes those of `codes` that are free, and returns them.
    pub fn take_free<'a>(&mut self, codes: impl ExactSizeIterator<Item = &'a [u8]>) -> Codes {
        self.reserve(codes.len() as u64);
        let mut free = Codes::new(self.space.width());
        codes
            .filter(|code| self.take(code))
            .for_each(|code| free.push(code));
        free
    }

    /// Frees codes that were taken but never claimed.
    pub fn free(&mut self, codes: &[u8]) {
        for code in codes.chunks_exact(self.space.width()) {
            self.count -= 1;
            match (self.key(code), &mut self.keys) {
                (Some(key), Keys::Bitmap(words)) => {
                    words[(key / 64) as usize] &= !(1 << (key % 64))
                }
                (Some(key), Keys::Set(set)) => drop(set.remove(&key)),
                (None, _) => {}
            }
        }
    }
}

impl Known for Taken {
    fn make_room(&mut self, more: u64) -> Result<()> {
        // A draw takes up to a piece more than it keeps.
        let codes = self.count + more + PIECE as u64;
        if matches!(&self.keys, Keys::Set(set) if codes > set.capacity() as u64) {
            // The old table stays until the new one is filled, so it frees nothing for it.
            let bytes = Self::bytes_for(&self.space, codes);
            require_room(&self.space, self.count + more, bytes)?;
            self.reserve(codes - self.count);
        }
        Ok(())
    }

    fn learn(&mut self, codes: &Codes) -> bool {
        self.reserve(codes.len() as u64);
        let mut parts = codes.bytes().chunks(KEYS_AT_ONCE * codes.width());
        parts.all(|part| {
            let part = part.par_chunks_exact(codes.width());
            let keys: Vec<Option<u64>> = part.map(|code| self.key(code)).collect();
            keys.into_iter()
                .all(|key| key.is_some_and(|key| self.take_key(key)))
        })
    }

    fn release(&mut self, codes: &Codes) {
        self.free(codes.bytes());
    }
}

/// The size of the space, if a bitmap of it suits this many codes.
fn bitmap_for(space: &Space, codes: u64) -> Option<u64> {
    let suits = |&size: &u64| size <= SMALL_SPACE || size / 8 <= bytes_of_set(codes);
    space.size().filter(suits)
}

/// Returns whether the bit was clear.
#[inline]
fn set_bit(words: &mut [u64], key: u64) -> bool {
    let (word, bit) = (&mut words[(key / 64) as usize], 1 << (key % 64));
    std::mem::replace(word, *word | bit) & bit == 0
}
