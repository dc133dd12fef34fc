//! Why a command failed. Redis's replies are sorted into kinds here, and nowhere else.

use super::address::Address;
use crate::error::{Error, ErrorKind};
use redis::RedisError;

#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Failure {
    pub kind: FailureKind,
    text: String,
    /// Only a failure of the connection is kept whole. A reply may quote codes or a password.
    #[source]
    io: Option<RedisError>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FailureKind {
    TimedOut,
    /// Nothing listens at the address.
    ConnectionRefused,
    /// Any other failure of the connection.
    Disconnected,
    /// A reply that could not be read, so the next one on its connection can't be trusted.
    Garbled,

    /// Another node of the cluster has the key.
    Moved(Node),
    /// The key's slot is being moved, and this key is on the other node already.
    Ask(Node),
    /// The slot is being moved, and the node has only some of the command's keys. One that does not
    /// exist counts as missing.
    KeysApart,
    /// The server is loading its data.
    Busy,
    ClusterDown,
    /// A replica that has lost its master, and serves nothing meanwhile.
    MasterDown,
    ReadOnly,
    ScriptNotCached,

    PasswordNeeded,
    WrongPassword,
    Denied,
    OutOfMemory,
    WrongType,
    TooOld,
    IsSentinel,
    /// Its certificate is not trusted.
    Untrusted,
    /// It does not know a command, or takes no script like ours.
    Unsupported,

    // What our own scripts answer.
    NoReplicationId,
    Stale,
    NewerState,
    NoTimeInScripts,
    PeriodEnded,
    OtherFormat,
    ServedFromPools,

    Other,
}

/// A host and a port, as a redirection names them.
pub type Node = (String, u16);

/// Words that tell a reply's kind. The first that is found counts.
const WORDS: [(&str, FailureKind); 30] = [
    ("NOSCRIPT", FailureKind::ScriptNotCached),
    ("TRYAGAIN", FailureKind::KeysApart),
    ("non local key", FailureKind::KeysApart),
    ("slot is not stable", FailureKind::KeysApart),
    ("MASTERDOWN", FailureKind::MasterDown),
    ("LOADING", FailureKind::Busy),
    ("CLUSTERDOWN", FailureKind::ClusterDown),
    ("NOAUTH", FailureKind::PasswordNeeded),
    ("WRONGPASS", FailureKind::WrongPassword),
    ("no replication id", FailureKind::NoReplicationId),
    ("STALE", FailureKind::Stale),
    ("OOM", FailureKind::OutOfMemory),
    ("READONLY", FailureKind::ReadOnly),
    ("WRONGTYPE", FailureKind::WrongType),
    ("NOPERM", FailureKind::Denied),
    ("can't run", FailureKind::Denied),
    ("can't access", FailureKind::Denied),
    ("permission", FailureKind::Denied),
    ("NOTIME", FailureKind::NoTimeInScripts),
    ("NEWER", FailureKind::NewerState),
    ("ENDED", FailureKind::PeriodEnded),
    ("FORMAT", FailureKind::OtherFormat),
    ("POOLED", FailureKind::ServedFromPools),
    ("unknown command", FailureKind::Unsupported),
    ("command called from", FailureKind::Unsupported),
    ("not allowed from script", FailureKind::Unsupported),
    ("unsupported command", FailureKind::Unsupported),
    ("not support", FailureKind::Unsupported),
    ("bad lua script", FailureKind::Unsupported),
    ("Lua scripting support disabled", FailureKind::Unsupported),
];

impl From<RedisError> for Failure {
    fn from(error: RedisError) -> Self {
        let text = without_arguments(&error.to_string()).to_owned();
        Self {
            kind: kind_of(&error),
            text,
            io: error.is_io_error().then_some(error),
        }
    }
}

/// Redis quotes the arguments of an unknown command, and those may be codes or a password.
fn without_arguments(reply: &str) -> &str {
    reply.split(", with args").next().unwrap_or_default()
}

fn kind_of(error: &RedisError) -> FailureKind {
    if error.is_timeout() {
        return FailureKind::TimedOut;
    } else if error.is_connection_refusal() {
        return FailureKind::ConnectionRefused;
    } else if error.is_io_error() {
        return FailureKind::Disconnected;
    }
    let Some(code) = error.code() else {
        return FailureKind::Garbled;
    };
    if let Some(node) = redirection(error) {
        return match code {
            "ASK" => FailureKind::Ask(node),
            _ => FailureKind::Moved(node),
        };
    }
    // An error raised inside a script comes wrapped in prose that differs between versions of
    // Redis, so its word may be anywhere in the text.
    let detail = without_arguments(error.detail().unwrap_or_default());
    let mut words = WORDS.into_iter();
    words
        .find(|(word, _)| code == *word || detail.contains(word))
        .map_or(FailureKind::Other, |(_, kind)| kind)
}

fn redirection(error: &RedisError) -> Option<Node> {
    let (node, _slot) = error.redirect_node()?;
    let (host, port) = node.rsplit_once(':')?;
    Some((host.to_owned(), port.parse().ok()?))
}

pub fn stale(list: &str) -> Error {
    Error::new(ErrorKind::Stale, format!("the pool {list} is stale"))
        .hint("Redis restarted or failed over, so issued codes may be back in the list.")
        .hint("Or a `pool revoke` has stopped the pool: if it was interrupted, run it again.")
        .hint("The next `pool refill` replaces it with fresh codes.")
}

pub fn out_of_memory() -> Error {
    Error::unreachable("Redis is at its maxmemory limit")
        .hint("Raise maxmemory, free some memory, or lower the job's size or ahead.")
}

impl Failure {
    pub(super) fn new(kind: FailureKind, text: impl Into<String>) -> Self {
        let (text, io) = (text.into(), None);
        Self { kind, text, io }
    }

    /// Servers have many ways to refuse `AUTH`, and some quote the password.
    pub(super) fn of_login(error: RedisError) -> Self {
        let is_full = error
            .detail()
            .is_some_and(|text| text.contains("number of clients"));
        match error.code() {
            Some(_) if !is_full => Self::new(FailureKind::WrongPassword, "AUTH was refused"),
            _ => error.into(),
        }
    }

    #[cfg(feature = "cli")]
    pub fn is_of_a_moving_slot(&self) -> bool {
        matches!(
            self.kind,
            FailureKind::Moved(_) | FailureKind::Ask(_) | FailureKind::KeysApart
        )
    }

    /// Whether the connection that this came from can be used again.
    pub(super) fn spares_connection(&self) -> bool {
        self.io.is_none() && self.kind != FailureKind::Garbled
    }

    /// The error for a routine reply, such as a redirection, that came too late to be followed.
    pub(super) fn explain_as_late(self, address: &Address) -> Error {
        Error::unreachable(format!(
            "Redis at {address} asked for a command again, but the time was up ({self})"
        ))
        .hint("Try again, or allow more with ?timeout=SECONDS in its URL.")
        .caused_by(self)
    }

    /// The error for a command on `key`, with the way out.
    pub fn explain(self, address: &Address, key: &str) -> Error {
        use FailureKind::*;
        let text = &self.text;
        let failed = |fact: &str| Error::unreachable(format!("Redis at {address} {fact}"));
        let error = match self.kind {
            TimedOut => failed("did not answer in time").hint(
                "Check that it is running and not overloaded, or add ?timeout=SECONDS to its URL.",
            ),
            ConnectionRefused | Disconnected => failed(&format!("cannot be reached: {text}"))
                .hint("Check that it is running, and that its URL is right."),
            PasswordNeeded | WrongPassword => failed("did not accept the password")
                .hint("Put the right user and password in its URL: redis://user:password@host."),
            Denied => failed(&format!("denied a command: {text}"))
                .hint("docs/operations.md#least-acl lists what the user needs."),
            ReadOnly | MasterDown => failed("is a read-only replica")
                .hint("Give the URL of the master, or a redis+sentinel:// URL."),
            TooOld => failed(&format!("is {text}, which is too old"))
                .hint("pool needs Redis 6.2 or later, or Valkey."),
            IsSentinel => Error::input(format!("{address} is a sentinel, not a Redis server"))
                .hint(format!("Use the URL {text}")),
            Untrusted => failed(&format!("has a certificate that is not trusted: {text}"))
                .hint("Add ?ca=FILE to its URL, with the certificate of its CA or its own.")
                .hint("If it has none that can be verified, add ?insecure=true."),
            Unsupported => Error::refused(format!("Redis at {address} can't run pool: {text}"))
                .hint("It must allow EVAL, and scripts on lists and hashes: see docs/servers.md."),
            KeysApart => failed(&format!("is moving the slot of {key}"))
                .hint("Try again, or finish the migration if it has stopped halfway."),
            OutOfMemory => out_of_memory(),
            WrongType => Error::refused(format!(
                "{key}, or a key that goes with it, holds the wrong type of value"
            ))
            .hint("Another program may be using keys that start with pool:.")
            .hint("Rename or delete its key."),
            NoReplicationId => Error::refused(format!(
                "Redis at {address} shows no replication id, so a rollback can't be detected"
            ))
            .hint("Give this user +info. If the server hides the id, run a watcher, and tell the client \
                 to accept the level `watched`: see docs/servers.md."),
            Stale => stale(key),
            NewerState => Error::newer(&format!("the state of {key} in Redis")),
            PeriodEnded => Error::input(format!(
                "by Redis's clock, the period of {key} ended hours ago"
            ))
            .hint("Set the clock of this host or of Redis right."),
            OtherFormat => Error::refused(format!("the pool {key} holds codes of another format"))
                .hint("Give this job a name of its own."),
            ServedFromPools => {
                Error::refused("this Redis already serves the format from pools in this period")
                    .hint("Issuing on demand too could repeat a code.")
                    .hint("Change modes from a period that no refill has loaded.")
            }
            Garbled | Moved(_) | Ask(_) | Busy | ClusterDown | ScriptNotCached | NoTimeInScripts | Other => {
                failed(&format!("failed: {text}"))
            }
        };
        error.caused_by(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(reply: &str) -> Failure {
        let value = redis::parse_redis_value(format!("-{reply}\r\n").as_bytes()).unwrap();
        value.extract_error().unwrap_err().into()
    }

    #[test]
    fn replies_are_sorted_however_the_server_wraps_them() {
        let node = |host: &str| (host.to_owned(), 7001);
        for (reply, kind) in [
            (
                "MOVED 3999 10.0.0.1:7001",
                FailureKind::Moved(node("10.0.0.1")),
            ),
            ("ASK 3999 :7001", FailureKind::Ask(node(""))),
            ("READONLY You can't write", FailureKind::ReadOnly),
            (
                "ERR Error running script: @user_script:9: READONLY x",
                FailureKind::ReadOnly,
            ),
            (
                "STALE no replication id is visible",
                FailureKind::NoReplicationId,
            ),
            ("STALE Redis may have rolled back", FailureKind::Stale),
            (
                "ERR unknown command 'x', with args beginning with: 'ZOOM'",
                FailureKind::Unsupported,
            ),
        ] {
            assert_eq!(failure(reply).kind, kind, "{reply}");
        }
    }

    #[test]
    fn quoted_arguments_stay_out_of_the_error_and_its_source() {
        let reply = "ERR unknown command 'RPUSH', with args beginning with: 'K81C28XP'";
        let error = failure(reply).explain(&Address::Tcp("host".into(), 1), "key");
        assert!(std::error::Error::source(&error).is_some());
        assert!(!format!("{error} {error:?}").contains("K81C28XP"));
    }
}
