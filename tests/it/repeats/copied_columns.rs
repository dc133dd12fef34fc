//! Tables with a column that has only some of the codes, as a join or a lookup against a list gives.

use crate::support::*;

/// Only the rows at `matches` have the code in both columns.
fn joined(codes: &[String], matches: std::ops::Range<usize>) -> String {
    let rows = codes.iter().enumerate().map(|(at, code)| {
        let copy = if matches.contains(&at) { code } else { "" };
        format!("{code},{copy}\n")
    });
    format!("code,matched_code\n{}", String::from_iter(rows))
}

#[test]
fn a_column_with_some_of_the_codes_is_never_passed_over_unsaid() {
    for job in ["verify", "digits.toml"] {
        let env = TestEnv::new();
        env.digits("digits", "########", "");
        env.ok(&format!("export --job {job} --count 2200 --out all.txt"));
        let codes = env.archived();
        // The matches may all be below the rows that choose the column, or fill those.
        for matches in [3..6, 2100..2103, 0..2100] {
            let table = joined(&codes, matches);
            for command in ["revoke --yes", "reconcile"] {
                let output = env.feed(&format!("{command} - --job {job}"), &table);
                output.exits(2).says("only some of them").says("--column");
            }
            let output = env.feed(&format!("import --dry-run --job {job}"), &table);
            output.exits(0).says("only some of them").says("column 2");
        }

        let revoke = format!("revoke - --yes --job {job} --column matched_code");
        let output = env.feed(&revoke, joined(&codes, 3..6));
        output.exits(0).says("Revoked 3 code(s)");

        let revoke = format!("revoke - --yes --job {job}");
        let output = env.feed(&revoke, joined(&codes, 0..2200));
        output.exits(0).says("Revoked 2,197 code(s)");
    }
}
