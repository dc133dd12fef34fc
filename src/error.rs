//! One error type, whose kinds are named by what the caller should do next.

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

/// A failure. Its message gives the fact, the cause and the way out, and never a code or a password.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What to do next.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[doc(hidden)]
    pub fn new(kind: ErrorKind, fact: impl Into<String>) -> Self {
        let message = fact.into();
        Self { kind, message }
    }

    /// Adds a line that gives the cause or the way out.
    #[doc(hidden)]
    pub fn hint(mut self, line: impl AsRef<str>) -> Self {
        self.message = format!("{}\n  {}", self.message, line.as_ref());
        self
    }

    /// Puts the line or flag at fault in front.
    #[doc(hidden)]
    pub fn at(mut self, place: impl AsRef<str>) -> Self {
        self.message = format!("{}: {}", place.as_ref(), self.message);
        self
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

    pub(crate) fn newer(what: &str) -> Self {
        Self::refused(format!("{what} was written by a newer release of pool"))
            .hint("Upgrade pool on this host.")
    }
}
