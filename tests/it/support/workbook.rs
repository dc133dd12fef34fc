//! Workbooks with what no ordinary writer puts in them.

use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

/// Saves it with the XML of each part edited. Nothing is compressed, so a test can find its text.
pub fn save_edited(
    mut book: rust_xlsxwriter::Workbook,
    mut edit: impl FnMut(String) -> String,
) -> Vec<u8> {
    let mut parts = zip::ZipArchive::new(Cursor::new(book.save_to_buffer().unwrap())).unwrap();
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for index in 0..parts.len() {
        let part = parts.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let xml = edit(std::io::read_to_string(part).unwrap());
        zip.start_file(name, stored).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
