//! The characters that `#` and `?` stand for, and the arithmetic of the check character.

use crate::error::{Error, Result};
use crate::text::quoted;

pub const VERIFY: &str = "123456789ABCDEFGHJKMNPQRSTUVWXYZ";
pub const DIGITS: &str = "0123456789";

#[derive(Debug)]
pub struct Alphabet {
    pub chars: Vec<u8>,
    values: [Option<u8>; 256],
    /// The quasigroup of Damm's algorithm, row by row.
    table: Vec<u8>,
}

impl Alphabet {
    pub fn new(text: &str, case_sensitive: bool) -> Result<Self> {
        let fault = |cause: String| Error::input(format!("the alphabet {} {cause}", quoted(text)));
        if text.len() < 2 || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(fault(
                "needs two or more visible ASCII characters, and no others".into(),
            ));
        }
        let mut values = [None; 256];
        for (value, byte) in text.bytes().enumerate() {
            if values[usize::from(byte)].replace(value as u8).is_some() {
                return Err(fault(format!("has {:?} twice", char::from(byte))));
            }
        }
        let in_both_cases =
            |c: char| c.is_ascii_lowercase() && text.contains(c.to_ascii_uppercase());
        if !case_sensitive && text.contains(in_both_cases) {
            return Err(fault("has a letter in both cases".into())
                .hint("MySQL's usual collations, and people, take those for one letter.")
                .hint("Use one case, or set case_sensitive = true under [format]."));
        }
        let order = text.len();
        let table = (0..order * order).map(|at| multiply(order, at / order, at % order) as u8);
        Ok(Self {
            chars: text.into(),
            values,
            table: table.collect(),
        })
    }

    #[inline]
    pub fn value(&self, byte: u8) -> Option<u8> {
        self.values[usize::from(byte)]
    }

    /// Damm's running value over `text`. It is 0 when the text includes its right check character.
    #[inline]
    pub fn fold(&self, text: impl Iterator<Item = u8>) -> Option<u8> {
        let step = |sum: u8, byte| Some(self.row(sum)[usize::from(self.value(byte)?)]);
        { text }.try_fold(0, step)
    }

    /// The last character that brings the running value `sum` to 0.
    pub fn closing(&self, sum: u8) -> u8 {
        let column = self.row(sum).iter().position(|&next| next == 0);
        self.chars[column.expect("each row of a quasigroup has every value")]
    }

    #[inline]
    fn row(&self, sum: u8) -> &[u8] {
        &self.table[usize::from(sum) * self.chars.len()..][..self.chars.len()]
    }
}

/// The table of order 10 from H. Michael Damm's dissertation (Marburg, 2004).
const DAMM: [&[u8; 10]; 10] = [
    b"0317598642",
    b"7092154863",
    b"4206871359",
    b"1750983426",
    b"6123045978",
    b"3674209581",
    b"5869720134",
    b"8945362017",
    b"9438617205",
    b"2581436790",
];

/// A quasigroup, so any one wrong character changes the result. So does any swap of neighbours,
/// unless the order is 2 more than a multiple of 4, and not 10.
fn multiply(order: usize, x: usize, y: usize) -> usize {
    let bits = order.trailing_zeros();
    if order == 10 {
        return usize::from(DAMM[x][y] - b'0');
    }
    if bits == 1 {
        // The doubling step of Luhn mod N.
        return (2 * x % order + 2 * x / order + y) % order;
    }
    // 2x + y, in the product of GF(2^bits) and the integers modulo the odd part of the order.
    let (even, odd) = (1 << bits, order >> bits);
    let modulus = [0, 0, 0b111, 0b1011, 0b1_0011, 0b10_0101, 0b100_0011][bits as usize];
    let doubled = x % even * 2;
    let reduced = if doubled >= even {
        doubled ^ modulus
    } else {
        doubled
    };
    (2 * (x / even) + y / even) % odd * even + (reduced ^ (y % even))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Any error changes the running value or not at the place where it stands, and a quasigroup
    /// never merges two values later. So these cases cover codes of every length.
    #[test]
    fn what_the_check_character_catches_on_every_size_of_alphabet() {
        for order in 2..=94 {
            let (mut swaps, mut missed) = (0, 0);
            let times = |x, y| multiply(order, x, y);
            for sum in 0..order {
                for (a, b) in (0..order).flat_map(|a| (0..a).map(move |b| (a, b))) {
                    assert_ne!(
                        times(sum, a),
                        times(sum, b),
                        "a wrong character, order {order}"
                    );
                    assert_ne!(times(a, sum), times(b, sum), "values merge, order {order}");
                    swaps += 1;
                    missed += usize::from(times(times(sum, a), b) == times(times(sum, b), a));
                }
            }
            let one_pair = swaps / (order * (order - 1) / 2);
            assert_eq!(
                missed,
                if order % 4 == 2 && order != 10 {
                    one_pair
                } else {
                    0
                },
                "order {order}"
            );
        }
    }

    #[test]
    fn digits_get_damms_published_check_digit() {
        let digits = Alphabet::new(DIGITS, false).unwrap();
        assert_eq!(digits.closing(digits.fold("572".bytes()).unwrap()), b'4');
    }
}
