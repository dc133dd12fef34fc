//! A format's marks and its archive's id, as a process that may remember them sees them.

use super::format_hash::{FormatHash, Witness};
use crate::engine::model::{Evidence, Mark, Trail};
use crate::error::{Error, Result};
use crate::lock;
use crate::redis::Redis;
use std::sync::{Arc, Mutex};

/// How often evidence is put back while other processes keep changing it.
const MAX_RESTORE_ATTEMPTS: usize = 50;

/// What a process has seen of one format in one Redis. Its copies share it.
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Evidence>>);

#[derive(Clone)]
pub struct Marks {
    /// Redis alone, without the memory.
    pub hash: FormatHash,
    /// What this process has seen, to put back if Redis forgets it.
    memory: Option<Arc<Mutex<Evidence>>>,
}

impl Marks {
    pub fn new(redis: &Redis, format: &str) -> Self {
        Self {
            hash: FormatHash::new(redis, format),
            memory: None,
        }
    }

    /// A handle that remembers all it reads. If Redis then forgets the archive's id or goes back
    /// on a mark, the next read puts it back, so a wrong archive is still refused on every host.
    pub fn remembering(&self, memory: Memory) -> Self {
        Self {
            hash: self.hash.clone(),
            memory: Some(memory.0),
        }
    }

    pub fn archive_id(&self) -> Result<Option<String>> {
        Ok(self.some_evidence(&[])?.archive_id)
    }

    pub fn read(&self, ledger: &str) -> Result<Witness> {
        self.remember_witness(ledger, self.hash.witness(ledger)?, None)
    }

    /// Moves a mark if it is still `old`, and returns what Redis then holds.
    pub fn raise(
        &self,
        archive_id: &str,
        ledger: &str,
        old: Option<&Mark>,
        new: &Mark,
        trail: &Trail,
    ) -> Result<Witness> {
        let witness = self.hash.raise(archive_id, ledger, old, new, trail)?;
        let is_raised = witness.mark.as_ref() == Some(new);
        self.remember_witness(ledger, witness, is_raised.then_some(trail))
    }

    /// The archive's id and the marks of at least these ledgers, as a rule in one round trip.
    pub fn some_evidence(&self, ledgers: &[String]) -> Result<Evidence> {
        self.remember(ledgers, self.hash.some_evidence(ledgers)?)
    }

    /// The archive's id and every mark, with whatever was remembered and lost put back first.
    pub fn restore_and_read_all(&self) -> Result<Evidence> {
        let Some(memory) = &self.memory else {
            return self.hash.all_evidence();
        };
        for _ in 0..MAX_RESTORE_ATTEMPTS {
            let in_redis = self.hash.all_evidence()?;
            let mut memory = lock(memory);
            let restored = memory.restored(&in_redis);
            if restored == in_redis || self.hash.swap(&in_redis, &restored)? {
                *memory = restored.clone();
                return Ok(restored);
            }
        }
        let hash = &self.hash.keys.hash;
        Err(Error::unreachable(format!(
            "{hash} kept changing while lost marks were put back"
        )))
    }

    fn remember_witness(
        &self,
        ledger: &str,
        witness: Witness,
        trail: Option<&Trail>,
    ) -> Result<Witness> {
        let trail = trail.map(|trail| (ledger.to_owned(), trail.to_string()));
        let mark = witness.mark.map(|mark| (ledger.to_owned(), mark));
        let seen = Evidence {
            archive_id: witness.archive_id,
            marks: mark.into_iter().collect(),
            trails: trail.into_iter().collect(),
        };
        let mut evidence = self.remember(&[ledger.to_owned()], seen)?;
        Ok(Witness {
            archive_id: evidence.archive_id,
            mark: evidence.marks.remove(ledger),
            issues_on_demand: witness.issues_on_demand,
        })
    }

    /// Takes in what Redis has just said of some ledgers. If that shows a loss, the loss is put
    /// back, and what Redis then holds is returned in its place.
    fn remember(&self, ledgers: &[String], seen: Evidence) -> Result<Evidence> {
        let Some(memory) = &self.memory else {
            return Ok(seen);
        };
        let mut memory = lock(memory);
        let lost_id = memory.archive_id.is_some() && seen.archive_id.is_none();
        let lost_mark = |ledger: &String| memory.is_ahead_of(ledger, seen.marks.get(ledger));
        if lost_id || ledgers.iter().any(lost_mark) {
            drop(memory);
            return self.restore_and_read_all();
        }
        memory.learn(&seen);
        Ok(seen)
    }
}
