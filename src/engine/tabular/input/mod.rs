//! The bytes of a user's files: in folders, through a pipe, or gzipped.

pub mod text;

use crate::error::{Error, Result};
use flate2::read::MultiGzDecoder;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

const MAX_FILES: usize = 100_000;
const MAX_FOLDER_DEPTH: usize = 8;
/// A workbook or a Parquet file is read out of order, so one from a pipe or from gzip is copied.
const LARGEST_COPY: u64 = 16 << 30;

pub fn unreadable(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let cause = cause.into();
    Error::input(format!("cannot read it: {cause}")).caused_by(cause)
}

pub fn damaged(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    unreadable(cause).hint("It is damaged. Copy or export it again.")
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

pub enum Input {
    Text(Box<dyn Read>),
    Workbook(File),
    Parquet(File),
}

/// It tells the kinds apart by their first bytes.
pub fn open(path: &Path) -> Result<Input> {
    let is_stdin = path == Path::new("-");
    let mut input: Box<dyn Read> = match is_stdin {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(unreadable)?),
    };
    let mut magic = peek(&mut input, 4)?;
    let is_gzipped = magic.starts_with(b"\x1F\x8B");
    if is_gzipped {
        input = Box::new(MultiGzDecoder::new(input));
        magic = peek(&mut input, 4)?;
    }
    let seekable = |input| match path.is_file() && !is_stdin && !is_gzipped {
        true => File::open(path).map_err(unreadable),
        false => temporary_copy(input).map_err(unreadable),
    };
    match magic.as_slice() {
        b"PK\x03\x04" => seekable(input).map(Input::Workbook),
        b"PAR1" => seekable(input).map(Input::Parquet),
        b"\xD0\xCF\x11\xE0" => {
            let cause = "it is an old .xls or an encrypted workbook";
            Err(unreadable(cause).hint("Save it as .xlsx or CSV."))
        }
        b"\x28\xB5\x2F\xFD"
        | b"\xFD7zX"
        | b"7z\xBC\xAF"
        | b"Rar!"
        | [b'B', b'Z', b'h', b'1'..=b'9'] => {
            Err(unreadable("it is compressed, and not with gzip").hint("Unpack it first."))
        }
        _ => Ok(Input::Text(input)),
    }
}

/// The first bytes, which are still there to be read afterwards.
pub fn peek(input: &mut Box<dyn Read>, length: u64) -> Result<Vec<u8>> {
    let (mut start, mut rest) = (Vec::new(), std::mem::replace(input, Box::new(io::empty())));
    rest.by_ref()
        .take(length)
        .read_to_end(&mut start)
        .map_err(unreadable)?;
    *input = Box::new(Cursor::new(start.clone()).chain(rest));
    Ok(start)
}

fn temporary_copy(input: Box<dyn Read>) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    let length = io::copy(&mut input.take(LARGEST_COPY), &mut copy)
        .map_err(|cause| io::Error::other(format!("it could not be copied to TMPDIR: {cause}")))?;
    if length == LARGEST_COPY {
        return Err(io::Error::other(
            "a piped or gzipped file of this kind may have at most 16 GiB",
        ));
    }
    copy.rewind().map(|()| copy)
}
