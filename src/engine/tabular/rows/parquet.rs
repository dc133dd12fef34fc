//! The rows of a Parquet file.

use super::parquet_values::texts_of;
use super::{Row, panics};
use crate::engine::tabular::input::{damaged, unreadable};
use crate::engine::tabular::search::Searcher;
use crate::error::Result;
use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Field, Schema};
use arrow::error::ArrowError;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{ConvertedType, Type};
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::{SchemaDescriptor, TypePtr};
use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{self, Read, Seek};

/// The line of the headings that a file declares. Other rows count from 1.
const SCHEMA_LINE: u64 = 0;
/// A column whose values are longer on average is no column of codes, and is not read.
const LONGEST_AVERAGE: i64 = 512;
/// A column of up to this many bytes is read, however few its rows.
const SMALL_COLUMN: i64 = 1 << 20;
const ROWS_AT_ONCE: usize = 256;

/// The first is that of the columns' names.
pub struct ParquetRows<'a> {
    searcher: &'a Searcher<'a>,
    batches: ParquetRecordBatchReader,
    columns: Vec<TypePtr>,
    /// Which of the `columns` a batch has.
    columns_read: Vec<usize>,
    /// Those that are not read, or had a value that could not be searched.
    not_searched: BTreeSet<usize>,
    waiting: VecDeque<Row>,
    last_line: u64,
    /// As the footer has it. No checksum covers the counts of the pages.
    row_count: i64,
}

impl<'a> ParquetRows<'a> {
    pub fn open(searcher: &'a Searcher<'a>, file: File) -> Result<Self> {
        if is_joined(&file).map_err(unreadable)? {
            return Err(unreadable("it is several Parquet files joined together")
                .hint("Name the parts, or their folder."));
        }
        let metadata = panics::catch(|| load_metadata(&file))?.map_err(unreadable)?;
        let columns = metadata
            .parquet_schema()
            .root_schema()
            .get_fields()
            .to_vec();
        let headings = Vec::from_iter(columns.iter().map(|column| column.name()));
        let row_count = metadata
            .metadata()
            .row_groups()
            .iter()
            .map(|group| group.num_rows())
            .fold(0, i64::saturating_add);
        let long = long_columns(metadata.metadata());
        let not_searched = &long | &columns_with_nested_bytes(metadata.parquet_schema());
        let columns_read = Vec::from_iter((0..columns.len()).filter(|at| !long.contains(at)));
        let projection = ProjectionMask::roots(metadata.parquet_schema(), columns_read.clone());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata)
            .with_projection(projection)
            .with_batch_size(ROWS_AT_ONCE);
        Ok(Self {
            searcher,
            batches: panics::catch(|| builder.build())?.map_err(unreadable)?,
            waiting: VecDeque::from([Row::new(searcher, SCHEMA_LINE, &headings)]),
            columns,
            columns_read,
            not_searched,
            last_line: SCHEMA_LINE,
            row_count,
        })
    }

    /// The names of the columns with long values, or nested ones that can't be shown as text.
    pub fn not_searched(&self) -> impl Iterator<Item = &str> {
        self.not_searched.iter().map(|&at| self.columns[at].name())
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        while self.waiting.is_empty()
            && let Some(batch) = panics::catch(|| self.batches.next())?
        {
            let rows = batch.and_then(|batch| self.rows_of(&batch));
            self.waiting = rows.map_err(unreadable)?;
        }
        Ok(self.waiting.pop_front())
    }

    fn rows_of(&mut self, batch: &RecordBatch) -> Result<VecDeque<Row>, ArrowError> {
        let first_line = self.last_line + 1;
        self.last_line += batch.num_rows() as u64;
        let mut rows = VecDeque::from_iter((first_line..=self.last_line).map(Row::empty));
        for (&column, values) in self.columns_read.iter().zip(batch.columns()) {
            let texts = texts_of(values, &self.columns[column])?;
            for (row, text) in rows.iter_mut().zip(texts) {
                match text {
                    Some(text) => row.put(self.searcher, column, &text),
                    None => _ = self.not_searched.insert(column),
                }
            }
        }
        Ok(rows)
    }
}

impl Iterator for ParquetRows<'_> {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.next_row() {
            Ok(None) if self.last_line as i64 != self.row_count => Some(Err(damaged(
                "it does not have as many rows as its footer says",
            ))),
            row => row.transpose(),
        }
    }
}

/// Text is to be read as views, which do not copy a value that many rows share.
fn load_metadata(file: &File) -> parquet::errors::Result<ArrowReaderMetadata> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::load(file, options.clone())?;
    let as_view = |field: &Field| match field.data_type() {
        DataType::Utf8 => field.clone().with_data_type(DataType::Utf8View),
        DataType::Binary => field.clone().with_data_type(DataType::BinaryView),
        _ => field.clone(),
    };
    let fields: Vec<_> = plain
        .schema()
        .fields()
        .iter()
        .map(|field| as_view(field))
        .collect();
    ArrowReaderMetadata::try_new(
        plain.metadata().clone(),
        options.with_schema(Schema::new(fields).into()),
    )
}

fn long_columns(metadata: &ParquetMetaData) -> BTreeSet<usize> {
    let schema = metadata.file_metadata().schema_descr();
    let mut long = BTreeSet::new();
    for group in metadata.row_groups() {
        let limit = SMALL_COLUMN.max(LONGEST_AVERAGE.saturating_mul(group.num_rows()));
        for (leaf, chunk) in group.columns().iter().enumerate() {
            if chunk.uncompressed_size() > limit {
                long.insert(schema.get_column_root_idx(leaf));
            }
        }
    }
    long
}

/// Such bytes are shown as hex digits, though they may be text, as in a `VARIANT`.
fn columns_with_nested_bytes(schema: &SchemaDescriptor) -> BTreeSet<usize> {
    let is_nested_bytes = |leaf: &usize| {
        let column = schema.column(*leaf);
        let is_nested = schema.get_column_root(*leaf).is_group() || column.max_rep_level() > 0;
        let is_bytes = matches!(
            column.physical_type(),
            Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY
        );
        let is_shown = matches!(
            column.converted_type(),
            ConvertedType::UTF8 | ConvertedType::JSON | ConvertedType::DECIMAL
        );
        is_nested && is_bytes && !is_shown
    };
    let leaves = (0..schema.num_columns()).filter(is_nested_bytes);
    leaves
        .map(|leaf| schema.get_column_root_idx(leaf))
        .collect()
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
