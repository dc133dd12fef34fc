//! Numbers and names as people type and read them.

use crate::error::{Error, Result};
use unicode_normalization::UnicodeNormalization;

/// Turns full-width forms into ASCII, and trims.
pub fn plain(typed: &str) -> String {
    typed.nfkc().collect::<String>().trim().to_owned()
}

/// Reads `1000000`, `1_000_000`, `1,000,000`, `1M`, `2.5k` or `10万`.
pub fn parse_count(typed: &str) -> Result<u64> {
    count(&plain(typed).to_lowercase()).ok_or_else(|| {
        Error::input(format!("{} is not a number of codes", quoted(typed)))
            .hint("Give a whole number from 1 up, such as 100000, 100_000, 100,000 or 100k.")
    })
}

fn count(text: &str) -> Option<u64> {
    let (number, zeros) = [('k', 3), ('万', 4), ('m', 6), ('亿', 8)]
        .into_iter()
        .find_map(|(unit, zeros)| Some((text.strip_suffix(unit)?.trim_end(), zeros)))
        .unwrap_or((text, 0));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // "1,5" and "1.000" mean different numbers in different countries.
    let grouped = whole
        .split([',', ' '])
        .skip(1)
        .all(|three| three.len() == 3);
    let padding = usize::checked_sub(zeros, fraction.len()).filter(|_| grouped)?;
    let digits = whole.replace([',', ' ', '_'], "") + fraction + &"0".repeat(padding);
    digits.parse().ok().filter(|&count| count > 0)
}

/// `1234567` as `1,234,567`.
pub fn commas(number: u64) -> String {
    let mut text = number.to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}

/// Quotes a user's text for a message: escaped, and cut if long.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(60).collect();
    let rest = if start.len() < text.len() { "…" } else { "" };
    format!("{start:?}{rest}")
}

/// Checks a name that becomes part of Redis keys, paths and metric labels.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= 64 && name.chars().all(allowed) {
        return Ok(());
    }
    Err(
        Error::input(format!("{} cannot be {what}", quoted(name))).hint(
            "Use up to 64 ASCII letters, digits, '-', '_' and '.', \
         starting with a letter or digit.",
        ),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_typed() {
        for typed in [
            "1000000",
            "1_000_000",
            "1,000,000",
            "1M",
            " 1 m",
            "1000k",
            "100万",
            "１Ｍ",
        ] {
            assert_eq!(parse_count(typed).unwrap(), 1_000_000, "{typed}");
        }
        assert_eq!(parse_count("2.5k").unwrap(), 2500);
        for typed in [
            "",
            "0",
            "-5",
            "1.5",
            "1.000",
            "1,5",
            "1,5M",
            "k",
            "many",
            "99999999999999999999",
        ] {
            assert!(parse_count(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn thousands_are_grouped() {
        let shown = [0, 999, 1000, 100_000, 33_554_432].map(commas);
        assert_eq!(shown, ["0", "999", "1,000", "100,000", "33,554,432"]);
    }
}
