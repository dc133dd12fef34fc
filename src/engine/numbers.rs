//! Quantities as reports show them.

use crate::text::commas;

/// A quantity that may be too large for an integer.
pub fn amount(number: f64) -> String {
    if number < 1e15 {
        commas(number.round() as u64)
    } else {
        format!("{number:.1e}")
    }
}

pub fn mebibytes(bytes: u64) -> String {
    format!("{:.1} MiB", bytes as f64 / 1_048_576.0)
}
