//! No code is lost to what database clients draw around a table, or to a second table below it.

use crate::support::*;

#[test]
fn a_row_with_a_code_is_no_footer() {
    let env = TestEnv::new();
    for (job, table) in [
        (
            "short",
            "name|code\n--+--\nann|610011158\n--+--\nbob|610011796, 610011134\n",
        ),
        ("short", "code\n610011158\n--\n610011796 (used)\n"),
        ("verify", "code\nK81C28XP\n--\nw81c28xq (used)\n"),
    ] {
        let output = env.feed(&format!("import --job {job} --skip-bad"), table);
        output.exits(2).says("a code among other text");
    }
}

#[test]
fn a_malformed_code_below_a_count_of_rows_is_noticed() {
    let env = TestEnv::new();
    let other_width = "id|code\n1|K81C28XP\n(1 row)\npin\nW81C.28XQ\n(1 row)\n";
    let output = env.feed("import --quiet", other_width);
    output.exits(0).says("from line 5 on");

    for rule in ["", "----\n"] {
        let cut_off = format!("code\n{rule}K81C28XP\n(1 row)\ncode\n{rule}W81C");
        env.feed("import", cut_off).exits(2).says("\"W81C\"");
    }
}

#[test]
fn a_second_table_with_its_codes_in_another_column_is_not_skipped() {
    let env = TestEnv::new();
    for second in [
        "(1 row)\ncode|user_id\n610011796|610011134\n",
        "(1 row)\nverify_code|user_id\n610011796|610011134\n",
        "(1 row)\ncode\n610011796\n",
        "code|user_id\n610011796|610011134\n",
    ] {
        let tables = format!("id|code\n1|610011158\n2|610011255\n{second}");
        let output = env.feed("import --job short --skip-bad", tables);
        output.exits(2).says("another table");
    }
    let wider = "code\n610011158\nid|code\n1|610011796\n2|610011134\n";
    env.feed("import --job short --skip-bad", wider).exits(2);
    let by_type = "type,coupon\ncoupon,610011158\ncoupon,none\ncoupon,610011796\n";
    env.feed("import --job short --skip-bad", by_type).exits(0);
}

#[test]
fn the_heading_of_an_empty_table_does_not_vouch_for_the_next() {
    let tables = "id|code\n--+--\n(0 rows)\n\nid|phone\n--+--\n1|610011158\n(1 row)\n";
    let output = TestEnv::new().feed("import --job short", tables);
    output.exits(2).says("another table");
}

#[test]
fn what_a_client_prints_between_two_results_is_passed_over() {
    let env = TestEnv::new();
    for heading in ["code", "PIN"] {
        let result = |code| format!(" {heading}\n------\n {code}\n(1 row)\n\nTime: 1.234 ms\n");
        let output = env.feed("import --json", result("K81C28XP") + &result("W81C28XQ"));
        assert_eq!(output.exits(0).json()["codes"], 2, "{heading}");
    }
}

#[test]
fn a_piece_of_a_code_in_the_cell_of_a_whole_one_is_mentioned() {
    let env = TestEnv::new();
    for table in [
        "name | codes\nann | K81C28XP\nbob | K81C28XR,W81C\n | 28XQ,K81C28XS\n",
        "name,codes\nann,K81C28XP\nbob,\"K81C28XR, W81C28X\"\n",
    ] {
        let output = env.feed("import --quiet", table);
        output.exits(0).says("from line 3 on, some cells have more");
    }
}

#[test]
fn a_second_table_is_noticed_where_its_heading_of_codes_could_be_a_remark() {
    let rows = "610011158,7\n".repeat(2500);
    let tables = format!("code,user_id\n{rows}user_id,Voucher\n610011134,610011796\n");
    let output = TestEnv::new().feed("import --job short --skip-bad", tables);
    output.exits(2).says("another table");
}

#[test]
fn a_malformed_code_is_noticed_in_a_second_table_under_another_name_of_codes() {
    let tables = "code\nK81C28XP\n(1 row)\nverify_code\nW81C\n";
    let output = TestEnv::new().feed("import", tables);
    output.exits(2).says("\"W81C\"");
}

#[test]
fn codes_above_a_fuller_row_of_headings_are_not_skipped_as_titles() {
    let first = "Store,102345\nid,code\n1,610011158\n";
    let second = "id,code,status\n2,610011255,used\n3,610011796,used\n4,610011134,used\n";
    let env = TestEnv::new();
    let import = "import --job short --column code --look-alikes skip";
    env.feed(import, [first, second].concat()).exits(0);
    let archived = env.archived();
    for code in ["610011158", "610011255", "610011796", "610011134"] {
        assert!(archived.contains(&code.to_owned()), "{code}");
    }
}

#[test]
fn a_code_that_a_line_break_moves_under_the_ids_is_not_left_out_with_them() {
    for table in [
        "| id | note | code | x |\n| 12345671 | ok | A811A2A1 | x |\n| 7 | a\nb | 18111211 | x |\n",
        "| id | note | code | x |\n| 7 | a\n\n--\nb | 18111211 | x |\n| 12345671 | ok | A811A2A1 | x |\n",
        "| id | note | code | x |\n| 12345671 | ok | A811A2A1 | x |\n| 7 | a|b\nc | 18111211 | x |\n",
        "| id | note | code | x |\n| 12345671 | ok | A811A2A1 | x |\n| NULL | --\nc | 18111211 | x |\n",
        "n|id|note|code|x|y\n1|12345671|ok|A811A2A1|x|y\n2|7|a\nb|18111211|x|y\n",
    ] {
        let env = TestEnv::new();
        env.feed("import", table).exits(0).says("took 1 number(s)");
        assert_eq!(env.archived_sorted(), ["18111211", "A811A2A1"], "{table}");
    }
}

#[test]
fn a_row_with_empty_outer_cells_is_not_cut_like_headings_between_double_bars() {
    let env = TestEnv::new();
    let table = "||id||code||note||\n|12345671|A811A2A1|ok|\n|12345681||ok|\n||18111211||\n";
    env.feed("import", table).exits(0);
    assert_eq!(env.archived_sorted(), ["18111211", "A811A2A1"]);
}

#[test]
fn headings_between_double_bars_are_read_below_a_table_of_another_kind() {
    let env = TestEnv::new();
    let second = "||code||old||\n|610011796|610011134|\n";
    let import = "import --job short --column code";
    let swapped = format!("|old|code|\n|610011255|610011158|\n{second}");
    env.feed(import, swapped).exits(2).says("another table");

    let in_a_box = format!("│code│old│\n│610011158│610011255│\n{second}");
    env.feed(import, in_a_box).exits(0);
    assert_eq!(env.archived_sorted(), ["610011158", "610011796"]);
}
