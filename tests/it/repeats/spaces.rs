//! A space may part two columns, or the words of a title, or the groups of a code.

use crate::support::*;

const CODES: [&str; 3] = ["610011158", "610011796", "610011134"];

#[test]
fn two_words_above_the_codes_do_not_cut_the_lines_in_two() {
    let env = TestEnv::new();
    env.feed("import --job short", CODES.join("\n")).exits(0);
    // The second groups, the postcode and the id fit the format too.
    let grouped = "Order codes\n1,6100 11158\n2,6100 11796\n3,6100 11134\n".to_owned();
    let addresses = CODES.map(|code| format!("{code},Springfield 62701\n"));
    let records = CODES.map(|code| format!("order_type: coupon\nid: 61012345\ncode: {code}\n"));
    let titled = format!("Order codes\n{}", addresses.concat());
    for text in [grouped, titled, records.concat()] {
        let report = env.feed("import --job short --json", &text).exits(0).json();
        assert_eq!([&report["codes"], &report["recorded"]], [3, 0], "{text}");
    }
}

#[test]
fn a_spoiled_code_is_noticed_in_a_list_under_a_broken_rule() {
    let remarked = "C9U1J5TW (used)\nC9E1G6V1 (used)\nD991Q667 (used)\n";
    let list = format!("Coupon codes\n- - - - - -\n{remarked}K81C28XP\n28314600000\n");
    let output = TestEnv::new().feed("import", list);
    output.exits(2).says("line 7").says("a spreadsheet");
}

#[test]
fn a_malformed_code_is_mentioned_in_a_table_that_tabs_align() {
    let rows = "\t99 K81C28X\n       100 K81C28XP\n       101 W81C28XQ\n";
    let table = format!("\tID CODE\n---------- --------\n{rows}");
    let output = TestEnv::new().feed("import --quiet", table);
    output.exits(0).says("malformed");
}

#[test]
fn a_number_that_makes_up_a_longer_code_with_the_groups_beside_it_is_mentioned() {
    let env = TestEnv::new();
    let import = |line| {
        let list = format!("{}\n{line}\n", CODES.join("\n"));
        env.feed("import --job short --quiet --dry-run", list)
    };
    for line in [
        "1 7220 22919",
        "1   7220-22919",
        "１　７２２０　２２９１９",
        "12 1102 1158",
        "6101 1158 1",
    ] {
        import(line).exits(0).says("line 4").says("may be an id");
    }
    for line in [
        "7220 22919",
        "69 527 481",
        "612 526 862",
        "7220  22919",
        "-722022919",
    ] {
        assert_eq!(import(line).exits(0).err, "", "{line}");
    }
}

/// The first four are as R prints and writes a data frame.
const AMONG_WORDS: [&str; 6] = [
    "      code used\n1 {a}   NA\n2 {b}   NA\n",
    "\"code\" \"used\"\n\"1\" \"{a}\" NA\n\"2\" \"{b}\" NA\n",
    "name code\nAnn {a}\nBo {b}\n",
    "\\begin{tabular}{l}\n\\hline\ncode\\\\\n\\hline\n{a}\\\\\n\\hline\n{b}\\\\\n",
    "id,ticket_code\n1,{a} (used)\n2,{b} (used)\n",
    "\tID CODE\n---------- --------\n\t 1 {b}\n\t 2 {a}\n",
];

#[test]
fn a_code_with_no_letter_is_taken_with_the_others_that_stand_among_words() {
    for table in AMONG_WORDS {
        let env = TestEnv::new();
        let table = table.replace("{a}", "K81222XP").replace("{b}", "38123245");
        env.feed("import", &table).exits(0).says("took 1 number");
        assert_eq!(env.archived_sorted(), ["38123245", "K81222XP"], "{table}");
    }
}

#[test]
fn the_user_decides_on_a_number_among_words_that_is_unlike_the_codes() {
    for table in AMONG_WORDS {
        let env = TestEnv::new();
        let table = table.replace("{a}", "K81C28XP").replace("{b}", "68615356");
        env.feed("import", &table).exits(2).says("--look-alikes");
        let skipped = env.feed("import --look-alikes skip", &table);
        skipped.exits(0).says("left out 1 number");
        assert_eq!(env.archived(), ["K81C28XP"], "{table}");
        env.feed("import --look-alikes take", &table).exits(0);
        assert_eq!(env.archived().len(), 2, "{table}");
    }
}

#[test]
fn a_number_in_another_column_than_the_codes_among_words_is_only_counted() {
    let env = TestEnv::new();
    let table = "ticket_code,note\nK81222XP (used),call 38123245\n";
    env.feed("import", table).exits(0).says("left out 1 number");
    assert_eq!(env.archived(), ["K81222XP"]);
}

#[test]
fn a_code_with_no_letter_is_not_taken_for_a_title_in_a_long_table() {
    let rows = String::from_iter((2..30).map(|id| format!("{id:3}    K81222XP\n")));
    let whole = "K81222XP\n".repeat(30);
    // R's data.table repeats its headings below the rows.
    let headings = "        code\n      <char>\n";
    for table in [
        format!(" id verify_code\n  1    38123245\n{rows}"),
        format!(" id verify_code\n{rows} 30    38123245\n"),
        format!("{headings}{rows} 30    38123245\n{headings}"),
        format!("code note\n38123245 used\nK81222XP used\n{whole}"),
    ] {
        let env = TestEnv::new();
        let output = env.feed("import --json", &table);
        assert_eq!(output.exits(0).json()["recorded"], 2, "{table}");
    }
}

#[test]
fn the_user_decides_on_codes_of_digits_under_two_headings_one_space_apart() {
    let remarked = format!("{} used\n", CODES[0]).repeat(4);
    for table in [
        format!("code note\n{remarked}{}\n", CODES[1]),
        format!("code note\n{remarked}NA no code\n{}\n", CODES[1]),
        format!("code name\n{} Ann\n{} Bo\n", CODES[0], CODES[1]),
    ] {
        let env = TestEnv::new();
        let refused = env.feed("import --job short", &table);
        refused.exits(2).says("--look-alikes");
        env.feed("import --job short --look-alikes take", &table)
            .exits(0);
        assert_eq!(env.archived_sorted(), CODES[..2], "{table}");
    }
}

#[test]
fn a_number_above_the_headings_is_part_of_a_title_though_a_code_has_a_remark() {
    let env = TestEnv::new();
    let table = "Store 12345678,\nSerial,Name\nK81222XP,Ann\nK81222XQ (reissued),Bo\n";
    env.feed("import", table).exits(0).says("left out 1 number");
    assert_eq!(env.archived_sorted(), ["K81222XP", "K81222XQ"]);
}
