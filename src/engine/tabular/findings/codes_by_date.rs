//! Codes that have been read, sorted by their ledgers.

use crate::engine::draw::{Known, Taken};
use crate::engine::model::Codes;
use crate::error::{Error, Result};
use crate::format::{Format, Space};
use crate::period::Period;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

/// The most that the codes may add up to, as they are held in memory.
const MAX_BYTES: u64 = 512 << 20;

/// Codes of one space.
pub struct Found {
    pub space: Space,
    pub period: Option<Period>,
    pub codes: Codes,
}

impl Found {
    pub fn distinct(&self) -> Result<Taken> {
        let mut distinct = Taken::new(self.space.clone());
        distinct.make_room(self.codes.len() as u64)?;
        self.codes.iter().for_each(|code| _ = distinct.take(code));
        Ok(distinct)
    }
}

#[derive(Default)]
pub struct CodesByDate {
    /// By their date characters.
    pub found: HashMap<Vec<u8>, Found>,
    pub count: u64,
}

impl CodesByDate {
    /// The code must be one that a search has found.
    pub fn add(&mut self, format: &Format, code: &str) {
        self.count += 1;
        match self.found.entry(format.date_chars(code.as_bytes())) {
            Entry::Occupied(found) => found.into_mut().codes.push(code.as_bytes()),
            Entry::Vacant(free) => {
                let (parsed, space) = format.parse(code).expect("a hit is a code");
                free.insert(Found {
                    space,
                    period: parsed.period(),
                    codes: Codes::of_one(code.as_bytes()),
                });
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.found.values().flat_map(|found| found.codes.iter())
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        for (date, found) in other.found {
            match self.found.entry(date) {
                Entry::Occupied(known) => known.into_mut().codes.push(found.codes.bytes()),
                Entry::Vacant(free) => _ = free.insert(found),
            }
        }
    }
}

pub fn check_count(format: &Format, count: u64) -> Result<()> {
    if count * format.lengths().1 as u64 <= MAX_BYTES {
        return Ok(());
    }
    Err(Error::input("there are over 512 MiB of codes")
        .hint("Split them, and give the parts one by one."))
}
