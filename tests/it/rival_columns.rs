//! Tables in which ids fit the format, and may be taken for the codes.

use crate::support::*;

#[test]
fn a_coupons_value_is_not_its_code() {
    let env = TestEnv::new();
    let import = |table: String| env.feed("import --job short", table);
    for amount in ["coupon_value", "Voucher amount", "券面额"] {
        import(format!("record_no,{amount}\n610011158,15000\n")).exits(2);
        import(format!("pickup_code,{amount}\n610011158,50\n")).exits(0);
        import(format!("code,{amount}\n610011158,15000\n")).exits(0);
    }
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn the_day_of_a_redemption_is_not_its_code_however_the_heading_is_spelled() {
    let env = TestEnv::new();
    for day in [
        "verify_date",
        "verifyDate",
        "COUPON-DATE",
        "Verify day",
        "verify_datetime",
        "verify_done_time",
    ] {
        let table = format!("record_id,{day}\n610011158,20261220\n");
        env.feed("import --job short", table)
            .exits(2)
            .says("--column");
    }
}

#[test]
fn one_time_codes_are_not_taken_for_times() {
    let env = TestEnv::new();
    for heading in ["OneTime", "one_time", "One-time"] {
        let table = format!("barcode,{heading}\n61201077,610011158\n");
        env.feed("import --job short", table)
            .exits(2)
            .says("--column");
    }
}

#[test]
fn a_remark_that_speaks_of_codes_does_not_turn_ids_into_codes() {
    let env = TestEnv::new();
    for remark in ["Al,,paid by voucher", "Al,,no code", "Al,,赠券"] {
        let table = format!("name,code,order_no\n{remark}\nBo,610011158,61201077\n");
        env.feed("import --job short", &table).exits(2);
        env.feed("import --job short --column code", table).exits(0);
    }
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_title_disputes_the_column_only_if_it_speaks_of_codes_above_another() {
    let env = TestEnv::new();
    let import = |title: &str, flags: &str| {
        let table = format!("{title}\n\ncode,order_no,n\n610011158,61201077,1\n");
        env.feed(&format!("import --job short{flags}"), table)
    };
    for title in ["Coupon codes", "Coupon,Spring", "Store,North"] {
        import(title, "").exits(0);
    }
    for title in ["活动,新人券", "Campaign,Spring coupon"] {
        import(title, "").exits(2).says("--column");
        import(title, " --column code").exits(0);
    }
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn two_rows_that_name_different_columns_of_numbers_ask_which() {
    let env = TestEnv::new();
    for (above, choice) in [
        ("No,Voucher,,Buyer\n,Serial,Code,\n", "Code"),
        ("序号,优惠券,,门店\n,订单号,券码,\n", "券码"),
        ("报表,核销码,全部,朝阳\n序号,订单号,取货码,姓名\n", "取货码"),
        ("No,Store,Voucher,Buyer\nNo,Code,ID,Name\n", "ID"),
        ("No,order_code,Gift,note\n,,Code,\n", "Code"),
        ("序号,订单编码,赠品,备注\n,,券码,\n", "券码"),
        ("No,Store,Voucher,\nNo,Code,Serial,Buyer\n", "Serial"),
    ] {
        let table = format!("{above}1,61201077,610011158,Bo\n");
        let import = |flags: &str| env.feed(&format!("import --job short {flags}"), &table);
        let output = import("--skip-bad").exits(2).says("and also in column");
        output.says("in column 2").says("in column 3");
        import(&format!("--column {choice}")).exits(0);
    }
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn ids_are_not_taken_in_place_of_codes_whose_heading_says_nothing() {
    let env = TestEnv::new();
    let rows = "610011158,61201077\n610011796,61202078\n";
    let few_codes = format!("{rows}{}", ",61203079\n".repeat(20));
    for (above, rows) in [
        ("PIN,order_code\n", rows),
        ("PIN,会员编码\n", rows),
        ("PIN,barcode\n", rows),
        ("PIN,code\n", rows),
        ("PIN,pickup_code\n", rows),
        ("PIN,code\n", &few_codes),
        ("PIN,order_no\nvarchar,varchar\n", rows),
        ("PIN,credit_note_code\n", rows),
        ("Report,Coupon codes\nPIN,Ref\n", rows),
        ("PIN,Ref\n,paid by voucher\n", rows),
        (
            "报表,核销码,全部,朝阳\nPIN,Ref,,\n",
            "610011158,61201077,,\n",
        ),
        (
            "Store,Main,By,Li\nPIN,会员编码,,\n",
            "610011158,61201077,,\n",
        ),
        ("PIN,Ref\n", &few_codes),
        ("PIN,Ref\n,61203079\nPIN,Ref\n", &few_codes),
        ("PIN,barcode\n", &few_codes),
    ] {
        let table = format!("{above}{rows}");
        let import = |flags: &str| env.feed(&format!("import --job short {flags}"), &table);
        import("--skip-bad").exits(2).says("--column");
        import("--column PIN").exits(0);
    }
    assert_eq!(env.archived(), ["610011158", "610011796"]);
}

#[test]
fn a_heading_of_customers_codes_chooses_among_full_columns_with_a_warning() {
    let env = TestEnv::new();
    for headings in [
        "No,pickup_code",
        "Ref,取货码",
        "order_no,取货码",
        "订单号,订单取货码",
        "order_no,ticket_code",
    ] {
        let table = format!("{headings}\n61201077,610011158\n");
        let output = env.feed("import --job short --quiet", table);
        output.exits(0).says("left out 1 number");
    }
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn ids_are_not_taken_where_the_column_that_is_headed_as_codes_has_none_that_fit() {
    let env = TestEnv::new();
    for table in [
        "member,coupon\n,K81C28XP\n710021001,K81C28XQ\n",
        "id,member,code\n1,,\"610,011,100\"\n2,710021001,\"610,011,101\"\n",
        "barcode,code\n710021001,610011158;610011796\n",
        "barcode,code\n710021001,610011158.00\n",
        "barcode,code\n710021001,\"610,011,158\"\n",
        "order_no,Coupon\n710021000,Gift\n",
        "order_no,code\nInt,String\n710021000,K81C28XP\n",
        ",order_no,voucher\n0,5,K81C28XP\n1,710021000,K81C28XQ\n",
        "序号,优惠券,,日期\n,批次号,券号,\n1,710021000,K81C28XP,x\n",
        "order_no,coupon,pickup_code\n710021000,Gift,K81C28XP\n",
        "order_no,Voucher\n710021000,K8AC28AA (used)\n",
        "order_id,Voucher\n710021000,No. 610011100\n",
        "订单号,优惠券\n710021000,满减券610011100\n",
    ] {
        let output = env.feed("import --job short", table);
        output.exits(2).says("which is headed as codes");
    }
    let no_codes_yet = "barcode,code\n,pending\n710021001,pending\n";
    let output = env.feed("import --job short --quiet", no_codes_yet);
    output.exits(0).says("took no codes in column 2");
}

#[test]
fn ids_are_not_taken_in_place_of_fewer_or_later_codes() {
    let env = TestEnv::new();
    for (above, orders_without) in [
        ("Store,Voucher\nCode,Number\n", 1),
        ("Store,Voucher\nCode,ID\n", 1),
        ("Customer,Voucher,\nCode,Number,Value\n", 1),
        ("ref,ticket_id\n", 2000),
    ] {
        let rows = "710021000,\n".repeat(orders_without);
        let table = format!("{above}{rows}710021001,610011101\n");
        let output = env.feed("import --job short --skip-bad", table);
        output.exits(2).says("--column");
    }
}

#[test]
fn a_number_in_a_column_of_remarks_is_only_counted() {
    let table = "pickup_code,remark\n610011158,\n610011796,61201077\n";
    let output = TestEnv::new().feed("import --job short --json", table);
    assert_eq!(output.exits(0).says("left out 1").json()["codes"], 2);
}

#[test]
fn types_times_and_words_beside_the_codes_do_not_dispute_the_column() {
    let env = TestEnv::new();
    for table in [
        "│ id │ code │\n│ int32 │ varchar │\n├──┼──┤\n│ 1 │ 610011100 │\n",
        "record_no,claimed_at\n610011100,2026-12-01 10:00:00\n",
        "PIN,promo_code\n610011100,WELCOME10\n",
        "pickup_code,类型\n,券码\n610011100,券码\n",
        "Store,102345\n,\ncoupon_id,\n610011100,\n",
    ] {
        env.feed("import --job short", table).exits(0);
    }
    assert_eq!(env.archived(), ["610011100"]);
}

#[test]
fn a_remark_that_names_codes_makes_no_title_of_the_rows_above_it() {
    let table = "PIN,member,type\n610011101,,cash\n,,voucher\n,710021001,cash\n";
    let output = TestEnv::new().feed("import --job short", table);
    output.exits(2).says("--column");
}

#[test]
fn a_columns_number_that_overlooks_the_border_takes_no_ids_for_codes() {
    let env = TestEnv::new();
    let row = "| 710021001 | 610011101 |\n";
    let table = format!("+--+--+\n| order_no | code |\n+--+--+\n{row}+--+--+\n");
    let output = env.feed("import --job short --column 2", &table);
    output.exits(2).says("left border counts as column 1");
    env.feed("import --job short --column 3", &table).exits(0);
    assert_eq!(env.archived(), ["610011101"]);

    let output = env.feed("import --job short --column 2 --dry-run --quiet", row);
    output.exits(0).says("left border counts as column 1");
}

#[test]
fn a_heading_that_may_name_ids_as_well_as_codes_chooses_no_column() {
    let env = TestEnv::new();
    for heading in ["order_code", "订单编码", "PIN"] {
        let table = format!("{heading},ticket_id\n61201077,610011158\n");
        let output = env.feed("import --job short", table);
        output.exits(2).says("and also in column 2");
    }
}

#[test]
fn few_codes_among_placeholders_are_not_taken_for_ids_that_fit_by_chance() {
    let env = TestEnv::new();
    let import = |value: fn(u32) -> String| {
        let rows = String::from_iter((10..40).map(|n| format!("612010{n},{}\n", value(n))));
        let table = format!("Ref,Serial\n{rows}61201077,610011158\n");
        env.feed("import --job short --dry-run", table)
    };
    import(|_| "N/A".into()).exits(2).says("also in column 2");
    import(|_| "0".into()).exits(2).says("also in column 2");
    import(|n| format!("9999999{n}"))
        .exits(0)
        .says("left out 1");
}

#[test]
fn codes_below_those_of_an_older_format_do_not_lose_to_ids() {
    let env = TestEnv::new();
    let old = String::from_iter((10..20).map(|n| format!("612010{n},A000{n}\n")));
    let import = |headings| {
        let table = format!("{headings}\n{old}61201077,610011158\n");
        env.feed("import --job short --skip-bad", table)
    };
    for headings in ["order_no,Serial", "voucher_no,code"] {
        import(headings).exits(2).says("and also in column");
    }
    import("order_no,ticket_code").exits(0);
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_placeholder_in_the_first_row_is_no_second_heading() {
    let env = TestEnv::new();
    let table = "Ref,code\n61201077,N/A\n61201078,610011158\n";
    env.feed("import --job short --skip-bad", table).exits(0);
    assert_eq!(env.archived(), ["610011158"]);
}

#[test]
fn a_small_table_with_headings_of_its_own_is_no_title() {
    let tables = "Serial,name\n610011158,Al\n\nname,order_no\nAl,710021001\n";
    let output = TestEnv::new().feed("import --job short --skip-bad", tables);
    output.exits(2).says("and also in column");
}

#[test]
fn an_id_with_a_letter_that_reads_as_a_digit_does_not_beat_codes_of_digits() {
    let env = TestEnv::new();
    for id in ["1L0011158", "L01115", "61OO11159"] {
        let table = format!("sku,serial\n{id},610011158\nA7,610011796\n");
        let output = env.feed("import --job short --skip-bad", table);
        output.exits(2).says("--column");
    }
    let retyped = "sku,code\n1L0011158,61OO11158\nA7,610011796\n";
    env.feed("import --job short", retyped).exits(0);
    assert_eq!(env.archived(), ["610011158", "610011796"]);
}

#[test]
fn a_column_headed_as_codes_does_not_lose_to_a_word_for_having_a_misfit() {
    for table in [
        "verify_code,note\n22597620,\n28312456,anna1987\n",
        "verify_code,ticket_code\n22597620,\n28312456,A7BC1234\n",
        "verify_code,note\nf89c1ef,\nf89c1efd,anna1987\n",
    ] {
        let output = TestEnv::new().feed("import --skip-bad", table);
        output.exits(2).says("--column");
    }
}

#[test]
fn a_promotions_name_in_every_row_does_not_dispute_the_codes() {
    let env = TestEnv::new();
    let table = "serial,Campaign\nK81C28XP,SPRING26\nW81C28XQ,SPRING26\n";
    env.feed("import --job verify", table).exits(0);
    assert_eq!(env.archived(), ["K81C28XP", "W81C28XQ"]);
}

#[test]
fn one_value_written_as_issued_does_not_win_over_codes_that_were_retyped() {
    let env = TestEnv::new();
    for table in [
        "id,redemption_id,promo_code\n1,K81C-28XP,\n2,W81C-28XQ,BUY1GET1\n",
        "id,user_code,referred_by_code\n1,k81c28xp,\n2,w81c28xq,K81C28XP\n",
    ] {
        env.feed("import", table).exits(2).says("--column");
        env.feed("import --column 2", table).exits(0);
    }
    assert_eq!(env.archived(), ["K81C28XP", "W81C28XQ"]);
}

#[test]
fn a_column_that_is_left_out_is_named_by_its_heading() {
    let env = TestEnv::new();
    let table = "订单号,code,old_code\n12345678,K81C28XP,W81C28XQ\n";
    env.feed("import --column code", table)
        .exits(0)
        .says(r#"1 of them in column 1 ("订单号")"#)
        .says(r#"1 code(s) in column 3 ("old_code")"#);

    let rows = "K81C28XP,12345678\n".repeat(25);
    for code in ["W81C28XQ", "SALE-8T9U-ZAJQ"] {
        let output = env.feed("import --column code", format!("code,like {code}\n{rows}"));
        assert!(!output.exits(0).says("in column 2,").err.contains(code));
    }
}
