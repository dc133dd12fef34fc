//! Files in which numbers that fit the format stand in several columns, or after several keys.

use crate::support::*;

#[test]
fn two_columns_or_keys_that_speak_of_codes_are_refused() {
    let env = TestEnv::new();
    for file in [
        "code,old_code\n610011158,610011796\n",
        "code,old_code\n610011158,\n610011796,610011134\n",
        "code,code2\n610011158,610011796\n",
        r#"{"pickup_code":610011158,"store":{"code":"610011796"}}"#,
    ] {
        let output = env.feed("import --job short", file);
        output.exits(2).says("--column");
    }
}

#[test]
fn what_is_left_out_is_given_with_its_place() {
    let env = TestEnv::new();
    let sparse = "code,ref\n610011158,\n610011796,610011134\n";
    let keyed = "{\"code\":610011158}\n{\"code\":610011796,\"id\":610011134}\n";
    for (file, place) in [
        (sparse, r#"in column 2 ("ref"), from line 3"#),
        (keyed, "apart from the codes, from line 2"),
    ] {
        let output = env.feed("import --job short --quiet", file);
        output.exits(0).says("left out 1 number").says(place);
    }
}

#[test]
fn a_column_of_times_gives_no_warning() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let (sheet, format) = (book.add_worksheet(), rust_xlsxwriter::Format::new());
    sheet.write_column(0, 0, ["code", "610011158"]).unwrap();
    sheet.write(0, 1, "created").unwrap();
    let as_time = format.set_num_format("yyyy-mm-dd hh:mm");
    sheet
        .write_with_format(1, 1, 46385.61001, &as_time)
        .unwrap();
    let text = "code,created,paid,used\n610011158,2026-12-29 10:00:00,2026-12-29T10:00:00Z,2026-12-29T10:00:01.610011+08:00\n";
    let env = TestEnv::new();
    for file in [book.save_to_buffer().unwrap(), text.into()] {
        assert_eq!(
            env.feed("import --job short --quiet", file).exits(0).err,
            ""
        );
    }
}

#[test]
fn a_placeholder_does_not_make_a_late_column_of_codes_lose_to_ids() {
    let env = TestEnv::new();
    for placeholder in ["N/A", "0"] {
        let unpaid = format!("18301822,{placeholder}\n").repeat(2100);
        let table = format!("id,ticket_code\n{unpaid}18301822,610011158\n");
        let output = env.feed("import --job short", table);
        output
            .exits(2)
            .says(r#"in column 2 ("ticket_code"), from line 2102"#);
    }
}

#[test]
fn the_last_word_of_a_key_does_not_pass_a_number_off_as_a_code() {
    let env = TestEnv::new();
    for key in ["store-code", "store code"] {
        let file = format!(r#"{{"{key}":610011796,"pin":610011158}}"#);
        env.feed("import --job short", file).exits(2).says(key);
    }
    let import = |flags| {
        let command = format!("import --job short --quiet{flags}");
        env.feed(&command, "zip code: 610011158\n")
    };
    import("").exits(0).says("took 1 number");
    assert_eq!(import(" --column code").exits(0).err, "");
}

#[test]
fn an_id_and_the_null_beside_it_do_not_make_a_code() {
    let env = TestEnv::new();
    let table = "id\tcode\n1111\tNULL\n1112\tNULL\n1113\tK81C28XP\n";
    env.feed("import", table).exits(0);
    assert_eq!(env.archived(), ["K81C28XP"]);

    let aligned = env.feed("import --dry-run --quiet", "1111  NULL\n1112  NULL\n");
    aligned.exits(0).says("took 2 number");
}
