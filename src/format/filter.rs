//! Codes that a job would rather not issue.

use super::{Codes, Space};
use crate::entropy;
use crate::error::{Error, Result};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use std::sync::LazyLock;

/// How many codes in a row may be filtered out before a space counts as having none.
const PATIENCE: u64 = 1 << 20;

static RUDE: LazyLock<Vec<String>> = LazyLock::new(|| sqids::default_blocklist().into_iter().collect());

/// What a job asks to leave out.
#[derive(Clone, Debug, Default)]
pub struct Filters {
    pub block: Vec<String>,
    pub rude: bool,
    pub spreadsheet: bool,
}

/// A job's filters, prepared for one space.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    words: Option<AhoCorasick>,
    spreadsheet: bool,
}

impl Filters {
    /// Fails if the filters leave next to nothing of the space.
    pub fn prepare(&self, space: &Space) -> Result<Filter> {
        let rude = if self.rude { RUDE.as_slice() } else { &[] };
        let words: Vec<&String> =
            self.block.iter().chain(rude).filter(|word| can_hold(space, word)).collect();
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true).prefilter(false).kind(Some(AhoCorasickKind::DFA));
        let words = (!words.is_empty()).then(|| builder.build(words)).transpose();
        let words = words.map_err(|cause| Error::input(format!("the block list is too long: {cause}")))?;
        let filter = Filter { words, spreadsheet: self.spreadsheet };

        let (mut rng, mut code) = (entropy::rng()?, space.blank().to_vec());
        let small = space.size().filter(|&size| size <= PATIENCE);
        let passes = |index| {
            match small {
                Some(_) => space.render(index, &mut code),
                None => space.sample(&mut rng, &mut code),
            }
            filter.allows(&code)
        };
        if (0..small.unwrap_or(PATIENCE)).any(passes) { Ok(filter) } else { Err(Filter::too_strict(space)) }
    }
}

fn can_hold(space: &Space, word: &str) -> bool {
    let fits =
        |at: usize, byte: u8| space.choices(at).iter().any(|choice| choice.eq_ignore_ascii_case(&byte));
    let starts = (space.width() + 1).saturating_sub(word.len());
    (0..starts).any(|start| word.bytes().zip(start..).all(|(byte, at)| fits(at, byte)))
}

impl Filter {
    #[inline]
    pub fn allows(&self, code: &[u8]) -> bool {
        let blocked = self.words.as_ref().is_some_and(|words| words.is_match(code));
        !(blocked || (self.spreadsheet && spreadsheet_misreads(code)))
    }

    /// The places of the codes that are not allowed, in order.
    pub fn rejects(&self, codes: &Codes) -> Vec<usize> {
        codes.iter().enumerate().filter(|(_, code)| !self.allows(code)).map(|(at, _)| at).collect()
    }

    pub fn too_strict(space: &Space) -> Error {
        let shape = String::from_utf8_lossy(space.blank());
        Error::input(format!("the job's filters leave too few codes of the shape {shape}"))
            .hint("Shorten `block`, switch off block_rude or block_spreadsheet, or change the pattern.")
    }
}

/// Whether a spreadsheet may take the text for a number, date, time, truth value or formula.
#[inline]
pub fn spreadsheet_misreads(code: &[u8]) -> bool {
    if matches!(code.first(), Some(b'=' | b'+' | b'-' | b'@')) {
        return true;
    }
    // Apart from formulas, such text has at most one run of letters. Counted without branches,
    // as this runs on every code drawn.
    let letters = code.iter().fold(0u64, |mask, byte| mask << 1 | u64::from(byte.is_ascii_alphabetic()));
    let starts = letters & !(letters << 1);
    starts & starts.wrapping_sub(1) == 0 && misreads_with_one_word(code)
}

fn misreads_with_one_word(code: &[u8]) -> bool {
    const WORDS: [&str; 16] = [
        "JANUARY",
        "FEBRUARY",
        "MARCH",
        "APRIL",
        "MAY",
        "JUNE",
        "JULY",
        "AUGUST",
        "SEPTEMBER",
        "OCTOBER",
        "NOVEMBER",
        "DECEMBER",
        "AM",
        "PM",
        "TRUE",
        "FALSE",
    ];
    let start = code.iter().position(u8::is_ascii_alphabetic).unwrap_or(code.len());
    let length = code[start..].iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (before, word, after) = (&code[..start], &code[start..start + length], &code[start + length..]);
    let begins = |name: &&str| {
        let start = name.as_bytes().get(..length.max(name.len().min(3)));
        start.is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let suspect = match word {
        [] => true,
        [letter] => letter.eq_ignore_ascii_case(&b'E') && !before.is_empty() && !after.is_empty(),
        _ => WORDS.iter().any(begins),
    };
    suspect && before.iter().chain(after).all(|byte| byte.is_ascii_digit() || b" +-.,/:%$()".contains(byte))
}
