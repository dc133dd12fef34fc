//! The bytes of a user's files: in folders, through a pipe, or gzipped.

use crate::error::{Error, Result};
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use tempfile::SpooledTempFile;

const MAX_FILES: usize = 100_000;
const MAX_FOLDER_DEPTH: usize = 8;
/// What comes through a pipe or from gzip is kept for a second reading: this much in memory, and
/// the rest in a temporary file.
const COPY_IN_MEMORY: usize = 16 << 20;
const LARGEST_COPY: u64 = 16 << 30;

pub fn unreadable(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let cause = cause.into();
    Error::input(format!("cannot read it: {cause}")).caused_by(cause)
}

/// A folder stands for its files, less those that Spark and its kin pass over.
pub fn files_at(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut to_visit: Vec<_> = paths.iter().rev().map(|path| (path.clone(), 0)).collect();
    while let Some((path, depth)) = to_visit.pop() {
        let blame = |error: Error| error.at(path.display().to_string());
        if files.len() + to_visit.len() > MAX_FILES || depth > MAX_FOLDER_DEPTH {
            let fact = "there are over 100,000 files, or folders over 8 deep";
            return Err(blame(
                Error::input(fact).hint("Name the folder of the parts."),
            ));
        } else if !path.is_dir() || path == Path::new("-") {
            files.push(path);
            continue;
        }
        let entries = path
            .read_dir()
            .and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
        let mut entries = entries.map_err(|cause| blame(unreadable(cause)))?;
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with(['.', '_']));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.file_name()));
        to_visit.extend(entries.iter().map(|entry| (entry.path(), depth + 1)));
    }
    Ok(files)
}

pub enum Kind {
    Text,
    Workbook,
    Parquet,
}

/// One file, which can be read more than once.
pub enum Input {
    File(File),
    Stream {
        copy: SpooledTempFile,
        rest: Box<dyn Read>,
    },
}

impl Input {
    pub fn open(path: &Path) -> Result<(Self, Kind)> {
        let mut input = match path == Path::new("-") {
            true => Self::stream(io::stdin()),
            false if path.is_file() => Self::File(File::open(path).map_err(unreadable)?),
            false => Self::stream(File::open(path).map_err(unreadable)?),
        };
        if input.magic()?.starts_with(b"\x1F\x8B") {
            input = Self::stream(MultiGzDecoder::new(input));
        }
        let kind = match input.magic()?.as_slice() {
            b"PK\x03\x04" => Kind::Workbook,
            b"PAR1" => Kind::Parquet,
            b"\xD0\xCF\x11\xE0" => {
                let cause = "it is an old .xls or an encrypted workbook";
                return Err(unreadable(cause).hint("Save it as .xlsx or CSV."));
            }
            b"\x28\xB5\x2F\xFD"
            | b"\xFD7zX"
            | b"7z\xBC\xAF"
            | b"Rar!"
            | [b'B', b'Z', b'h', b'1'..=b'9'] => {
                return Err(
                    unreadable("it is compressed, and not with gzip").hint("Unpack it first.")
                );
            }
            _ => Kind::Text,
        };
        Ok((input, kind))
    }

    fn stream(rest: impl Read + 'static) -> Self {
        Self::Stream {
            copy: SpooledTempFile::new(COPY_IN_MEMORY),
            rest: Box::new(rest),
        }
    }

    fn magic(&mut self) -> Result<Vec<u8>> {
        let mut magic = Vec::new();
        self.take(4).read_to_end(&mut magic).map_err(unreadable)?;
        self.restart()?;
        Ok(magic)
    }

    pub fn restart(&mut self) -> Result<&mut Self> {
        match self {
            Self::File(file) => file.rewind(),
            Self::Stream { copy, .. } => copy.rewind(),
        }
        .map_err(unreadable)?;
        Ok(self)
    }

    pub fn into_file(mut self) -> Result<File> {
        if let Self::Stream { .. } = self {
            io::copy(&mut self, &mut io::sink()).map_err(unreadable)?;
            self.restart()?;
        }
        match self {
            Self::File(file) => Ok(file),
            Self::Stream { copy, .. } => copy.into_file().map_err(unreadable),
        }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (copy, rest) = match self {
            Self::File(file) => return file.read(buffer),
            Self::Stream { copy, rest } => (copy, rest),
        };
        if let length @ 1.. = copy.read(buffer)? {
            return Ok(length);
        } else if copy.stream_position()? > LARGEST_COPY {
            return Err(io::Error::other(
                "a pipe or a gzipped file may hold at most 16 GiB",
            ));
        }
        let mut read_and_keep = || {
            let length = rest.read(buffer)?;
            let kept = copy.write_all(&buffer[..length]);
            kept.map_err(|cause| io::Error::other(format!("its copy in TMPDIR failed: {cause}")))?;
            Ok(length)
        };
        read_and_keep().inspect_err(|cause: &io::Error| {
            if cause.kind() != io::ErrorKind::Interrupted {
                *rest = Box::new(Broken(cause.to_string()));
            }
        })
    }
}

/// What is left of a stream that failed. A second reading must not take the fault for the end.
struct Broken(String);

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.clone()))
    }
}
