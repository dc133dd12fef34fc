//! Headings that are easily taken for rows, or that name the wrong column.

use crate::support::*;

#[test]
fn a_heading_that_is_a_word_which_fits_the_format_hides_no_other() {
    let env = TestEnv::new();
    for (headings, flags) in [
        ("Merchant,code", ""),
        ("MERCHANT,CODE", " --column code"),
        ("Delivery,pin", ""),
    ] {
        let table = format!("{headings}\npost,K81C28XP\n");
        let output = env.feed(&format!("import --dry-run --json{flags}"), table);
        assert_eq!(output.exits(0).json()["codes"], 1, "{headings}");
    }
}

#[test]
fn headings_may_take_two_rows() {
    let env = TestEnv::new();
    let table = |code| {
        format!("Order,Buyer,Coupon,\n,,Code,Status\n1,ann,{code},used\n2,bob,K81C28XP,used\n")
    };
    let output = env.feed("import --json", table("W81C28XQ"));
    assert_eq!(output.exits(0).json()["codes"], 2);
    env.feed("import", table("W81C")).exits(2).says("line 3");
    let in_two_words = "Order,Redemption\nNo,Number\n1,K81C28XP\n";
    env.feed("import", in_two_words).exits(0);
}

#[test]
fn a_number_that_fits_in_a_title_hides_no_headings() {
    let env = TestEnv::new();
    for flags in ["", " --column code"] {
        let table = "Store,102345\ncode,Ref\n610011158,61201077\n";
        env.feed(&format!("import --job short{flags}"), table)
            .exits(0);
    }
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_number_that_fits_above_the_heading_of_codes_is_not_taken_unannounced() {
    let (env, table) = (TestEnv::new(), "Store,102345\nid,code\n1,610011158\n");
    let output = env.feed("import --job short", table);
    output.exits(2).says("line 2").says("delete any titles");
    let output = env.feed("import --job short --quiet --column code", table);
    output.exits(0).says("above the headings");
    assert_eq!(env.archived(), ["102345", "610011158"]);
}

#[test]
fn a_month_in_a_title_is_no_code() {
    let table = "月份,2026-12\nid,code\n1,610011158\n";
    let env = TestEnv::new();
    env.feed("import --job short", table).exits(0);
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_malformed_code_above_the_headings_of_a_second_file_is_refused() {
    let joined = "1,K81C28XP\n2,W81C28X\nid,code\n3,W81C28XR\n";
    let output = TestEnv::new().feed("import --quiet", joined);
    output.exits(2).says("line 2");
}

#[test]
fn a_comma_that_ends_each_row_shifts_no_heading() {
    let env = TestEnv::new();
    let table = "code,amount\n610011158,5,\n610011796,61001,\n";
    env.feed("import --job short", table).exits(0);
    assert_eq!(env.archived(), ["610011158", "610011796"]);
}

#[test]
fn a_value_that_is_like_the_heading_starts_no_other_table() {
    let table = "id,Voucher,Type\n1,K81C28XP,Purchase\n2,,Voucher\n3,W81C28XQ,Purchase\n";
    let output = TestEnv::new().feed("import --json", table);
    assert_eq!(output.exits(0).json()["codes"], 2);
}

#[test]
fn headings_that_lack_the_first_as_r_writes_them_name_no_column() {
    let env = TestEnv::new();
    for table in [
        "id,code\n1,610011796,NA\n2,610011797,610011158\n",
        "id,code,note\n1,610011796,610011158,\n2,610011797,610011159,vip\n",
        "id,code,note\n1,610011796,610011158,NA\n",
        "id,code,note\n1,610011796,610011158,NULL\n",
        "id,code,sum\n1,610011796,610011158,5\n",
        "\"id\"\t\"code\"\n\"1\"\t610011796\t610011158\n",
    ] {
        let output = env.feed("import --job short", table);
        output.exits(2).says("in column 2").says("in column 3");
        let output = env.feed("import --job short --column code", table);
        output.exits(2).says("column 2 or 3");
    }
    let only_ids = "id,code\n1,610011796,NA\n";
    let output = env.feed("import --job short --dry-run", only_ids);
    output.exits(0).says("took 1 number");
    let table = "id,code\n1,610011796,610011158\n";
    env.feed("import --job short --column 3", table).exits(0);
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_heading_that_only_starts_with_the_name_of_codes_does_not_vouch_for_numbers() {
    let env = TestEnv::new();
    for (heading, is_doubtful) in [
        ("verify_code_time", true),
        ("核销码状态", true),
        ("Coupon Codes", false),
        ("verify_code_no", false),
        ("Coupon code (required)", false),
        ("coupon_code_value", false),
        ("充值券号", false),
        ("coupon_value", true),
        ("Voucher (KRW)", true),
        ("优惠券（分）", true),
    ] {
        let table = format!("n,{heading}\n1,610011158\n");
        let output = env.feed("import --job short --dry-run --quiet", table);
        let has_warning = output.exits(0).err.contains("took 1 number");
        assert_eq!(has_warning, is_doubtful, "{heading}");
    }
}

#[test]
fn titles_that_speak_of_codes_or_have_numbers_do_not_hide_the_headings() {
    let env = TestEnv::new();
    for (job, code) in [("short", "610011158"), ("verify", "K81C28XP")] {
        for above in [
            "Coupon,Spring sale\n月份,2026-12\n券码,note\n",
            "券批次,20261201\nVoucher,\n",
            "Voucher type,Gift,Value\npickup_code,note\n",
            "Store,102345\n取货码,coupon_name\n",
            "Store,102345\nBatch,102346\ncode,name\n",
            "门店,朝阳店,电话,62345678\n券码\n",
        ] {
            let line = format!("import --job {job} --dry-run --json");
            let output = env.feed(&line, format!("{above}{code},\n"));
            assert_eq!(output.exits(0).json()["codes"], 1, "{job}: {above}");
        }
    }
}

#[test]
fn a_name_of_codes_does_not_make_a_title_of_the_table_above_it() {
    let first = "610011158,Spring\n".repeat(10);
    let tables = format!("No,coupon_name\n{first}\ncoupon_name,No\nSpring,610011796\n");
    let output = TestEnv::new().feed("import --job short --skip-bad", tables);
    output
        .exits(2)
        .says("in column 2")
        .says("and also in column 1");
}

#[test]
fn a_row_that_speaks_of_codes_does_not_displace_the_heading_that_was_asked_for() {
    let table = "name,code\nann,no code\nbob,K81C28XP\n";
    let output = TestEnv::new().feed("import --json --column code --skip-bad", table);
    assert_eq!(output.exits(0).json()["codes"], 1);
}

#[test]
fn a_row_that_is_like_headings_hides_no_malformed_code_above_it() {
    let import = |row| {
        let table = format!("name,code\nAl,K81C2\n{row}\nCy,W81C28XQ\n");
        TestEnv::new().feed("import --quiet", table)
    };
    import("name,code").exits(2).says("line 2");
    let output = import("Bo,no code");
    output.exits(0).says("line 2 on").says("malformed");
}

#[test]
fn titles_that_may_be_a_table_of_their_own_ask_for_the_column() {
    let env = TestEnv::new();
    let table = "Campaign,Spring coupon\nStore,102345\ncode,\n610011158,\n";
    let import = |flags| env.feed(&format!("import --job short {flags}"), table);
    import("--skip-bad").exits(2).says("--column");
    import("--column code").exits(0);
    import("--column 1").exits(0);
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_first_row_with_no_code_lets_no_title_or_remark_pass_for_the_headings() {
    let env = TestEnv::new();
    for above in [
        "name,code,note\nAl,,paid by voucher\nDi,,62345678\n",
        "姓名,券码,备注\n张三,,赠券\n王五,,62345678\n",
    ] {
        let table = format!("{above}Bo,610011158,\n");
        let output = env.feed("import --job short", &table);
        output.exits(2).says("--column");
        env.feed("import --job short --column 2", table).exits(0);
    }
    let table = "Type,Gift,Voucher\nname,code,order_no\nDi,,62345678\nBo,610011158,\n";
    let output = env.feed("import --job short", table);
    output.exits(2).says("and also in column 3 (\"Voucher\")");
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_remark_further_down_does_not_change_which_row_is_the_headings() {
    let env = TestEnv::new();
    let table = "Store,North,By,Al\norder_no,code\n61201077,610011158\n61201078,,late\n";
    env.feed("import --job short", table).exits(0);
    let table = "order_code,Gift,,note\n,Type,Code,\n61201077,mug,610011158,\n61201078,mug,,VIP\n";
    let output = env.feed("import --job short", table);
    output.exits(2).says("in column 3 (\"Code\"), and also");
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_short_malformed_code_above_what_passes_for_headings_is_not_dropped_silently() {
    for (job, table) in [
        ("verify", "name,Serial\nAl,K81C2\nBo,none\nCy,W81C28XQ\n"),
        (
            "coupon",
            "name,Voucher\nAl,8T9U-ZAJQ\nBo,no code\nCy,SALE-F84F-CENG\n",
        ),
    ] {
        let output = TestEnv::new().feed(&format!("import --quiet --job {job}"), table);
        output.exits(0).says("may be a malformed code");
    }
}

#[test]
fn a_title_in_two_cells_leaves_the_column_to_the_headings() {
    let env = TestEnv::new();
    for (job, code) in [("short", "610011158"), ("verify", "K81C28XP")] {
        for title in ["Report,Coupon codes", "Total,30", "活动,新人券"] {
            for table in [
                format!("{title}\ncode,name\n{code},Al\n"),
                format!("{title}\nname,PIN\nAl,{code}\n"),
                format!("{title}\ncode,name\n{code},Al\n{title}\ncode,name\n{code},Al\n"),
            ] {
                let output = env.feed(&format!("import --job {job}"), table);
                output.exits(0);
            }
        }
    }
    assert_eq!(env.archived(), ["610011158", "K81C28XP"]);
}

#[test]
fn a_number_in_a_second_title_lets_no_ids_pass_for_few_codes() {
    let env = TestEnv::new();
    let rows = "710021000,\n".repeat(9);
    let table =
        format!("Report,December\nStore,102345\norder_id,code\n{rows}710021001,610011101\n");
    let output = env.feed("import --job short", &table);
    output.exits(2).says("--column");
    let output = env.feed("import --job short --column code", table);
    output.exits(0).says("above the headings");
    assert_eq!(env.archived(), ["102345", "610011101"]);
}

#[test]
fn a_count_of_rows_may_stand_above_the_headings() {
    let env = TestEnv::new();
    let table = "Store report\n-----\n1 record found\norder_id,code\n710021000,610011101\n";
    for flags in ["", " --column code"] {
        env.feed(&format!("import --job short{flags}"), table)
            .exits(0);
    }
    assert_eq!(env.archived(), ["610011101"]);
}

#[test]
fn a_heading_with_another_below_it_does_not_vouch_for_numbers() {
    let table = "No,Voucher,,Date\n,ID,PIN,\n1,710021000,K81C28XP,x\n";
    let output = TestEnv::new().feed("import --job short --quiet", table);
    output.exits(0).says("took 1 number");
}

#[test]
fn a_title_that_names_codes_does_not_win_over_the_headings_below_it() {
    let table = "Type,Voucher,\nSerial,,name\n610011158,61201077,Al\n610011796,61202078,Bo\n";
    let output = TestEnv::new().feed("import --job short", table);
    output.exits(2).says("--column");
}

#[test]
fn a_title_may_have_the_same_text_as_the_chosen_heading() {
    let env = TestEnv::new();
    let table = "Voucher,\norder_no,Voucher\n61201077,610011158\n61202078,\n";
    env.feed("import --job short --column Voucher", table)
        .exits(0);
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_code_above_the_headings_of_an_empty_table_is_not_taken_unannounced() {
    let output = TestEnv::new().feed("import --column code", "Sample,W81C28XQ\nid,code\n");
    output.exits(0).says("above the headings");
}
