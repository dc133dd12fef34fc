//! A user's file to codes, by ledger.

use super::column::{self, Layout, Row};
use super::rows::{self, Event};
use crate::commands::Site;
use crate::error::{Error, Result};
use crate::format::{Codes, Format, Space};
use crate::period::Period;
use crate::text::{commas, quoted};
use hashbrown::HashMap;
use std::collections::BTreeMap;
use std::path::Path;

/// The most that a file's codes may add up to, as they are held in memory.
const MOST_BYTES: usize = 512 << 20;
/// Rows looked at to find the column of codes.
const SAMPLE_ROWS: usize = 2000;
const FAULTS_SHOWN: usize = 20;

pub struct Found {
    pub space: Space,
    pub period: Option<Period>,
    pub codes: Codes,
}

pub struct Read {
    pub ledgers: BTreeMap<String, Found>,
    pub bad_rows: u64,
}

/// `-` is standard input.
pub fn read(site: &Site, file: &Path, column: Option<&str>, skip_bad: bool) -> Result<Read> {
    let format = &site.job.format;
    let name = if file == Path::new("-") { "standard input".into() } else { file.display().to_string() };
    let mut reader = Reader {
        site,
        format,
        column,
        table: Table::default(),
        found: HashMap::new(),
        count: 0,
        bad_rows: 0,
        faults: Vec::new(),
    };
    let is_code = |cell: &str| format.parse(column::unwrap(cell)).is_ok();
    let result = rows::read(file, &is_code, &mut |event| match event {
        Event::Sheet(sheet) => {
            reader.end_table().map(|()| reader.table.sheet = format!("sheet {}, ", quoted(sheet)))
        }
        Event::Row(line, cells) => reader.row(line, cells),
    });
    result.and_then(|()| reader.end_table()).map_err(|error| error.at(&name))?;

    let Reader { found, bad_rows, mut faults, .. } = reader;
    if bad_rows > faults.len() as u64 {
        faults.push(format!("and {} more", commas(bad_rows - faults.len() as u64)));
    }
    let with_faults = |fact: String| faults.iter().fold(Error::input(fact), Error::hint);
    if found.is_empty() {
        return Err(with_faults(format!("{name} has no {} codes, so nothing was imported", format.name()))
            .hint("Check --job, and name the column with --column."));
    } else if bad_rows > 0 && !skip_bad {
        return Err(with_faults(format!(
            "{name} has {} bad row(s), so nothing was imported",
            commas(bad_rows)
        ))
        .hint("Correct them, or leave them out with `pool import --skip-bad`."));
    } else if bad_rows > 0 {
        site.console
            .warn(&with_faults(format!("skipped {} bad row(s) of {name}", commas(bad_rows))).to_string());
    }
    Ok(Read {
        ledgers: found.into_values().map(|found| (found.space.ledger.clone(), found)).collect(),
        bad_rows,
    })
}

struct Reader<'a> {
    site: &'a Site,
    format: &'a Format,
    column: Option<&'a str>,
    table: Table,
    /// By their date characters.
    found: HashMap<Vec<u8>, Found>,
    count: usize,
    bad_rows: u64,
    faults: Vec<String>,
}

#[derive(Default)]
struct Table {
    sheet: String,
    /// The first rows, until the layout is known.
    sample: Vec<Row>,
    layout: Option<Layout>,
}

impl Reader<'_> {
    fn row(&mut self, line: u64, cells: &[&str]) -> Result<()> {
        if column::is_decoration(cells) {
            return Ok(());
        }
        let Some(layout) = &self.table.layout else {
            self.table.sample.push((line, cells.iter().map(|cell| cell.to_string()).collect()));
            return if self.table.sample.len() < SAMPLE_ROWS { Ok(()) } else { self.settle() };
        };
        let result = match layout.cell(cells) {
            _ if layout.misplaces_a_code(self.format, cells) => {
                Err("it has more cells than other rows, and a code outside the column".into())
            }
            Some(cell) => self.add(cell),
            None => Ok(()),
        };
        // An unclosed quote in any column swallows the rows after it.
        let result =
            result.and_then(|()| match cells.iter().any(|cell| column::hides_rows(self.format, cell)) {
                true => {
                    Err("a quote is not closed, so the lines after it were read as part of one cell".into())
                }
                false => Ok(()),
            });
        if let Err(fault) = result {
            self.bad_rows += 1;
            if self.faults.len() < FAULTS_SHOWN {
                self.faults.push(format!("{}line {line}: {fault}", self.table.sheet));
            }
        }
        if self.count * self.format.lengths().1 > MOST_BYTES {
            return Err(Error::input("it has over 512 MiB of codes")
                .hint("Split it, and import the parts one by one."));
        }
        Ok(())
    }

    fn add(&mut self, cell: &str) -> Result<(), String> {
        // Most rows are of a space that an earlier row has led to.
        let known = self.format.arrange(cell).ok().and_then(|code| {
            let found = self.found.get_mut(&self.format.date_chars(&code))?;
            found.space.index(&code).map(|_| found.codes.push(&code))
        });
        if known.is_none() {
            let (code, space) = self.format.parse(cell).map_err(|fault| match column::is_mangled_number(self.format, cell) {
                true => format!("{} looks like a code that a spreadsheet turned into a number: export the column as text", quoted(cell)),
                false => format!("{} is not a code: {fault}", quoted(cell)),
            })?;
            let bytes = code.as_str().as_bytes();
            self.found.insert(
                self.format.date_chars(bytes),
                Found { space, period: code.period(), codes: Codes::of_one(bytes) },
            );
        }
        self.count += 1;
        if self.count.is_multiple_of(100_000) {
            self.site.console.progress("reading", self.count as u64, 0);
        }
        Ok(())
    }

    /// Decides on the layout, and reads the rows that were held back for that.
    fn settle(&mut self) -> Result<()> {
        let sample = std::mem::take(&mut self.table.sample);
        let layout = column::find(self.format, &sample, self.column).map_err(|error| {
            match self.table.sheet.is_empty() {
                true => error,
                false => error.at(self.table.sheet.trim_end_matches(", ")),
            }
        })?;
        if layout.column.is_none() && !self.table.sheet.is_empty() {
            self.site.console.warn(&format!("{}passed over: its first rows have no codes", self.table.sheet));
        } else if let Some((line, _)) =
            sample[..layout.first_row].last().filter(|_| layout.first_row > 1 || !layout.has_heading())
        {
            self.site.console.note(&format!(
                "{}took everything up to line {line} for a title and headings",
                self.table.sheet
            ));
        }
        let first = layout.first_row;
        self.table.layout = Some(layout);
        sample[first..].iter().try_for_each(|(line, cells)| {
            self.row(*line, &cells.iter().map(String::as_str).collect::<Vec<_>>())
        })
    }

    fn end_table(&mut self) -> Result<()> {
        if !self.table.sample.is_empty() {
            self.settle()?;
        }
        self.table = Table::default();
        Ok(())
    }
}
