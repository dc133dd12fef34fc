//! A user's file to codes, by ledger.

use super::column::{self, Layout, Row};
use super::left_out::OtherColumns;
use super::rows::{self, Event};
use super::search::{Searcher, Sightings};
use crate::engine::JobContext;
use crate::engine::model::Codes;
use crate::error::{Error, Result};
use crate::format::{Format, Space};
use crate::period::Period;
use crate::text::{commas, quoted};
use hashbrown::HashMap;
use std::collections::BTreeMap;
use std::path::Path;

/// The most that a file's codes may add up to, as they are held in memory.
const MAX_BYTES: usize = 512 << 20;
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
    /// Codes in other columns than the one that the user chose.
    pub left_out: u64,
}

/// `-` is standard input.
pub fn read(
    context: &JobContext,
    file: &Path,
    column: Option<&str>,
    skip_bad: bool,
) -> Result<Read> {
    let format = &context.job.format;
    let name = if file == Path::new("-") {
        "standard input".into()
    } else {
        file.display().to_string()
    };
    let mut reader = Reader {
        context,
        format,
        column,
        table: Table::default(),
        found: HashMap::new(),
        count: 0,
        bad_rows: 0,
        faults: Vec::new(),
        searcher: Searcher::new(format),
        rows_with_codes: 0,
        left_out: Sightings::default(),
        objection: None,
        notices: Vec::new(),
    };
    let is_code = |cell: &str| format.parse(column::unwrap(cell)).is_ok();
    let result = rows::read(file, &is_code, &mut |event| match event {
        Event::Sheet(sheet) => reader
            .end_table()
            .map(|()| reader.table.sheet = format!("sheet {}, ", quoted(sheet))),
        Event::Row(line, cells) => reader.row(line, cells),
    });
    result
        .and_then(|()| reader.end_table())
        .map_err(|error| error.at(&name))?;

    let Reader {
        found,
        bad_rows,
        mut faults,
        rows_with_codes,
        left_out,
        objection,
        notices,
        ..
    } = reader;
    if let Some(objection) = objection {
        return Err(objection.at(&name));
    }
    if bad_rows > faults.len() as u64 {
        faults.push(format!(
            "and {} more",
            commas(bad_rows - faults.len() as u64)
        ));
    }
    let with_faults = |fact: String| faults.iter().fold(Error::input(fact), Error::hint);
    if rows_with_codes > 0 {
        let (bad_rows, rows_with_codes) = (commas(bad_rows), commas(rows_with_codes));
        return Err(with_faults(format!("{name} has {bad_rows} bad row(s), so nothing was imported"))
            .hint(format!("{rows_with_codes} of them hold codes, so they can't be skipped. Correct them, or put each code on a line of its own.")));
    } else if found.is_empty() {
        return Err(with_faults(format!(
            "{name} has no {} codes, so nothing was imported",
            format.name()
        ))
        .hint("Check --job, and name the column with --column."));
    } else if bad_rows > 0 && !skip_bad {
        return Err(with_faults(format!(
            "{name} has {} bad row(s), so nothing was imported",
            commas(bad_rows)
        ))
        .hint("Correct them, or leave them out with `pool import --skip-bad`."));
    } else if bad_rows > 0 {
        context.console.warn(
            &with_faults(format!("skipped {} bad row(s) of {name}", commas(bad_rows))).to_string(),
        );
    }
    for notice in notices {
        context.console.insist(&format!("{name}: {notice}"));
    }
    if left_out.look_alikes > 0 {
        context.console.insist(&format!(
            "{name}: left out {} number(s) or word(s) outside the column of codes that could be codes",
            commas(left_out.look_alikes)
        ));
    }
    Ok(Read {
        left_out: left_out.codes,
        ledgers: found
            .into_values()
            .map(|found| (found.space.ledger.clone(), found))
            .collect(),
        bad_rows,
    })
}

struct Reader<'a> {
    context: &'a JobContext,
    format: &'a Format,
    column: Option<&'a str>,
    table: Table,
    /// By their date characters.
    found: HashMap<Vec<u8>, Found>,
    count: usize,
    bad_rows: u64,
    faults: Vec<String>,
    searcher: Searcher<'a>,
    /// The bad rows that hold a code, and so may not be skipped.
    rows_with_codes: u64,
    left_out: Sightings,
    /// Why the first table with codes in other columns can't be imported.
    objection: Option<Error>,
    /// What the user must be told of codes that were left out.
    notices: Vec<String>,
}

#[derive(Default)]
struct Table {
    sheet: String,
    /// The first rows, until the layout is known.
    sample: Vec<Row>,
    layout: Option<Layout>,
    other_columns: OtherColumns,
}

impl Reader<'_> {
    fn row(&mut self, line: u64, cells: &[&str]) -> Result<()> {
        if column::is_decoration(cells) {
            self.pass_over(line, cells);
            return Ok(());
        }
        let Some(layout) = self.table.layout.take() else {
            self.table
                .sample
                .push((line, cells.iter().map(|cell| cell.to_string()).collect()));
            return if self.table.sample.len() < SAMPLE_ROWS {
                Ok(())
            } else {
                self.settle()
            };
        };
        match layout.column {
            Some(_) => self.data_row(&layout, line, cells),
            None => self.pass_over(line, cells),
        }
        self.table.layout = Some(layout);
        if self.count * self.format.lengths().1 > MAX_BYTES {
            return Err(Error::input("it has over 512 MiB of codes")
                .hint("Split it, and import the parts one by one."));
        }
        Ok(())
    }

    /// A title, a heading, a rule, or a row of a table that seemed to have no codes.
    fn pass_over(&mut self, line: u64, cells: &[&str]) {
        let mut sightings = Sightings::default();
        cells
            .iter()
            .for_each(|cell| sightings += self.searcher.search(cell));
        self.left_out.look_alikes += sightings.look_alikes;
        if sightings.codes > 0 {
            self.bad_row(
                line,
                "it holds a code, but is not in a column of codes",
                true,
            );
        }
    }

    fn data_row(&mut self, layout: &Layout, line: u64, cells: &[&str]) {
        let mut fault = layout.cell(cells).and_then(|cell| self.add(cell).err());
        let mut holds_code = false;
        for (position, cell) in cells.iter().enumerate() {
            let is_code_cell = layout.position(cells) == Some(position);
            if is_code_cell && fault.is_none() {
                continue;
            }
            let sightings = self.searcher.search(cell);
            let later_lines = cell.split_once('\n').map_or("", |(_, rest)| rest);
            if sightings.codes > 0 && self.searcher.search(later_lines).codes > 0 {
                fault = Some(
                    "a quote is not closed, so the lines after it were read as part of one cell"
                        .into(),
                );
                holds_code = true;
                break;
            } else if is_code_cell {
                holds_code |= sightings != Sightings::default();
            } else if sightings.codes > 0 && layout.is_shifted(cells, position) {
                let more_or_fewer = if Some(position) > layout.column {
                    "more"
                } else {
                    "fewer"
                };
                fault = Some(format!(
                    "it has {more_or_fewer} cells than other rows, and a code outside the column"
                ));
                holds_code = true;
                break;
            } else {
                self.table.other_columns.add(position, line, sightings);
            }
        }
        if let Some(fault) = fault {
            self.bad_row(line, &fault, holds_code);
        }
    }

    fn bad_row(&mut self, line: u64, fault: &str, holds_code: bool) {
        self.bad_rows += 1;
        self.rows_with_codes += u64::from(holds_code);
        // The first row that can't be skipped is always shown.
        if self.faults.len() < FAULTS_SHOWN || (holds_code && self.rows_with_codes == 1) {
            self.faults
                .push(format!("{}line {line}: {fault}", self.table.sheet));
        }
    }

    fn add(&mut self, cell: &str) -> Result<(), String> {
        // Most rows are of a space that an earlier row has led to.
        let known = self.format.canonicalize(cell).ok().and_then(|code| {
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
                Found {
                    space,
                    period: code.period(),
                    codes: Codes::of_one(bytes),
                },
            );
        }
        self.count += 1;
        if self.count.is_multiple_of(100_000) {
            self.context.console.progress(
                "reading",
                crate::engine::console::Progress::Count(self.count as u64),
            );
        }
        Ok(())
    }

    /// Decides on the layout, and reads the rows that were held back for that.
    fn settle(&mut self) -> Result<()> {
        let sample = std::mem::take(&mut self.table.sample);
        let layout =
            column::find(self.format, &sample, self.column).map_err(|error| {
                match self.table.sheet.is_empty() {
                    true => error,
                    false => error.at(self.table.sheet.trim_end_matches(", ")),
                }
            })?;
        if layout.column.is_none() && !self.table.sheet.is_empty() {
            self.context.console.warn(&format!(
                "{}passed over: its first rows have no codes",
                self.table.sheet
            ));
        } else if let Some((line, _)) = sample[..layout.first_row]
            .last()
            .filter(|_| layout.first_row > 1 || !layout.has_heading())
        {
            self.context.console.note(&format!(
                "{}took everything up to line {line} for a title and headings",
                self.table.sheet
            ));
        }
        let first = layout.first_row;
        self.table.layout = Some(layout);
        for (line, cells) in &sample[..first] {
            self.pass_over(*line, &cells.iter().map(String::as_str).collect::<Vec<_>>());
        }
        sample[first..].iter().try_for_each(|(line, cells)| {
            self.row(*line, &cells.iter().map(String::as_str).collect::<Vec<_>>())
        })
    }

    fn end_table(&mut self) -> Result<()> {
        if !self.table.sample.is_empty() {
            self.settle()?;
        }
        let Table {
            sheet,
            layout,
            other_columns,
            ..
        } = std::mem::take(&mut self.table);
        let has_heading = |column| {
            layout
                .as_ref()
                .is_some_and(|layout| layout.has_heading_over(column))
        };
        self.left_out += other_columns.total();
        match other_columns.judge(self.column.is_some(), has_heading) {
            Ok(notice) => self
                .notices
                .extend(notice.map(|notice| format!("{sheet}{notice}"))),
            Err(error) if sheet.is_empty() => _ = self.objection.get_or_insert(error),
            Err(error) => {
                _ = self
                    .objection
                    .get_or_insert(error.at(sheet.trim_end_matches(", ")))
            }
        }
        Ok(())
    }
}
