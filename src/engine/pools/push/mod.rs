//! Pushing claimed codes to a list, at most once.
//!
//! A chunk stays in the list only if its refill still has the lease, and no pop can come between the
//! push and that check. `transaction` is the quick way to ensure that. Where `trial` finds that a
//! server does not allow it, one script does both. Nothing is ever resent: a chunk without an
//! answer is given up.

mod transaction;
mod trial;

use super::migration::are_keys_apart;
use super::{PushLease, schema};
use crate::engine::model::Claimed;
use crate::error::Result;
use crate::redis::{Resend, Script};
use std::sync::LazyLock;

const CHUNK_LUA: &str = include_str!("chunk.lua");

static CHECK_AND_PUSH: LazyLock<Script> = LazyLock::new(|| {
    schema::unjudging_script(&[CHUNK_LUA, include_str!("check_and_push.lua")].concat())
});

/// Pops wait for at most a chunk or two, and a script is slower than a transaction.
const CODES_PER_SCRIPT: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PushEnd {
    /// Every code is in the list.
    Complete,
    /// The lease was lost, or the pool's slot began to move. The codes not yet confirmed were
    /// undone, or never sent.
    LeaseLost,
}

/// Some of a batch's codes, back to back.
struct Chunk<'a> {
    batch_id: &'a str,
    offset_in_batch: usize,
    bytes: &'a [u8],
    width: usize,
}

impl PushLease {
    /// Pushes a batch, and calls `on_confirmed` with the size of each chunk that stays in the list.
    /// It consumes the batch, so whatever was not confirmed can never be pushed again.
    pub fn push(&self, claimed: Claimed, mut on_confirmed: impl FnMut(u64)) -> Result<PushEnd> {
        if let Some(end) = self.push_in_transactions(&claimed, &mut on_confirmed)? {
            return Ok(end);
        }
        for chunk in chunks(&claimed, CODES_PER_SCRIPT) {
            let args = (chunk.description(&self.id), chunk.bytes);
            match self
                .pool
                .try_run(Resend::OnlyIfNotRun, &CHECK_AND_PUSH, &args)
            {
                Ok(true) => on_confirmed(chunk.len() as u64),
                Err(error) if !are_keys_apart(&error) => return Err(error),
                _ => return Ok(PushEnd::LeaseLost),
            }
        }
        Ok(PushEnd::Complete)
    }
}

fn chunks(claimed: &Claimed, size: usize) -> impl Iterator<Item = Chunk<'_>> {
    let width = claimed.codes.width();
    let pieces = claimed.codes.bytes().chunks(size * width).enumerate();
    pieces.map(move |(index, bytes)| Chunk {
        batch_id: &claimed.batch_id,
        offset_in_batch: index * size,
        bytes,
        width,
    })
}

impl<'a> Chunk<'a> {
    fn len(&self) -> usize {
        self.bytes.len() / self.width
    }

    /// The arguments that `chunk.lua` reads.
    fn description(&self, lease: &'a str) -> impl redis::ToRedisArgs + use<'a> {
        (lease, self.batch_id, self.offset_in_batch, self.len())
    }
}
