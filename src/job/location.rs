//! Where an archive is, as a job file or a flag names it.

use crate::error::{Error, Result};
use crate::text::{check_name, quoted};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Folder(PathBuf),
    S3 { bucket: String, prefix: String },
}

impl Location {
    /// A relative folder is taken from `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        match text.split_once("://") {
            // The text is not quoted back, in case it holds a password.
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("s3") => {
                let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
                if rest.contains('@') || check_name("a bucket", bucket).is_err() {
                    return Err(
                        Error::input("an archive on S3 is written s3://bucket/prefix")
                            .hint("Credentials go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."),
                    );
                }
                Ok(Self::S3 {
                    bucket: bucket.into(),
                    prefix: prefix.trim_matches('/').into(),
                })
            }
            Some(("file", path)) => Ok(Self::Folder(path.into())),
            Some((scheme, _)) => Err(Error::input(format!(
                "an archive cannot be on {}",
                quoted(scheme)
            ))
            .hint("Give a folder, or s3://bucket/prefix.")),
            None if text.trim().is_empty() => Err(Error::input("the archive's name is empty")),
            None => Ok(Self::Folder(
                match (text.strip_prefix("~/"), std::env::home_dir()) {
                    (Some(rest), Some(home)) => home.join(rest),
                    _ => base.join(text),
                },
            )),
        }
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Folder(path) => path.display().fmt(f),
            Self::S3 { bucket, prefix } => write!(f, "s3://{bucket}/{prefix}"),
        }
    }
}
