//! The rows of an .xlsx workbook.

use super::Row;
use super::cell::{is_formula, number_as_text};
use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::findings::harvest::harvest;
use crate::engine::tabular::input::unreadable;
use crate::engine::tabular::read::CodesRead;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::Grade;
use crate::engine::tabular::table;
use crate::error::{Error, Result};
use crate::text::quoted;
use calamine::{DataRef, Reader, SheetType, Xlsx};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use zip::ZipArchive;

/// A workbook keeps the text of all its sheets in one list, which is held in memory.
const MAX_SHARED_STRINGS: u64 = 256 << 20;
/// Above this, a spreadsheet keeps only the first 15 digits.
const LARGEST_EXACT: f64 = 1e15;
const END_OF_ZIP: &str = "PK\x05\x06";
/// The bytes that follow that mark in every zip file.
const END_FIELDS: usize = 18;
/// Far more than the directory at the end of any workbook takes.
const LONGEST_END: u64 = 16 << 20;
const FORMULAS: &str = "left out formulas that give 0 or have no value: if they make codes, recalculate the file in a spreadsheet, and save it";

fn not_a_workbook(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    unreadable(cause)
        .hint("It is a zip file, but no well-formed .xlsx workbook.")
        .hint("Open it in a spreadsheet and save it as .xlsx or CSV, or else unzip it.")
}

pub fn read(reading: Reading<'_>, file: File, read: &mut CodesRead) -> Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(&file)).map_err(not_a_workbook)?;
    check_shared_strings(&mut zip)?;
    check_ends(reading, zip)?;
    let mut book = Xlsx::new(BufReader::new(file)).map_err(not_a_workbook)?;
    let sheets = book.sheets_metadata().to_vec();
    for sheet in sheets
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
    {
        let reading = Reading {
            sheet: Some(&sheet.name),
            ..reading
        };
        let settled = read_sheet(reading, &mut book, &sheet.name)
            .and_then(|findings| harvest(findings, read));
        settled.map_err(|error| error.at(format!("sheet {}", quoted(&sheet.name))))?;
    }
    Ok(())
}

/// Cell by cell, as a sheet may claim to be far larger than what it holds.
fn read_sheet<'a>(
    reading: Reading<'a>,
    book: &mut Xlsx<impl Read + Seek>,
    sheet: &str,
) -> Result<Findings<'a>> {
    let mut reader = book.worksheet_cells_reader(sheet).map_err(not_a_workbook)?;
    let mut first_formula = None;
    let texts = std::iter::from_fn(|| reader.next_cell_with_formula().transpose()).map(|cell| {
        let cell = cell.map_err(not_a_workbook)?;
        let line = u64::from(cell.pos.0) + 1;
        let text = match (cell.value, cell.formula) {
            // XlsxWriter gives every formula the value 0, and LibreOffice saves that unchanged.
            (DataRef::Empty | DataRef::Float(0.0), Some(formula)) => {
                let text = format!("={formula}");
                first_formula = first_formula.or(is_formula(&text).then_some(line));
                text
            }
            (DataRef::Float(number), _) => number_as_text(number, LARGEST_EXACT),
            (DataRef::DateTime(time), _) if time.as_f64().fract() != 0.0 => "a time".into(),
            (DataRef::DateTime(date), _) => format!("a date ({date})"),
            (other, _) => calamine::Data::from(other).to_string(),
        };
        Ok((line, cell.pos.1 as usize, text))
    });
    let mut texts = texts.peekable();
    let rows = std::iter::from_fn(|| {
        let first: Result<_> = texts.next()?;
        Some(first.map(|(line, column, text)| {
            let mut row = Row::new(reading.searcher, line, &[]);
            row.put(reading.searcher, column, &text);
            while let Some(Ok((_, column, text))) =
                texts.next_if(|next| matches!(next, Ok((own, ..)) if *own == line))
            {
                row.put(reading.searcher, column, &text);
            }
            row
        }))
    });
    let mut findings = table::read(reading, rows, None)?;
    if let Some(line) = first_formula {
        findings.caution(line, FORMULAS);
    }
    Ok(findings)
}

/// Readers see nothing before a zip file or after it, where `cat` puts other files.
fn check_ends(reading: Reading<'_>, zip: ZipArchive<impl Read + Seek>) -> Result<()> {
    let (offset, directory) = (zip.offset(), zip.central_directory_start());
    let (mut file, mut end) = (zip.into_inner(), Vec::new());
    file.seek(SeekFrom::Start(directory)).map_err(unreadable)?;
    file.take(LONGEST_END)
        .read_to_end(&mut end)
        .map_err(unreadable)?;
    let end = String::from_utf8_lossy(&end);
    let (_, after) = end.split_once(END_OF_ZIP).unwrap_or_default();
    if offset > 0
        || reading
            .searcher
            .hits(after)
            .iter()
            .any(|hit| hit.grade == Grade::Sure)
    {
        let error = unreadable("it is a workbook joined to another file");
        return Err(error.hint("Name the parts, or their folder."));
    }
    // Web servers are apt to add a line break or a page of HTML.
    if after.trim_end().chars().count() > END_FIELDS {
        reading.warn("left out what follows the workbook, which may be another file".into());
    }
    Ok(())
}

/// It unpacks them, as the size that a zip file states may be wrong.
fn check_shared_strings(zip: &mut ZipArchive<impl Read + Seek>) -> Result<()> {
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(not_a_workbook)?;
        if !entry
            .name_raw()
            .to_ascii_lowercase()
            .ends_with(b"sharedstrings.xml")
        {
            continue;
        }
        let is_too_large = entry.size() > MAX_SHARED_STRINGS || {
            let unpacked = io::copy(&mut entry.take(MAX_SHARED_STRINGS + 1), &mut io::sink());
            unpacked.map_err(not_a_workbook)? > MAX_SHARED_STRINGS
        };
        if is_too_large {
            return Err(
                Error::input("the workbook has over 256 MiB of shared strings")
                    .hint("Save the sheet of codes as CSV."),
            );
        }
    }
    Ok(())
}
