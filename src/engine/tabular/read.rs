//! A user's files to codes, by ledger.

use super::findings::Findings;
use super::findings::codes_by_date::Found;
use super::findings::codes_read::CodesRead;
use super::input::text::{START_BYTES, decode};
use super::input::{self, Input, unreadable};
use super::reading::{Reading, Source, Surplus, no_codes};
use super::rows::parquet::ParquetRows;
use super::rows::workbook::Workbook;
use super::rows::{Cell, Row, dialect};
use super::search::Searcher;
use super::search::spoiled::has_run_of_zeros;
use super::{free_text, table};
use crate::engine::console::Console;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::text::quoted;
use encoding_rs::UTF_8;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A disk's sector, in UTF-16. MySQL pads a `BINARY` value with fewer.
const ZEROS_IN_A_BLOCK: usize = 256;

/// Every code in the files, or an error.
pub fn read(
    source: Source<'_>,
    surplus: Surplus,
    format: &Format,
    console: &dyn Console,
) -> Result<CodesRead> {
    let (searcher, mut read) = (&Searcher::new(format), CodesRead::default());
    for path in input::files_at(source.paths)? {
        let (file, count_before) = (&name_of(&path), read.codes.count);
        let reading = Reading {
            source,
            surplus,
            searcher,
            console,
            file,
            sheet: None,
            encoding: UTF_8,
        };
        read_file(reading, &path, &mut read).map_err(|error| error.at(file))?;
        if read.codes.count == count_before && source.paths != [path] {
            reading.warn(no_codes(format));
        }
    }
    if read.codes.count == 0 {
        let names: Vec<_> = source.paths.iter().map(|path| name_of(path)).collect();
        let error = Error::input(no_codes(format)).at(names.join(", "));
        return Err(error.caused_by(Obstacle::NoCodesInFile));
    }
    let by_ledger = |(_, found): (_, Found)| (found.space.ledger.clone(), found);
    read.ledgers = read.codes.found.drain().map(by_ledger).collect();
    Ok(read)
}

fn name_of(path: &Path) -> String {
    match path == Path::new("-") {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

fn read_file(reading: Reading<'_>, path: &Path, read: &mut CodesRead) -> Result<()> {
    match input::open(path)? {
        Input::Text(bytes) => read.accept(read_text(reading, bytes)?),
        Input::Parquet(file) => read.accept(read_parquet(reading, file)?),
        Input::Workbook(file) => {
            let mut book = Workbook::open(reading, file)?;
            book.sheet_names()?.iter().try_for_each(|sheet| {
                read_sheet(reading, &mut book, sheet)
                    .and_then(|findings| read.accept(findings))
                    .map_err(|error| error.at(format!("sheet {}", quoted(sheet))))
            })
        }
    }
}

fn read_text(reading: Reading<'_>, bytes: Box<dyn Read>) -> Result<Findings<'_>> {
    let (mut text, encoding) = decode(bytes)?;
    let reading = Reading {
        encoding,
        ..reading
    };
    let start = input::peek(&mut text, START_BYTES)?;
    match dialect::of_table(reading, &String::from_utf8_lossy(&start)) {
        Some((dialect, width)) => {
            let rows = dialect.rows(reading.searcher, text);
            let rows = rows.map(|row| refuse_zeroed(reading, row?));
            table::read(reading, rows, Some(width))
        }
        None => free_text::read(reading, text),
    }
}

/// The rows on either side of a zeroed block may join into one that looks whole.
fn refuse_zeroed(reading: Reading<'_>, row: Row) -> Result<Row> {
    let is_zeroed = |cell: &Cell| has_run_of_zeros(&cell.text, ZEROS_IN_A_BLOCK);
    if reading.source.skip_bad || !row.cells.iter().any(is_zeroed) {
        return Ok(row);
    }
    Err(
        unreadable("it has a block of zero bytes, as a crash or an unfinished copy leaves")
            .at(format!("line {}", row.line))
            .hint("Copy it again, or dump only the codes. If it is a tar, unpack it."),
    )
}

fn read_parquet(reading: Reading<'_>, file: File) -> Result<Findings<'_>> {
    let mut rows = ParquetRows::open(reading.searcher, file)?;
    let findings = table::read(reading, &mut rows, None)?;
    for heading in rows.not_searched().map(quoted) {
        reading.warn(format!(
            "the long or nested values of the column {heading} were not searched for codes"
        ));
    }
    Ok(findings)
}

fn read_sheet<'a>(
    reading: Reading<'a>,
    book: &mut Workbook,
    sheet: &'a str,
) -> Result<Findings<'a>> {
    let reading = Reading {
        sheet: Some(sheet),
        ..reading
    };
    let mut rows = book.rows(reading.searcher, sheet)?;
    let mut findings = table::read(reading, &mut rows, None)?;
    findings.cautions.append(&mut rows.cautions);
    Ok(findings)
}
