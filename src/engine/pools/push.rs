//! Pushing claimed codes to a list, at most once.
//!
//! Each chunk is one transaction: an `RPUSH`, then `push.lua`, which undoes it unless the lease
//! still holds. No pop can come between the two. The codes stay out of the script because Lua takes
//! them several times slower. Nothing is ever resent: a chunk without an answer is given up.

use super::{PushLease, schema};
use crate::engine::model::Claimed;
use crate::error::Result;
use crate::redis::Script;
use redis::{Connection, RedisResult, Value};
use std::collections::VecDeque;
use std::sync::LazyLock;

static KEEP_OR_UNDO: LazyLock<Script> =
    LazyLock::new(|| schema::bare_script(include_str!("push.lua")));

/// Pops wait for at most a chunk or two.
const CODES_PER_CHUNK: usize = 5000;
/// Chunks sent before the first is answered, so that Redis is not left idle.
const MAX_UNANSWERED: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PushEnd {
    /// Every code is in the list.
    Complete,
    /// The codes not yet confirmed were undone, or never sent.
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
        let width = claimed.codes.width();
        let pieces = claimed.codes.bytes().chunks(CODES_PER_CHUNK * width);
        let mut chunks = pieces.enumerate().map(|(index, bytes)| Chunk {
            batch_id: &claimed.batch_id,
            offset_in_batch: index * CODES_PER_CHUNK,
            bytes,
            width,
        });
        self.pool
            .redis
            .send_once(&self.pool.keys.list, |connection| {
                let mut request = Vec::new();
                let mut unanswered = VecDeque::new();
                let mut end = PushEnd::Complete;
                loop {
                    let may_send = end == PushEnd::Complete && unanswered.len() < MAX_UNANSWERED;
                    if may_send && let Some(chunk) = chunks.next() {
                        request.clear();
                        self.write_transaction(&chunk, &mut request);
                        connection.send_packed_command(&request)?;
                        unanswered.push_back(chunk.len());
                    } else if let Some(count) = unanswered.pop_front() {
                        match read_whether_kept(connection)? {
                            true => on_confirmed(count as u64),
                            false => end = PushEnd::LeaseLost,
                        }
                    } else {
                        return Ok(end);
                    }
                }
            })
    }

    fn write_transaction(&self, chunk: &Chunk<'_>, request: &mut Vec<u8>) {
        let keys = &self.pool.keys;
        let args = (
            (&self.id, chunk.batch_id),
            (chunk.offset_in_batch, chunk.len(), chunk.last_code()),
        );
        // In full: NOSCRIPT inside a transaction would leave the chunk in the list unchecked.
        let keep_or_undo = KEEP_OR_UNDO.in_full(&[&keys.list, &keys.state], &args);

        redis::cmd("MULTI").write_packed_command(request);
        chunk.write_rpush(&keys.list, request);
        keep_or_undo.write_packed_command(request);
        redis::cmd("EXEC").write_packed_command(request);
    }
}

impl Chunk<'_> {
    fn len(&self) -> usize {
        self.bytes.len() / self.width
    }

    fn last_code(&self) -> &[u8] {
        &self.bytes[self.bytes.len() - self.width..]
    }

    /// Writes the command in Redis's protocol by hand. The codes all have one width, so each is
    /// copied into a ready-made frame, which costs far less than adding it to a `Cmd`.
    fn write_rpush(&self, list: &str, request: &mut Vec<u8>) {
        let (arguments, width) = (self.len() + 2, self.width);
        let head = format!(
            "*{arguments}\r\n$5\r\nRPUSH\r\n${}\r\n{list}\r\n",
            list.len()
        );
        request.extend(head.bytes());

        let before_code = format!("${width}\r\n");
        let frame = format!("{before_code}{:width$}\r\n", "");
        let mut frames = frame.as_bytes().repeat(self.len());
        let codes = self.bytes.chunks_exact(width);
        for (frame, code) in frames.chunks_exact_mut(frame.len()).zip(codes) {
            frame[before_code.len()..][..width].copy_from_slice(code);
        }
        request.append(&mut frames);
    }
}

/// Reads the replies to one transaction.
fn read_whether_kept(connection: &mut Connection) -> RedisResult<bool> {
    for _acknowledged in ["MULTI", "RPUSH", "EVAL"] {
        connection.recv_response()?.extract_error()?;
    }
    let results = connection.recv_response()?.extract_error()?;
    Ok(matches!(
        results.as_sequence(),
        Some([_length, Value::Int(1)])
    ))
}
