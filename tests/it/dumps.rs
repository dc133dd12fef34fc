//! Files as databases, `redis-cli` and data tools write them.

use crate::support::*;
use arrow::array::{ArrayRef, DictionaryArray, Int32Array, RecordBatch, StringArray};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

fn six() -> Vec<&'static str> {
    include_str!("../inputs/codes.txt").lines().collect()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A shop that has imported the six codes, so that a dry run tells whether a file has just those.
fn shop_with_six() -> TestEnv {
    let env = TestEnv::new();
    env.feed("import", six().join("\n")).exits(0);
    env
}

#[track_caller]
fn assert_has_the_six(output: Output, what: &str) -> Output {
    assert_eq!(output.code, 0, "{what}: {}", output.err);
    let report = output.json();
    assert_eq!(
        [
            &report["codes"],
            &report["recorded"],
            &report["repeated_rows"]
        ],
        [6, 0, 0],
        "{what}"
    );
    output
}

fn import_path(env: &TestEnv, flags: &str, path: PathBuf) -> Output {
    TestEnv::output(
        env.command(&format!("import --dry-run --json{flags}"))
            .arg(path),
    )
}

#[test]
fn each_sample_imports_with_no_flags_also_gzipped_and_through_a_pipe() {
    let env = shop_with_six();
    let samples = input("six")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let samples: Vec<_> = samples.chain([input("magento-excel.xml")]).collect();
    assert!(samples.len() > 10);
    for path in samples {
        let name = path.display().to_string();
        let output = assert_has_the_six(import_path(&env, "", path.clone()), &name);
        assert!(!output.err.contains("warning"), "{name}: {}", output.err);
        if let Ok(bytes) = std::fs::read(path) {
            assert_has_the_six(env.feed("import --dry-run --json", gzipped(&bytes)), &name);
        }
    }
}

/// `row` has `{n}` for an id that fits the format too, and `{c}` for the code.
fn six_rows(before: &str, row: &str, after: &str) -> String {
    let fill =
        |(number, code): (u32, &str)| row.replace("{n}", &number.to_string()).replace("{c}", code);
    format!(
        "{before}{}{after}",
        (12_345_671..).zip(six()).map(fill).collect::<String>()
    )
}

#[test]
fn other_clients_forms_need_no_flags_either() {
    let env = shop_with_six();
    for (before, row, after) in [
        (
            "   code   \n----------\n",
            " {c}\n",
            "(6 行记录)\n\nTime: 0.4 ms\n",
        ),
        (
            "┌───┬───┐\n│ id │ code │\n│ int32 │ varchar │\n├───┼───┤\n",
            "│ {n} │ {c} │\n",
            "├───┴───┤\n│ 6 rows  2 columns │\n└───────┘",
        ),
        ("   code   \n----------\n", " {c}\n", "(6 Zeilen)\n"),
        ("CODE\n", "{c}\n", "(6 rows, 0 ms)\n"),
        ("| id | code |\n|---|:--|\n", "| {n} | {c} |\n", ""),
        ("\"\",\"code\"\n\"1\",NA\n", "\"2\",\"{c}\"\n", "\"3\",NA"),
        (
            "",
            "*** 1. row ***\n  id: {n}\ncode: {c}\n",
            "6 rows in set",
        ),
        ("", "-[ RECORD 1 ]--\nid   | 7\ncode | {c}\n", ""),
        (
            "",
            "***************************[ 1. row ]***\ntel  | 138{n}\ncode | {c}\n",
            "",
        ),
        (
            "CODE      AMOUNT\n--------- ------\n",
            "{c}     9.5\n",
            "\n6 rows selected.",
        ),
        (
            "-- Host: localhost    Database: shop\nLOCK TABLES `t` WRITE;\n",
            "INSERT INTO t VALUES ({n},'{c}','it\\'s');\n",
            "UNLOCK TABLES;",
        ),
        (
            "SET x = 0;\nCOPY public.orders (id, code) FROM stdin;\n",
            "{n}\t{c}\n",
            "\\.\n\nALTER TABLE ONLY public.orders\n    ADD PRIMARY KEY (id);\n",
        ),
        (
            "[\n",
            "  {\n    \"id\": \"{n}\",\n    \"verifyCode\": \"{c}\"\n  },\n",
            "]",
        ),
        ("[\n", "  \"{c}\",\n", "]"),
        ("1) \"0\"\n2) ", "   1# \"{c}\"\n", ""),
        ("", "{c},", ""),
        ("", "order {n} got code={c}\\n", ""),
        ("", "{n},{c}\n", ""),
        ("", "\"{n}\",\"12\\\"\",\"{c}\"\n", ""),
        ("", "7,ring\\, wait\\\nand knock,{c}\n", ""),
        (
            "serial,code,url\n",
            "1,{c},https://shop.example/r/{c}\n",
            "",
        ),
    ] {
        let text = six_rows(before, row, after);
        assert_has_the_six(env.feed("import --dry-run --json", &text), &text);
    }
}

#[test]
fn an_order_with_no_code_is_passed_over_however_its_client_shows_a_null() {
    let env = shop_with_six();
    for null in ["<null>", "(Null)", "[NULL]", "ｎｕｌｌ"] {
        let rows = format!("| 7 | {{c}} |\n| 8 | {null} |\n");
        let table = six_rows("| id | code |\n", &rows, "");
        let output = assert_has_the_six(env.feed("import --dry-run --json", &table), &table);
        assert!(!output.err.contains("warning"), "{}", output.err);
    }
}

#[test]
fn a_field_can_be_named_in_output_with_a_line_for_each() {
    let env = shop_with_six();
    let record = "-[ RECORD 1 ]--\nid   | {n}\nold  | K81C28XP\ncode | {c}\n";
    let text = six_rows("", record, "");
    let output = env.feed("import --dry-run --json --column code", &text);
    assert_has_the_six(output, &text)
        .says("left out 6 code(s)")
        .says("left out 6 number(s)");
}

#[test]
fn an_ambiguous_file_is_refused_with_the_flag_that_settles_it() {
    let env = shop_with_six();
    for (row, cause, flag) in [
        (
            "('{n}','{c}'),",
            "may be ids or names",
            "--look-alikes skip",
        ),
        ("{n}  {c}\n", "may be ids or names", "--look-alikes skip"),
        (
            "{\"old\":\"K81C28XP\",\"new\":\"{c}\"}\n",
            "6 code(s) after the key \"old\"",
            "--column new",
        ),
        (
            "1,K81C28XP,{c}\n",
            "column 2, and also in column 3",
            "--column 3",
        ),
    ] {
        let text = six_rows("", row, "");
        let name = flag.split(' ').next().unwrap();
        env.feed("import", &text).exits(2).says(cause).says(name);
        assert_has_the_six(
            env.feed(&format!("import --dry-run --json {flag}"), &text),
            &text,
        )
        .says("left out");
    }
    let lower_case = six_rows("[", "\"{c}\",", "]").to_lowercase();
    env.feed("import", &lower_case)
        .exits(2)
        .says("--look-alikes take");
    assert_has_the_six(
        env.feed("import --dry-run --json --look-alikes take", &lower_case),
        "",
    );

    import_path(&env, "", input("ids-beside-coupons.csv"))
        .exits(2)
        .says("headed as codes");
    import_path(&env, "", input("dim-A0.xlsx"))
        .exits(2)
        .says(".xlsx or CSV");
    env.feed("import", &gzipped(six().join("\n").as_bytes())[..30])
        .exits(2);
    env.feed("import", "REDIS0010\0\0E85CH98Z\0\x08R8YCS9E7,")
        .exits(2)
        .says("binary");
}

#[test]
fn a_set_of_serialized_java_strings_is_read_in_the_form_that_its_refusal_names() {
    let env = shop_with_six();
    let raw_line = |code: &str| [b"\xAC\xED\0\x05t\0\x08", code.as_bytes(), b"\n"].concat();
    let raw = Vec::from_iter(six().into_iter().flat_map(raw_line));
    env.feed("import", raw).exits(2).says("--no-raw");

    let escaped = six_rows("", "1) \"\\xac\\xed\\x00\\x05t\\x00\\b{c}\"\n", "");
    assert_has_the_six(env.feed("import --dry-run --json", &escaped), &escaped);
}

#[test]
fn codes_that_are_all_run_into_other_text_are_refused_with_that_cause() {
    // A serialized Java list has the type of the next value right after each code.
    let list = six_rows("\"\\xac\\xed\\x00\\x05", "t\\x00\\b{c}", "x\"");
    let output = TestEnv::new().feed("import", list).exits(2);
    output
        .says("6 of them within longer text")
        .says("one code on each line");
}

#[test]
fn a_damaged_gzip_file_is_refused_though_its_start_can_be_read() {
    let whole = gzipped(six().join("\n").as_bytes());
    let mut damaged = whole.clone();
    damaged[whole.len() - 8] ^= 1;
    for file in [damaged.clone(), [damaged, whole].concat()] {
        let output = TestEnv::new().feed("import", file);
        output.exits(2).says("checksum");
    }
}

#[test]
fn a_code_with_no_letter_among_others_is_taken_and_that_is_said() {
    let text = six_rows("[", "\"{c}\",", "\"282C2921\",\"K8312456\",\"28312456\"]");
    let output = TestEnv::new()
        .feed("import --json", text)
        .exits(0)
        .says("took 1 number");
    assert_eq!(output.json()["codes"], 9);
}

#[test]
fn coupons_with_no_digit_and_numbers_under_a_title_need_no_flags() {
    let env = TestEnv::new();
    let coupons = env.ok("export --job coupon --count 500 --out -").lines();
    for (job, file, count) in [
        ("coupon", json!(coupons).to_string(), 500),
        ("short", "核销码导出\n1,612526862\n2,612526863".into(), 2),
    ] {
        let output = env.feed(&format!("import --json --job {job}"), file);
        assert_eq!(output.exits(0).json()["codes"], count);
    }
}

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
fn several_files_are_read_whole_or_not_at_all() {
    let env = TestEnv::new();
    env.write("a.txt", six()[..3].join("\n"));
    env.write("b.json", json!(six()[3..]).to_string());
    env.write("empty.csv", "id,code\n");
    env.write("bad.txt", "K81C28XP\nK8OC28XP");
    env.run("import a.txt bad.txt").exits(2).says("bad.txt");
    env.ok("import a.txt empty.csv b.json --dry-run")
        .says("3 code(s) from a.txt: in column 1")
        .says("3 code(s) from b.json: in its text")
        .says("empty.csv: it has no verify codes")
        .says("6 would be recorded");
    assert!(env.archived().is_empty() && env.redis.get::<u64>("DBSIZE") == 0);
    env.ok("import a.txt b.json");
    assert_eq!(env.archived(), six());
}

#[test]
fn one_line_may_hold_megabytes_of_codes() {
    let env = TestEnv::new();
    let codes = env.ok("export --count 120k --out -").lines();
    let output = env
        .feed("import --dry-run", json!(codes).to_string())
        .exits(0);
    assert!(
        output
            .says("120,000 code(s) in 1 ledger(s): 0 would")
            .lines()
            .len()
            < 25
    );
}

/// The peak in MiB.
fn memory_to_import(env: &TestEnv, file: &[u8]) -> u64 {
    env.write("file", file);
    let pool = env.command("import file --dry-run --json");
    let mut timed = std::process::Command::new("time");
    timed
        .args(["-f", "%M", "-o", "usage"])
        .arg(pool.get_program())
        .args(pool.get_args());
    timed.envs(env.variables.clone()).current_dir(&env.folder);
    assert_has_the_six(TestEnv::output(&mut timed), "");
    env.read("usage").trim().parse::<u64>().unwrap() / 1024
}

#[test]
#[ignore = "needs GNU time"]
fn memory_follows_the_codes_and_not_the_rest_of_the_file() {
    let env = shop_with_six();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().write(0, 16_383, "stray").unwrap();
    sheet
        .write_column(1, 0, six())
        .unwrap()
        .write_column(1, 1, vec!["unpaid"; 20_000])
        .unwrap();
    assert!(memory_to_import(&env, &book.save_to_buffer().unwrap()) < 128);

    let codes = (0..2000).map(|row| six().get(row).copied());
    let long_text = Arc::new(StringArray::from(vec!["x".repeat(700_000)]));
    let remarks = DictionaryArray::new(Int32Array::from(vec![0; 2000]), long_text);
    let columns: [(_, ArrayRef); 2] = [
        ("code", Arc::new(StringArray::from_iter(codes))),
        ("remark", Arc::new(remarks)),
    ];
    let rows = RecordBatch::try_from_iter(columns).unwrap();
    assert!(memory_to_import(&env, &parquet_of(&rows)) < 128);
}

#[test]
fn a_workbook_with_too_many_shared_strings_is_refused() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file(
        "xl/sharedStrings.xml",
        zip::write::SimpleFileOptions::default(),
    )
    .unwrap();
    zip.write_all(b"<sst/>").unwrap();
    let mut bytes = zip.finish().unwrap().into_inner();
    let directory = bytes
        .windows(4)
        .position(|four| four == b"PK\x01\x02")
        .unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&(300u32 << 20).to_le_bytes());
    TestEnv::new()
        .feed("import", bytes)
        .exits(2)
        .says("256 MiB")
        .says("CSV");
}

#[test]
fn the_report_on_other_ledgers_is_shown_when_one_is_refused() {
    let env = TestEnv::stocked();
    env.ok("refill --date tomorrow");
    let tomorrows = env.ok("pop --date tomorrow").out;
    std::fs::remove_file(env.batch(1)).unwrap();
    env.feed("import", tomorrows + &env.list()[0])
        .exits(4)
        .says("ends at batch 0")
        .says("was issued by pool too");
}

#[test]
fn inspect_finds_the_code_in_pasted_text() {
    let env = shop_with_six();
    for typed in [
        "核销码：E85CH98Z",
        "【商城】您的核销码e85c-h98z，订单12345671",
        "Е85СН٩٨Z",
    ] {
        let finding = env.feed("inspect --json", typed).exits(0).json();
        assert_eq!([&finding["input"], &finding["code"]], [typed, "E85CH98Z"]);
    }
    env.feed("inspect", "E85CH98Z or R8YCS9E7")
        .exits(3)
        .says("malformed");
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
