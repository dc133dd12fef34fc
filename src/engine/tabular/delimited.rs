//! The rows of a text whose cells have commas, tabs, semicolons or bars between them.

use super::cell::unwrap;
use super::input::unreadable;
use super::table::TableReader;
use super::text::{sample, tidy};
use crate::error::Result;
use std::cell::Cell;
use std::io::{BufRead, BufReader, Cursor, Read};

const DELIMITERS: [u8; 4] = *b",\t;|";
/// What database clients draw between columns.
const BARS: [char; 5] = ['|', '│', '┃', '║', '┆'];
const ROWS_SCORED: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    AsInCsv,
    /// A quote is mere text, and a backslash keeps a tab or a line break in its cell, as in MySQL.
    None,
}

type Visit<'a> = &'a mut dyn FnMut(u64, &[&str]) -> Result<()>;

pub fn read(input: impl Read, quoting: Quoting, table: &mut TableReader<'_>) -> Result<()> {
    let pending = Cell::new(0);
    let mut input = tidy(input, &pending)?;
    let sample = sample(&mut input)?;
    // The delimiter that shows the most codes, or failing that the most cells.
    let score = |delimiter: &u8| {
        let (mut rows, mut codes, mut cuts) = (0, 0, 0);
        let is_code = |cell: &&&str| table.reading.format.parse(unwrap(cell)).is_ok();
        let mut count = |_, row: &[&str]| {
            rows += 1;
            if rows <= ROWS_SCORED {
                codes += row.iter().filter(is_code).count();
                // The semicolon after `&#45` is part of an escape.
                let before_delimiters = row.iter().rev().skip(1);
                cuts += before_delimiters.filter(|cell| !cell.contains('&')).count();
            }
            Ok(())
        };
        // The sample may end within a character.
        split(&sample[..], *delimiter, quoting, &mut count).ok();
        (codes, cuts)
    };
    let delimiter = DELIMITERS
        .into_iter()
        .rev()
        .max_by_key(score)
        .unwrap_or(b',');
    split(
        Cursor::new(&sample).chain(input),
        delimiter,
        quoting,
        &mut |line, cells| {
            pending.set(0);
            table.row(line, cells)
        },
    )
}

fn split(input: impl Read, delimiter: u8, quoting: Quoting, visit: Visit<'_>) -> Result<()> {
    match quoting == Quoting::AsInCsv && delimiter != b'|' {
        true => split_quoted(input, delimiter, visit),
        false => split_unquoted(input, char::from(delimiter), visit),
    }
}

fn split_quoted(input: impl Read, delimiter: u8, visit: Visit<'_>) -> Result<()> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter);
    let mut reader = builder.from_reader(input);
    let (mut row, mut last_line) = (csv::StringRecord::new(), 0);
    while reader
        .read_record(&mut row)
        .map_err(|cause| unreadable(cause).at(format!("after line {last_line}")))?
    {
        // Counted back from the row's end, as its own position includes blank lines before it.
        let breaks = row.as_slice().matches('\n').count() as u64;
        let earliest = std::mem::replace(&mut last_line, reader.position().line() - 1) + 1;
        visit(
            earliest.max(last_line.saturating_sub(breaks)),
            &row.iter().collect::<Vec<_>>(),
        )?;
    }
    Ok(())
}

fn split_unquoted(input: impl Read, delimiter: char, visit: Visit<'_>) -> Result<()> {
    let is_delimiter = |c: char| c == delimiter || (delimiter == '|' && BARS.contains(&c));
    let (mut row, mut last_line) = (String::new(), 0);
    for (line, text) in (1..).zip(BufReader::new(input).lines()) {
        last_line = line;
        let mut text = text.map_err(|cause| unreadable(cause).at(format!("line {line}")))?;
        if delimiter == '\t' && text.contains('\\') {
            text = text.replace("\\\\", " ").replace("\\\t", " ");
            if let Some(start) = text.strip_suffix('\\') {
                row.extend([start, " "]);
                continue;
            }
        }
        row += &text;
        visit(line, &row.split(is_delimiter).collect::<Vec<_>>())?;
        row.clear();
    }
    // The last line may have ended with a backslash.
    visit(last_line, &row.split(is_delimiter).collect::<Vec<_>>())
}
