//! The rows of an .xlsx workbook.

use super::Row;
use super::cell::{is_formula, number_as_text};
use crate::engine::tabular::input::unreadable;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::{Grade, Searcher};
use crate::error::{Error, Result};
use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxCellFormula, XlsxError};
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

pub struct Workbook(Xlsx<BufReader<File>>);

/// It reads cell by cell, as a sheet may claim to be far larger than what it holds.
pub struct SheetRows<'a> {
    searcher: &'a Searcher<'a>,
    cells: Box<dyn Iterator<Item = Result<XlsxCellFormula<'a>, XlsxError>> + 'a>,
    /// The one that the last cell was put in, which may have more to come.
    open_row: Option<Row>,
    /// The line of the first formula so far whose value is not known.
    pub first_formula: Option<u64>,
}

fn not_a_workbook(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    unreadable(cause)
        .hint("It is a zip file, but no well-formed .xlsx workbook.")
        .hint("Open it in a spreadsheet and save it as .xlsx or CSV, or else unzip it.")
}

impl Workbook {
    pub fn open(reading: Reading<'_>, file: File) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(&file)).map_err(not_a_workbook)?;
        check_shared_strings(&mut zip)?;
        check_ends(reading, zip)?;
        Xlsx::new(BufReader::new(file))
            .map(Self)
            .map_err(not_a_workbook)
    }

    pub fn sheet_names(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter();
        let with_cells = sheets.filter(|sheet| sheet.typ == SheetType::WorkSheet);
        with_cells.map(|sheet| sheet.name.clone()).collect()
    }

    pub fn rows<'a>(
        &'a mut self,
        searcher: &'a Searcher<'a>,
        sheet: &str,
    ) -> Result<SheetRows<'a>> {
        let mut reader = self
            .0
            .worksheet_cells_reader(sheet)
            .map_err(not_a_workbook)?;
        let cells = std::iter::from_fn(move || reader.next_cell_with_formula().transpose());
        Ok(SheetRows {
            searcher,
            // The reader fails if it is asked again after the last cell.
            cells: Box::new(cells.fuse()),
            open_row: None,
            first_formula: None,
        })
    }
}

impl SheetRows<'_> {
    fn next_row(&mut self) -> Result<Option<Row>> {
        while let Some(cell) = self.cells.next().transpose().map_err(not_a_workbook)? {
            let (line, column) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
            let text = self.text_of(line, cell);
            let finished = self.open_row.take_if(|row| row.line != line);
            let row = self.open_row.get_or_insert_with(|| Row::empty(line));
            row.put(self.searcher, column, &text);
            if finished.is_some() {
                return Ok(finished);
            }
        }
        Ok(self.open_row.take())
    }

    fn text_of(&mut self, line: u64, cell: XlsxCellFormula<'_>) -> String {
        match (cell.value, cell.formula) {
            // XlsxWriter gives every formula the value 0, and LibreOffice saves that unchanged.
            (DataRef::Empty | DataRef::Float(0.0), Some(formula)) => {
                let text = format!("={formula}");
                if is_formula(&text) {
                    self.first_formula.get_or_insert(line);
                }
                text
            }
            (DataRef::Float(number), _) => number_as_text(number, LARGEST_EXACT),
            (DataRef::DateTime(time), _) if time.as_f64().fract() != 0.0 => "a time".into(),
            (DataRef::DateTime(date), _) => format!("a date ({date})"),
            (other, _) => calamine::Data::from(other).to_string(),
        }
    }
}

impl Iterator for SheetRows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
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
    let hits_after = reading.searcher.hits(after);
    if offset > 0 || hits_after.iter().any(|hit| hit.grade == Grade::Sure) {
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
        let name = entry.name_raw().to_ascii_lowercase();
        if !name.ends_with(b"sharedstrings.xml") {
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
