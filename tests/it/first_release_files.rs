//! Files that the first release read rightly, and that scripts may therefore give.

use crate::support::*;

const SHORT: [&str; 2] = ["610011158", "610011796"];
const VERIFY: [&str; 2] = ["K81C28XP", "W81C28XQ"];

/// `{1}` and `{2}` in the table stand for the two codes.
#[track_caller]
fn assert_takes(codes: [&str; 2], flags: &str, table: &str) {
    let env = TestEnv::new();
    let table = table.replace("{1}", codes[0]).replace("{2}", codes[1]);
    env.feed(&format!("import {flags}"), &table).exits(0);
    assert_eq!(env.archived(), codes, "{table}");
}

#[test]
fn a_total_can_be_skipped_unless_it_may_be_a_code_with_cents() {
    for table in [
        "id,code\n1,{1}\n2,{2}\nTotal,61001.50\n",
        "id,code,sum\n1,{1},5\n2,{2},5\nTotal,61001.5\n",
        "code\n{1}\n{2}\n合计,61001.5\n",
        "code\n{1}\n{2}\nTotal,30,61001.5\n",
        "\"code\"\n\"{1}\"\n\"{2}\"\n\"Total\";\"61001.5\"\n",
    ] {
        assert_takes(SHORT, "--job short --skip-bad", table);
    }
    for row in [
        "610011796.00",
        "Total,610011796.00",
        "see 610011796,61001.5",
        "\"old,610011796.0\"",
        "x610011796,61001.5",
    ] {
        let list = format!("code\n610011158\n{row}\n");
        let output = TestEnv::new().feed("import --job short --skip-bad", list);
        output.exits(2).says("can't be skipped");
    }
}

#[test]
fn a_column_of_promotions_does_not_dispute_the_only_one_that_fits() {
    for table in [
        "ticket_code,Coupon\n{1},WELCOME10\n{2},\n",
        "消费码,优惠券\n{1},NEW2026\n{2},\n",
        "order_id,coupon_code,record_no\n1,,{1}\n2,,{2}\n",
        "Report,Coupon codes\nDiscount Code,Order\n{1},SO-2026-00001\n{2},SO-2026-00002\n",
    ] {
        assert_takes(SHORT, "--job short", table);
    }
}

#[test]
fn titles_with_dates_and_account_numbers_are_passed_over() {
    let dates = "开始日期,20261115\n结束日期,20261215\n消费码,金额\n{1},1\n{2},1\n";
    assert_takes(SHORT, "--job short", dates);
    for titles in [
        "Campaign,SPRING26,\nAccount ID,48213377,\n",
        "Report,Coupon codes,\nAccount ID,48213377,\n",
        "Account ID,48213377\nShop ID,48213378\n",
    ] {
        let table = titles.to_owned() + "coupon,name,sum\n{1},Al,5\n{2},Bo,5\n";
        assert_takes(VERIFY, "--job verify", &table);
    }
}

#[test]
fn dates_and_members_numbers_that_fit_are_no_codes() {
    for headings in [
        "验证码,会员号",
        "优惠码,日期",
        "Claim code,member_no",
        "short_code,Created at",
        "ticket_code,pay_date",
        "优惠码,邮编",
    ] {
        let table = headings.to_owned() + "\n{1},20261115\n{2},20261116\n";
        assert_takes(SHORT, "--job short", &table);
    }
}

#[test]
fn a_remark_may_quote_the_code_of_another_row_but_no_other() {
    let table = |code| format!("id,code,note\n1,K81C28XP,replaced by {code}\n2,W81C28XQ,\n");
    assert_takes(VERIFY, "--job verify", &table("W81C28XQ"));
    let output = TestEnv::new().feed("import", table("W81C28XR"));
    output
        .exits(2)
        .says(r#"1 code(s) in column 3 ("note"), from line 2"#);

    let like_a_hash = "code,note\nk81c28xp,replaces F89C1EFD\nf89c1efd,\n";
    assert_takes(["K81C28XP", "F89C1EFD"], "--job verify", like_a_hash);
}

#[test]
fn a_heading_below_a_title_may_have_a_digit() {
    let table = "活动名称,双十二优惠券\n姓名,核销码（8位）\n张三,{1}\n李四,{2}\n";
    assert_takes(VERIFY, "--job verify", table);
}

#[test]
fn a_promotions_name_that_fits_only_when_misread_is_no_rival() {
    for table in [
        "verify_code,Coupon\n{1},SPRING26\n{2},\n",
        "ticket_code,Coupon\n{1},SPRING26\n{2},WELCOME10\n",
        "Report,Coupon codes\nCampaign,SPRING26\ncode,name,sum\n{1},Al,5\n{2},Bo,5\n",
    ] {
        assert_takes(VERIFY, "--job verify", table);
    }
}

#[test]
fn bars_in_the_cells_of_a_tsv_do_not_part_them() {
    let table = "note\tcode\tmore\n│\t{1}\t││\n│\t{2}\t││\n";
    assert_takes(["18111211", "18111212"], "--job verify", table);
}

#[test]
fn a_heading_of_codes_may_have_a_word_for_dates_or_postcodes_inside_it() {
    for heading in ["code_to_validate", "code_onetime", "包邮编码"] {
        let table = format!("order_no,{heading}\n") + "61201077,{1}\n61202078,{2}\n";
        assert_takes(SHORT, "--job short", &table);
    }
}

#[test]
fn ids_of_which_some_do_not_fit_lose_to_a_heading_of_codes() {
    let table = "code,order_code\n{1},61201077\n{2},99999999\n";
    assert_takes(SHORT, "--job short", table);
}

#[test]
fn a_title_that_names_codes_over_other_values_does_not_dispute_the_column() {
    let table = "Report,Coupon codes,\nname,order,record_no\nAl,SO-00001,{1}\nBo,SO-00002,{2}\n";
    assert_takes(SHORT, "--job short", table);
}

#[test]
fn a_remark_that_fits_far_below_the_first_rows_is_no_rival() {
    let without_codes = ",gift\n".repeat(2500);
    let table = format!("code,note\n{{1}},gift\n{without_codes}{{2}},61201077\n");
    assert_takes(SHORT, "--job short", &table);
}

#[test]
fn orders_with_no_code_may_have_a_number_in_their_remarks() {
    let without_codes = ",see 28312456\n".repeat(20);
    let table = format!("{{1}},gift\n{without_codes}{{2}},gift\n");
    assert_takes(VERIFY, "--job verify", &table);
}

#[test]
fn the_chosen_column_may_be_empty_in_the_first_rows() {
    let table = "1,\n".repeat(2500) + "2,{1}\n3,{2}\n";
    assert_takes(SHORT, "--job short --column 2", &table);
}

#[test]
fn rows_of_a_tsv_may_leave_out_their_empty_cells() {
    assert_takes(SHORT, "--job short --column code", "code\tnote\n{1}\n{2}\n");
}

#[test]
fn the_later_of_two_joined_exports_may_have_another_column() {
    let env = TestEnv::new();
    let exports = "id,code\n1,610011158\nid,code,s\n3,610011160,u\n4,610011161,u\n";
    env.feed("import --job short", exports).exits(0);
    assert_eq!(env.archived(), ["610011158", "610011160", "610011161"]);
}

#[test]
fn a_zero_byte_in_a_remark_or_a_column_of_bits_does_not_make_a_table_binary() {
    assert_takes(VERIFY, "--job verify", "note,code\nring\0,{1}\nok,{2}\n");
    assert_takes(VERIFY, "--job verify", "{1}\t\x01\n{2}\t\0\n");
    assert_takes(VERIFY, "--job verify", "{1}\0\0\n{2}\0\0\n");
    assert_takes(VERIFY, "--skip-bad", "code\n{1}\n{2}\n\0\0\0\0");
}

#[test]
fn output_with_a_line_for_each_field_has_its_values_in_column_2() {
    for rule in [
        "-[ RECORD 1 ]--",
        "***************************[ 1. row ]***",
    ] {
        let records = [rule, "id   | 7\ncode | {1}", rule, "id   | 8\ncode | {2}\n"].join("\n");
        assert_takes(VERIFY, "--column 2 --skip-bad", &records);
    }
}
