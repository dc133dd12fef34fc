//! Files whose damage or odd build would hide a code from a reader that trusts them.

use crate::support::*;

/// Each sheet has a heading, and then these rows of XML.
fn workbook(sheets: &[String], edit: fn(String) -> String) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for _ in sheets {
        book.add_worksheet().write(0, 0, "code").unwrap();
    }
    let mut sheets = sheets.iter();
    save_edited(book, |xml| {
        let mut xml = edit(xml);
        if let Some(end) = xml.find("</sheetData>") {
            xml.insert_str(end, sheets.next().unwrap());
        }
        xml
    })
}

fn row(cells: &[(&str, &str)]) -> String {
    let cell =
        |(place, text): &(&str, &str)| format!(r#"<c r="{place}" t="str"><v>{text}</v></c>"#);
    format!("<row>{}</row>", String::from_iter(cells.iter().map(cell)))
}

#[test]
fn a_part_of_a_workbook_that_fails_its_checksum_is_refused() {
    let sheets = [row(&[("A2", "K81C28XP")]), row(&[("A2", "W81C28XQ")])];
    let (env, whole) = (TestEnv::new(), workbook(&sheets, |xml| xml));
    env.feed("import --dry-run", &whole).exits(0);
    // A code or the heading becomes another, and the second sheet becomes the first.
    for (text, last) in [
        ("<t>code", b'a'),
        ("K81C28XP", b'R'),
        ("Target=\"worksheets/sheet2", b'1'),
    ] {
        let mut file = whole.clone();
        let at = file
            .windows(text.len())
            .position(|bytes| bytes == text.as_bytes());
        file[at.unwrap() + text.len() - 1] = last;
        env.feed("import", file).exits(2).says("checksum");
    }
}

#[test]
fn a_sheet_is_not_hidden_by_another_of_its_name() {
    let sheets = [row(&[("A2", "K81C28XP")]), row(&[("A2", "W81C28XQ")])];
    let file = workbook(&sheets, |xml| xml.replace("Sheet2", "Sheet1"));
    let output = TestEnv::new().feed("import", file);
    output.exits(2).says("two sheets named \"Sheet1\"");
}

#[test]
fn a_spoiled_code_is_noticed_among_cells_that_are_out_of_order() {
    let spoiled = row(&[("C3", "paid"), ("B3", "Al"), ("A3", "28314600000")]);
    let file = workbook(&[row(&[("A2", "K81C28XP")]) + &spoiled], |xml| xml);
    let output = TestEnv::new().feed("import", file);
    output.exits(2).says("turned into a number");
}

#[test]
fn cells_after_the_end_of_a_sheets_data_are_read() {
    let parts = [
        row(&[("A2", "K81C28XP")]),
        String::new(),
        row(&[("A3", "W81C28XQ")]),
    ];
    let file = workbook(&[parts.join("</sheetData><sheetData>")], |xml| xml);
    let env = TestEnv::new();
    assert_eq!(env.feed("import --quiet", file).exits(0).err, "");
    assert_eq!(env.archived().len(), 2);
}

#[test]
fn malformed_xml_is_refused_among_a_sheets_cells_and_mentioned_below_them() {
    let (env, first) = (TestEnv::new(), row(&[("A2", "K81C28XP")]));
    let malformed = row(&[("A3", "R&D")]) + &row(&[("A4", "W81C28XQ")]);
    let one_block = workbook(&[format!("{first}{malformed}")], |xml| xml);
    env.feed("import", one_block).exits(2).says("well-formed");

    let two_blocks = format!("{first}</sheetData><sheetData>{malformed}");
    let output = env.feed("import --quiet", workbook(&[two_blocks], |xml| xml));
    output.exits(0).says("line 3 on, the sheet is malformed");
    assert_eq!(env.archived(), ["K81C28XP"]);
}

#[test]
fn a_binary_file_is_refused_though_some_of_its_codes_line_up() {
    let env = TestEnv::new();
    for name in [
        "coupon.csv.lz4",
        "coupon.orc",
        "short.bson",
        "short.orc",
        "verify.rdb",
    ] {
        let file = std::fs::read(input("binary").join(name)).unwrap();
        let (job, _) = name.split_once('.').unwrap();
        let output = env.feed(&format!("import --job {job} --skip-bad"), file);
        output.exits(2).says("it is binary");
    }
}

#[test]
fn a_table_with_zero_bytes_in_place_of_rows_is_refused_or_mentioned() {
    const WARNING: &str = "zero bytes may stand where codes were";
    let env = TestEnv::new();
    for (job, row, damaged_row) in [
        ("verify", "1,K81C28XP,ok\n", "2,W81C28XQ,o{}k\n"),
        ("verify", "1\tK81C28XP\tok\n", "2\tW81C28XQ\to{}"),
        ("short", "610011158\n", "610011796{}"),
    ] {
        let import = |flags: &str, rows: usize, zeros: usize| {
            let table = row.repeat(rows) + &damaged_row.replace("{}", &"\0".repeat(zeros));
            env.feed(&format!("import --quiet --job {job}{flags}"), table)
        };
        import("", 200, 256).exits(2).says("a block of zero bytes");
        import("", 1, 4096).exits(2).says("damaged");
        import(" --skip-bad", 200, 256).exits(0).says(WARNING);
        import("", 200, 9).exits(0).says(WARNING);
    }
}

#[test]
fn a_parquet_file_on_which_its_decoder_panics_is_called_damaged() {
    // pyarrow wrote it with no checksums, and one bit was then changed.
    let file = include_bytes!("../../inputs/flipped-bit.parquet");
    let output = TestEnv::new().feed("import", file);
    let output = output.exits(2).says("It is damaged");
    assert!(!output.err.contains("panicked"), "{}", output.err);
}
