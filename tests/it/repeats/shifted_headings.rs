//! A heading that stands over another column than its own must not choose that one.

use crate::support::*;

/// `{c}` is the code that the user means, and `{x}` another value that fits.
const VALUES: [(&str, &str, &str); 2] = [
    ("verify", "K81C28XP", "W81C28XQ"),
    ("short", "610011158", "610011796"),
];

fn filled(table: &str, code: &str, other: &str) -> String {
    table.replace("{c}", code).replace("{x}", other)
}

fn assert_asks_for_the_number(table: &str, choices: &str, number: u32) {
    for (job, code, other) in VALUES {
        let (env, table) = (TestEnv::new(), filled(table, code, other));
        let import = format!("import --job {job}");
        let refusal = env.feed(&import, &table).exits(2).err;
        assert!(!refusal.contains("(\"code\")"), "{refusal}");
        let output = env.feed(&format!("{import} --column code"), &table);
        output.exits(2).says(&format!("may mean column {choices}"));
        env.feed(&format!("{import} --column {number}"), &table)
            .exits(0);
        assert_eq!(env.archived(), [code], "{table}");
    }
}

#[test]
fn a_heading_that_is_cut_at_its_own_delimiters_moves_those_after_it() {
    for (table, choices, number) in [
        ("a||b|code|n|old\nq|{c}|1|{x}\n", "2 or 4", 2),
        ("concat(a,b),code,order_no\nq,{c},{x}\n", "2 or 3", 2),
        (
            "| a||b | code | n | old |\n| q | {c} | 1 | {x} |\n",
            "3 or 5",
            3,
        ),
        (
            "| a|order_no | code | old |\n| q | {c} | {x} |\n",
            "3 or 4",
            3,
        ),
        (
            "|| a||b || code || old ||\n| q | {c} | {x} |\n",
            "3 or 4",
            3,
        ),
        (
            "\x1B[32m|| code || old ||\x1B[0m\n| {c} | {x} |\n| {c} | |\n",
            "2 or 3",
            2,
        ),
    ] {
        assert_asks_for_the_number(table, choices, number);
    }
}

#[test]
fn headings_that_are_more_than_the_cells_are_believed_where_none_before_is_cut() {
    for table in [
        "old|code|a||b\n{x}|{c}|q\n",
        "| old | code | a||b |\n| {x} | {c} | q |\n",
        // These rows only lack their empty cells.
        "old,code,note\n{x},{c}\n",
        "old,,code,note,paid\n{x},,{c}\n",
        // A line break has cut this one.
        "| old | code | note | n |\n| {x} | {c} | a\nb | 1 |\n",
    ] {
        for (job, code, other) in VALUES {
            let (env, table) = (TestEnv::new(), filled(table, code, other));
            let import = format!("import --job {job} --column code");
            env.feed(&import, &table).exits(0);
            assert_eq!(env.archived(), [code], "{table}");
        }
    }
}

#[test]
fn headings_that_lack_the_first_do_not_choose_between_two_columns_of_codes() {
    assert_asks_for_the_number("old\tcode\n1\t{x}\t{c}\n", "2 or 3", 3);
}

#[test]
fn a_bar_in_each_row_of_a_table_with_borders_moves_the_codes_from_their_heading() {
    assert_asks_for_the_number("| tags | old | code |\n| a|b | {x} | {c} |\n", "4 or 5", 5);
    let further = "| tags | old | n | code |\n| a|b|c | {x} | 1 | {c} |\n";
    assert_asks_for_the_number(further, "5 or 7", 7);
}

#[test]
fn a_heading_of_ids_that_may_have_moved_does_not_rule_out_the_codes() {
    let few_codes = format!("q,{{c}},1,{{x}}\n{}", "q,,2,{x}\n".repeat(8));
    for (table, number) in [
        ("old_code,round(n,2),id,code\n{x},0.5,1,{c}\n".to_owned(), 4),
        (
            format!("concat(name,phone),code,n,old_code\n{few_codes}"),
            2,
        ),
    ] {
        let (env, (job, code, other)) = (TestEnv::new(), VALUES[1]);
        let (import, table) = (format!("import --job {job}"), filled(&table, code, other));
        env.feed(&import, &table).exits(2).says("--column");
        env.feed(&format!("{import} --column {number}"), &table)
            .exits(0);
        assert_eq!(env.archived(), [code], "{table}");
    }
}
