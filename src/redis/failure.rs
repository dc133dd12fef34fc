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
    /// The server is loading its data, or moving some of the keys.
    Busy,
    ClusterDown,
    ReadOnly,
    ScriptNotCached,

    PasswordNeeded,
    WrongPassword,
    Denied,
    OutOfMemory,
    WrongType,
    TooOld,

    // What our own scripts answer.
    NoReplicationId,
    Stale,
    NewerState,
    PeriodEnded,
    OtherFormat,
    ServedFromPools,

    Other,
}

/// A host and a port, as a redirection names them.
pub type Node = (String, u16);

/// Words that tell a reply's kind. The first that is found counts.
const WORDS: [(&str, FailureKind); 19] = [
    ("NOSCRIPT", FailureKind::ScriptNotCached),
    ("TRYAGAIN", FailureKind::Busy),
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
    ("NEWER", FailureKind::NewerState),
    ("ENDED", FailureKind::PeriodEnded),
    ("FORMAT", FailureKind::OtherFormat),
    ("POOLED", FailureKind::ServedFromPools),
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
    } else if error.kind() == redis::ErrorKind::AuthenticationFailed {
        return FailureKind::WrongPassword;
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
        .hint("The next `pool refill` replaces it with fresh codes.")
}

pub fn out_of_memory() -> Error {
    Error::unreachable("Redis is at its maxmemory limit")
        .hint("Raise maxmemory, free some memory, or lower the job's size or ahead.")
}

impl Failure {
    pub(super) fn too_old(version: &str) -> Self {
        Self {
            kind: FailureKind::TooOld,
            text: format!("version {version}"),
            io: None,
        }
    }

    /// Whether the connection that this came from can be used again.
    pub(super) fn spares_connection(&self) -> bool {
        self.io.is_none() && self.kind != FailureKind::Garbled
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
            ReadOnly => failed("is a read-only replica")
                .hint("Give the URL of the master, or a redis+sentinel:// URL."),
            TooOld => failed(&format!("is {text}, which is too old"))
                .hint("pool needs Redis 6.2 or later, or Valkey."),
            OutOfMemory => out_of_memory(),
            WrongType => Error::refused(format!(
                "{key}, or a key that goes with it, holds the wrong type of value"
            ))
            .hint("Another program may be using keys that start with pool:.")
            .hint("Rename or delete its key."),
            NoReplicationId => Error::refused(format!(
                "Redis at {address} shows no replication id, so a rollback can't be detected"
            ))
            .hint("Give this user +info. If the server hides the id, use the plain pop."),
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
            Garbled | Moved(_) | Ask(_) | Busy | ClusterDown | ScriptNotCached | Other => {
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
                FailureKind::Other,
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
