//! Finding the codes in what clients print, and in what people paste.

use super::{assert_has_the_six, gzipped, import_path, shop_with_six, six};
use crate::support::*;
use serde_json::json;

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
        ("|| code || id ||\n", "| {c} | {n} |\n", ""),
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
fn a_count_of_rows_is_passed_over_in_firebirds_words_and_in_chinese() {
    let env = shop_with_six();
    for count in [
        "Records affected: 6",
        "已选择6行。",
        "已选择 6 行。",
        "  6 条记录已选择。",
    ] {
        let table = six_rows("CODE\n========\n", "{c}\n", &format!("\n{count}\n"));
        let output = assert_has_the_six(env.feed("import --dry-run --json", &table), &table);
        assert!(!output.err.contains("warning"), "{}", output.err);
    }
}

#[test]
fn headings_between_double_bars_name_the_columns_below_them() {
    let env = shop_with_six();
    for (headings, row) in [
        ("|| code || old ||\n", "| {c} | K81C28XP |\n"),
        ("|| old || code ||\r\n", "| K81C28XP | {c} |\r\n"),
        ("Orders\n||code||old||\n", "|{c}|K81C28XP|\n"),
        ("> select a||b||c||d\n||code||old||\n", "|{c}|K81C28XP|\n"),
        (
            "||count(*)||\n|6|\n||id||code||old||\n",
            "|1|{c}|K81C28XP|\n",
        ),
        ("|| code || old ||\n", "|| {c} || K81C28XP ||\n"),
        (" || code || old ||\n", " | {c} | K81C28XP |\n"),
        // Here the bars are double because cells are empty.
        ("||a||code||old||b||\n", "||{c}|K81C28XP||\n"),
        ("a|b|code|old|c|d\n", "||{c}|K81C28XP||\n"),
    ] {
        let table = six_rows(headings, row, "");
        let output = env.feed("import --dry-run --json --column code", &table);
        assert_has_the_six(output, &table).says("left out 6 code(s)");
    }
}

#[test]
fn ids_in_short_rows_are_left_out_below_a_subtotal_too() {
    let env = shop_with_six();
    let orders = six_rows("name,code,id,note\n", "ann,{c},12345671,ok\n", "");
    for subtotal in ["Subtotal", "Subtotal,6"] {
        let table = format!("{orders}{subtotal}\nbob,,12345681\n");
        assert_has_the_six(env.feed("import --dry-run --json", &table), &table);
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
