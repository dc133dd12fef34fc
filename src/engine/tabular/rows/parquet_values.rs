//! The values of a Parquet column as the text that a CSV would have.

use super::cell::number_as_text;
use arrow::array::{ArrayRef, AsArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Float64Type};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use parquet::basic::LogicalType;
use parquet::schema::types::Type;

/// A longer value is not searched.
const LONGEST_VALUE: usize = 4096;

/// One for each row. `None` is for a value that is too long, or is nested and can't be shown.
type Texts = Vec<Option<String>>;

pub fn texts_of(column: &ArrayRef, stored: &Type) -> Result<Texts, ArrowError> {
    let is_uuid = stored.get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid);
    match column.data_type() {
        DataType::Utf8View | DataType::BinaryView => {
            let bytes = cast(column, &DataType::BinaryView)?;
            Ok(bytes.as_binary_view().iter().map(text_of).collect())
        }
        DataType::FixedSizeBinary(_) => {
            let show = if is_uuid { text_of_uuid } else { text_of };
            Ok(column.as_fixed_size_binary().iter().map(show).collect())
        }
        DataType::Float32 => floats(column, f32::MANTISSA_DIGITS),
        DataType::Float64 => floats(column, f64::MANTISSA_DIGITS),
        // Spark gives Oracle's whole numbers ten decimal places. Amounts have up to four.
        DataType::Decimal128(_, 5..) => without_trailing_zeros(column),
        _ => Ok(as_arrow_shows(column)),
    }
}

fn text_of(bytes: Option<&[u8]>) -> Option<String> {
    let bytes = bytes.unwrap_or_default();
    (bytes.len() <= LONGEST_VALUE).then(|| String::from_utf8_lossy(bytes).into_owned())
}

/// In hex digits, unless it is padded text that only has the type of a UUID.
fn text_of_uuid(bytes: Option<&[u8]>) -> Option<String> {
    let is_text = |byte: &u8| matches!(byte, 0 | b'\t' | b'\n' | b'\r' | b' '..=b'~');
    match bytes {
        Some(uuid) if !uuid.iter().all(is_text) => {
            Some(uuid.iter().map(|byte| format!("{byte:02x}")).collect())
        }
        _ => text_of(bytes),
    }
}

/// pandas turns a column of whole numbers into floats if it has a null.
fn floats(column: &ArrayRef, exact_bits: u32) -> Result<Texts, ArrowError> {
    let largest_exact = (1u64 << exact_bits) as f64;
    let text_of = |number: Option<f64>| match number {
        Some(number) if !number.is_nan() => Some(number_as_text(number, largest_exact)),
        _ => Some(String::new()),
    };
    let numbers = cast(column, &DataType::Float64)?;
    Ok(numbers
        .as_primitive::<Float64Type>()
        .iter()
        .map(text_of)
        .collect())
}

fn without_trailing_zeros(column: &ArrayRef) -> Result<Texts, ArrowError> {
    let trim = |number: Option<&str>| {
        let digits = number.unwrap_or_default().trim_end_matches('0');
        Some(digits.trim_end_matches('.').to_owned())
    };
    let numbers = cast(column, &DataType::Utf8)?;
    Ok(numbers.as_string::<i32>().iter().map(trim).collect())
}

/// A time in an unknown zone can't be shown. It is no code, but a record that has one may be.
fn as_arrow_shows(column: &ArrayRef) -> Texts {
    let formatter = ArrayFormatter::try_new(column, &FormatOptions::new()).ok();
    let shown = |row| formatter.as_ref()?.value(row).try_to_string().ok();
    let text_at = |row| match shown(row) {
        None if column.data_type().is_nested() => None,
        text => text_of(text.as_ref().map(String::as_bytes)),
    };
    (0..column.len()).map(text_at).collect()
}
