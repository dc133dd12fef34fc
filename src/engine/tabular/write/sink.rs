//! Columns of text as each type of file holds them.

use super::FileType;
use crate::engine::archive::writer_properties;
use arrow::array::{ArrayRef, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook};
use std::io::Write;
use std::sync::Arc;

pub type Failure = Box<dyn std::error::Error + Send + Sync>;
type Output = Box<dyn Write + Send>;

pub enum Sink {
    Text(Box<csv::Writer<Output>>),
    Xlsx {
        book: Box<Workbook>,
        rows: u32,
        output: Output,
    },
    Parquet(Box<ArrowWriter<Output>>, SchemaRef),
}

impl Sink {
    pub fn new(
        file_type: FileType,
        output: impl Write + Send + 'static,
        headings: Vec<&str>,
    ) -> Result<Self, Failure> {
        let output: Output = Box::new(output);
        Ok(match file_type {
            FileType::Text => {
                let mut builder = csv::WriterBuilder::new();
                builder.delimiter(b'\t').quote_style(csv::QuoteStyle::Never);
                Self::Text(builder.from_writer(output).into())
            }
            FileType::Csv => {
                let mut csv = csv::Writer::from_writer(output);
                csv.write_record(headings)?;
                Self::Text(csv.into())
            }
            FileType::Xlsx => Self::Xlsx {
                book: workbook(&headings)?.into(),
                rows: 1,
                output,
            },
            FileType::Parquet => {
                let field = |heading| Field::new(heading, DataType::Utf8, false);
                let schema = Arc::new(Schema::new(Vec::from_iter(headings.into_iter().map(field))));
                let writer =
                    ArrowWriter::try_new(output, schema.clone(), Some(writer_properties()))?;
                Self::Parquet(writer.into(), schema)
            }
        })
    }

    /// The columns are of one length.
    pub fn write(&mut self, columns: &[Vec<String>]) -> Result<(), Failure> {
        let cells_of = |row: usize| columns.iter().map(move |column| &column[row]);
        let mut new_rows = (0..columns[0].len()).map(cells_of);
        match self {
            Self::Text(csv) => new_rows.try_for_each(|cells| csv.write_record(cells))?,
            Self::Xlsx { book, rows, .. } => {
                let sheet = book.worksheet_from_index(0)?;
                for cells in new_rows {
                    for (column, text) in (0..).zip(cells) {
                        sheet.write_string(*rows, column, text)?;
                    }
                    *rows += 1;
                }
            }
            Self::Parquet(parquet, schema) => {
                let array = |texts| Arc::new(StringArray::from_iter_values(texts)) as ArrayRef;
                let arrays = columns.iter().map(array).collect();
                parquet.write(&RecordBatch::try_new(schema.clone(), arrays)?)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), Failure> {
        match self {
            Self::Text(mut csv) => csv.flush()?,
            Self::Xlsx {
                mut book,
                mut output,
                ..
            } => output.write_all(&book.save_to_buffer()?)?,
            Self::Parquet(parquet, _) => drop(parquet.close()?),
        }
        Ok(())
    }
}

fn workbook(headings: &[&str]) -> Result<Workbook, Failure> {
    let mut book = Workbook::new();
    // A fixed date, so that a second copy is the same to the byte.
    let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
    book.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let text = rust_xlsxwriter::Format::new().set_num_format("@");
    let sheet = book.add_worksheet();
    for (column, heading) in (0..).zip(headings) {
        sheet
            .set_column_format(column, &text)?
            .set_column_width(column, 24)?;
        sheet.write_string(0, column, *heading)?;
    }
    Ok(book)
}
