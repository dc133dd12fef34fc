//! Text as people save it: any usual encoding and line ending.

use super::{peek, unreadable};
use crate::error::{Error, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, BufRead, BufReader, Read};

/// Guesses about a text go by this much of its start.
pub const START_BYTES: u64 = 256 << 10;
pub const LONGEST_LINE: usize = 1 << 20;
/// For text that is held whole.
const LONGEST_TEXT: u64 = 256 << 20;

fn guess_encoding(sample: &[u8]) -> &'static Encoding {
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

/// Gives UTF-8, with `\n` for every kind of line break, and the encoding that it was.
pub fn decode(mut input: Box<dyn Read>) -> Result<(Box<dyn Read>, &'static Encoding)> {
    let encoding = guess_encoding(&peek(&mut input, START_BYTES)?);
    let mut decoder = DecodeReaderBytesBuilder::new();
    let decoded = decoder
        .encoding(Some(encoding))
        .strip_bom(true)
        .build(input);
    let text = Newlines {
        // Asked for only a few bytes, the decoder may cut the text's last character short.
        input: BufReader::new(decoded),
        after_return: false,
    };
    Ok((Box::new(text), encoding))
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

/// Each line with its number. A very long one comes in parts, which split no code.
pub fn lines_of(text: impl Read) -> impl Iterator<Item = Result<(u64, String)>> {
    let (mut text, mut rest, mut breaks) = (BufReader::new(text), Vec::new(), 0);
    let mut next = move || {
        let (number, mut line) = (breaks + 1, std::mem::take(&mut rest));
        let mut bounded = text.by_ref().take((LONGEST_LINE - line.len()) as u64);
        bounded.read_until(b'\n', &mut line).map_err(unreadable)?;
        if line.is_empty() {
            return Ok(None);
        } else if line.pop_if(|last| *last == b'\n').is_some() {
            breaks += 1;
        } else if line.len() == LONGEST_LINE {
            rest = line.split_off(up_to_last_word(&line)?);
        }
        Ok(Some((number, String::from_utf8_lossy(&line).into_owned())))
    };
    std::iter::from_fn(move || next().transpose())
}

fn up_to_last_word(text: &[u8]) -> Result<usize> {
    let last_of = |ends: &&[u8]| text.iter().rposition(|byte| ends.contains(byte));
    // A semicolon may end an escape in a code, and a space may part its groups.
    let end = [&b",\t<"[..], b";", b" "].iter().find_map(last_of);
    let length = end.map(|end| end + 1);
    length.ok_or_else(|| unreadable("a word in it is over 1 MiB long"))
}

/// The lines that are not blank, refusing more than `most`.
pub fn lines(input: impl Read + 'static, most: usize) -> Result<Vec<String>> {
    let (text, _) = decode(Box::new(input))?;
    let (mut text, mut lines) = (text.take(LONGEST_TEXT), Vec::new());
    for line in lines_of(&mut text) {
        let (_, line) = line?;
        lines.extend((!line.trim().is_empty()).then_some(line));
        if lines.len() > most {
            return Err(Error::input(format!("it has more than {most} lines")).hint("Split it."));
        }
    }
    match text.limit() {
        0 => Err(Error::input("it is over 256 MiB long").hint("Split it.")),
        _ => Ok(lines),
    }
}
