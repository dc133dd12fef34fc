//! The rows of a text file, a workbook or a Parquet file, told apart by their first bytes.

use super::text;
use crate::error::{Error, Result};
use arrow::util::display::{ArrayFormatter, FormatOptions};
use calamine::{DataRef, Reader, SheetType, Xlsx};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

/// Of a workbook or Parquet file, which needs a temporary copy when it comes through a pipe.
const LARGEST_COPY: u64 = 4 << 30;
/// Above this, a spreadsheet keeps only the first 15 digits.
const LARGEST_EXACT: f64 = 1e15;

pub enum Event<'a> {
    Sheet(&'a str),
    Row(u64, &'a [&'a str]),
}

pub type Visit<'a> = &'a mut dyn FnMut(Event<'_>) -> Result<()>;

pub fn unreadable(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    let cause = cause.into();
    Error::input(format!("cannot read it: {cause}")).caused_by(cause)
}

pub fn read(path: &Path, is_code: &dyn Fn(&str) -> bool, visit: Visit<'_>) -> Result<()> {
    let mut input: Box<dyn Read> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(unreadable)?),
    };
    let mut magic = Vec::new();
    input
        .by_ref()
        .take(4)
        .read_to_end(&mut magic)
        .map_err(unreadable)?;
    let whole = magic.as_slice().chain(input);
    let seekable = |whole: &mut dyn Read| -> io::Result<File> {
        if path.is_file() && path != Path::new("-") {
            return File::open(path);
        }
        let mut copy = tempfile::tempfile()?;
        if io::copy(&mut whole.take(LARGEST_COPY), &mut copy)? == LARGEST_COPY {
            return Err(io::Error::other(
                "a pipe may carry at most 4 GiB of this kind of file",
            ));
        }
        copy.rewind().map(|()| copy)
    };
    match magic.as_slice() {
        b"PK\x03\x04" => workbook(seekable(&mut { whole }).map_err(unreadable)?, visit),
        b"PAR1" => parquet(seekable(&mut { whole }).map_err(unreadable)?, visit),
        b"\xD0\xCF\x11\xE0" => Err(unreadable("it is an old .xls or an encrypted workbook")
            .hint("Save it as .xlsx or CSV.")),
        [0x1F, 0x8B, ..] => {
            Err(unreadable("it is compressed")
                .hint("Unpack it first: gzip -dc FILE | pool import -"))
        }
        _ => text::read(whole, is_code, visit),
    }
}

fn emit(line: u64, cells: &[String], visit: Visit<'_>) -> Result<()> {
    visit(Event::Row(
        line,
        &cells.iter().map(String::as_str).collect::<Vec<_>>(),
    ))
}

fn workbook(file: File, visit: Visit<'_>) -> Result<()> {
    let not_xlsx =
        |cause| unreadable(cause).hint("Of zipped files, only .xlsx workbooks can be read.");
    let mut book = Xlsx::new(BufReader::new(file)).map_err(not_xlsx)?;
    for sheet in book
        .sheets_metadata()
        .to_vec()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
    {
        visit(Event::Sheet(&sheet.name))?;
        // Cell by cell, as a sheet may claim to be far larger than what it holds.
        let mut reader = book
            .worksheet_cells_reader(&sheet.name)
            .map_err(unreadable)?;
        let (mut line, mut cells, mut width) = (0, Vec::new(), 0);
        // A workbook leaves out a row's last cells when they are empty.
        let mut end_row = |line, cells: &mut Vec<String>, visit: Visit<'_>| {
            width = cells.len().max(width);
            cells.resize(width, String::new());
            emit(line, &std::mem::take(cells), visit)
        };
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            if u64::from(row) + 1 != line {
                end_row(line, &mut cells, visit)?;
                line = u64::from(row) + 1;
            }
            let text = match cell.get_value() {
                DataRef::Empty => continue,
                DataRef::Float(number) if number.abs() >= LARGEST_EXACT => {
                    format!("{number:.14E}").replace('E', "E+")
                }
                DataRef::DateTime(date) => format!("a date ({date})"),
                other => calamine::Data::from(other.clone()).to_string(),
            };
            cells.resize(column.min(u16::MAX.into()) as usize, String::new());
            cells.push(text);
        }
        end_row(line, &mut cells, visit)?;
    }
    Ok(())
}

/// Whether one Parquet file ends and another begins inside this one. Readers see only one of them.
fn is_joined(mut file: &File) -> io::Result<bool> {
    // The length of a footer, the end of a file, and the start of the next.
    const SEAM: usize = 12;
    let (mut window, mut offset) = (Vec::new(), 0);
    while file.take(1 << 20).read_to_end(&mut window)? > 0 {
        let is_seam = |(at, bytes): (usize, &[u8])| {
            let footer = || u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]) as usize;
            bytes.ends_with(b"PAR1PAR1") && (SEAM..offset + at).contains(&footer())
        };
        if window.windows(SEAM).enumerate().any(is_seam) {
            return Ok(true);
        }
        offset += window.drain(..window.len().saturating_sub(SEAM - 1)).len();
    }
    file.rewind().map(|()| false)
}

fn parquet(file: File, visit: Visit<'_>) -> Result<()> {
    if is_joined(&file).map_err(unreadable)? {
        return Err(unreadable("it is several Parquet files joined together")
            .hint("Import them one by one."));
    }
    let builder = ParquetRecordBatchReaderBuilder::try_new(file).map_err(unreadable)?;
    let mut cells: Vec<String> = builder
        .schema()
        .fields()
        .iter()
        .map(|field| field.name().clone())
        .collect();
    let mut line = 0;
    emit(line, &cells, visit)?;
    for group in builder.build().map_err(unreadable)? {
        let group = group.map_err(unreadable)?;
        // A column that cannot be shown as text holds no codes.
        let shown = group
            .columns()
            .iter()
            .map(|column| match column.data_type().is_binary() {
                true => arrow::compute::cast(column, &arrow::datatypes::DataType::Utf8)
                    .unwrap_or(column.clone()),
                false => column.clone(),
            });
        let shown: Vec<_> = shown.collect();
        let columns: Vec<_> = shown
            .iter()
            .map(|column| ArrayFormatter::try_new(column, &FormatOptions::new()).ok())
            .collect();
        for row in 0..group.num_rows() {
            for (cell, column) in cells.iter_mut().zip(&columns) {
                *cell = column
                    .as_ref()
                    .and_then(|column| column.value(row).try_to_string().ok())
                    .unwrap_or_default();
            }
            line += 1;
            emit(line, &cells, visit)?;
        }
    }
    Ok(())
}
