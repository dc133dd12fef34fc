//! Files whose damage or odd build would hide a code from a reader that trusts them.

use crate::support::*;
use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

/// Each sheet has a heading, and then these rows of XML. Nothing in it is compressed.
fn workbook(sheets: &[String], edit: fn(String) -> String) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    for _ in sheets {
        book.add_worksheet().write(0, 0, "code").unwrap();
    }
    let mut parts = zip::ZipArchive::new(Cursor::new(book.save_to_buffer().unwrap())).unwrap();
    let (mut zip, mut sheets) = (zip::ZipWriter::new(Cursor::new(Vec::new())), sheets.iter());
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..parts.len() {
        let part = parts.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let mut xml = edit(std::io::read_to_string(part).unwrap());
        if let Some(end) = xml.find("</sheetData>") {
            xml.insert_str(end, sheets.next().unwrap());
        }
        zip.start_file(name, stored).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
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
    // A code becomes another, and the second sheet becomes the first.
    for (text, last) in [("K81C28XP", b'R'), ("Target=\"worksheets/sheet2", b'1')] {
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
