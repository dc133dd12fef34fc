//! A user's files to codes, by ledger.

use super::census::Census;
use super::delimited::Quoting;
use super::harvest::harvest;
use super::haul::{Found, Haul};
use super::heading::{is_named, suggests_codes, vouches_for_codes};
use super::input::{self, Input, Kind};
use super::search::Searcher;
use super::table::Table;
use super::text::{decode, for_each_line, guess_encoding, sample};
use super::{dialect, encoding, parquet, workbook};
use crate::engine::console::Console;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::text::quoted;
use encoding_rs::Encoding;
use serde::Serialize;
use std::collections::BTreeMap;
use std::num::NonZeroU8;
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

    /// Whether a heading or a key settles that the codes are there.
    pub fn vouches_for(self, name: &str) -> bool {
        match self.source.column {
            // A cell that happens to hold the column's number is not its heading.
            Some(chosen) if chosen.parse::<NonZeroU8>().is_ok() => false,
            Some(chosen) => is_named(name, chosen),
            None => vouches_for_codes(name),
        }
    }

    pub fn suggests(self, name: &str) -> bool {
        suggests_codes(name) || self.vouches_for(name)
    }

    fn read(self, path: &Path, read: &mut Read) -> Result<()> {
        let (mut input, kind) = Input::open(path)?;
        match kind {
            Kind::Workbook => workbook::read(self, input.into_file()?, read),
            Kind::Parquet => harvest(parquet::read(self, input.into_file()?)?, read),
            Kind::Text => {
                let encoding = guess_encoding(&sample(&mut input)?);
                let census = self.text(&mut input, encoding)?;
                encoding::check(self.searcher, &mut input, encoding)?;
                harvest(census, read)
            }
        }
    }

    /// Whether quotes mean anything may show only late, so a table with odd rows is read both ways.
    fn text(self, input: &mut Input, encoding: &'static Encoding) -> Result<Census<'a>> {
        let quoted = match self.table(input, encoding, Quoting::AsInCsv) {
            Ok(Some(table)) if !table.is_odd => return Ok(table.census),
            other => other,
        };
        let unquoted = self.table(input, encoding, Quoting::None)?;
        let tables = unquoted.into_iter().chain(quoted.unwrap_or(None));
        if let Some(table) = tables.max_by_key(|table| (table.longest_column(), !table.is_odd)) {
            return Ok(table.census);
        }
        let mut census = Census::new(self);
        for_each_line(decode(input.restart()?, encoding), |line, bytes| {
            census.search_line(line, &String::from_utf8_lossy(bytes))
        })?;
        Ok(census)
    }

    /// `None` for a text that is no table.
    fn table(
        self,
        input: &mut Input,
        encoding: &'static Encoding,
        quoting: Quoting,
    ) -> Result<Option<Table<'a>>> {
        let sample = sample(decode(input.restart()?, encoding))?;
        let Some((dialect, width)) = dialect::of_table(self, &sample, quoting) else {
            return Ok(None);
        };
        let mut table = Table::new(self, Some(width));
        let text = decode(input.restart()?, encoding);
        dialect.split(text, &mut |line, cells| table.row(line, cells))?;
        Ok(Some(table))
    }
}
