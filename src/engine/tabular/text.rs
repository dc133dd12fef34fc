//! Text as people save it: any usual encoding, line ending and delimiter.

use super::rows::{Event, Visit, unreadable};
use crate::error::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::cell::Cell;
use std::io::{self, BufRead, Cursor, Read};

const SAMPLE_BYTES: u64 = 256 << 10;
const LONGEST_ROW: usize = 1 << 20;
const DELIMITERS: [u8; 4] = *b",\t;|";

fn sample(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut sample = Vec::new();
    input
        .take(SAMPLE_BYTES)
        .read_to_end(&mut sample)
        .map_err(unreadable)?;
    Ok(sample)
}

/// A byte order mark, if there is one, beats this guess.
fn guess_encoding(sample: &[u8]) -> &'static Encoding {
    let zeros = |first| {
        sample
            .iter()
            .skip(first)
            .step_by(2)
            .filter(|&&byte| byte == 0)
            .count()
    };
    match str::from_utf8(sample) {
        _ if zeros(1) > sample.len() / 8 => UTF_16LE,
        _ if zeros(0) > sample.len() / 8 => UTF_16BE,
        Err(fault) if fault.error_len().is_some() => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(sample, false);
            // A few words of heading are little to go on, and most such files are GBK.
            detector.guess(Some(b"cn"), Utf8Detection::Allow)
        }
        _ => UTF_8,
    }
}

/// UTF-8 with `\n` after every line. It fails if `pending`, which the caller resets at each row,
/// grows beyond the longest row.
struct Tidy<'a, R> {
    decoded: R,
    after_return: bool,
    pending: &'a Cell<usize>,
}

fn tidy<'a>(mut input: impl Read + 'a, pending: &'a Cell<usize>) -> Result<impl Read + 'a> {
    let sample = sample(&mut input)?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(guess_encoding(&sample)))
        .bom_override(true)
        .strip_bom(true);
    Ok(Tidy {
        decoded: decoder
            .build(Cursor::new(sample).chain(input))
            .chain(&b"\n"[..]),
        after_return: false,
        pending,
    })
}

impl<R: Read> Read for Tidy<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.decoded.read(buffer)?, 0);
            self.pending.set(self.pending.get() + read);
            if self.pending.get() > LONGEST_ROW {
                return Err(io::Error::other(
                    "a row is over 1 MiB long, or a quote is never closed",
                ));
            }
            for at in 0..read {
                let byte = buffer[at];
                if !(std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}

/// The lines that are not blank, refusing more than `most`.
pub fn lines(input: impl Read, most: usize) -> Result<Vec<String>> {
    let (pending, mut lines) = (Cell::new(0), Vec::new());
    for line in io::BufReader::new(tidy(input, &pending)?).lines() {
        let line = line.map_err(unreadable)?;
        if !line.trim().is_empty() {
            pending.set(0);
            lines.push(line);
        }
        if lines.len() > most {
            return Err(Error::input(format!("it has more than {most} lines")).hint("Split it."));
        }
    }
    Ok(lines)
}

fn csv_reader<R: Read>(input: R, delimiter: u8) -> csv::Reader<R> {
    // The `mysql` client's tables have no quoting.
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .quoting(delimiter != b'|')
        .from_reader(input)
}

pub fn read(input: impl Read, is_code: &dyn Fn(&str) -> bool, visit: Visit<'_>) -> Result<()> {
    let pending = Cell::new(0);
    let mut input = tidy(input, &pending)?;
    let sample = sample(&mut input)?;
    // The delimiter that shows the most codes, or failing that the most cells.
    let score = |delimiter: &u8| {
        let rows = csv_reader(&sample[..], *delimiter)
            .into_records()
            .take(500)
            .flatten();
        rows.fold((0, 0), |(codes, cells), row| {
            (
                codes + row.iter().filter(|cell| is_code(cell)).count(),
                cells + row.len(),
            )
        })
    };
    let delimiter = DELIMITERS
        .into_iter()
        .rev()
        .max_by_key(score)
        .unwrap_or(b',');

    let mut reader = csv_reader(Cursor::new(&sample).chain(input), delimiter);
    let (mut row, mut last_line) = (csv::StringRecord::new(), 0);
    while reader
        .read_record(&mut row)
        .map_err(|cause| unreadable(cause).at(format!("after line {last_line}")))?
    {
        pending.set(0);
        // Counted back from the row's end, as its own position includes blank lines before it.
        let breaks = row.as_slice().matches('\n').count() as u64;
        let earliest = std::mem::replace(&mut last_line, reader.position().line() - 1) + 1;
        visit(Event::Row(
            earliest.max(last_line - breaks),
            &row.iter().collect::<Vec<_>>(),
        ))?;
    }
    Ok(())
}
