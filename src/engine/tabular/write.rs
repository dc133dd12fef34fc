//! Writing codes to a new file.

use crate::engine::archive::writer_properties;
use crate::engine::model::Codes;
use crate::error::{Error, Result};
use crate::text::commas;
use arrow::array::{ArrayRef, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tempfile::NamedTempFile;

/// A sheet's rows, less the heading.
const MAX_IN_A_SHEET: u64 = 1_048_575;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileType {
    Text,
    Csv,
    Xlsx,
    Parquet,
}

impl FileType {
    fn of(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        match extension.to_lowercase().as_str() {
            "txt" | "" => Ok(Self::Text),
            "csv" => Ok(Self::Csv),
            "xlsx" => Ok(Self::Xlsx),
            "parquet" => Ok(Self::Parquet),
            other => Err(Error::input(format!("cannot write a .{other} file"))
                .hint("Use .txt, .csv, .xlsx or .parquet.")),
        }
    }

    pub fn check_room(self, count: u64) -> Result<()> {
        if self == Self::Xlsx && count > MAX_IN_A_SHEET {
            return Err(Error::input(format!(
                "a sheet holds at most {} codes",
                commas(MAX_IN_A_SHEET)
            ))
            .hint("Export to .csv, .txt or .parquet, or in several parts."));
        }
        Ok(())
    }
}

/// A private file that gets its name only when it is whole.
pub struct OutFile {
    pub file_type: FileType,
    path: PathBuf,
    draft: NamedTempFile,
    sink: Sink,
}

impl OutFile {
    /// Make this before any code is claimed, so that a bad path burns none.
    pub fn create(path: &Path) -> Result<Self> {
        let file_type = FileType::of(path)?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::input(format!(
                "{} exists, and is never overwritten",
                path.display()
            ))
            .hint("Choose another name."));
        }
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        let draft = NamedTempFile::new_in(folder).map_err(|cause| {
            Error::input(format!(
                "cannot write in {}: {}",
                folder.display(),
                cause.kind()
            ))
            .caused_by(cause)
        })?;
        let sink = Sink::new(file_type, draft.as_file()).map_err(|cause| failed(path, cause))?;
        Ok(Self {
            file_type,
            path: path.to_owned(),
            draft,
            sink,
        })
    }

    pub fn write(&mut self, codes: &Codes) -> Result<()> {
        self.sink
            .write(codes)
            .map_err(|cause| failed(&self.path, cause))
    }

    pub fn finish(self) -> Result<()> {
        let Self {
            path, draft, sink, ..
        } = self;
        sink.finish().map_err(|cause| failed(&path, cause))?;
        draft
            .as_file()
            .sync_all()
            .map_err(|cause| failed(&path, cause.into()))?;
        let named = draft.persist_noclobber(&path);
        named
            .map(drop)
            .map_err(|cause| failed(&path, cause.error.into()))
    }
}

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn failed(path: &Path, cause: Failure) -> Error {
    Error::unreachable(format!("cannot write {}: {cause}", path.display())).caused_by(cause)
}

enum Sink {
    Text(BufWriter<File>),
    Csv(Box<csv::Writer<File>>),
    Xlsx {
        book: Box<Workbook>,
        row: u32,
        file: File,
    },
    Parquet(Box<ArrowWriter<File>>),
}

impl Sink {
    fn new(file_type: FileType, file: &File) -> Result<Self, Failure> {
        let file = file.try_clone()?;
        Ok(match file_type {
            FileType::Text => Self::Text(BufWriter::with_capacity(1 << 16, file)),
            FileType::Csv => {
                let mut csv = csv::Writer::from_writer(file);
                csv.write_record(["code"])?;
                Self::Csv(csv.into())
            }
            FileType::Xlsx => {
                let mut book = Workbook::new();
                // A fixed date, so that a second copy is the same to the byte.
                book.set_properties(
                    &DocProperties::new()
                        .set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?),
                );
                let text = rust_xlsxwriter::Format::new().set_num_format("@");
                book.add_worksheet()
                    .set_column_format(0, &text)?
                    .set_column_width(0, 24)?
                    .write_string(0, 0, "code")?;
                Self::Xlsx {
                    book: book.into(),
                    row: 0,
                    file,
                }
            }
            FileType::Parquet => {
                let schema = Schema::new(vec![Field::new("code", DataType::Utf8, false)]);
                Self::Parquet(
                    ArrowWriter::try_new(file, schema.into(), Some(writer_properties()))?.into(),
                )
            }
        })
    }

    fn write(&mut self, codes: &Codes) -> Result<(), Failure> {
        let texts = codes.iter().map(String::from_utf8_lossy);
        match self {
            Self::Text(file) => codes
                .iter()
                .try_for_each(|code| file.write_all(code).and_then(|()| file.write_all(b"\n")))?,
            Self::Csv(csv) => codes.iter().try_for_each(|code| csv.write_record([code]))?,
            Self::Xlsx { book, row, .. } => {
                let sheet = book.worksheet_from_index(0)?;
                for text in texts {
                    *row += 1;
                    sheet.write_string(*row, 0, text)?;
                }
            }
            Self::Parquet(parquet) => {
                let column: ArrayRef = Arc::new(StringArray::from_iter_values(texts));
                parquet.write(&RecordBatch::try_from_iter([("code", column)])?)?;
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<(), Failure> {
        match self {
            Self::Text(mut file) => file.flush()?,
            Self::Csv(mut csv) => csv.flush()?,
            Self::Xlsx {
                mut book, mut file, ..
            } => file.write_all(&book.save_to_buffer()?)?,
            Self::Parquet(parquet) => drop(parquet.close()?),
        }
        Ok(())
    }
}
