//! How well a job is protected against a Redis that goes back in time.

use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Protection {
    /// The guarded pop repeats no code.
    Guarded,
    /// Codes can repeat until a watcher has replaced the pool.
    Watched,
    /// Codes repeat until a person or a service has the pool replaced.
    None,
}

impl Protection {
    pub const ALL: [Self; 3] = [Self::Guarded, Self::Watched, Self::None];

    pub fn of(is_guarded: bool, has_watcher: bool) -> Self {
        match (is_guarded, has_watcher) {
            (true, _) => Self::Guarded,
            (false, true) => Self::Watched,
            (false, false) => Self::None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Guarded => "guarded",
            Self::Watched => "watched",
            Self::None => "none",
        }
    }
}
