//! Codes that a job would rather not issue.

use super::Space;
use crate::entropy;
use crate::error::{Error, Result};
use std::sync::LazyLock;

/// How many codes in a row may be filtered out before a space counts as having none.
const MAX_REJECTED_IN_A_ROW: u64 = 1 << 20;

static RUDE: LazyLock<Vec<String>> = LazyLock::new(|| {
    let words = include_str!("rude_words.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    words.map(str::to_owned).collect()
});

/// What a job asks to leave out.
#[derive(Clone, Debug, Default)]
pub struct FilterConfig {
    pub block: Vec<String>,
    pub rude: bool,
    pub spreadsheet: bool,
}

/// A job's filters, prepared for one space.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CompiledFilter {
    words: Words,
    spreadsheet: bool,
}

impl FilterConfig {
    /// Fails if the filters leave next to nothing of the space.
    pub fn prepare(&self, space: &Space) -> Result<CompiledFilter> {
        let rude = if self.rude { RUDE.as_slice() } else { &[] };
        let words = Words::new(space, self.block.iter().chain(rude));
        let filter = CompiledFilter {
            words,
            spreadsheet: self.spreadsheet,
        };

        let (mut rng, mut code) = (entropy::rng()?, space.blank().to_vec());
        let small = space.size().filter(|&size| size <= MAX_REJECTED_IN_A_ROW);
        let passes = |index| {
            match small {
                Some(_) => space.render(index, &mut code),
                None => space.sample(&mut rng, &mut code),
            }
            filter.allows(&code)
        };
        if (0..small.unwrap_or(MAX_REJECTED_IN_A_ROW)).any(passes) {
            Ok(filter)
        } else {
            Err(CompiledFilter::too_strict(space))
        }
    }
}

/// Blocked words, each at every place where a code of the space could have it.
///
/// They are dealt into 64 groups. A code is compared only with the groups that accept each of its
/// characters, which for most codes is none. That is several times quicker than an automaton.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Words {
    groups: Vec<Vec<(usize, String)>>,
    /// For each position and character, a bit for each group that accepts it.
    accepting: Vec<[u64; 256]>,
}

impl Words {
    fn new<'a>(space: &Space, words: impl Iterator<Item = &'a String>) -> Self {
        let fits = |(byte, at): (u8, usize)| {
            space
                .choices(at)
                .iter()
                .any(|choice| choice.eq_ignore_ascii_case(&byte))
        };
        let starts = |word: &'a String| {
            (0..(space.width() + 1).saturating_sub(word.len()))
                .map(move |start| (start, word.clone()))
        };
        let mut placed: Vec<_> = words
            .flat_map(starts)
            .filter(|(start, word)| word.bytes().zip(*start..).all(fits))
            .collect();
        if placed.is_empty() {
            return Self::default();
        }
        // Alike neighbours make a group that accepts little else.
        placed.sort();
        let groups: Vec<_> = placed
            .chunks(placed.len().div_ceil(64))
            .map(<[_]>::to_vec)
            .collect();
        let mut accepting = vec![[0; 256]; space.width()];
        for (bit, (start, word)) in groups
            .iter()
            .enumerate()
            .flat_map(|(bit, group)| group.iter().map(move |word| (bit, word)))
        {
            for (at, table) in accepting.iter_mut().enumerate() {
                let wanted = at
                    .checked_sub(*start)
                    .and_then(|at| word.as_bytes().get(at));
                for byte in space
                    .choices(at)
                    .iter()
                    .filter(|byte| wanted.is_none_or(|wanted| wanted.eq_ignore_ascii_case(byte)))
                {
                    table[usize::from(*byte)] |= 1 << bit;
                }
            }
        }
        Self { groups, accepting }
    }

    #[inline]
    fn occur_in(&self, code: &[u8]) -> bool {
        let tables = self
            .accepting
            .iter()
            .zip(code)
            .map(|(table, &byte)| table[usize::from(byte)]);
        let mut suspects = tables.reduce(|a, b| a & b).unwrap_or(0);
        while suspects != 0 {
            let has = |(start, word): &(usize, String)| {
                code[*start..][..word.len()].eq_ignore_ascii_case(word.as_bytes())
            };
            if self.groups[suspects.trailing_zeros() as usize]
                .iter()
                .any(has)
            {
                return true;
            }
            suspects &= suspects - 1;
        }
        false
    }
}

impl CompiledFilter {
    #[inline]
    pub fn allows(&self, code: &[u8]) -> bool {
        !(self.words.occur_in(code) || (self.spreadsheet && spreadsheet_misreads(code)))
    }

    pub fn too_strict(space: &Space) -> Error {
        let shape = String::from_utf8_lossy(space.blank());
        Error::input(format!(
            "the job's filters leave too few codes of the shape {shape}"
        ))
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
    let is_letter = |byte: &u8| (byte | 0x20).wrapping_sub(b'a') < 26;
    let letters = code
        .iter()
        .fold(0u64, |mask, byte| mask << 1 | u64::from(is_letter(byte)));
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
    let start = code
        .iter()
        .position(u8::is_ascii_alphabetic)
        .unwrap_or(code.len());
    let length = code[start..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let (before, word, after) = (
        &code[..start],
        &code[start..start + length],
        &code[start + length..],
    );
    let begins = |name: &&str| {
        let start = name.as_bytes().get(..length.max(name.len().min(3)));
        start.is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let suspect = match word {
        [] => true,
        [letter] => letter.eq_ignore_ascii_case(&b'E') && !before.is_empty() && !after.is_empty(),
        _ => WORDS.iter().any(begins),
    };
    suspect
        && before
            .iter()
            .chain(after)
            .all(|byte| byte.is_ascii_digit() || b" +-.,/:%$()".contains(byte))
}
