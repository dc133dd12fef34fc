//! The rows of a text whose cells have commas, tabs, semicolons or bars between them.

use super::input::unreadable;
use super::text::{LONGEST_LINE, for_each_line};
use crate::error::Result;
use std::io::Read;

/// What database clients draw between columns.
const BARS: [char; 5] = ['|', '│', '┃', '║', '┆'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    AsInCsv,
    /// A quote is mere text, and a backslash keeps a tab or a line break in its cell, as in MySQL.
    None,
}

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: char,
    pub quoting: Quoting,
}

type Visit<'a> = &'a mut dyn FnMut(u64, &[&str]) -> Result<()>;

impl Dialect {
    pub fn split(self, text: impl Read, visit: Visit<'_>) -> Result<()> {
        match self.quoting == Quoting::AsInCsv && self.delimiter != '|' {
            true => self.split_quoted(text, visit),
            false => self.split_unquoted(text, visit),
        }
    }

    fn split_quoted(self, text: impl Read, visit: Visit<'_>) -> Result<()> {
        let mut builder = csv::ReaderBuilder::new();
        builder
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter as u8);
        let mut reader = builder.from_reader(text.chain(&b"\n"[..]).take(LONGEST_LINE as u64));
        let (mut row, mut last_line) = (csv::StringRecord::new(), 0);
        while reader.read_record(&mut row).map_err(unreadable)? && reader.get_ref().limit() > 0 {
            reader.get_mut().set_limit(LONGEST_LINE as u64);
            // Counted back from the row's end, as its own position includes blank lines before it.
            let breaks = row.as_slice().matches('\n').count() as u64;
            let earliest = std::mem::replace(&mut last_line, reader.position().line() - 1) + 1;
            let line = earliest.max(last_line.saturating_sub(breaks));
            visit(line, &Vec::from_iter(&row))?;
        }
        match reader.get_ref().limit() {
            0 => Err(unreadable(
                "a row is over 1 MiB long, or a quote is never closed",
            )),
            _ => Ok(()),
        }
    }

    fn split_unquoted(self, text: impl Read, visit: Visit<'_>) -> Result<()> {
        let is_delimiter = |c| c == self.delimiter || (self.delimiter == '|' && BARS.contains(&c));
        let mut row = String::new();
        // An empty line at the end closes a last row that ends with a backslash.
        for_each_line(text.chain(&b"\n"[..]), |line, bytes| {
            let text = String::from_utf8_lossy(bytes);
            match self.delimiter {
                '\t' => row += &text.replace("\\\\", " ").replace("\\\t", " "),
                _ => row += &text,
            }
            if self.delimiter == '\t' && row.ends_with('\\') && row.len() < LONGEST_LINE {
                row.replace_range(row.len() - 1.., " ");
                return Ok(());
            }
            visit(
                line,
                &Vec::from_iter(std::mem::take(&mut row).split(is_delimiter)),
            )
        })
    }
}
