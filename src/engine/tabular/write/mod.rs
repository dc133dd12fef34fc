//! Writing codes to a new file, or to standard output.

mod sink;

use crate::engine::model::{Codes, Columns, text_of};
use crate::error::{Error, Result};
use crate::text::commas;
use sink::{Failure, Sink};
use std::path::{Path, PathBuf};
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
    /// Absent for standard output.
    draft: Option<(NamedTempFile, PathBuf)>,
}

/// A file that is being written.
pub struct RowWriter {
    file: OutFile,
    sink: Sink,
    columns: Columns,
    serial_digits: usize,
    rows: u64,
}

impl OutFile {
    /// Make this before any code is claimed, so that a bad path burns none. `-` is standard output.
    pub fn create(path: &Path) -> Result<Self> {
        let file_type = FileType::of(path)?;
        if path == Path::new("-") {
            return Ok(Self {
                file_type,
                draft: None,
            });
        } else if path.symlink_metadata().is_ok() {
            let fact = format!("{} exists, and is never overwritten", path.display());
            return Err(Error::input(fact).hint("Choose another name."));
        }
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        let draft = NamedTempFile::new_in(folder).map_err(|cause| {
            let fact = format!("cannot write in {}: {}", folder.display(), cause.kind());
            Error::input(fact).caused_by(cause)
        })?;
        Ok(Self {
            file_type,
            draft: Some((draft, path.to_owned())),
        })
    }

    pub fn is_standard_output(&self) -> bool {
        self.draft.is_none()
    }

    pub fn name(&self) -> String {
        match &self.draft {
            Some((_, path)) => path.display().to_string(),
            None => "standard output".into(),
        }
    }

    /// `count` is how many codes there will be.
    pub fn begin(self, columns: Columns, count: u64) -> Result<RowWriter> {
        self.file_type.check_room(count)?;
        let open = || -> Result<Sink, Failure> {
            let headings = columns.headings();
            match &self.draft {
                Some((draft, _)) => {
                    Sink::new(self.file_type, draft.as_file().try_clone()?, headings)
                }
                None => Sink::new(self.file_type, std::io::stdout(), headings),
            }
        };
        Ok(RowWriter {
            sink: open().map_err(|cause| failed(&self.name(), cause))?,
            serial_digits: match self.file_type {
                // A spreadsheet would drop the zeros.
                FileType::Csv => 1,
                _ => count.to_string().len(),
            },
            file: self,
            columns,
            rows: 0,
        })
    }
}

impl RowWriter {
    pub fn write(&mut self, codes: &Codes) -> Result<()> {
        // Each cell is a string of its own, so only some rows are held at once.
        const ROWS_AT_ONCE: usize = 1 << 16;
        let (digits, width) = (self.serial_digits, codes.width());
        for some in codes.bytes().chunks(ROWS_AT_ONCE * width) {
            let codes: Vec<String> = some.chunks(width).map(text_of).collect();
            let numbers = self.rows + 1..=self.rows + codes.len() as u64;
            self.rows = *numbers.end();
            let serials = self
                .columns
                .serial
                .then(|| numbers.map(|number| format!("{number:0digits$}")).collect());
            let urls = self
                .columns
                .url
                .as_ref()
                .map(|url| codes.iter().map(|code| url.with(code)).collect());
            let columns: Vec<_> = [serials, Some(codes), urls].into_iter().flatten().collect();
            self.sink
                .write(&columns)
                .map_err(|cause| failed(&self.file.name(), cause))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let name = self.file.name();
        let finish = || -> Result<(), Failure> {
            self.sink.finish()?;
            if let Some((draft, path)) = self.file.draft {
                draft.as_file().sync_all()?;
                draft.persist_noclobber(path).map_err(|cause| cause.error)?;
            }
            Ok(())
        };
        finish().map_err(|cause| failed(&name, cause))
    }
}

fn failed(name: &str, cause: Failure) -> Error {
    Error::unreachable(format!("cannot write {name}: {cause}")).caused_by(cause)
}
