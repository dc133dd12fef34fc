//! Codes in a binary column, which databases print in hex.

use crate::support::*;

/// Each has a plain code, and one whose digits are to replace `{hex}`.
const DUMPS: [&str; 8] = [
    "INSERT INTO a VALUES (1,'K81C28XP');\nINSERT INTO b VALUES (2,0x{hex});",
    "INSERT INTO t VALUES(1,'K81C28XP');\nINSERT INTO t VALUES(2,X'{hex}');",
    "id,code\n1,K81C28XP\n2,x'{hex}'\n",
    "| id | code |\n| 1 | K81C28XP |\n| 2 | 0x{hex}00000000 |\n| 3 | 0x |\n",
    "id,name,code\n1,张伟,K81C28XP\n2,李娜,\\x{hex}\n3,王芳,\\x\n",
    "1\tK81C28XP\n2\t\\\\x{hex}\n",
    "{\"code\":\"K81C28XP\"}\n{\"code\":\"\\\\x{hex}\"}\n",
    r#"<field name="a">K81C28XP</field><field name="b" xsi:type="xs:hexBinary">{hex}</field>"#,
];

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn a_code_in_hex_is_read_as_a_plain_one_is() {
    let env = TestEnv::new();
    env.feed("import", "K81C28XP\nW81C28XQ").exits(0);
    let digits = hex(b"W81C28XQ");
    for dump in DUMPS {
        for digits in [&digits, &digits.to_uppercase()] {
            let output = env.feed("import --dry-run --json", dump.replace("{hex}", digits));
            let output = output.exits(0);
            let report = output.json();
            assert_eq!([&report["codes"], &report["recorded"]], [2, 0], "{dump}");
            assert!(!output.err.contains("warning"), "{dump}: {}", output.err);
        }
    }
}

#[test]
fn a_second_column_with_codes_in_hex_is_not_passed_over() {
    let table = format!("id,code,old_code\n1,K81C28XP,\n2,,\\x{}", hex(b"W81C28XQ"));
    let output = TestEnv::new().feed("import", table);
    output.exits(2).says("column 3");
}

#[test]
fn a_copy_of_the_column_in_hex_is_no_rival_until_it_differs() {
    let env = TestEnv::new();
    let row = |code: &[u8]| format!("K81C28XP,\\x{}\n", hex(code));
    let table = format!("code,raw\n{}", row(b"K81C28XP").repeat(2100));
    let output = env.feed("import --dry-run", &table);
    output.exits(0).says("in column 1");
    let output = env.feed("import --dry-run", table + &row(b"W81C28XQ"));
    output
        .exits(2)
        .says(r#"in column 2 ("raw"), from line 2102"#);
}

#[test]
fn a_code_is_read_among_bytes_that_are_no_text() {
    let values = [
        &b"\x08\x7F\x12\x08K81C28XP"[..],
        b"\x08\x80\x01\x12\x08W81C28XQ",
    ];
    let dump = values.map(|value| format!("INSERT INTO t VALUES(X'{}');\n", hex(value)));
    let output = TestEnv::new().feed("import --dry-run --json", dump.concat());
    assert_eq!(output.exits(0).json()["codes"], 2);
}

#[test]
fn an_id_or_a_picture_is_not_decoded() {
    let env = TestEnv::new();
    for value in [hex(b"W81C28XQ"), format!("0x{}", hex(b"\x89 w81C28xq"))] {
        let dump = format!("INSERT INTO t VALUES (1,'K81C28XP',{value});");
        let output = env.feed("import --dry-run --json", dump);
        assert_eq!(output.exits(0).json()["codes"], 1, "{value}");
    }
}

#[test]
fn a_code_after_an_escaped_quote_is_not_taken_for_hex() {
    let log = r"POST /r {\x22code\x22:\x221012123456\x22}";
    let output = TestEnv::new().feed("import --dry-run --job short --json", log);
    assert_eq!(output.exits(0).json()["codes"], 1);
}
