//! The rows of a Parquet file.

use super::Row;
use super::cell::number_as_text;
use crate::engine::tabular::findings::Findings;
use crate::engine::tabular::input::unreadable;
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::table;
use crate::error::Result;
use crate::text::quoted;
use arrow::array::{ArrayRef, AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, Float64Type, Schema};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::LogicalType;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::Type;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek};

/// The line of the headings that a file declares. Other rows count from 1.
const SCHEMA_LINE: u64 = 0;
/// A column whose values are longer on average is no column of codes, and is not read.
const LONGEST_AVERAGE: i64 = 512;
/// In a column that is read, a longer value is not searched.
const LONGEST_VALUE: usize = 4096;
/// A column of up to this many bytes is read, however few its rows.
const SMALL_COLUMN: i64 = 1 << 20;
const ROWS_AT_ONCE: usize = 256;

pub fn read(reading: Reading<'_>, file: File) -> Result<Findings<'_>> {
    if is_joined(&file).map_err(unreadable)? {
        return Err(unreadable("it is several Parquet files joined together")
            .hint("Name the parts, or their folder."));
    }
    let metadata = load_metadata(&file).map_err(unreadable)?;
    let fields = metadata.schema().fields().clone();
    let headings: Vec<_> = fields.iter().map(|field| field.name().as_str()).collect();

    let mut not_searched = long_columns(metadata.metadata());
    let types = metadata
        .parquet_schema()
        .root_schema()
        .get_fields()
        .to_vec();
    let wanted: Vec<_> = (0..fields.len())
        .filter(|column| !not_searched.contains(column))
        .collect();
    let projection = ProjectionMask::roots(metadata.parquet_schema(), wanted.clone());
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
    let groups = builder
        .with_projection(projection)
        .with_batch_size(ROWS_AT_ONCE)
        .build();
    let mut line = SCHEMA_LINE;
    let mut rows_of = |group: Result<RecordBatch, ArrowError>| -> Result<Vec<Row>, ArrowError> {
        let group = group?;
        let lines = line + 1..=line + group.num_rows() as u64;
        let mut rows = Vec::from_iter(lines.map(|line| Row::new(reading.searcher, line, &[])));
        line += rows.len() as u64;
        for (&column, values) in wanted.iter().zip(group.columns()) {
            for (row, text) in rows.iter_mut().zip(texts_of(values, &types[column])?) {
                match text {
                    Some(text) => row.put(reading.searcher, column, &text),
                    None => _ = not_searched.insert(column),
                }
            }
        }
        Ok(rows)
    };
    let data = groups
        .map_err(unreadable)?
        .flat_map(|group| match rows_of(group) {
            Ok(rows) => Vec::from_iter(rows.into_iter().map(Ok)),
            Err(cause) => vec![Err(unreadable(cause))],
        });
    let rows = std::iter::once(Ok(Row::new(reading.searcher, SCHEMA_LINE, &headings))).chain(data);
    let findings = table::read(reading, rows, None)?;
    for column in not_searched {
        let heading = quoted(headings[column]);
        reading.warn(format!(
            "the long or nested values of the column {heading} were not searched for codes"
        ));
    }
    Ok(findings)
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
            long.extend(
                (chunk.uncompressed_size() > limit).then(|| schema.get_column_root_idx(leaf)),
            );
        }
    }
    long
}

/// `None` for a value that is too long, or can't be shown.
fn texts_of(column: &ArrayRef, stored: &Type) -> Result<Vec<Option<String>>, ArrowError> {
    let is_uuid = stored.get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid);
    let text_of = |bytes: Option<&[u8]>| {
        let bytes = bytes.unwrap_or_default();
        (bytes.len() <= LONGEST_VALUE).then(|| String::from_utf8_lossy(bytes).into_owned())
    };
    Ok(match column.data_type() {
        DataType::Utf8View | DataType::BinaryView => cast(column, &DataType::BinaryView)?
            .as_binary_view()
            .iter()
            .map(text_of)
            .collect(),
        // The bytes of a UUID are no text. The last arm shows them as hex digits.
        DataType::FixedSizeBinary(_) if !is_uuid => {
            column.as_fixed_size_binary().iter().map(text_of).collect()
        }
        // pandas turns a column of whole numbers into floats if it has a null.
        float @ (DataType::Float32 | DataType::Float64) => {
            let exact_bits = if *float == DataType::Float32 { 24 } else { 53 };
            let text_of = |number| number_as_text(number, 2f64.powi(exact_bits));
            let numbers = cast(column, &DataType::Float64)?;
            let numbers = numbers.as_primitive::<Float64Type>().iter();
            numbers
                .map(|number| {
                    Some(
                        number
                            .filter(|own| !own.is_nan())
                            .map(text_of)
                            .unwrap_or_default(),
                    )
                })
                .collect()
        }
        // Spark gives Oracle's whole numbers ten decimal places. Amounts have up to four.
        DataType::Decimal128(_, 5..) => {
            let without_zeros = |number: &str| {
                number
                    .trim_end_matches('0')
                    .trim_end_matches('.')
                    .to_owned()
            };
            let numbers = cast(column, &DataType::Utf8)?;
            let numbers = numbers.as_string::<i32>().iter();
            numbers
                .map(|number| Some(number.map(without_zeros).unwrap_or_default()))
                .collect()
        }
        // A time in an unknown zone can't be shown. It is no code, but a record that has one may be.
        kind => {
            let formatter = ArrayFormatter::try_new(column, &FormatOptions::new()).ok();
            let shown = |row| formatter.as_ref()?.value(row).try_to_string().ok();
            (0..column.len())
                .map(|row| match shown(row) {
                    None if kind.is_nested() => None,
                    text => text_of(text.as_ref().map(String::as_bytes)),
                })
                .collect()
        }
    })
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
