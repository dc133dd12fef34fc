//! A user's files to codes, by ledger.

use super::harvest::harvest;
use super::haul::{Found, Haul};
use super::heading::Naming;
use super::input::{self, Input};
use super::search::Searcher;
use super::text::{START_BYTES, decode};
use super::{dialect, free_text, parquet, table, workbook};
use crate::engine::console::Console;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::text::quoted;
use encoding_rs::{Encoding, UTF_8};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Files of codes, and how the user wants them read.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Files or folders. `-` is standard input.
    pub paths: &'a [PathBuf],
    /// A heading or a key, or a number from 1. Without it, the codes are looked for.
    pub column: Option<&'a str>,
    /// Passes over rows that have no code in them, where they would be an error.
    pub skip_bad: bool,
    pub look_alikes: Option<LookAlikes>,
}

/// What to do outside a column of codes with text that fits the format, but may be an id or a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LookAlikes {
    Take,
    Skip,
}

#[derive(Default)]
pub struct Read {
    pub ledgers: BTreeMap<String, Found>,
    pub origins: Vec<Origin>,
    pub bad_rows: u64,
    /// Codes elsewhere than in the column that the user chose.
    pub left_out: u64,
    /// The codes so far, until they are put into `ledgers`.
    pub(super) haul: Haul,
}

/// Where some of the codes came from.
#[derive(Serialize)]
pub struct Origin {
    pub file: String,
    /// Such as `in column 2 ("code")`.
    pub place: String,
    pub codes: u64,
}

/// What every step of reading a file works with.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub source: Source<'a>,
    pub searcher: &'a Searcher<'a>,
    pub console: &'a dyn Console,
    pub file: &'a str,
    pub sheet: Option<&'a str>,
    /// What the text was decoded from.
    pub encoding: &'static Encoding,
}

/// Every code in the files, or an error.
pub fn read(source: Source<'_>, format: &Format, console: &dyn Console) -> Result<Read> {
    let (searcher, mut read) = (&Searcher::new(format), Read::default());
    for path in input::files_at(source.paths)? {
        let (file, count_before) = (&name_of(&path), read.haul.count);
        let reading = Reading {
            source,
            searcher,
            console,
            file,
            sheet: None,
            encoding: UTF_8,
        };
        reading
            .read(&path, &mut read)
            .map_err(|error| error.at(file))?;
        if read.haul.count == count_before && source.paths != [path] {
            reading.warn(no_codes(format));
        }
    }
    if read.haul.count == 0 {
        let names: Vec<_> = source.paths.iter().map(|path| name_of(path)).collect();
        let error = Error::input(no_codes(format)).at(names.join(", "));
        return Err(error.caused_by(Obstacle::NoCodesInFile));
    }
    let by_ledger = |(_, found): (_, Found)| (found.space.ledger.clone(), found);
    read.ledgers = read.haul.by_date.drain().map(by_ledger).collect();
    Ok(read)
}

pub fn no_codes(format: &Format) -> String {
    format!("it has no {} codes", format.name())
}

pub fn unclear(fact: String) -> Error {
    Error::input(fact).caused_by(Obstacle::UnclearColumn)
}

fn name_of(path: &Path) -> String {
    match path == Path::new("-") {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

impl<'a> Reading<'a> {
    /// It is shown even to a user who asked for quiet.
    pub fn warn(self, warning: String) {
        self.console
            .insist(&format!("{}: {}", self.file, self.on_sheet(warning)));
    }

    pub fn on_sheet(self, text: String) -> String {
        match self.sheet {
            Some(sheet) => format!("sheet {}, {text}", quoted(sheet)),
            None => text,
        }
    }

    pub fn naming(self, name: &str) -> Naming {
        Naming::of(name, self.source.column)
    }

    /// The column that the user may have chosen by its number, counted from 0.
    pub fn column_number(self) -> Option<usize> {
        self.source.column?.parse::<usize>().ok()?.checked_sub(1)
    }

    fn read(self, path: &Path, read: &mut Read) -> Result<()> {
        let bytes = match input::open(path)? {
            Input::Workbook(file) => return workbook::read(self, file, read),
            Input::Parquet(file) => return harvest(parquet::read(self, file)?, read),
            Input::Text(bytes) => bytes,
        };
        let (mut text, encoding) = decode(bytes)?;
        let reading = Self { encoding, ..self };
        let start = input::peek(&mut text, START_BYTES)?;
        let findings = match dialect::of_table(reading, &String::from_utf8_lossy(&start)) {
            Some((dialect, width)) => {
                table::read(reading, dialect.rows(self.searcher, text), Some(width))
            }
            None => free_text::read(reading, text),
        };
        harvest(findings?, read)
    }
}
