//! Numbering a space's codes, so that the pipeline can keep them as integers.

use super::Space;

impl Space {
    pub fn capacity(&self) -> f64 {
        self.digits
            .iter()
            .map(|digits| digits.radix() as f64)
            .product()
    }

    /// As [`Self::left`], but for reports, where a huge space may be rounded.
    pub fn room(&self, taken: u64) -> f64 {
        (self.capacity() - taken as f64).max(0.0)
    }

    /// Fills `codes`, whatever it held.
    pub fn render_all(&self, indexes: &[u64], codes: &mut [u8]) {
        codes.copy_from_slice(&self.blank.repeat(indexes.len()));
        // Position by position, so that the inner loop has one radix and one table.
        let mut rests = indexes.to_vec();
        for (&at, digits) in self.random_places().rev() {
            let pairs = codes.chunks_exact_mut(self.width()).zip(&mut rests);
            pairs.for_each(|(code, rest)| code[at] = digits.split_off(rest));
        }
        if let Some(at) = self.check {
            codes
                .chunks_exact_mut(self.width())
                .for_each(|code| self.set_check(at, code));
        }
    }

    /// The inverse of [`Self::render`], or `None` for a code of some other space.
    /// It wraps around in a space that has no size.
    #[inline]
    pub fn index(&self, code: &[u8]) -> Option<u64> {
        let fits = code.len() == self.blank.len()
            && self.fixed.iter().all(|&at| code[at] == self.blank[at])
            && self.checks_out(code);
        if !fits {
            return None;
        }
        self.random_places().try_fold(0u64, |index, (&at, digits)| {
            let value = digits.values[usize::from(code[at])]?;
            Some(
                index
                    .wrapping_mul(digits.radix())
                    .wrapping_add(value.into()),
            )
        })
    }
}
