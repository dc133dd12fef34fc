//! What Redis said, as an error that tells the way out.

use super::url::Address;
use crate::error::{Error, ErrorKind};
use redis::RedisError;

/// Each version wraps an error from inside a script differently, so look for the word.
pub fn says(error: &RedisError, word: &str) -> bool {
    error.code() == Some(word) || error.detail().is_some_and(|detail| detail.contains(word))
}

pub fn explain(error: &RedisError, address: &Address, key: &str) -> Error {
    let said = |word| says(error, word);
    let failed = |fact: &str| Error::unreachable(format!("Redis at {address} {fact}"));
    // Redis quotes the arguments of an unknown command, and those may be codes or a password.
    let text = error.to_string();
    let text = text.split(", with args").next().unwrap_or_default();
    if error.is_timeout() {
        failed("did not answer in time").hint(
            "Check that it is running and not overloaded, or add ?timeout=SECONDS to its URL.",
        )
    } else if error.is_io_error() {
        failed(&format!("cannot be reached: {text}"))
            .hint("Check that it is running, and that its URL is right.")
    } else if error.kind() == redis::ErrorKind::AuthenticationFailed
        || said("NOAUTH")
        || said("WRONGPASS")
    {
        failed("did not accept the password")
            .hint("Put the right user and password in its URL: redis://user:password@host.")
    } else if said("no replication id") {
        Error::refused(format!("Redis at {address} shows no replication id, so a rollback can't be detected"))
            .hint("Give this user +info. If the server hides the id, use the plain pop (pool pop --plain).")
    } else if said("STALE") {
        Error::new(ErrorKind::Stale, format!("the pool {key} is stale"))
            .hint(
                "Redis restarted or failed over, so codes already issued may be back in the list.",
            )
            .hint("The next `pool refill` replaces it with fresh codes.")
    } else if said("OOM") {
        crate::redis::connection::out_of_memory()
    } else if said("READONLY") {
        failed("is a read-only replica")
            .hint("Give the URL of the master, or a redis+sentinel:// URL.")
    } else if said("WRONGTYPE") {
        Error::refused(format!(
            "{key}, or a key that goes with it, holds the wrong type of value"
        ))
        .hint("Another program may be using keys that start with pool:. Rename or delete its key.")
    } else if said("NOPERM") || said("can't run") || said("can't access") || said("permission") {
        failed(&format!("denied a command: {text}"))
            .hint("docs/operations.md#least-acl lists what the user needs.")
    } else if said("NEWER") {
        Error::newer(&format!("the state of {key} in Redis"))
    } else if said("ENDED") {
        Error::input(format!(
            "by Redis's clock, the period of {key} ended hours ago"
        ))
        .hint("Set the clock of this host or of Redis right.")
    } else if said("FORMAT") {
        Error::refused(format!("the pool {key} holds codes of another format"))
            .hint("Give this job a name of its own.")
    } else if said("POOLED") {
        Error::refused("this Redis already serves the format from pools in this period")
            .hint("Issuing on demand too could repeat a code. Change modes from a period that no refill has loaded.")
    } else {
        failed(&format!("failed: {text}"))
    }
}
