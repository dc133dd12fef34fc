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
    let after_an_escape = SQLITE_BOX.replace("use W81C2", r"go\nW81C2");
    for table in [SQLITE_BOX, SQLITE_COLUMN, PSQL_EXPANDED, &after_an_escape] {
        let output = env.feed("import --dry-run --quiet", table);
        let output = output.exits(0).says("a drawn table has codes");
        output.says("may have split one in two");
    }
}

#[test]
fn a_table_that_may_have_cropped_a_code_is_mentioned_however_its_rule_is_drawn() {
    let env = TestEnv::new();
    for rule in [
        "┡━━━━╇━━━━━━━━━━┩",
        "╞════╪══════════╡",
        "├╌╌╌╌┼╌╌╌╌╌╌╌╌╌╌┤",
        "==  ============",
        "-- -------",
        "   text\n--  -------",
    ] {
        let table = format!("id message\n{rule}\n1  Bo: use K81C28XP\n2  Ouyang: use W81C\n");
        let output = env.feed("import --dry-run --quiet", table);
        output.exits(0).says("a drawn table has codes");
    }
}

#[test]
fn a_code_that_is_split_in_undrawn_output_is_mentioned() {
    let env = TestEnv::new();
    for (job, printed) in [
        ("verify", "{K81C28XP,NULL,W.\n.81C28XQ}"),
        ("verify", "sms : K81C28XP\nsms : Yours:  W81C\n      28XQ"),
        ("verify", "Use K81C28XP now\nBo: use W81C=\n28XQ now"),
        ("verify", "1 | Use K81C28XP\n2 | Now use W81C \n  ; 28XQ"),
        ("verify", "a.code   = K81C28XP\nb.code   = 28\n3146E5"),
        ("verify", "sent K81C28XP\nsent code=W81C\n...28XQ"),
        ("verify", "sms : K81C28XP\nsms : Show:\\nW81C\n      28XQ"),
        ("verify", "url : K81C28XP\nurl : ?c%3DW81C\n      28XQ"),
        ("verify", "url : K81C28XP\nurl : ?c=7%7CW81C\n      28XQ"),
        ("verify", "sms : K81C28XP\nsms : tea + W81C\n      28XQ"),
        ("verify", "sql : K81C28XP\nsql : LIKE '%2831\n      46E5%'"),
        (
            "verify",
            "Use K81C28XP\n\x1B[1mW81C\x1B[0m\n\x1B[1m28XQ\x1B[0m ok",
        ),
        (
            "verify",
            "1  Use K81C28XP  ok\n2  Now use W81C2  ok\n   8XQ",
        ),
        (
            "coupon",
            "sms : SALE-2PUR-C7WU\n\nsms : Use SALE-627T-\n      GSEJ",
        ),
    ] {
        let output = env.feed(&format!("import --dry-run --quiet --job {job}"), printed);
        output.exits(0).says("may have split one in two");
    }
}

#[test]
fn words_that_meet_by_chance_are_not_taken_for_a_code() {
    let env = TestEnv::stocked();
    let log = "INFO issued code=K81C28XP store=B9A1\nWARN slow request\n";
    for flags in ["--json", "--json --look-alikes take"] {
        let output = env.feed(&format!("import --dry-run {flags}"), log);
        let output = output.exits(0).says("may have split one in two");
        assert_eq!(output.json()["codes"], 1);
    }
    env.feed("revoke --yes -", log)
        .exits(0)
        .says("Revoked 1 code(s)");
}

#[test]
fn an_ellipsis_among_codes_is_mentioned() {
    let env = TestEnv::new();
    for printed in [
        "0      K81C28XP\n         ...   \n119    W81C28XQ\nName: code, Length: 120",
        "[\n  'K81C28XP', 'W81C28XQ',\n  ... 7 more items\n]",
        "code: [[\"K81C28XP\",…,\"W81C28XQ\"]]",
        "0     [K81C28XP, W81C28XQ, 19X18...",
        "|store|[K81C28XP, W81C28XQ, S9M1Z3...|",
        "name  : Bo\ncodes : {K81C28XP, ZB…}",
        "  1:  1 K81C28XP\n ---          \n120: 120 W81C28XQ",
        "| id | code |\n| 1 | K81C28XP |\n| ... | ... |\n| 120 | W81C28XQ |",
        "id,code\n1,K81C28XP\n2,\"W81C28XQ, …\"",
    ] {
        let output = env.feed("import --dry-run --quiet", printed);
        output.exits(0).says("codes that were not printed");
    }
}

#[test]
fn a_value_that_is_cut_off_before_its_code_is_mentioned() {
    let env = TestEnv::new();
    for cut in [
        "Hi Maria Fernanda Oliveira: your pickup code i...",
        "Hi Maria Fernanda de Olivera: your pickup code ...",
        "https://shop.example/campaigns/spring/redeem/a...  paid",
    ] {
        let printed = format!("0  Hi Al: your pickup code is K81C28XP\n1  {cut}\n");
        let output = env.feed("import --dry-run --quiet", printed);
        output.exits(0).says("codes that were not printed");
    }
}

#[test]
fn a_notice_of_more_rows_is_mentioned() {
    let env = TestEnv::new();
    for printed in [
        "[\n  { code: 'K81C28XP' }\n]\nType \"it\" for more\nshop> exit",
        "[\n  { code: 'K81C28XP' }\n]\nType \"it\" for more\n[\n  { code: 'W81C28XQ' }\n]",
        "+--+----+\n|id|code|\n+--+----+\n| 1|K81C28XP|\n+--+----+\nonly showing top 1 row\n\n",
        "1 7 K81C28XP\n [ reached 'max' / getOption(\"max.print\") -- omitted 7501 rows ]",
        " 1  7 K81C28XP  442.\n# ℹ 110 more rows\n",
        "Row 1:\n──────\ncode: K81C28XP\n\nShowed first 1.\n",
        "The result was limited to 1 rows\n-[ RECORD 1 ]------\ncode | K81C28XP\n",
        " 1  7 K81C28XP  442.\n# ℹ 110 more rows\n 1  8 W81C28XQ  17.\n",
        "Sent K81C28XP\n(output truncated)\n",
    ] {
        let output = env.feed("import --dry-run --quiet", printed);
        output.exits(0).says("codes that were not printed");
    }
}

#[test]
fn what_r_or_pandas_leaves_out_of_a_narrow_table_is_mentioned() {
    let env = TestEnv::new();
    for printed in [
        "     code\n K81C28XP\n      ---\n W81C28XQ\n",
        "     code\n     NULL\n      ---\n W81C28XQ\n",
        "         code\n       <char>\n  1: K81C28XP\n ---         \n150: W81C28XQ\n",
        "         code used\n  1: K81C28XP   NA\n ---              \n150: W81C28XQ   NA\n",
        " id     code n\n  1 K81C28XP 2\n---           \n150 W81C28XQ 2\n",
        " id name     code\n  1  Ann K81C28XP\n---  ---      ---\n150   Bo W81C28XQ\n",
        " id verify_code\n  1    K81C28XP\n...         ...\n150    W81C28XQ\n",
        "code\nK81C28XP    1\n           ..\nW81C28XQ    1\nName: count, Length: 150\n",
        "K81C28XP    1\n           ..\nW81C28XQ    1\nLength: 150, dtype: int64\n",
        "      id code    \n   <int> <chr>   \n 1     1 K81C28XP\n# ℹ 140 more rows\n",
        "  note  code    \n1 gift  K81C28XP\n2 gift  W81C28X…\n",
        "  note code\n1 gift K81C28XP\n2 gift W81C28X…\n",
    ] {
        let output = env.feed("import --dry-run --quiet", printed);
        output.exits(0).says("codes that were not printed");
    }
}

#[test]
fn a_remark_beside_a_code_is_no_notice() {
    let table = "code note\nK81C28XP NA\nW81C28XQ \"no more ice\"\n";
    let output = TestEnv::new().feed("import --dry-run", table).exits(0);
    assert!(!output.err.contains("not printed"), "{}", output.err);
}

#[test]
fn a_row_of_dots_is_named_as_the_cause_even_when_it_is_skipped() {
    let env = TestEnv::new();
    for dots in ["…", "·"] {
        let table = format!("│ id ┆ code │\n│ 1 ┆ K81C28XP │\n│ {dots} ┆ {dots} │\n");
        let refused = env.feed("import --dry-run", &table);
        refused.exits(2).says("rows that were not printed");
        let skipped = env.feed("import --dry-run --skip-bad", &table);
        skipped.exits(0).says("codes that were not printed");
    }
}

#[test]
fn whole_output_with_rules_or_dots_gives_no_warning() {
    let env = TestEnv::new();
    for whole in [
        "id  code\n--  --------\n1   K81C28XP\n2   W81C28XQ\n",
        "code\n---\nK81C28XP\n",
        ".\n..\nK81C28XP.png\n",
        "| code |\n| --- |\n| K81C28XP |\n\n| code |\n| --- |\n| W81C28XQ |\n",
        "---\n- code: K81C28XP\n---\n- code: W81C28XQ\n",
        "-[ RECORD 1 ]------\nid   | 7\ncode | K81C28XP\n",
        "-- ------------\nINSERT INTO t VALUES (1,'K81C28XP','wait... ok');\n",
        "-- Host: db\n-- ------------\nINSERT INTO t VALUES (1,'K81C28XP');\n",
        "GO\n-- ------------\nINSERT INTO t VALUES (1,'K81C28XP');\n",
        "-- ============\nINSERT INTO t VALUES (1,'K81C28XP');\n",
        "============\nSent K81C28XP to Bo\n",
        "SET NAMES utf8;\n-- ------------\nINSERT INTO t VALUES (1,'K81C28XP');\n",
        "INSERT INTO t VALUES (1,'K81C28XP','well ... it came, show me more');\n",
        "INSERT INTO t VALUES (1,'K81C28XP');\nINSERT INTO notes VALUES (1,'no more ice');\n",
        "- code: K81C28XP\n  note: no more ice\n- code: W81C28XQ\n",
        "code: K81C28XP\nshop: Acme Limited\n",
        "1  K81C28XP  USED\n1234  W81C28XQ  USED\n",
        "1  K81C28XP  A81C\n1234  W81C28XQ  A81D\n",
        "1  K81C28XP  USED\n2  -  USED\n1234  W81C28XQ  USED\n",
        "Connecting to db ...\nNo more retries\nSent K81C28XP\nDone\n",
        "{\"code\": \"K81C28XP\", \"note\": \"---- urgent ----\"}\n",
    ] {
        let output = env.feed("import --dry-run --quiet", whole);
        assert_eq!(output.exits(0).err, "", "{whole}");
    }
}
