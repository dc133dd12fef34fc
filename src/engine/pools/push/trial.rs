//! Trying on scratch keys how a server can be pushed to. Some refuse a script in a transaction and
//! still run the rest, which would leave codes in a list unchecked.
//!
//! Commands are in lower case here, which tells them from a push in a capture of the traffic.

use super::transaction::read_outcome;
use crate::engine::model::random_id;
use crate::engine::pools::Pool;
use crate::engine::pools::migration::are_keys_apart;
use crate::error::{Error, Result};
use crate::redis::failure::Failure;
use crate::redis::{Connection, Resend, Script, keys};
use redis::{ErrorKind, RedisResult, Value};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

static TAKE_BACK: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&[
        "return redis.call('lindex', KEYS[1], -1) == ARGV[1] and redis.call('unlink', KEYS[1])",
    ])
});
static PUSH_AND_TAKE_BACK: LazyLock<Script> = LazyLock::new(|| {
    Script::new(&["redis.call('rpush', KEYS[1], ARGV[1]) redis.call('unlink', KEYS[1])"])
});
static WRITE_SECOND: LazyLock<Script> =
    LazyLock::new(|| Script::new(&["redis.call('rpush', KEYS[2], ARGV[1])"]));
static DROP_SECOND: LazyLock<Script> =
    LazyLock::new(|| Script::new(&["redis.call('unlink', KEYS[2])"]));

const NO_CODE: &str = "trial";
/// A refusal may have been a passing fault, or the server may have been upgraded.
const RETRIAL_INTERVAL: Duration = Duration::from_secs(60);
/// Two keys may meet on one server by chance, but hardly this often.
const PAIRS_TRIED: usize = 16;

impl Pool {
    /// Fails if no way of pushing works. It comes before any code is claimed.
    pub fn try_pushing(&self) -> Result<()> {
        if self.has_refused_transactions() {
            return Ok(());
        }
        let in_transaction = self.redis.send_once(&self.keys.list, |connection| {
            self.try_transaction(connection)
        });
        let Err(refusal) = in_transaction else {
            return Ok(());
        };
        let scratch = keys::scratch(&self.keys.list);
        self.redis
            .eval::<()>(&PUSH_AND_TAKE_BACK, &[&scratch], NO_CODE)?;
        if !refusal
            .cause_of_type()
            .is_some_and(Failure::is_of_a_moving_slot)
        {
            (0..PAIRS_TRIED).try_for_each(|_| self.try_braces())?;
            self.redis.quirks().refused_transaction = Some(Instant::now());
        }
        Ok(())
    }

    pub(super) fn has_refused_transactions(&self) -> bool {
        let refusal = self.redis.quirks().refused_transaction;
        refusal.is_some_and(|time| time.elapsed() < RETRIAL_INTERVAL)
    }

    /// After a failure, the connection may be left in the transaction.
    pub(super) fn try_transaction(&self, connection: &mut Connection) -> RedisResult<()> {
        let scratch = keys::scratch(&self.keys.list);
        let mut request = redis::pipe();
        request.cmd("multi");
        request.cmd("rpush").arg((&scratch, NO_CODE));
        request.add_command(TAKE_BACK.in_full(&[&scratch, &self.keys.state], &NO_CODE));
        request.cmd("exec");
        connection.send_packed_command(&request.get_packed_pipeline())?;
        match read_outcome(connection)? {
            Value::Int(1) => Ok(()),
            _ => Err((
                ErrorKind::UnexpectedReturnType,
                "the script did not see the push",
            )
                .into()),
        }
    }

    /// A proxy that spreads keys over servers must keep a pool's keys together, by their braces.
    fn try_braces(&self) -> Result<()> {
        let first = format!("pool:scratch:{}", random_id()?);
        let second = keys::scratch(&first);
        let run = |script| {
            self.redis.eval_with::<()>(
                Resend::UnlessKeysAreApart,
                script,
                &[&first, &second],
                NO_CODE,
            )
        };
        match run(&WRITE_SECOND) {
            Err(error) if are_keys_apart(&error) => return Ok(()),
            written => written?,
        }
        let is_found = self.redis.call(&second, redis::cmd("exists").arg(&second));
        run(&DROP_SECOND)?;
        match is_found? {
            true => Ok(()),
            false => Err(
                Error::refused("this proxy puts a pool's keys on different servers").hint(
                    "Have it hash only what is in braces. In Twemproxy, set hash_tag: \"{}\".",
                ),
            ),
        }
    }
}
