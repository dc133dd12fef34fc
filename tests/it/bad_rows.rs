//! Files with a code that is malformed, or that a spreadsheet or a join has spoiled.

use crate::support::*;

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

/// A heading, a code under it, and then a row whose cells are given as XML.
fn workbook_ending_with(cell: &str) -> Vec<u8> {
    edited_workbook(cell, |xml| xml)
}

fn edited_workbook(cell: &str, edit: fn(String) -> String) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_column(0, 0, ["code", "K81C28XP"]).unwrap();
    let end = format!("<row r=\"3\">{cell}</row></sheetData>");
    save_edited(book, |xml| edit(xml).replace("</sheetData>", &end))
}

#[test]
fn a_formula_with_no_value_is_not_taken_for_an_empty_cell() {
    let env = TestEnv::new();
    let import = |cell| env.feed("import --dry-run --json", workbook_ending_with(cell));
    for (cell, count) in [
        (r#"<c><f>"W81C28XQ"</f><v/></c>"#, 2),
        (r#"<c><f>"W81C28XQ"</f><v>0</v></c>"#, 2),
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
fn a_formulas_zero_is_not_trusted_as_libreoffice_saves_it_uncalculated() {
    let saved = |formula: &str| {
        let cells = format!("<c/><c><f>{formula}</f><v>0</v></c>");
        let file = edited_workbook(&cells, |xml| xml.replace("fullCalcOnLoad=\"1\"", ""));
        TestEnv::new().feed("import --quiet", file)
    };
    saved("CONCATENATE(C3,D3)").exits(0).says("recalculate");
    saved(r#""W81C28XQ""#).exits(2).says("column 2");
}

#[test]
fn a_formula_that_gives_empty_text_is_mentioned_as_it_may_be_uncalculated() {
    for value in ["", " "] {
        let cell = format!(r#"<c t="str"><f>B1&amp;C1</f><v>{value}</v></c>"#);
        let output = TestEnv::new().feed("import --quiet", workbook_ending_with(&cell));
        output.exits(0).says("line 3 on, left out formulas");
    }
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
    let output = TestEnv::new().feed("import --json", table);
    assert_eq!(output.exits(0).says("left out 3").json()["codes"], 2);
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
fn rows_of_another_length_are_mentioned_as_a_code_may_be_run_into_a_number_there() {
    let table = "code,sum,note\n610011158,1,ok\n610011796,19610011134,2,ok\n610011255,3,ok\n";
    let output = TestEnv::new().feed("import --job short --quiet", table);
    output
        .exits(0)
        .says("from line 3 on, some rows have more or fewer cells");
}

#[test]
fn a_sheet_whose_codes_are_all_spoiled_is_refused_or_mentioned() {
    let env = TestEnv::new();
    env.digits("shop", "######", "");
    let import = |beside: &str| {
        let mut book = rust_xlsxwriter::Workbook::new();
        book.add_worksheet()
            .write_column(0, 0, ["code", "512345"])
            .unwrap();
        let sheet = book
            .add_worksheet()
            .write_row(0, 0, ["pin", beside])
            .unwrap();
        sheet.write_column(1, 0, [42, 12_346]).unwrap();
        env.feed("import --quiet --skip-bad", book.save_to_buffer().unwrap())
    };
    import("").exits(2).says("Sheet2").says("into a number");
    import("note")
        .exits(0)
        .says("Sheet2")
        .says("has no shop codes");
}

#[test]
fn a_spoiled_code_above_the_first_good_one_is_no_title() {
    let env = TestEnv::new();
    for (job, table) in [
        ("coupon", "id,sn\n1,SALE-TMFY-BQX\n2,SALE-8T9U-ZAJQ\n"),
        ("verify", "code\nK81C28XP\n--\nW81C_28XQ used\n"),
        ("coupon", "sale_8bmc mpej\nSALE-8T9U-ZAJQ\n"),
        ("verify", "K8OC28XP\ncode\nK81C28XP\n"),
        ("long", "8UC8\u{FFFD}6WQ6\u{FFFD}NYZV\n8UC8-6WQ6-NYZV\n"),
        ("coupon", "Coupon Code\nSALE一F84F一CENG\nSALE-8T9U-ZAJQ\n"),
        ("long", "8UC8·6WQ6·NYZV\n8UC8-6WQ6-NYZV\n"),
    ] {
        let output = env.feed(&format!("import --quiet --job {job}"), table);
        output.exits(0).says("may be a malformed code");
    }
    let like_a_heading = env.feed("import", "核销码\nK81C.28XP（补码）\nW81C28XQ\n");
    like_a_heading.exits(2).says("line 2");
    env.digits("shop", "######", "");
    for table in [
        "+--+\n| code |\n+--+\n| 42 |\n| 512345 |\n+--+\n",
        "pin\n42\n512345\n",
        "42\n512345\n",
    ] {
        env.feed("import --skip-bad", table)
            .exits(2)
            .says("into a number");
    }
}

#[test]
fn a_malformed_code_is_noticed_in_a_small_or_late_table() {
    let late = format!(
        "id,Verify Code\n{}1,K81C28XP\n2,K81C28X\n",
        "1,\n".repeat(2100)
    );
    let env = TestEnv::new();
    for table in [
        &late,
        "1,K81C28XP\n2,K81C28X\n3,W81C28XQ used\n",
        "K81C28XP\n2.83146e+10\nW81C28XQ used\n",
        " code\n------\n K81C\n K81C28XP\n",
        " code\n------\n K81C28XP\n K81C 28X\n(2 rows)\n",
        "code\nK81C28XP\n########\n",
        "code,state\nK81C28XP,used\n28314600000\n",
        "K8OC28XP\nnone\nK81C28XP\n",
        "coupon|K81C28XP\ncoupon|K81C28X\n",
    ] {
        env.feed("import", table).exits(2).says("1 bad row");
    }
    env.feed("import", "code\nK81C28XP\n(1 row)\n").exits(0);
}

#[test]
fn codes_that_start_late_under_no_telling_heading_come_with_a_caution() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["id", "ref"]).unwrap();
    sheet.write_column(1, 0, [7; 2100]).unwrap();
    sheet
        .write_column(2101, 1, ["K81C28XP", "W81C28X"])
        .unwrap();
    let text = format!("id,ref\n{}7,K81C28XP\n7,W81C28X\n", "7,\n".repeat(2100));
    let env = TestEnv::new();
    for file in [book.save_to_buffer().unwrap(), text.into()] {
        let output = env.feed("import --quiet", &file);
        output.exits(0).says("from line 2102 on").says("malformed");
        env.feed("import --column ref", file)
            .exits(2)
            .says("line 2103");
    }
}

#[test]
fn a_spoiled_code_in_a_second_column_of_codes_is_mentioned() {
    let table = "code,reissued_code\nK81C28XP,\nW81C28XQ,2.83E+10\n";
    let output = TestEnv::new().feed("import --quiet", table);
    output.exits(0).says("line 3").says("turned into a number");
}

#[test]
fn a_code_with_no_letter_is_kept_where_two_rows_share_a_line() {
    let env = TestEnv::new();
    let table = "id,code,note\n1,K81C28XP,a\n2,W81C28XQ,b 3,28312456,c\n4,K81C28XR,d\n";
    env.feed("import --look-alikes take", table).exits(0);
    assert!(env.archived().contains(&"28312456".to_owned()));
}

#[test]
fn a_full_row_among_short_ones_is_not_taken_for_two() {
    let env = TestEnv::new();
    let table = "code,order_no,note\n610011158\n610011255\n610011796,SO61201077,gift\n";
    env.feed("import --job short --look-alikes skip", table)
        .exits(0);
    assert_eq!(env.archived(), ["610011158", "610011255", "610011796"]);
}

#[test]
fn a_list_may_have_a_remark_after_a_tab_on_some_lines() {
    let env = TestEnv::new();
    let list = "code\n610011158\n610011255\n610011796\tused\n";
    env.feed("import --job short", list).exits(0);
    assert_eq!(env.archived(), ["610011158", "610011255", "610011796"]);
}
