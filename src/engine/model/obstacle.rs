//! Causes of failure that a person gets past by asking differently.

/// The source of such an error. The engine knows no flags, so the command line looks at this to
/// name the one that helps.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the archive is missing, or is the wrong one")]
    WrongArchive,
    #[error("the column of codes is unclear")]
    UnclearColumn,
    #[error("the file has no codes of the job's format")]
    NoCodesInFile,
    #[error("the file has numbers or words that may or may not be codes")]
    LookAlikes,
    #[error("the file is binary")]
    BinaryFile,
    #[error("the file has rows that are not codes")]
    BadRows,
    #[error("an export has the label {0}")]
    LabelTaken(String),
    #[error("a file has more codes than are missing")]
    SurplusInFile,
    #[error("a ledger is sealed")]
    Sealed,
}

/// The source of an error that lasts for as long as a ledger's mark stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Spent {
    #[error("the ledger is sealed")]
    Sealed,
    #[error("the ledger's space has run out")]
    RanOut,
}
