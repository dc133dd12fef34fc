//! Counts of hits by their place, such as `in column 3`.

use crate::text::commas;
use std::collections::BTreeMap;

/// A map from customers to codes has a key for each.
const MAX_PLACES: usize = 100;
const PLACES_SHOWN: usize = 10;

#[derive(Default)]
pub struct Tally {
    pub places: BTreeMap<String, Sighting>,
}

pub struct Sighting {
    pub count: u64,
    first_line: u64,
}

impl Tally {
    pub fn add(&mut self, line: u64, place: String) {
        self.add_many(line, place, 1);
    }

    pub fn add_many(&mut self, first_line: u64, mut place: String, count: u64) {
        if self.places.len() >= MAX_PLACES && !self.places.contains_key(&place) {
            place = "elsewhere".into();
        }
        let first = Sighting {
            count: 0,
            first_line,
        };
        let seen = self.places.entry(place).or_insert(first);
        seen.count += count;
        seen.first_line = seen.first_line.min(first_line);
    }

    pub fn count(&self) -> u64 {
        self.places.values().map(|seen| seen.count).sum()
    }

    /// Such as `2 code(s) in column 3, from line 7`, where `things` is `code(s)`.
    pub fn list(&self, things: &str) -> String {
        let describe = |(place, seen): (&String, &Sighting)| {
            let (count, line) = (commas(seen.count), seen.first_line);
            format!("{count} {things} {place}, from line {line}")
        };
        let shown = self.places.iter().take(PLACES_SHOWN).map(describe);
        Vec::from_iter(shown).join("; ")
    }
}
