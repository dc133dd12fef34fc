//! Columns that are not plain text: floats, decimals, UUIDs and records.

use super::import_path;
use crate::support::*;
use arrow::array::{ArrayRef, RecordBatch, StringArray};
use std::sync::Arc;

#[test]
fn whole_numbers_stored_as_floats_are_codes() {
    let env = TestEnv::new();
    let report = import_path(&env, " --job short", input("short-double.parquet"))
        .exits(0)
        .json();
    assert_eq!(report["codes"], 6);
    for text in [
        "code\n612526862.0\n612526863.0",
        "1) \"612526862\"\n2) \"612526863\"",
    ] {
        assert_eq!(
            env.feed("import --job short --json", text).exits(0).json()["codes"],
            2
        );
    }
}

#[test]
fn a_float_that_has_lost_digits_is_called_rounded() {
    let import = |flags: &str| {
        let rounded = Arc::new(arrow::array::Float32Array::from(vec![612526862.0])) as ArrayRef;
        let exact = Arc::new(StringArray::from(vec!["612526863"]));
        let rows = RecordBatch::try_from_iter([("old", rounded), ("code", exact)]).unwrap();
        TestEnv::new().feed(&format!("import --job short {flags}"), parquet_of(&rows))
    };
    import("--quiet").exits(0).says("turned into a number");
    import("--column old --skip-bad")
        .exits(2)
        .says("turned into a number");
}

#[test]
fn a_parquet_record_that_cannot_be_shown_is_mentioned() {
    use arrow::array::{StructArray, TimestampMillisecondArray};
    let text = |code| Arc::new(StringArray::from(vec![code])) as ArrayRef;
    let time = TimestampMillisecondArray::from(vec![0]).with_timezone("UTC");
    let old = StructArray::try_from(vec![("code", text("W81C28XQ")), ("at", Arc::new(time))]);
    let rows =
        RecordBatch::try_from_iter([("code", text("K81C28XP")), ("old", Arc::new(old.unwrap()))])
            .unwrap();
    let output = TestEnv::new().feed("import --quiet", parquet_of(&rows));
    output.exits(0).says("\"old\" were not searched");
}

#[test]
fn bytes_nested_in_a_parquet_column_are_mentioned_and_text_is_searched() {
    use arrow::array::{BinaryArray, StructArray};
    let text = |code| Arc::new(StringArray::from(vec![code])) as ArrayRef;
    let import = |value: ArrayRef| {
        let old = Arc::new(StructArray::try_from(vec![("value", value)]).unwrap());
        let rows = RecordBatch::try_from_iter([("code", text("K81C28XP")), ("old", old)]).unwrap();
        TestEnv::new().feed("import --quiet", parquet_of(&rows))
    };
    let bytes = Arc::new(BinaryArray::from_vec(vec![b"W81C28XQ"]));
    import(bytes).exits(0).says("\"old\" were not searched");
    import(text("W81C28XQ")).exits(2).says("in column 2");
    assert_eq!(import(text("none")).exits(0).err, "");
}

#[test]
fn whole_numbers_stored_as_decimals_are_codes() {
    let numbers = arrow::array::Decimal128Array::from(vec![Some(610011150 * 10i128.pow(10)), None]);
    let column = Arc::new(numbers.with_precision_and_scale(38, 10).unwrap()) as ArrayRef;
    let rows = RecordBatch::try_from_iter([("code", column)]).unwrap();
    let env = TestEnv::new();
    env.feed("import --job short", parquet_of(&rows)).exits(0);
    assert_eq!(env.archived(), ["610011150"]);
}

/// One row, with a column `token` that is typed as a UUID, and the code `K81C28XP`.
fn parquet_with_uuid(token: &[u8; 16]) -> Vec<u8> {
    use parquet::data_type::{ByteArrayType, FixedLenByteArrayType};
    use parquet::file::writer::SerializedFileWriter;
    let schema = "message orders {
        required fixed_len_byte_array(16) token (UUID);
        required binary code (STRING);
    }";
    let schema = parquet::schema::parser::parse_message_type(schema).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), <_>::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut ids = group.next_column().unwrap().unwrap();
    let writer = ids.typed::<FixedLenByteArrayType>();
    writer
        .write_batch(&[token.to_vec().into()], None, None)
        .unwrap();
    ids.close().unwrap();
    let mut codes = group.next_column().unwrap().unwrap();
    let writer = codes.typed::<ByteArrayType>();
    writer
        .write_batch(&["K81C28XP".into()], None, None)
        .unwrap();
    codes.close().unwrap();
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn a_code_in_a_parquet_column_that_is_typed_as_uuids_is_seen() {
    for token in [b"W81C28XQ\r\n      ", b"W81C28XQ\0\0\0\0\0\0\0\0"] {
        let output = TestEnv::new().feed("import", parquet_with_uuid(token));
        output.exits(2).says("in column 1");
    }
}

#[test]
fn a_parquet_column_of_uuids_is_read_as_hex_digits() {
    let (env, file) = (TestEnv::new(), parquet_with_uuid(&[0xFF; 16]));
    assert_eq!(env.feed("import --quiet", &file).exits(0).err, "");
    assert_eq!(env.archived(), ["K81C28XP"]);

    let (env, pattern) = (TestEnv::new(), "#".repeat(32));
    let format = format!("name = 'hex'\npattern = '{pattern}'\nalphabet = '0123456789abcdef'");
    env.job("hex", &format!("[format]\n{format}"));
    env.feed("import --job hex.toml --column token", &file)
        .exits(0);
    assert_eq!(env.archived(), ["f".repeat(32)]);
}
