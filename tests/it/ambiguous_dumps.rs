//! Files in which a code is easily missed, or something else is easily taken for one.

use crate::support::*;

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
fn a_lone_column_of_numbers_under_another_name_is_taken_with_a_warning() {
    let env = TestEnv::new();
    for (heading, is_doubtful) in [
        ("user_id\n", true),
        ("Order ID\n", true),
        ("code\n", false),
        ("", false),
    ] {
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
        let text = format!("{heading},serial\n510021000,610011158\n510021001,610011796\n");
        env.feed("import --job short --dry-run", text)
    };
    for heading in ["coupon_batch", "verify_user", "redeem_store_code", "券模板"] {
        import(heading).exits(2).says("--column");
    }
    for heading in ["coupon", "Voucher No.", "verifyCode", "核销码", "优惠券号"] {
        import(heading).exits(0).says("column 1");
    }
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
fn a_retyped_coupon_needs_no_digit_to_be_taken() {
    let text = r#"["SALE-F84F-CENG","sale-tmfy-bqxz"]"#;
    let env = TestEnv::new();
    let output = env.feed("import --job coupon --json --look-alikes take", text);
    assert_eq!(output.exits(0).json()["codes"], 2);
    let spaced = env.feed("import --job coupon --json", "SALE -TMFY-BQXZ,ann\n");
    assert_eq!(spaced.exits(0).json()["codes"], 1);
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
fn what_is_taken_from_beside_a_key_of_codes_is_mentioned() {
    let (env, log) = (TestEnv::new(), "10:00:01 [3F5C2D11] issued code=K81C28XP\n");
    let both = env.feed("import --dry-run --quiet", log);
    both.exits(0).says("took 1 code(s) that stand elsewhere");
    let keyed = env.feed("import --column code --json", log);
    assert_eq!(keyed.exits(0).json()["codes"], 1);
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
fn a_count_beside_a_short_code_is_no_part_of_it() {
    for start in ["      1 ", "1    ", "1-", "1\u{3000}"] {
        let (env, counted) = (
            TestEnv::new(),
            format!("{start}63013625\n{start}63013450\n"),
        );
        env.feed("import --job short", counted).exits(0);
        assert_eq!(env.archived(), ["63013625", "63013450"], "{start}");
    }
}

#[test]
fn a_title_or_another_column_is_not_taken_for_codes_without_a_word() {
    let env = TestEnv::new();
    for (job, table, warning) in [
        (
            "verify",
            "Batch 123\nK81C28XP\n",
            "took 1 number(s) or word(s)",
        ),
        (
            "verify",
            "sku,code\nA112B345,\n",
            "took no codes in column 2",
        ),
    ] {
        let output = env.feed(&format!("import --dry-run --quiet --job {job}"), table);
        output.exits(0).says(warning);
    }
    let dated = env.feed(
        "import --dry-run --json --job short",
        "2026-12-29\n610011158\n",
    );
    assert_eq!(dated.exits(0).json()["codes"], 1);
    let two_columns = env.feed("import", "A112B345,K81C28XP\nA212B345,W81C28XQ\n");
    two_columns.exits(2).says("--column");
}

#[test]
fn a_named_column_is_found_in_either_case_and_beside_a_sheet_of_phone_numbers() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet()
        .write_column(0, 0, ["code", "K81C28XP", "W81C28XQ"])
        .unwrap();
    book.add_worksheet()
        .write_row(0, 0, ["Li", "28312456"])
        .unwrap();
    let env = TestEnv::new();
    for file in [
        book.save_to_buffer().unwrap(),
        "code=K81C28XP\nCode=W81C28XQ\n".into(),
    ] {
        let output = env.feed("import --dry-run --json --column code", file);
        assert_eq!(output.exits(0).json()["codes"], 2);
    }
}

#[test]
fn a_cell_that_holds_the_named_columns_number_is_no_heading() {
    let env = TestEnv::new();
    env.digits("shop", "######", "");
    env.feed(
        "import --column 2",
        "uid,pin\n2,111111\n100001,222222\n100002,\n100003,\n100004,\n",
    )
    .exits(0);
    assert_eq!(env.archived(), ["111111", "222222"]);
}

#[test]
fn hexadecimal_codes_in_lower_case_are_not_taken_for_hashes() {
    let env = TestEnv::new();
    env.write(
        "hex.toml",
        "[format]\nname = 'hex'\npattern = '########'\nalphabet = '0123456789ABCDEF'",
    );
    let output = env.feed("import --job hex.toml --json", "1,a8fc39de\n2,b8fc39de\n");
    assert_eq!(output.exits(0).json()["codes"], 2);
}

#[test]
fn a_code_with_no_letter_is_no_id_for_standing_apart_from_the_rest() {
    let env = TestEnv::new();
    for text in [
        "1811A211\nok= 18111211\n",
        "18111211\nok: A81BA211\n",
        ",  A81BA211\n18111211  ,\n",
        "a,A81BA211,\"\n\",18111211,\n",
        "\",18111211,\"\n,A81BA211,\n,A81BA212,\n",
        ",18111211,%21381234567,\n,,A811A211,\n",
        "a|code|b\n||18111211|\n\n|A81BA211|\n",
        " 18111211 &amp;x\n&amp; A81BA211\n&amp; A81BA212\n",
        "18111211\nsent;to\nAl;A81BA211\n",
        "a|code|b\n|A81BA211|\n|A81BA212|12345671\n||18111211|\n",
    ] {
        let output = env.feed("import --dry-run --json", text);
        if output.code != 0 {
            output.exits(2).says("--look-alikes");
        } else {
            assert_eq!(
                output.json()["codes"],
                text.matches("18111211").count() + text.matches("A21").count(),
                "{text}"
            );
        }
    }
}

#[test]
fn a_heading_that_speaks_of_codes_wins_over_ids_and_that_is_said() {
    let table = "id,ticket_code\n18301822,610011158\n18301823,610011796\n";
    let env = TestEnv::new();
    let output = env.feed("import --job short", table);
    output.exits(0).says("took 2 number").says("left out 2");
    assert_eq!(env.archived(), ["610011158", "610011796"]);
}

#[test]
fn a_piece_of_a_broken_row_that_has_the_usual_width_keeps_its_code() {
    let table = "id|note|code|more\n1|ok|K81C28XP|\n2|a|b|W81C28XQ\nknock|\n3|ok|K81C28XR|\n";
    let env = TestEnv::new();
    env.feed("import", table).exits(2).says("also in column 4");
    let output = env.feed("import --json --column code --skip-bad", table);
    assert_eq!(output.exits(0).json()["codes"], 3);
}

#[test]
fn a_map_of_many_customers_gives_all_their_numbers() {
    let env = TestEnv::new();
    let codes = env.ok("export --job short --count 300 --out -").lines();
    let pair = |(id, code)| format!("\"user{id}\":\"{code}\"");
    let pairs = Vec::from_iter(codes.iter().enumerate().map(pair));
    let output = env.feed(
        "import --job short --json",
        format!("{{{}}}", pairs.join(",")),
    );
    assert_eq!(output.exits(0).json()["codes"], 300);
}

#[test]
fn a_status_after_the_key_code_does_not_pass_the_codes_off_as_ids() {
    let reply =
        r#"{"code":18301822,"data":["610011158","610011796","610011134","610011255","610011245"]}"#;
    let output = TestEnv::new().feed("import --job short", reply);
    output.exits(2).says("--look-alikes");
}
