//! The quick push. Each chunk is one transaction: an `RPUSH`, then `keep_or_undo.lua`. The codes
//! stay out of the script because Lua takes them several times slower.

use super::{CHUNK_LUA, Chunk, PushEnd, chunks};
use crate::engine::model::Claimed;
use crate::engine::pools::{PushLease, schema};
use crate::error::Result;
use crate::redis::failure::Failure;
use crate::redis::{Connection, Script};
use redis::{RedisResult, Value};
use std::collections::VecDeque;
use std::sync::LazyLock;

static KEEP_OR_UNDO: LazyLock<Script> =
    LazyLock::new(|| schema::bare_script(&[CHUNK_LUA, include_str!("keep_or_undo.lua")].concat()));

/// Pops wait for at most a chunk or two, and each chunk costs Redis a script.
const CODES_PER_CHUNK: usize = 12_500;
/// Chunks sent before the first is answered, so that Redis is not left idle.
const MAX_UNANSWERED: usize = 4;

impl PushLease {
    /// `None` if the server takes no script in a transaction. No code has been sent then.
    pub(super) fn push_in_transactions(
        &self,
        claimed: &Claimed,
        on_confirmed: &mut impl FnMut(u64),
    ) -> Result<Option<PushEnd>> {
        let pool = &self.pool;
        if pool.has_refused_transactions() {
            return Ok(None);
        }
        let mut has_begun = false;
        let result = pool.redis.send_once(&pool.keys.list, |connection| {
            // On this very connection, as the next one may lead to another kind of server.
            pool.try_transaction(connection)?;
            has_begun = true;
            self.send_chunks(claimed, connection, on_confirmed)
        });
        match result {
            Err(_) if !has_begun => Ok(None),
            Err(error)
                if error
                    .cause_of_type()
                    .is_some_and(Failure::is_of_a_moving_slot) =>
            {
                Ok(Some(PushEnd::LeaseLost))
            }
            result => result.map(Some),
        }
    }

    fn send_chunks(
        &self,
        claimed: &Claimed,
        connection: &mut Connection,
        on_confirmed: &mut impl FnMut(u64),
    ) -> RedisResult<PushEnd> {
        let mut chunks = chunks(claimed, CODES_PER_CHUNK);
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
                match read_outcome(connection)? {
                    Value::Int(1) => on_confirmed(count as u64),
                    _ => end = PushEnd::LeaseLost,
                }
            } else {
                return Ok(end);
            }
        }
    }

    fn write_transaction(&self, chunk: &Chunk<'_>, request: &mut Vec<u8>) {
        let keys = &self.pool.keys;
        let args = (chunk.description(&self.id), chunk.last_code());
        // In full: NOSCRIPT inside a transaction would leave the chunk in the list unchecked.
        let keep_or_undo = KEEP_OR_UNDO.in_full(&[&keys.list, &keys.state], &args);

        redis::cmd("MULTI").write_packed_command(request);
        chunk.write_rpush(&keys.list, request);
        keep_or_undo.write_packed_command(request);
        redis::cmd("EXEC").write_packed_command(request);
    }
}

impl Chunk<'_> {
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
            copy_code(code, &mut frame[before_code.len()..][..width]);
        }
        request.append(&mut frames);
    }
}

/// Two copies of eight bytes, which may overlap, cost far less than a call to `memcpy`.
#[inline]
fn copy_code(code: &[u8], to: &mut [u8]) {
    match code.len() {
        length @ 8..=16 => {
            to[..8].copy_from_slice(&code[..8]);
            to[length - 8..length].copy_from_slice(&code[length - 8..length]);
        }
        _ => to.copy_from_slice(code),
    }
}

/// Reads the replies to one transaction, and returns its script's.
pub(super) fn read_outcome(connection: &mut Connection) -> RedisResult<Value> {
    for _acknowledged in ["MULTI", "RPUSH", "EVAL"] {
        connection.recv_response()?.extract_error()?;
    }
    let results = connection.recv_response()?.extract_error()?;
    Ok(match results.as_sequence() {
        Some([_length, outcome]) => outcome.clone(),
        _ => Value::Nil,
    })
}
