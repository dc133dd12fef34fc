//! Files in which a code is easily missed, or something else is easily taken for one.

use crate::support::*;
use std::io::{Cursor, Write};

#[test]
fn a_number_beside_a_code_in_groups_takes_none_of_its_groups() {
    let env = TestEnv::new();
    let codes = env.ok("export --job long --count 1000 --out -").lines();
    for row in ["2026-12-27 {c}", "{n} {c} {n}", "7 USED {c}", "{c} {n} {c}"] {
        let fill = |(number, code): (u32, &String)| {
            row.replace("{n}", &number.to_string()).replace("{c}", code) + "\n"
        };
        let text: String = (1000..).zip(&codes).map(fill).collect();
        let output = env.feed("import --job long --dry-run --json", text);
        let report = output.exits(0).json();
        assert_eq!(report["codes"], 1000, "{row}");
        assert_eq!(report["recorded"], 0, "{row}");
    }
}

#[test]
fn rows_run_together_are_refused_whatever_stands_beside_the_code() {
    let env = TestEnv::new();
    let short = ["610011158", "610011796", "610011134", "610011255"];
    let verify = ["K81C28XP", "W81C28XQ", "K81C28XR", "K81C28XS"];
    for (job, codes) in [("short", short), ("verify", verify)] {
        for other in ["carol@x.com", "1", "19.90", "2026-12-27 10:00:02"] {
            for row in ["{o},{c}", "{c},{o}"] {
                let headings = row.replace("{o}", "other").replace("{c}", "code");
                let [a, b, c, d] = codes.map(|code| row.replace("{o}", other).replace("{c}", code));
                let text = format!("{headings}\n{a}\n{b}{c}\n{d}\n");
                let output = env.feed(&format!("import --job {job} --skip-bad"), text);
                output.exits(2).says("line 3").says("run together");
            }
        }
    }
    let after_no_code = "code,sum\n610011796,1\nNULL,19.90610011158,2\n";
    let output = env.feed("import --job short", after_no_code);
    output.exits(2).says("run together");

    let extra_cell = "id,code\n1,610011158\n2,610011796,paid\n3,610011134\n";
    let output = env.feed("import --job short --json", extra_cell);
    assert_eq!(output.exits(0).json()["codes"], 3);
}

#[test]
fn a_lone_column_of_numbers_under_another_name_is_taken_with_a_warning() {
    let env = TestEnv::new();
    for (heading, is_doubtful) in [("user_id\n", true), ("code\n", false), ("", false)] {
        let text = format!("{heading}510021000\n510021001\n");
        let output = env.feed("import --job short --dry-run --quiet", text);
        let has_warning = output.exits(0).err.contains("took 2 number(s)");
        assert_eq!(has_warning, is_doubtful, "{heading}");
    }
}

#[test]
fn a_heading_that_only_mentions_coupons_does_not_settle_the_column() {
    let env = TestEnv::new();
    let import = |heading| {
        let text = format!("{heading},pin\n510021000,610011158\n510021001,610011796\n");
        env.feed("import --job short --dry-run", text)
    };
    for heading in ["coupon_batch", "verify_user", "redeem_store_code", "券模板"] {
        import(heading).exits(2).says("--column");
    }
    for heading in ["coupon", "Voucher No.", "verifyCode", "核销码", "优惠券号"] {
        import(heading).exits(0).says("column 1");
    }
}

/// A heading, a code under it, and then a row whose cells are given as XML.
fn workbook_ending_with(cell: &str) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_column(0, 0, ["code", "K81C28XP"]).unwrap();
    let mut parts = zip::ZipArchive::new(Cursor::new(book.save_to_buffer().unwrap())).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..parts.len() {
        let part = parts.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let xml = std::io::read_to_string(part).unwrap();
        let xml = xml.replace(
            "</sheetData>",
            &format!("<row r=\"3\">{cell}</row></sheetData>"),
        );
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_formula_with_no_value_is_not_taken_for_an_empty_cell() {
    let env = TestEnv::new();
    let import = |cell| env.feed("import --dry-run --json", workbook_ending_with(cell));
    for (cell, count) in [
        (r#"<c><f>"W81C28XQ"</f><v/></c>"#, 2),
        (r#"<c t="str"><f>B1&amp;C1</f><v>W81C28XQ</v></c>"#, 2),
        (r#"<c t="str"><f>B1&amp;C1</f><v></v></c>"#, 1),
    ] {
        assert_eq!(import(cell).exits(0).json()["codes"], count, "{cell}");
    }
    import("<c><f>B1&amp;C1</f><v/></c>")
        .exits(2)
        .says("formula with no value");
    let link = import(r#"<c><f>HYPERLINK(B1,"W81C28XQ")</f><v/></c>"#);
    assert_eq!(link.exits(0).says("line 3").json()["codes"], 2);
}

#[test]
fn a_column_whose_codes_start_late_is_found_with_or_without_its_name() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["state", "token"]).unwrap();
    sheet.write_column(1, 0, vec!["unpaid"; 2100]).unwrap();
    sheet.write_row(2101, 0, ["paid", "K81C28XP"]).unwrap();
    let (env, file) = (TestEnv::new(), book.save_to_buffer().unwrap());
    for flags in ["", " --column 2", " --column token"] {
        let output = env.feed(&format!("import --dry-run --json{flags}"), &file);
        assert_eq!(output.exits(0).json()["codes"], 1);
    }
}

#[test]
fn a_code_with_escapes_inside_it_is_found() {
    let env = TestEnv::new();
    env.feed("import --job coupon", "SALE-F84F-CENG\nSALE-8T9U-ZAJQ")
        .exits(0);
    for dash in [
        "%2D",
        "%252D",
        "%20",
        "+",
        "&#45;",
        "&amp;ndash;",
        "\\u002D",
    ] {
        let text = format!("got SALE-F84F-CENG\nGET /r/SALE{dash}8T9U{dash}ZAJQ");
        let output = env.feed("import --job coupon --dry-run --json", text);
        let report = output.exits(0).json();
        assert_eq!([&report["codes"], &report["recorded"]], [2, 0], "{dash}");
    }
    let list = "SALE&#45;8T9U&#45;ZAJQ\nSALE-F84F-CENG";
    let output = env.feed("import --job coupon --json", list);
    assert_eq!(output.exits(0).json()["codes"], 2);

    let table = |code| format!("code,url\n{code},/r/SALE%2D8T9U%2DZAJQ");
    let other = env.feed("import --job coupon", table("SALE-F84F-CENG"));
    other.exits(2).says("1 code(s) in column 2");
    let own = env.feed("import --job coupon", table("SALE-8T9U-ZAJQ"));
    assert!(!own.exits(0).err.contains("warning"));
}

#[test]
fn a_code_with_text_run_into_it_is_counted_and_a_longer_number_is_not() {
    let env = TestEnv::new();
    for (job, code, note, is_counted) in [
        ("short", "610011796", "code610011158", true),
        ("short", "610011796", "610011158paid", true),
        ("short", "610011796", "13610011158", false),
        ("verify", "K81C28XP", "seeW81C28XQnow", true),
        ("verify", "K81C28XP", "code28312456", true),
        ("verify", "K81C28XP", "seeK81C28XPnow", false),
        ("coupon", "SALE-F84F-CENG", "XSALE-TMFY-BQXZX", true),
    ] {
        let table = format!("code,note\n{code},{note}\n");
        let output = env.feed(&format!("import --job {job} --dry-run --quiet"), table);
        let has_warning = output.exits(0).err.contains("left out 1");
        assert_eq!(has_warning, is_counted, "{note}");
    }
    let log = env.feed("import --job short", "got 610011796 and code610011158");
    log.exits(0).says("left out 1");
}

#[test]
fn a_coupon_in_lower_case_needs_no_digit_to_be_taken() {
    let text = r#"["SALE-F84F-CENG","sale-tmfy-bqxz"]"#;
    let output = TestEnv::new().feed("import --job coupon --json --look-alikes take", text);
    assert_eq!(output.exits(0).json()["codes"], 2);
}

#[test]
fn a_formula_with_no_value_in_another_column_is_counted_and_is_no_heading() {
    for formula in ["COUNTA(Codes!A:A)", r#""W8"&amp;C1&amp;"XQ""#] {
        let file = workbook_ending_with(&format!("<c/><c><f>{formula}</f><v/></c>"));
        let output = TestEnv::new().feed("import --json --quiet", file);
        let output = output.exits(0).says("line 3 on, left out formulas");
        assert_eq!(output.json()["codes"], 1);
    }

    let lookup = "id,code\n1,=VLOOKUP(A2;[codes.xlsx]All!A:B;2;0)\n2,K81C28XP\n";
    let output = TestEnv::new().feed("import", lookup);
    output.exits(2).says("line 2").says("formula with no value");
}

#[test]
fn a_code_in_the_middle_of_its_line_is_not_two_lines_run_together() {
    let output = TestEnv::new().feed("import --json", "1823 V8VCJA53 PAID\n");
    assert_eq!(output.exits(0).json()["codes"], 1);
}

#[test]
fn a_number_that_is_a_whole_code_is_not_blamed_on_a_spreadsheet() {
    let table = "Shop,12345671\nid,note,code\n12345672,ring,W81C28XQ\n12345673,ring,W81C28XR\n";
    let env = TestEnv::new();
    env.feed("import", table).exits(2).says("--look-alikes");
    let output = env.feed("import --look-alikes skip --json", table);
    assert_eq!(output.exits(0).json()["codes"], 2);
}

#[test]
fn a_short_code_in_groups_is_not_hidden_by_a_group_that_fits_too() {
    let env = TestEnv::new();
    env.feed("import --job short", "610011158").exits(0);
    for typed in ["6100 11158", "61001 1158", "610-011-158"] {
        let import = |text: String| env.feed("import --job short --dry-run --json", text);
        let report = import(format!(r#"{{"code":"{typed}"}}"#)).exits(0).json();
        assert_ne!(report["codes"], report["recorded"], "{typed}");
        let log = import(format!("got 610011796, then ({typed})"));
        log.exits(0).says("left out");
    }
}

#[test]
fn a_long_line_is_not_cut_at_an_escape_inside_a_code() {
    let (start, end) = (
        "<ul><li>SALE-8T9U-ZAJQ</li>",
        "<li>SALE&#x2d;F84F&#x2d;CENG</li></ul>",
    );
    let breaks = "<br>".repeat(((1 << 20) - start.len() - "<li>SALE&#x2d;F8".len()) / 4);
    let output = TestEnv::new().feed("import --job coupon --json", [start, &breaks, end].concat());
    assert_eq!(output.exits(0).json()["codes"], 2);
}

#[test]
fn a_code_turned_into_a_number_refuses_a_table_and_is_mentioned_in_other_text() {
    let env = TestEnv::new();
    for text in [
        "[\n\"K81C28XP\",\n\"2.83E+10\"]",
        "K81C28XP W81C28XQ\n\nK81C28XR 2.83E+10\n",
    ] {
        let output = env.feed("import --dry-run --quiet", text);
        output.exits(0).says("line 3").says("turned into a number");
    }
    for table in [
        "phone,ticket\n(555) 010-1234,K81C28XP\n(555) 010-1235,2.83E+10\n",
        "活动,序列号\n满减券,K81C28XP\n满减券,2.83E+10\n",
    ] {
        let output = env.feed("import --skip-bad", table);
        output.exits(2).says("line 3").says("turned into a number");
    }
}

#[test]
fn a_code_with_a_note_beside_it_does_not_hide_a_malformed_row() {
    let env = TestEnv::new();
    for malformed in ["W81C_28XQ", "W81C.28XQ", "W81C 28X", "WXYZ"] {
        let table = format!("id,code\n1,K81C28XP\n2,{malformed}\n3,K81C28XR (used)\n");
        env.feed("import", table)
            .exits(2)
            .says("line 3")
            .says(malformed);
    }
}

#[test]
fn a_malformed_code_in_a_drawn_table_is_no_caption() {
    let env = TestEnv::new();
    for (job, first, second, line) in [
        ("coupon", "SALE_F84F_CENG", "SALE-8T9U-ZAJQ", "line 3"),
        ("verify", "K81C28XP", "W81C 28X", "line 4"),
    ] {
        let table = format!(" id | code\n----+------\n 1 | {first}\n 2 | {second}\n(2 rows)\n");
        let output = env.feed(&format!("import --job {job}"), table);
        output.exits(2).says("1 bad row").says(line);
    }
}

#[test]
fn a_code_with_a_note_in_its_cell_is_taken_unless_it_may_be_a_number() {
    let env = TestEnv::new();
    let import = |code| {
        env.feed(
            "import --column code --json --skip-bad",
            format!("id,code\n1,K81C28XP\n2,{code} (used)\n"),
        )
    };
    assert_eq!(import("K81C28XR").exits(0).json()["codes"], 2);
    import("28312456")
        .exits(2)
        .says("line 3")
        .says("a code among other text");
}

#[test]
fn what_is_taken_from_beside_a_key_of_codes_is_mentioned() {
    let (env, log) = (TestEnv::new(), "10:00:01 [3F5C2D11] issued code=K81C28XP\n");
    let both = env.feed("import --dry-run --quiet", log);
    both.exits(0).says("took 1 code(s) that stand elsewhere");
    let keyed = env.feed("import --column code --json", log);
    assert_eq!(keyed.exits(0).json()["codes"], 1);
}

#[test]
fn a_row_of_totals_is_not_blamed_on_a_spreadsheet() {
    let output = TestEnv::new().feed("import", "id,code,sum\n1,K81C28XP,5\nTotal,1,5\n");
    output.exits(2).says("line 3: \"1\" is not a code");
}

#[test]
fn a_line_break_that_nothing_escapes_does_not_make_an_amount_a_spoiled_code() {
    let rows = "id\tnote\tcode\tsum\n1\tok\tK81C28XP\t9.50\n2\tring\nthen knock\tW81C28XQ\t68.36\n3\tok\tK81C28XR\t1\n";
    let output = TestEnv::new().feed("import --json", rows);
    assert_eq!(output.exits(0).json()["codes"], 3);
}

#[test]
fn a_backslash_that_ends_a_cell_of_a_csv_hides_no_bad_row() {
    let env = TestEnv::new();
    for rows in [
        "1,K81C28XP,ok\\\n2,2.83E+10,ok",
        "1,K81C28XP,ok\n2\\,W81C_28XQ,ok",
    ] {
        let output = env.feed("import", format!("id,code,note\n{rows}\n3,W81C28XR,ok\n"));
        output.exits(2).says("line 3");
    }
}

#[test]
fn an_amount_with_an_exponent_is_no_rounded_code() {
    let text = "{\"code\":\"K81C28XP\",\"amount\":1.5E+2}";
    let output = TestEnv::new().feed("import --dry-run --quiet", text);
    assert_eq!(output.exits(0).err, "");
}

#[test]
fn a_line_that_ends_with_a_backslash_hides_no_bad_row_of_a_tsv() {
    let table = "id\tcode\tfolder\n1\tK81C28XP\tC:\\qr\\\n2\tW81C_28XQ\t\n3\tW81C28XR\tnone\n";
    let output = TestEnv::new().feed("import", table);
    output.exits(2).says("line 3").says("W81C_28XQ");
}

#[test]
fn a_change_of_colour_parts_a_code_from_the_word_before_it() {
    let env = TestEnv::new();
    for (job, code, coloured) in [
        ("verify", "K81C28XP", "w81c28xq"),
        ("short", "610011158", "610011796"),
    ] {
        let log = format!("got {code}\n7\x1B[32m{coloured}\x1B[0m\n");
        let output = env.feed(
            &format!("import --json --look-alikes take --job {job}"),
            log,
        );
        assert_eq!(output.exits(0).json()["codes"], 2, "{job}");
    }
}

#[test]
fn rows_of_another_length_are_mentioned_as_a_code_may_be_run_into_a_number_there() {
    let table = "code,sum,note\n610011158,1,ok\n610011796,19610011134,2,ok\n610011255,3,ok\n";
    let output = TestEnv::new().feed("import --job short --quiet", table);
    output
        .exits(0)
        .says("from line 3 on, some rows have more or fewer cells");
}
