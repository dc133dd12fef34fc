//! A user's files to codes, by ledger.

use super::delimited::{self, Quoting};
use super::harvest::{Found, Harvest, Haul, Place, check_count};
use super::input::{self, Input, Kind};
use super::search::Searcher;
use super::table::{Fit, TableReader, names_a_flag};
use super::{encoding, free_text, parquet, workbook};
use crate::engine::console::Console;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::text::commas;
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

/// What to do outside a table with text that fits the format, but may be an id or a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LookAlikes {
    Take,
    Skip,
}

#[derive(Default)]
pub struct Read {
    pub ledgers: BTreeMap<String, Found>,
    pub places: Vec<Place>,
    pub bad_rows: u64,
    /// Codes elsewhere than in the column that the user chose.
    pub left_out: u64,
}

/// What both rules work with.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub source: Source<'a>,
    pub format: &'a Format,
    pub searcher: &'a Searcher<'a>,
    pub console: &'a dyn Console,
}

/// Every code in the files, or an error.
pub fn read(source: Source<'_>, format: &Format, console: &dyn Console) -> Result<Read> {
    let searcher = &Searcher::new(format);
    let reading = Reading {
        source,
        format,
        searcher,
        console,
    };
    let no_codes = format!("it has no {} codes", format.name());
    let (mut read, mut haul) = (Read::default(), Haul::default());
    for path in input::files_at(source.paths)? {
        let name = name_of(&path);
        let harvest = reading.file(&path).map_err(|error| error.at(&name))?;
        let bad_rows = &harvest.bad_rows;
        if harvest.haul.count == 0 && bad_rows.count > 0 && bad_rows.with_codes == 0 {
            let error = bad_rows.list_under(no_codes).at(name);
            return Err(error.caused_by(Obstacle::NoCodesInFile));
        }
        bad_rows
            .refuse(source.skip_bad)
            .map_err(|error| error.at(&name))?;

        harvest
            .notes
            .iter()
            .for_each(|note| console.note(&format!("{name}: {note}")));
        harvest
            .warnings
            .iter()
            .for_each(|warning| console.insist(&format!("{name}: {warning}")));
        if bad_rows.count > 0 {
            let skipped = format!("skipped {} bad row(s) of {name}", commas(bad_rows.count));
            console.insist(&bad_rows.list_under(skipped).to_string());
        }
        if harvest.haul.count == 0 && source.paths != [path] {
            console.insist(&format!("{name}: {no_codes}"));
        }
        let place = |(place, codes)| Place {
            file: name.clone(),
            place,
            codes,
        };
        read.places.extend(harvest.places.into_iter().map(place));
        read.bad_rows += bad_rows.count;
        read.left_out += harvest.left_out;
        haul.merge(harvest.haul);
        check_count(format, haul.count)?;
    }
    if haul.count == 0 {
        let names: Vec<_> = source.paths.iter().map(|path| name_of(path)).collect();
        let error = Error::input(no_codes).at(names.join(", "));
        return Err(error.caused_by(Obstacle::NoCodesInFile));
    }
    let by_ledger = |found: Found| (found.space.ledger.clone(), found);
    read.ledgers
        .extend(haul.by_date.into_values().map(by_ledger));
    Ok(read)
}

fn name_of(path: &Path) -> String {
    match path == Path::new("-") {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

impl Reading<'_> {
    fn file(self, path: &Path) -> Result<Harvest> {
        let (mut input, kind) = Input::open(path)?;
        let read_rows = match kind {
            Kind::Text => return self.checked_text(&mut input),
            Kind::Workbook => workbook::read,
            Kind::Parquet => parquet::read,
        };
        TableReader::read(self, false, |table| read_rows(input.into_file()?, table)).1
    }

    fn checked_text(self, input: &mut Input) -> Result<Harvest> {
        let harvest = self.text(input);
        // The check reads to the end, which a refusal for a limit must not wait for.
        if harvest.as_ref().err().is_none_or(names_a_flag) {
            encoding::check(self.searcher, input)?;
        }
        harvest
    }

    /// Text is a table if it can be read as one, whether or not its quotes mean anything.
    fn text(self, input: &mut Input) -> Result<Harvest> {
        let mut as_table = |quoting| {
            TableReader::read(self, true, |table| {
                delimited::read(input.restart()?, quoting, table)
            })
        };
        let mut best = as_table(Quoting::AsInCsv);
        if best.0 < Fit::Clean {
            best = std::cmp::max_by_key(as_table(Quoting::None), best, |(fit, _)| *fit);
        }
        let (Fit::NoTable, table) = best else {
            return best.1;
        };
        let has_named_column = self.source.column.is_some()
            && table
                .as_ref()
                .is_ok_and(|own| own.haul.count > 0 && own.bad_rows.count > 0);
        let harvest = match free_text::read(self, input.restart()?) {
            // The user has named a column and no key, so wants to hear of the table's faults.
            Err(_) if has_named_column => return table,
            other => other?,
        };
        // Where nothing is a code, the table's faults say why.
        let has_faults = !table.as_ref().is_ok_and(|own| own.bad_rows.count == 0);
        match harvest.haul.count == 0 && has_faults {
            true => table,
            false => Ok(harvest),
        }
    }
}
