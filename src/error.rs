//! One error type, whose kinds are named by what the caller should do next.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// What the caller should do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Redis or the archive could not be reached, or failed. Trying again may help.
    Unreachable,
    /// A setting or an input is wrong. Correct it.
    Input,
    /// There are no codes to issue. Wait for a refill, and alert someone.
    Empty,
    /// Redis may have gone back in time, so its codes are withheld. Wait for a refill.
    Stale,
    /// Going on could issue a code twice. A person must look.
    Refused,
}

/// A failure. Its message gives the fact, the cause and the way out. Neither the message nor the
/// source has a code or a password in it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    fact: String,
    hints: Vec<String>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What to do next.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, fact: impl Into<String>) -> Self {
        Self {
            kind,
            fact: fact.into(),
            hints: Vec::new(),
            source: None,
        }
    }

    pub(crate) fn unreachable(fact: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unreachable, fact)
    }

    pub(crate) fn input(fact: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, fact)
    }

    pub(crate) fn empty(fact: impl Into<String>) -> Self {
        Self::new(ErrorKind::Empty, fact)
    }

    pub(crate) fn refused(fact: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, fact)
    }

    /// For stored data whose version this release does not know.
    pub(crate) fn newer(what: &str) -> Self {
        Self::refused(format!("{what} was written by a newer release of pool"))
            .hint("Upgrade pool on this host.")
    }

    /// Adds a line that gives the cause or the way out.
    pub(crate) fn hint(mut self, line: impl AsRef<str>) -> Self {
        self.hints.push(line.as_ref().to_owned());
        self
    }

    /// Puts the place of the fault in front, such as a file and its line.
    pub(crate) fn at(mut self, place: impl AsRef<str>) -> Self {
        self.fact = format!("{}: {}", place.as_ref(), self.fact);
        self
    }

    /// Keeps the typed cause, for callers that must tell one failure from another.
    pub(crate) fn caused_by(
        mut self,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        self.source = Some(source.into().into());
        self
    }

    /// The typed cause, if it is a `T`.
    #[cfg(feature = "cli")]
    pub(crate) fn cause_of_type<T: std::error::Error + 'static>(&self) -> Option<&T> {
        self.source.as_deref()?.downcast_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fact)?;
        self.hints
            .iter()
            .try_for_each(|hint| write!(f, "\n  {hint}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        let source = self.source.as_deref()?;
        Some(source)
    }
}

// The source is never changed, so a panic cannot leave it half written.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}
