//! Checking the zip file that holds a workbook, for what a reader of its cells would not notice.

use crate::engine::tabular::input::{damaged, unreadable};
use crate::engine::tabular::reading::Reading;
use crate::engine::tabular::search::Grade;
use crate::error::{Error, Result};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use zip::ZipArchive;

/// A workbook keeps the text of all its sheets in one list, which is held in memory.
const MAX_SHARED_STRINGS: u64 = 256 << 20;
const SHARED_STRINGS: &[u8] = b"sharedstrings.xml";
const END_OF_ZIP: &str = "PK\x05\x06";
/// The bytes that follow that mark in every zip file.
const END_FIELDS: usize = 18;
/// Far more than the directory at the end of any workbook takes.
const LONGEST_END: u64 = 16 << 20;

pub fn not_a_workbook(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    unreadable(cause)
        .hint("It is a zip file, but no well-formed .xlsx workbook.")
        .hint("Open it in a spreadsheet and save it as .xlsx or CSV, or else unzip it.")
}

pub fn check(reading: Reading<'_>, file: &File) -> Result<()> {
    let mut zip = ZipArchive::new(BufReader::new(file)).map_err(not_a_workbook)?;
    check_shared_strings(&mut zip)?;
    check_checksums(&mut zip)?;
    check_ends(reading, zip)
}

/// Readers see nothing before a zip file or after it, where `cat` puts other files.
fn check_ends(reading: Reading<'_>, zip: ZipArchive<impl Read + Seek>) -> Result<()> {
    let (offset, directory) = (zip.offset(), zip.central_directory_start());
    let (mut file, mut end) = (zip.into_inner(), Vec::new());
    file.seek(SeekFrom::Start(directory)).map_err(unreadable)?;
    file.take(LONGEST_END)
        .read_to_end(&mut end)
        .map_err(unreadable)?;
    let end = String::from_utf8_lossy(&end);
    let (_, after) = end.split_once(END_OF_ZIP).unwrap_or_default();
    let hits_after = reading.searcher.hits(after);
    if offset > 0 || hits_after.iter().any(|hit| hit.grade == Grade::Sure) {
        let error = unreadable("it is a workbook joined to another file");
        return Err(error.hint("Name the parts, or their folder."));
    }
    // Web servers are apt to add a line break or a page of HTML.
    if after.trim_end().chars().count() > END_FIELDS {
        reading.warn("left out what follows the workbook, which may be another file".into());
    }
    Ok(())
}

/// It unpacks them, as the size that a zip file states may be wrong.
fn check_shared_strings(zip: &mut ZipArchive<impl Read + Seek>) -> Result<()> {
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(not_a_workbook)?;
        if !entry
            .name_raw()
            .to_ascii_lowercase()
            .ends_with(SHARED_STRINGS)
        {
            continue;
        }
        let is_too_large = entry.size() > MAX_SHARED_STRINGS || {
            let unpacked = io::copy(&mut entry.take(MAX_SHARED_STRINGS + 1), &mut io::sink());
            unpacked.map_err(not_a_workbook)? > MAX_SHARED_STRINGS
        };
        if is_too_large {
            return Err(
                Error::input("the workbook has over 256 MiB of shared strings")
                    .hint("Save the sheet of codes as CSV."),
            );
        }
    }
    Ok(())
}

/// A part's checksum is compared at its end, and a reader of XML stops short of that.
fn check_checksums(zip: &mut ZipArchive<impl Read + Seek>) -> Result<()> {
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).map_err(not_a_workbook)?;
        let name = entry.name_raw().to_ascii_lowercase();
        let is_xml = name.ends_with(b".xml") || name.ends_with(b".rels");
        // `check_shared_strings` has read those to their end.
        if is_xml && !name.ends_with(SHARED_STRINGS) {
            io::copy(&mut entry, &mut io::sink()).map_err(damaged)?;
        }
    }
    Ok(())
}
