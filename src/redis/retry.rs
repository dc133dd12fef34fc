//! What to do after a command has failed.

use super::failure::{FailureKind, Node};

/// What may be done for a command that fails.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(
    not(feature = "cli"),
    allow(dead_code, reason = "services only insist")
)]
pub enum Resend {
    /// Whatever may get it through.
    Always,
    /// The same, but a slot that is being moved is not waited for. The caller has another way.
    UnlessKeysAreApart,
    /// As the last, and only while the command has surely not been run.
    OnlyIfNotRun,
}

impl Resend {
    pub fn allows(self, failure: &FailureKind) -> bool {
        match self {
            Self::Always => true,
            Self::UnlessKeysAreApart => *failure != FailureKind::KeysApart,
            Self::OnlyIfNotRun => is_detour(failure),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    /// Send this command, and later ones for its key, to another node.
    Redirect(Node),
    /// Send only this command to another node.
    AskOnce(Node),
    SendScriptInFull,
    SendAgain,
    /// The server is gone or is no longer the master, so look for the master again.
    LeaveServer,
    GiveUp,
}

/// `servers_left` is how many servers this command has left already, of the `servers_known`.
///
/// Each known server gets a try, and the first gets two: its connection may only have been idle
/// for too long, or a new master may be behind the same name.
pub fn route(failure: &FailureKind, servers_left: usize, servers_known: usize) -> Next {
    use FailureKind::*;
    match failure {
        Moved(node) => Next::Redirect(node.clone()),
        Ask(node) => Next::AskOnce(node.clone()),
        ScriptNotCached => Next::SendScriptInFull,
        Busy | KeysApart => Next::SendAgain,
        _ if blames_server(failure) && servers_left < servers_known => Next::LeaveServer,
        _ => Next::GiveUp,
    }
}

/// Whether a healthy server has not run the command, and has said how to send it instead.
pub fn is_detour(failure: &FailureKind) -> bool {
    use FailureKind::*;
    matches!(failure, Moved(_) | Ask(_) | ScriptNotCached)
}

/// Whether another server, or a new connection, might do better.
pub fn blames_server(failure: &FailureKind) -> bool {
    use FailureKind::*;
    matches!(
        failure,
        TimedOut | ConnectionRefused | Disconnected | ReadOnly | ClusterDown | MasterDown
    )
}

#[cfg(test)]
mod tests {
    use super::FailureKind::*;
    use super::*;

    #[test]
    fn each_failure_has_its_next_step() {
        let node = || ("other".to_owned(), 7001);
        for (failure, servers_left, servers_known, next) in [
            (Moved(node()), 3, 3, Next::Redirect(node())),
            (Ask(node()), 0, 3, Next::AskOnce(node())),
            (ScriptNotCached, 0, 1, Next::SendScriptInFull),
            (Busy, 1, 1, Next::SendAgain),
            (Disconnected, 0, 1, Next::LeaveServer),
            (Disconnected, 1, 1, Next::GiveUp),
            (ReadOnly, 2, 3, Next::LeaveServer),
            (MasterDown, 0, 2, Next::LeaveServer),
            (ClusterDown, 3, 3, Next::GiveUp),
            (TimedOut, 0, 3, Next::LeaveServer),
            (Stale, 0, 3, Next::GiveUp),
            (WrongPassword, 0, 3, Next::GiveUp),
            (OutOfMemory, 0, 3, Next::GiveUp),
        ] {
            assert_eq!(
                route(&failure, servers_left, servers_known),
                next,
                "{failure:?}"
            );
        }
    }
}
