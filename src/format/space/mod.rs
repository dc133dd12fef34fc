//! A code space: every code that a format can render with one set of date characters.

#[cfg(feature = "cli")]
mod index;

use super::alphabet::Alphabet;
use super::pattern::Slot;
use rand::{Rng, RngExt};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Space {
    /// Named after what is rendered, so whatever could collide shares a ledger.
    pub ledger: String,
    alphabet: Arc<Alphabet>,
    /// A code with only its literal and date characters filled in.
    blank: Vec<u8>,
    fixed: Vec<usize>,
    random: Vec<usize>,
    /// One for each of `random`.
    digits: Arc<[Digits]>,
    check: Option<usize>,
    /// The positions that the check character guards, its own included.
    guarded: Vec<usize>,
    size: Option<u64>,
}

/// The characters of one random position. A code's index has a digit for each such position.
#[derive(Clone, Debug)]
pub struct Digits {
    chars: Vec<u8>,
    #[cfg(feature = "cli")]
    values: [Option<u8>; 256],
}

impl Digits {
    pub(super) fn new(chars: &[u8]) -> Self {
        Self {
            chars: chars.to_vec(),
            #[cfg(feature = "cli")]
            values: std::array::from_fn(|byte| {
                let value = chars.iter().position(|&own| usize::from(own) == byte);
                value.map(|value| value as u8)
            }),
        }
    }

    fn radix(&self) -> u64 {
        self.chars.len() as u64
    }

    /// Takes the lowest digit off an index, and returns its character.
    #[inline]
    fn split_off(&self, index: &mut u64) -> u8 {
        let radix = self.radix();
        // Division would be most of the cost of a draw.
        let digit;
        (*index, digit) = match radix.is_power_of_two() {
            true => (*index >> radix.trailing_zeros(), *index & (radix - 1)),
            false => (*index / radix, *index % radix),
        };
        self.chars[digit as usize]
    }
}

impl Space {
    pub(super) fn new(
        ledger: String,
        alphabet: Arc<Alphabet>,
        digits: Arc<[Digits]>,
        slots: &[Slot],
        blank: Vec<u8>,
    ) -> Self {
        let positions = |wanted: fn(Slot) -> bool| -> Vec<usize> {
            (0..slots.len()).filter(|&at| wanted(slots[at])).collect()
        };
        Self {
            size: digits
                .iter()
                .map(Digits::radix)
                .try_fold(1, u64::checked_mul),
            fixed: positions(|slot| matches!(slot, Slot::Literal(_) | Slot::Date { .. })),
            check: slots.iter().position(|slot| *slot == Slot::Check),
            guarded: positions(|slot| !matches!(slot, Slot::Literal(_))),
            ledger,
            alphabet,
            blank,
            random: positions(Slot::is_random),
            digits,
        }
    }

    /// The length of each code.
    pub fn width(&self) -> usize {
        self.blank.len()
    }

    /// How many codes there are, if that fits in 64 bits. Only then do they have indexes.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The codes left when `taken` are gone, or `u64::MAX` if there are more than that.
    pub fn left(&self, taken: u64) -> u64 {
        self.size
            .map_or(u64::MAX, |size| size.saturating_sub(taken))
    }

    /// A code to pass to [`Self::render`] or [`Self::sample`], which set only what varies.
    pub fn blank(&self) -> &[u8] {
        &self.blank
    }

    /// The characters that a position can hold.
    pub fn choices(&self, at: usize) -> &[u8] {
        match self.random_places().find(|(own, _)| **own == at) {
            Some((_, digits)) => &digits.chars,
            None if self.check == Some(at) => &self.alphabet.chars,
            None => &self.blank[at..=at],
        }
    }

    /// Whether a position holds literal or date text.
    pub fn is_fixed(&self, at: usize) -> bool {
        self.fixed.contains(&at)
    }

    #[inline]
    fn random_places(&self) -> impl DoubleEndedIterator<Item = (&usize, &Digits)> {
        self.random.iter().zip(self.digits.iter())
    }

    #[inline]
    pub fn render(&self, mut index: u64, code: &mut [u8]) {
        for (&at, digits) in self.random_places().rev() {
            code[at] = digits.split_off(&mut index);
        }
        if let Some(at) = self.check {
            self.set_check(at, code);
        }
    }

    /// Renders a code chosen uniformly.
    pub fn sample(&self, rng: &mut impl Rng, code: &mut [u8]) {
        for (&at, Digits { chars, .. }) in self.random_places() {
            code[at] = chars[rng.random_range(0..chars.len())];
        }
        if let Some(at) = self.check {
            self.set_check(at, code);
        }
    }

    fn set_check(&self, at: usize, code: &mut [u8]) {
        if let Some((&last, before)) = self.guarded.split_last()
            && last == at
            && let Some(sum) = self.alphabet.fold(before.iter().map(|&at| code[at]))
        {
            code[at] = self.alphabet.closing(sum);
            return;
        }
        for &byte in &self.alphabet.chars {
            code[at] = byte;
            if self.checks_out(code) {
                return;
            }
        }
    }

    #[inline]
    pub(super) fn checks_out(&self, code: &[u8]) -> bool {
        self.check.is_none()
            || self.alphabet.fold(self.guarded.iter().map(|&at| code[at])) == Some(0)
    }
}
