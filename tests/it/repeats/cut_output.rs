//! Output that a client has wrapped or shortened to fit a screen.

use crate::support::*;

const SQLITE_BOX: &str = "\
┌────┬────────────────────────────┐
│ id │            sms             │
├────┼────────────────────────────┤
│ 1  │ Dear Bo, use K81C28XP now  │
│ 2  │ Dear Ouyang Xiu, use W81C2 │
│    │ 8XQ now                    │
└────┴────────────────────────────┘
";
const SQLITE_COLUMN: &str = "\
id  sms
--  --------------------------
1   Dear Bo, use K81C28XP now
2   Dear Ouyang Xiu, use W81C2
    8XQ now
";
const PSQL_EXPANDED: &str = "\
-[ RECORD 1 ]------
list | {K81C28XP,W.
     |.81C28XQ}
";

#[test]
fn a_drawn_table_that_may_have_split_a_code_is_mentioned() {
    let env = TestEnv::new();
    for table in [SQLITE_BOX, SQLITE_COLUMN, PSQL_EXPANDED] {
        let output = env.feed("import --dry-run --quiet", table);
        output.exits(0).says("may have split one in two");
    }
}

#[test]
fn an_ellipsis_among_codes_is_mentioned() {
    let env = TestEnv::new();
    for printed in [
        "0      K81C28XP\n         ...   \n119    W81C28XQ\nName: code, Length: 120",
        "[\n  'K81C28XP', 'W81C28XQ',\n  ... 7 more items\n]",
        "code: [[\"K81C28XP\",…,\"W81C28XQ\"]]",
        "0     [K81C28XP, W81C28XQ, 19X18...",
    ] {
        let output = env.feed("import --dry-run --quiet", printed);
        output.exits(0).says("codes that were not printed");
    }
}

#[test]
fn whole_output_with_rules_or_dots_gives_no_warning() {
    let env = TestEnv::new();
    for whole in [
        "id  code\n--  --------\n1   K81C28XP\n2   W81C28XQ\n",
        "-[ RECORD 1 ]------\nid   | 7\ncode | K81C28XP\n",
        "-- ------------\nINSERT INTO t VALUES (1,'K81C28XP','wait... ok');\n",
        "{\"code\": \"K81C28XP\", \"note\": \"---- urgent ----\"}\n",
    ] {
        let output = env.feed("import --dry-run --quiet", whole);
        assert_eq!(output.exits(0).err, "", "{whole}");
    }
}
