//! The rule for tables: each row has its code in one column, and no code stands anywhere else.

use super::cell::{resembles_a_code, suggests_codes, unwrap};
use super::column::{Layout, Row, Sample, unclear};
use super::garbled;
use super::harvest::{Harvest, check_count};
use super::read::Reading;
use super::stray::RowAtHand;
use super::tally::{OtherColumn, Tally};
use crate::engine::console::Progress;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::{commas, quoted};

/// The first rows are held back to find the column in, up to either limit.
const SAMPLE_ROWS: usize = 2000;
const SAMPLE_BYTES: usize = 8 << 20;
const COLUMNS_SHOWN: usize = 10;
const CODES_BETWEEN_REPORTS: u64 = 100_000;

/// How well a text reads as a table, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It may have been cut into rows and cells where it has none.
    NoTable,
    /// It is a table, with faults that the user must hear of.
    Faulty,
    Clean,
}

pub fn names_a_flag(error: &Error) -> bool {
    error.cause_of_type::<Obstacle>().is_some()
}

pub struct TableReader<'a> {
    pub reading: Reading<'a>,
    /// False for a file whose format says where its cells are.
    is_text: bool,
    harvest: Harvest,
    table: Table,
    is_plainly_a_table: bool,
    /// Whether a code has been spoiled, which no other way of reading would notice.
    has_damage: bool,
    look_alikes: u64,
}

#[derive(Default)]
struct Table {
    /// Its name, in a workbook.
    sheet: Option<String>,
    /// Whether it has had a rule, as those that database clients draw do.
    is_drawn: bool,
    sample: Vec<Row>,
    sample_bytes: usize,
    layout: Option<Layout>,
    tally: Tally,
}

impl Table {
    /// Puts the sheet's name, if there is one, before a message.
    fn describe(&self, message: &str) -> String {
        match &self.sheet {
            Some(sheet) => format!("sheet {}, {message}", quoted(sheet)),
            None => message.to_owned(),
        }
    }

    fn blame(&self, error: Error) -> Error {
        match &self.sheet {
            Some(sheet) => error.at(format!("sheet {}", quoted(sheet))),
            None => error,
        }
    }
}

impl<'a> TableReader<'a> {
    /// `feed` gives it the file's rows.
    pub fn read(
        reading: Reading<'a>,
        is_text: bool,
        feed: impl FnOnce(&mut Self) -> Result<()>,
    ) -> (Fit, Result<Harvest>) {
        let mut reader = Self {
            reading,
            is_text,
            harvest: Harvest::default(),
            table: Table::default(),
            is_plainly_a_table: false,
            has_damage: false,
            look_alikes: 0,
        };
        let result = feed(&mut reader).and_then(|()| reader.end_table());
        let fit = reader.fit(&result);
        let mut harvest = reader.harvest;
        harvest.warn_of_look_alikes(reader.look_alikes, "outside the column of codes");
        (fit, result.map(|()| harvest))
    }

    fn fit(&self, result: &Result<()>) -> Fit {
        let Harvest { haul, bad_rows, .. } = &self.harvest;
        let is_trusted = self.is_plainly_a_table || self.reading.source.column.is_some();
        match result {
            Err(error) if self.is_plainly_a_table && names_a_flag(error) => Fit::Faulty,
            Err(_) => Fit::NoTable,
            // A search of the text would find codes that have strayed, but none that are spoiled.
            Ok(()) if self.is_plainly_a_table && self.has_damage => Fit::Faulty,
            Ok(()) if bad_rows.with_codes > 0 => Fit::NoTable,
            Ok(()) if bad_rows.count > 0 && is_trusted => Fit::Faulty,
            Ok(()) if bad_rows.count > 0 || haul.count == 0 => Fit::NoTable,
            Ok(()) if is_trusted || self.look_alikes == 0 => Fit::Clean,
            Ok(()) => Fit::NoTable,
        }
    }

    pub fn start_sheet(&mut self, name: &str) -> Result<()> {
        self.end_table()?;
        self.table.sheet = Some(name.to_owned());
        Ok(())
    }

    pub fn warn(&mut self, warning: String) {
        self.harvest.warnings.push(warning);
    }

    pub fn row(&mut self, line: u64, cells: &[&str]) -> Result<()> {
        let has_content = |cell: &&str| cell.contains(char::is_alphanumeric) || self.is_code(cell);
        if !cells.iter().any(has_content) {
            let is_rule = |cell: &&str| cell.contains("--") || cell.contains(['─', '━', '═']);
            self.table.is_drawn |= cells.iter().any(is_rule);
            return Ok(());
        }
        let Some(layout) = self.table.layout.take() else {
            return self.hold_back(line, cells);
        };
        if layout.column.is_none() && !self.is_text {
            self.refuse_late_code(line, cells)?;
        }
        self.read_row(&layout, line, cells, self.position(&layout, cells));
        self.table.layout = Some(layout);
        check_count(self.reading.format, self.harvest.haul.count)
    }

    fn is_code(&self, cell: &str) -> bool {
        !cell.is_empty() && self.reading.format.parse(unwrap(cell)).is_ok()
    }

    /// For a table in whose first rows no column was found.
    fn refuse_late_code(&self, line: u64, cells: &[&str]) -> Result<()> {
        let is_code = |cell: &&str| self.is_code(cell) && self.reading.searcher.has_code(cell);
        let Some(number) = cells.iter().position(is_code).map(|at| at + 1) else {
            return Ok(());
        };
        let fact =
            format!("its first rows have no codes, but line {line} has one in column {number}");
        Err(self.table.blame(unclear(fact)))
    }

    fn hold_back(&mut self, line: u64, cells: &[&str]) -> Result<()> {
        let table = &mut self.table;
        let cells: Vec<String> = cells.iter().map(|cell| cell.to_string()).collect();
        table.sample_bytes +=
            size_of_val(&cells[..]) + cells.iter().map(String::len).sum::<usize>();
        table.sample.push((line, cells));
        match table.sample.len() >= SAMPLE_ROWS || table.sample_bytes >= SAMPLE_BYTES {
            true => self.settle(),
            false => Ok(()),
        }
    }

    /// Decides on the layout, and reads the rows that were held back for that.
    fn settle(&mut self) -> Result<()> {
        let rows = std::mem::take(&mut self.table.sample);
        let sample = Sample::new(self.reading.searcher, &rows, self.reading.source.column);
        self.is_plainly_a_table = sample.is_plainly_a_table();
        let layout = sample.layout().map_err(|error| self.table.blame(error))?;

        let (titles, data) = rows.split_at(layout.first_row);
        let note = match titles {
            _ if layout.column.is_none() => "passed over: its first rows have no codes".to_owned(),
            [] => String::new(),
            [(_, cells)]
                if layout.is_vouched_for || cells.iter().any(|cell| suggests_codes(cell)) =>
            {
                String::new()
            }
            [.., (line, _)] => {
                format!("took everything up to line {line} for a title and headings")
            }
        };
        if !note.is_empty() {
            self.harvest.notes.push(self.table.describe(&note));
        }
        let texts = |cells| Vec::from_iter(<[String]>::iter(cells).map(String::as_str));
        for (line, cells) in titles {
            self.read_row(&layout, *line, &texts(cells), None);
        }
        self.table.layout = Some(layout);
        data.iter()
            .try_for_each(|(line, cells)| self.row(*line, &texts(cells)))
    }

    /// Which of a row's cells should be its code. `None` for what a client prints around its table,
    /// such as a count of rows or the columns' types.
    fn position(&self, layout: &Layout, cells: &[&str]) -> Option<usize> {
        // A line that is too short ends with its code, where a sheet merely leaves out empty cells.
        let position = match self.is_text {
            true => layout.column?.min(cells.len() - 1),
            false => layout.column?,
        };
        let cell = cells.get(position).map_or("", |cell| unwrap(cell));
        let is_alone = self.is_text && cells.len() == 1 && layout.width > 1;
        let is_footer =
            || cell.contains(' ') && cells.iter().filter(|own| !own.trim().is_empty()).count() == 1;
        let is_frame = self.table.is_drawn && (self.table.tally.codes == 0 || is_footer());
        let is_caption = (is_alone || is_frame)
            && !self.is_code(cell)
            && !resembles_a_code(self.reading.format, cell);
        (!is_caption).then_some(position)
    }

    /// A title or a caption has no `position`.
    fn read_row(&mut self, layout: &Layout, line: u64, cells: &[&str], position: Option<usize>) {
        let searcher = self.reading.searcher;
        let heading = position.map_or("", |position| layout.heading_over(position));
        let cell = position.and_then(|at| cells.get(at));
        // An order may have no code, and headings may be repeated.
        let is_blank = |cell: &str| matches!(cell, "" | "NULL" | "null" | "\\N") || cell == heading;
        let cell = cell.map(|cell| unwrap(cell)).filter(|cell| !is_blank(cell));
        let code = cell.map(|cell| self.harvest.haul.add(searcher.format, cell));
        let row = RowAtHand {
            searcher,
            layout,
            cells,
            position,
            code: code.as_ref().and_then(|code| code.as_deref().ok()),
            is_text: self.is_text,
        };
        if let Some(code) = row.code {
            self.table.tally.count_code(&row, code);
            self.show_progress();
        }
        if let Some((cell, cause)) = row.garbled_cell() {
            self.has_damage = true;
            return self.bad_row(line, &format!("{} {cause}", quoted(cell)), true);
        }
        let malformed = cell.zip(code.as_ref().and_then(|code| code.as_ref().err()));
        self.has_damage |= malformed.is_some() && row.has_spoiled_code();
        let others = match row.other_hits() {
            Ok(others) => others,
            Err(fault) => return self.bad_row(line, fault, true),
        };
        for (column, hit) in &others {
            self.table.tally.count_other(searcher, line, *column, hit);
        }
        if let Some((cell, fault)) = malformed {
            let cause = garbled::explain(searcher.format, cell, fault);
            self.bad_row(line, &format!("{} {cause}", quoted(cell)), false);
        }
    }

    fn show_progress(&self) {
        let codes = self.table.tally.codes;
        if codes.is_multiple_of(CODES_BETWEEN_REPORTS) {
            let progress = Progress::Count(codes);
            self.reading.console.progress("reading", progress);
        }
    }

    fn bad_row(&mut self, line: u64, fault: &str, holds_code: bool) {
        let describe = || self.table.describe(&format!("line {line}: {fault}"));
        self.harvest.bad_rows.add(holds_code, describe);
    }

    /// Codes in other columns are left out only if the user chose the column, and are then counted.
    fn end_table(&mut self) -> Result<()> {
        if !self.table.sample.is_empty() {
            self.settle()?;
        }
        let table = std::mem::take(&mut self.table);
        let Some(layout) = &table.layout else {
            return Ok(());
        };
        if let Some(name) = layout.name() {
            let place = (table.describe(&name), table.tally.codes);
            self.harvest.places.push(place);
        }
        if table.tally.doubtful() > 0 {
            let count = commas(table.tally.doubtful());
            self.warn(table.describe(&format!("took {count} number(s) or word(s) for codes")));
        }

        let outside = table.tally.outside(self.reading.searcher, layout);
        self.look_alikes += outside.look_alikes;
        let describe = |(column, other): &(usize, &OtherColumn)| {
            let (count, number, line) = (commas(other.count), column + 1, other.first_line);
            format!("{count} code(s) in column {number}, from line {line}")
        };
        let shown = outside.rivals.iter().take(COLUMNS_SHOWN);
        let counts = Vec::from_iter(shown.map(describe)).join("; ");
        let total: u64 = outside.rivals.iter().map(|(_, other)| other.count).sum();
        if total > 0 && self.reading.source.column.is_none() {
            let own = layout.name().unwrap_or_default();
            return Err(table.blame(unclear(format!("it has codes in {own}, and also {counts}"))));
        } else if total > 0 {
            self.harvest.left_out += total;
            self.warn(table.describe(&format!("left out {} in all: {counts}", commas(total))));
        }
        Ok(())
    }
}
