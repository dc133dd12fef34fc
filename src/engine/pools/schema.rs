//! The fields of our hashes in Redis. Rust and Lua both take their names from here.
//!
//! The scripts in `client` spell out the few that they read, because other languages run them too.
//! The version field and the prefix of marks, which services need as well, are in `redis`.

use crate::redis::{SERVER_LUA, Script};

/// Defines a constant for each name, and `LUA`, which defines the same constants in Lua.
macro_rules! names {
    ($($(#[$doc:meta])* $name:ident = $text:literal;)*) => {
        $(
            $(#[$doc])*
            #[allow(dead_code, reason = "some are used only in Lua")]
            pub const $name: &str = $text;
        )*
        pub(super) const LUA: &str =
            concat!($("local ", stringify!($name), " = '", $text, "'\n"),*);
    };
}

/// The hash `pool:state:{<list>}`. Times are by Redis's clock.
pub mod state {
    names! {
        /// The server's replication id when the pool was opened.
        REPLID = "replid";
        /// The same, with the process's run id where the replication id is not enough.
        IDENTITY = "identity";
        /// The value of both once the pool has been found stale. No server has this id.
        FOUND_STALE = "stale";
        /// The id of this generation of the list.
        GENERATION = "run";
        FORMAT = "format";
        /// The time zone that the pool was opened in, and when its period ends there.
        ZONE = "zone";
        ZONE_END = "zone_end";
        /// The latest end of the period in any refill's zone. Empty for a format without a date.
        PERIOD_END = "end";
        /// When the keys expire. Empty for never.
        EXPIRES = "expires";

        /// The id of the lease of the one refill that may push, and when it runs out. These and
        /// some others keep the stored names of the first release, which still reads them.
        LEASE = "turn";
        LEASE_END_MS = "lease";

        /// How many codes were pushed in this generation, and how many imports took out.
        PUSHED = "pushed";
        REMOVED = "removed";
        /// With a batch's id after it: "<codes pushed before the batch> <codes of it pushed>".
        BATCH_PREFIX = "batch:";
        /// With a number after it: codes that an import took out, one a line.
        REMOVED_PREFIX = "removed:";

        /// The list's length when we last changed it, and when the last refill began.
        LAST_LENGTH = "left";
        LAST_REFILL_MS = "left_at";
        /// The server's counts of evicted keys and of LPOPs when the last refill began.
        EVICTIONS = "evictions";
        POPS = "pops";

        /// A size that refills hold the pool to, and until when.
        CAP = "cap";
        CAP_END = "cap_until";
        /// How many codes were moved to the stale list.
        SET_ASIDE = "set_aside";
        /// The pool's condition when it was closed, and the list's length then.
        CLOSED_AS = "closed";
        UNUSED = "unused";
        /// How many codes were in the list when it was revoked.
        REVOKED = "revoked";
        /// Random, and changed to make services drop their reserves. It outlives a generation.
        STAMP = "stamp";
        /// When the pool was last declared stale, by the clock of whoever did. It too outlives one.
        CONDEMNED_MS = "condemned";

        // These are not stored. A snapshot adds them to the stored fields.
        CONDITION = "condition";
        LENGTH = "length";
        NOW_MS = "now_ms";
        DETECTS_ROLLBACKS = "detects_rollbacks";
    }
}

/// The hash `pool:format:{<format>}`.
pub mod format_hash {
    use crate::redis::keys::MARK_PREFIX;

    const TRAIL_PREFIX: &str = "trail:";

    names! {
        ARCHIVE_ID = "archive";
    }

    pub fn mark(ledger: &str) -> String {
        format!("{MARK_PREFIX}{ledger}")
    }

    pub fn ledger_of_mark(field: &str) -> Option<&str> {
        field.strip_prefix(MARK_PREFIX)
    }

    pub fn trail(ledger: &str) -> String {
        format!("{TRAIL_PREFIX}{ledger}")
    }

    pub fn ledger_of_trail(field: &str) -> Option<&str> {
        field.strip_prefix(TRAIL_PREFIX)
    }

    pub fn refilled(job: &str) -> String {
        format!("refilled:{job}")
    }

    pub fn watcher(job: &str) -> String {
        format!("watcher:{job}")
    }
}

/// The hash `pool:job:<name>`. The Java client reads it.
pub mod description {
    pub const FORMAT: &str = "format";
    pub const PATTERN: &str = "pattern";
    pub const ALPHABET: &str = "alphabet";
    pub const CASE_SENSITIVE: &str = "case_sensitive";
    pub const ZONE: &str = "zone";
    pub const UTC_OFFSET: &str = "utc_offset";
}

/// A script on a format's hash.
pub fn format_script(body: &str) -> Script {
    Script::new(&[SERVER_LUA, format_hash::LUA, body])
}

const KEYS_LUA: &str = include_str!("keys.lua");
const ABILITIES_LUA: &str = include_str!("abilities.lua");

/// A script that judges a pool first, for `Pool::run`.
pub fn pool_script(body: &str) -> Script {
    timed_script(&[KEYS_LUA, include_str!("condition.lua"), body].concat())
}

/// A script on a pool's keys, for `Pool::run`, that takes the pool as it is.
pub fn unjudging_script(body: &str) -> Script {
    timed_script(&[KEYS_LUA, body].concat())
}

/// A script on a pool's keys with no helpers, so that none can make it fail.
pub fn bare_script(body: &str) -> Script {
    Script::new(&[state::LUA, KEYS_LUA, body])
}

/// A script with the state's field names and the helpers that ask about the server, for
/// `Redis::eval_timed`.
pub fn timed_script(body: &str) -> Script {
    Script::new(&[SERVER_LUA, state::LUA, ABILITIES_LUA, body])
}

#[cfg(test)]
mod tests {
    use super::state::{CONDEMNED_MS, IDENTITY, LAST_LENGTH, LEASE, REPLID, STAMP};

    #[test]
    fn the_clients_scripts_read_the_fields_that_the_pipeline_writes() {
        let scripts = [
            crate::POP_SCRIPT,
            include_str!("../../client/reserve/fetch.lua"),
            include_str!("../../client/condemn.lua"),
        ]
        .concat();
        for field in [IDENTITY, REPLID, LAST_LENGTH, STAMP, CONDEMNED_MS, LEASE] {
            assert!(scripts.contains(&format!("state, '{field}'")));
        }
    }
}
