//! Texts whose encoding may hide a code.

use crate::support::*;

/// In UTF-16, with the low byte first.
fn wide(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn one_code_appended_to_a_utf_16_table_is_not_taken_for_a_caption() {
    let env = TestEnv::new();
    for (job, code, appended) in [
        ("short", "610011158", "610011245\r\n"),
        ("short", "610011158", "610011245\n"),
        ("verify", "K81C28XP", "W81C28XQ\n"),
        ("verify", "K81C28XP", "W81C28XQ"),
        ("verify", "K81C28XP", "Z8VCQCXZ\nZ8XCXCUH\n"),
        ("verify", "K81C28XP", "2,W81C28XQ,9.5"),
        ("verify", "K81C28XP", "12,W81C28XQ"),
        ("short", "610011158", "610011245"),
    ] {
        let table = format!("\u{FEFF}id,code,amount\n1,{code},9.5\n");
        let file = [&wide(&table), appended.as_bytes()].concat();
        let output = env.feed(&format!("import --job {job}"), file);
        output.exits(2).says("changes its encoding");
    }
}

#[test]
fn text_joined_to_utf_16_in_another_encoding_is_refused_wherever_its_code_stands() {
    let table = wide("\u{FEFF}code,name\r\nK81C28XP,上海\r\n");
    let row = "W81C28XQ,Li\r\n";
    let swapped = Vec::from_iter(row.encode_utf16().flat_map(u16::to_be_bytes));
    let env = TestEnv::new();
    for parts in [
        [&table[..], row.as_bytes(), &table],
        [&table[..table.len() - 4], row.as_bytes(), b""],
        [&table[..table.len() - 4], row.as_bytes(), &table],
        [&table, b"W81C\x9628XQ \r\n ", &table],
        [&table, b"\n", &wide(row)],
        [&table, &swapped, b""],
        [&table, &swapped[..16], b""],
        [&table[..table.len() - 4], b" W81C28XQ,", &table],
    ] {
        let output = env.feed("import --skip-bad", parts.concat());
        output.exits(2).says("changes its encoding");
    }
    env.feed("import", table).exits(0);
}

#[test]
fn chinese_in_utf_16_is_not_taken_for_a_line_in_another_encoding() {
    // The bytes between one 上 and the next happen to fit the format. Pasted text may have
    // a byte order mark in it.
    let table = "\u{FEFF}code,address\r\nK81C28XP,上海市闵行区鱼中李公朴后上南路\r\nW81C28XQ,北京\u{FEFF}\r\n";
    let env = TestEnv::new();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let file = Vec::from_iter(table.encode_utf16().flat_map(to_bytes));
        env.feed("import --dry-run", file).exits(0).says("2 code");
    }
}

#[test]
fn a_code_whose_dashes_the_guessed_encoding_spoils_is_not_missed() {
    let env = TestEnv::new();
    let past_the_sample = "Nothing was sent\n".repeat(20_000);
    for start in ["", &past_the_sample] {
        for dash in [&b"\x96"[..], b"\xA0", b"\xA3\xAD"] {
            let code = [&b"SALE"[..], b"F84F", b"CENG"].join(dash);
            let file = [
                start.as_bytes(),
                b"Sent SALE-8T9U-ZAJQ to Ann\nSent ",
                &code,
                b" to Bob\n",
            ];
            let output = env.feed("import --job coupon --dry-run --json", file.concat());
            if output.code != 0 || output.json()["codes"] != 2 {
                output.says("it as UTF-8");
            }
        }
    }
}

#[test]
fn words_that_fit_only_in_another_encoding_do_not_refuse_a_table() {
    let env = TestEnv::new();
    for (encoding, address) in [
        (encoding_rs::WINDOWS_1252, "Schüler-Ring 85 39928 Osterode"),
        (encoding_rs::GBK, "67821 橫山文山路7段6號5樓"),
    ] {
        let table = format!(
            "code,address\n{}",
            format!("K81C28XP,{address}\n").repeat(20)
        );
        env.feed("import --dry-run", encoding.encode(&table).0)
            .exits(0);
    }
}

#[test]
fn russian_in_utf_16_is_not_taken_for_a_line_in_another_encoding() {
    let table = "\u{FEFF}code\tnote\r\n60013978\tЗиновьева Ульяна\r\n";
    TestEnv::new()
        .feed("import --job short", wide(table))
        .exits(0);
}

#[test]
fn a_full_width_code_in_gbk_is_not_missed_after_a_long_start_in_ascii() {
    let text = "Sent K81C28XP to Ann\n".repeat(13_000) + "Sent Ｗ８１Ｃ２８ＸＱ to Bob\n";
    let output = TestEnv::new().feed("import", encoding_rs::GBK.encode(&text).0);
    output.says("line 13001").says("save it as UTF-8");
}
