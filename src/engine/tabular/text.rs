//! Text as people save it: any usual encoding and line ending.

use super::input::unreadable;
use crate::error::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::cell::Cell;
use std::io::{self, BufRead, Cursor, Read};

const SAMPLE_BYTES: u64 = 256 << 10;
const LONGEST_ROW: usize = 1 << 20;

pub fn sample(input: &mut impl Read) -> Result<Vec<u8>> {
    let mut sample = Vec::new();
    input
        .take(SAMPLE_BYTES)
        .read_to_end(&mut sample)
        .map_err(unreadable)?;
    Ok(sample)
}

pub fn guess_encoding(sample: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(sample) {
        return encoding;
    }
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

pub fn decode(mut input: impl Read) -> Result<impl Read> {
    let sample = sample(&mut input)?;
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(Some(guess_encoding(&sample)))
        .strip_bom(true)
        .build(Cursor::new(sample).chain(input)))
}

/// UTF-8 with `\n` after every line. It fails if `pending`, which the caller resets at each row,
/// grows beyond the longest row.
struct Tidy<'a, R> {
    decoded: R,
    after_return: bool,
    pending: &'a Cell<usize>,
}

pub fn tidy<'a>(input: impl Read + 'a, pending: &'a Cell<usize>) -> Result<impl Read + 'a> {
    Ok(Tidy {
        decoded: decode(input)?.chain(&b"\n"[..]),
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

/// A part of a text, of bounded length, that is cut where it splits neither a code nor a code's key.
pub struct Piece<'a> {
    pub bytes: &'a [u8],
    pub first_line: u64,
    pub is_last: bool,
}

pub fn for_each_piece(
    mut input: impl Read,
    mut visit: impl FnMut(Piece<'_>) -> Result<()>,
) -> Result<()> {
    let (mut text, mut first_line) = (Vec::new(), 1);
    loop {
        let wanted = LONGEST_ROW - text.len();
        let read = (&mut input).take(wanted as u64).read_to_end(&mut text);
        let is_last = read.map_err(unreadable)? < wanted;
        let length = if is_last { text.len() } else { cut(&text)? };
        visit(Piece {
            bytes: &text[..length],
            first_line,
            is_last,
        })?;
        if is_last {
            return Ok(());
        }
        first_line += text.drain(..length).filter(|&byte| byte == b'\n').count() as u64;
    }
}

/// The length of a text up to its last line, or failing that its last cell or word.
fn cut(text: &[u8]) -> Result<usize> {
    let last_of = |ends: &&[u8]| text.iter().rposition(|byte| ends.contains(byte));
    // A semicolon may end an escape in a code, and a space may part its groups.
    let end = [&b"\n\r"[..], b",\t<", b";", b" "].iter().find_map(last_of);
    let length = end.map(|end| end + 1);
    length.ok_or_else(|| unreadable("a word in it is over 1 MiB long"))
}
