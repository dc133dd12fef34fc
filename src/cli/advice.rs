//! The engine's errors name no flags. This adds the ones that help.

use crate::engine::model::Obstacle;
use crate::error::{Error, Result};

pub trait ForFlag {
    /// Names the flag whose value is at fault.
    fn for_flag(self, flag: &str) -> Self;
}

impl<T> ForFlag for Result<T> {
    fn for_flag(self, flag: &str) -> Self {
        self.map_err(|error| error.at(flag))
    }
}

pub fn with_flags(error: Error) -> Error {
    let advice = match error.cause_of_type() {
        None => return error,
        Some(Obstacle::WrongArchive) => "--archive names the archive to use.".to_owned(),
        Some(Obstacle::UnclearColumn) => {
            "--column names the one to read, by its heading, number or key.".into()
        }
        Some(Obstacle::NoCodesInFile) => {
            "Check --job, and name the column with --column, or dump one code on each line.".into()
        }
        Some(Obstacle::LookAlikes) => {
            "Settle it with --look-alikes take or --look-alikes skip.".into()
        }
        Some(Obstacle::BinaryFile) => {
            "Unpack it, or dump the codes as text. With redis-cli, that takes --no-raw.".into()
        }
        Some(Obstacle::BadRows) => "--skip-bad leaves them out.".into(),
        Some(Obstacle::LabelTaken(label)) => format!("--again {label} writes that export again."),
        Some(Obstacle::SurplusInFile) => {
            "--accept-risk takes the file, and goes on drawing from every ledger, at the odds above.".into()
        }
        Some(Obstacle::Sealed) => "`pool recover --accept-risk` goes on drawing from it.".into(),
    };
    error.hint(advice)
}
