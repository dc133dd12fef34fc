//! The rows of an .xlsx workbook.

use super::Row;
use super::cell::{is_formula, number_as_text};
use super::workbook_zip::{self, not_a_workbook};
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::Searcher;
use crate::error::{Error, Result};
use crate::text::quoted;
use calamine::{DataRef, Reader, SheetType, Xlsx, XlsxCellFormula, XlsxCellReader, XlsxError};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::BufReader;

/// Above this, a spreadsheet keeps only the first 15 digits.
const LARGEST_EXACT: f64 = 1e15;

const FORMULAS: &str = "left out formulas that give 0 or have no value: if they make codes, recalculate the file in a spreadsheet, and save it";
const MALFORMED_END: &str =
    "the sheet is malformed, so any more cells were not read: save it again from a spreadsheet";

pub struct Workbook(Xlsx<BufReader<File>>);

/// It reads cell by cell, as a sheet may claim to be far larger than what it holds.
pub struct SheetRows<'a> {
    searcher: &'a Searcher<'a>,
    /// `None` once the sheet has ended.
    reader: Option<XlsxCellReader<'a, BufReader<File>>>,
    /// The one that the last cell was put in, which may have more to come.
    open_row: Option<Row>,
    /// What may hide a code so far, with the first line that has it.
    pub cautions: BTreeMap<&'static str, u64>,
}

impl Workbook {
    pub fn open(reading: Reading<'_>, file: File) -> Result<Self> {
        workbook_zip::check(reading, &file)?;
        Xlsx::new(BufReader::new(file))
            .map(Self)
            .map_err(not_a_workbook)
    }

    pub fn sheet_names(&self) -> Result<Vec<String>> {
        let sheets = self.0.sheets_metadata();
        // A sheet is found by its name, so the second would never be read.
        let mut seen = BTreeSet::new();
        if let Some(twin) = sheets.iter().find(|sheet| !seen.insert(&sheet.name)) {
            let fact = format!("it has two sheets named {}", quoted(&twin.name));
            return Err(Error::input(fact).hint("Export it with a name for each, or as CSV."));
        }
        let with_cells = sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet);
        Ok(with_cells.map(|sheet| sheet.name.clone()).collect())
    }

    pub fn rows<'a>(
        &'a mut self,
        searcher: &'a Searcher<'a>,
        sheet: &str,
    ) -> Result<SheetRows<'a>> {
        let reader = self.0.worksheet_cells_reader(sheet);
        Ok(SheetRows {
            searcher,
            reader: Some(reader.map_err(not_a_workbook)?),
            open_row: None,
            cautions: BTreeMap::new(),
        })
    }
}

impl<'a> SheetRows<'a> {
    /// The reader gives `None` at the end of a block of cells, but another block may follow.
    fn next_cell(&mut self) -> Result<Option<XlsxCellFormula<'a>>> {
        let mut is_after_block = false;
        while let Some(reader) = &mut self.reader {
            match reader.next_cell_with_formula() {
                Ok(None) => is_after_block = true,
                Ok(cell) => return Ok(cell),
                Err(cause) if !is_after_block => return Err(not_a_workbook(cause)),
                Err(XlsxError::XmlEof("sheetData")) => self.reader = None,
                // What follows the cells is seldom more cells, so a fault in it refuses nothing.
                Err(_) => {
                    let last_line = self.open_row.as_ref().map_or(0, |row| row.line);
                    self.cautions.insert(MALFORMED_END, last_line + 1);
                    self.reader = None;
                }
            }
        }
        Ok(None)
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        while let Some(cell) = self.next_cell()? {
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
                    self.cautions.entry(FORMULAS).or_insert(line);
                }
                text
            }
            (DataRef::Float(number), _) => number_as_text(number, LARGEST_EXACT),
            (DataRef::DateTime(time), _) if time.as_f64().fract() != 0.0 => "a time".into(),
            (DataRef::DateTime(date), _) => format!("a date ({date})"),
            (other, formula) => {
                let text = calamine::Data::from(other).to_string();
                // It may be an order with no code, or a writer's stand-in for the value.
                if formula.is_some() && text.trim().is_empty() {
                    self.cautions.entry(FORMULAS).or_insert(line);
                }
                text
            }
        }
    }
}

impl Iterator for SheetRows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut row = self.next_row().transpose()?;
        // A sheet need not list a row's cells from left to right.
        if let Ok(row) = &mut row {
            row.cells.sort_by_key(|cell| cell.column);
        }
        Some(row)
    }
}
