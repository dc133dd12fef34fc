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
