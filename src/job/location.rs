//! Where an archive is, as a job file or a flag names it.

use crate::error::{Error, Result};
use crate::text::{check_name, quoted};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Folder(PathBuf),
    Bucket(Bucket),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bucket {
    pub service: Service,
    /// On Azure it is the container, perhaps with `@` and the account's host after it.
    pub name: String,
    pub prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    S3,
    AlibabaOss,
    TencentCos,
    Google,
    Azure,
}

impl Service {
    fn of_scheme(scheme: &str) -> Option<Self> {
        match scheme.to_ascii_lowercase().as_str() {
            "s3" => Some(Self::S3),
            "oss" => Some(Self::AlibabaOss),
            "cos" | "cosn" => Some(Self::TencentCos),
            "gs" | "gcs" => Some(Self::Google),
            "az" | "azure" | "abfs" | "abfss" => Some(Self::Azure),
            _ => None,
        }
    }

    pub fn scheme(self) -> &'static str {
        match self {
            Self::S3 => "s3",
            Self::AlibabaOss => "oss",
            Self::TencentCos => "cos",
            Self::Google => "gs",
            Self::Azure => "az",
        }
    }

    /// How the names of its environment variables begin.
    pub fn variables(self) -> &'static str {
        match self {
            Self::S3 => "AWS_*",
            Self::AlibabaOss => "OSS_*",
            Self::TencentCos => "COS_*",
            Self::Google => "GOOGLE_*",
            Self::Azure => "AZURE_*",
        }
    }
}

impl Bucket {
    /// The text is not quoted back, in case it holds a password.
    fn parse(service: Service, text: &str) -> Result<Self> {
        let (name, prefix) = text.split_once('/').unwrap_or((text, ""));
        let is_name = |text| check_name("a bucket", text).is_ok();
        let is_valid = match name.split_once('@') {
            Some((container, host)) => {
                service == Service::Azure && is_name(container) && is_name(host)
            }
            None => is_name(name),
        };
        if !is_valid || prefix.contains('@') || (service == Service::Azure && prefix.contains('?'))
        {
            let fact = format!(
                "an archive there is written {}://bucket/prefix",
                service.scheme()
            );
            return Err(Error::input(fact).hint(format!(
                "Credentials go in the {} variables.",
                service.variables()
            )));
        }
        Ok(Self {
            service,
            name: name.into(),
            prefix: prefix.trim_matches('/').into(),
        })
    }
}

impl Location {
    /// A relative folder is taken from `base`.
    pub fn parse(text: &str, base: &Path) -> Result<Self> {
        match text.split_once("://") {
            Some(("file", path)) => Ok(Self::Folder(path.into())),
            Some((scheme, rest)) => match Service::of_scheme(scheme) {
                Some(service) => Bucket::parse(service, rest).map(Self::Bucket),
                None => Err(
                    Error::input(format!("an archive cannot be on {}", quoted(scheme)))
                        .hint("Give a folder, or a bucket: s3://, oss://, cos://, gs:// or az://."),
                ),
            },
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
            Self::Bucket(Bucket {
                service,
                name,
                prefix,
            }) => write!(f, "{}://{name}/{prefix}", service.scheme()),
        }
    }
}
