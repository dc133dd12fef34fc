//! Text as people save it: any usual encoding and line ending.

use super::input::unreadable;
use crate::error::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

const SAMPLE_BYTES: u64 = 256 << 10;
pub const LONGEST_LINE: usize = 1 << 20;
/// For text that is held whole.
const LONGEST_TEXT: u64 = 256 << 20;

pub fn sample(input: impl Read) -> Result<Vec<u8>> {
    let mut sample = Vec::new();
    let read = input.take(SAMPLE_BYTES).read_to_end(&mut sample);
    read.map(|_| sample).map_err(unreadable)
}

pub fn guess_encoding(sample: &[u8]) -> &'static Encoding {
    let has_zeros_from = |first| {
        let every_second = sample.iter().skip(first).step_by(2);
        every_second.filter(|&&byte| byte == 0).count() > sample.len() / 8
    };
    match Encoding::for_bom(sample) {
        Some((encoding, _)) => encoding,
        None if has_zeros_from(1) => UTF_16LE,
        None if has_zeros_from(0) => UTF_16BE,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(sample, false);
            // A few words of heading are little to go on, and most such files are GBK.
            detector.guess(Some(b"cn"), Utf8Detection::Allow)
        }
    }
}

/// Gives UTF-8, with `\n` for every kind of line break.
pub fn decode(input: impl Read, encoding: &'static Encoding) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoded = decoder
        .encoding(Some(encoding))
        .strip_bom(true)
        .build(input);
    Newlines {
        input: decoded,
        after_return: false,
    }
}

struct Newlines<R> {
    input: R,
    after_return: bool,
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.input.read(buffer)?, 0);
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

/// Gives each line with its number. A very long one comes in parts, which split no code.
pub fn for_each_line(
    input: impl Read,
    mut visit: impl FnMut(u64, &[u8]) -> Result<()>,
) -> Result<()> {
    let (mut input, mut line, mut number) = (BufReader::new(input), Vec::new(), 1);
    loop {
        let mut bounded = input.by_ref().take((LONGEST_LINE - line.len()) as u64);
        bounded.read_until(b'\n', &mut line).map_err(unreadable)?;
        if let Some(whole) = line.strip_suffix(b"\n") {
            visit(number, whole)?;
            line.clear();
            number += 1;
        } else if line.len() < LONGEST_LINE {
            return visit(number, &line);
        } else {
            let length = up_to_last_word(&line)?;
            visit(number, &line[..length])?;
            line.drain(..length);
        }
    }
}

fn up_to_last_word(text: &[u8]) -> Result<usize> {
    let last_of = |ends: &&[u8]| text.iter().rposition(|byte| ends.contains(byte));
    // A semicolon may end an escape in a code, and a space may part its groups.
    let end = [&b"\r,\t<"[..], b";", b" "].iter().find_map(last_of);
    let length = end.map(|end| end + 1);
    length.ok_or_else(|| unreadable("a word in it is over 1 MiB long"))
}

/// The lines that are not blank, refusing more than `most`.
pub fn lines(mut input: impl Read, most: usize) -> Result<Vec<String>> {
    let sample = sample(&mut input)?;
    let encoding = guess_encoding(&sample);
    let mut text = decode(Cursor::new(sample).chain(input), encoding).take(LONGEST_TEXT);
    let mut lines = Vec::new();
    for_each_line(&mut text, |_, line| {
        let line = String::from_utf8_lossy(line);
        lines.extend((!line.trim().is_empty()).then(|| line.into_owned()));
        match lines.len() > most {
            true => Err(Error::input(format!("it has more than {most} lines")).hint("Split it.")),
            false => Ok(()),
        }
    })?;
    match text.limit() {
        0 => Err(Error::input("it is over 256 MiB long").hint("Split it.")),
        _ => Ok(lines),
    }
}
