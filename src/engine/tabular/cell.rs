//! What the text of one cell, heading or key says about it.

use crate::format::Format;
use crate::text::plain;

const HEADING_WORDS: [&str; 6] = ["code", "coupon", "voucher", "verify", "码", "券"];
/// Unlike `code` and `码`, these are in no heading of a store's or a phone's number.
const TELLING_WORDS: [&str; 9] = [
    "verify",
    "verification",
    "coupon",
    "voucher",
    "redeem",
    "redemption",
    "核销",
    "兑换",
    "券",
];

/// Takes off what people put around text to keep a spreadsheet from changing it, and the `.0` that
/// pandas puts after a whole number.
pub fn unwrap(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    let is_number = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
    let pairs = [("=\"", "\""), ("\"", "\""), ("'", "'"), ("'", "")];
    let inside = pairs
        .iter()
        .find_map(|(open, close)| cell.strip_prefix(open)?.strip_suffix(close));
    inside
        .or(cell.strip_suffix(".0").filter(is_number))
        .unwrap_or(cell)
}

/// Other than one that only quotes some text.
pub fn is_formula(cell: &str) -> bool {
    let text = unwrap(cell);
    text.starts_with('=') || (cell.starts_with('=') && text.contains('"'))
}

pub fn is_mangled_number(format: &Format, cell: &str) -> bool {
    let number = cell.replace(',', ".");
    let is_number =
        number.starts_with(|c: char| c.is_ascii_digit()) && number.parse::<f64>().is_ok();
    let length = format.clean(cell).len();
    is_number
        && (number.contains(['.', '+'])
            || cell.ends_with('0')
            || !(format.lengths().0..=format.lengths().1).contains(&length))
}

/// Whether a cell that is no code is a bad one, rather than a title.
pub fn resembles_a_code(format: &Format, cell: &str) -> bool {
    let (chars, (shortest, longest)) = (format.clean(cell), format.lengths());
    let near = (shortest.saturating_sub(2)..=longest + 2).contains(&chars.len())
        && !cell.contains([' ', '_']);
    let is_date = cell.contains(['-', '/']) && cell.parse::<crate::Period>().is_ok();
    let code_like = near
        && !is_date
        && chars.iter().all(char::is_ascii_alphanumeric)
        && chars.iter().any(char::is_ascii_digit);
    // As `SALE_F84F_CENG` is.
    let is_code_with_signs = || format.parse(&cell.replace(['_', '.', '/'], "")).is_ok();
    code_like || (!is_date && (is_mangled_number(format, cell) || is_code_with_signs()))
}

pub fn suggests_codes(cell: &str) -> bool {
    let cell = plain(cell).to_lowercase();
    !is_formula(&cell) && HEADING_WORDS.iter().any(|word| cell.contains(word))
}

/// Whether a heading or a key can be trusted to have our codes under it, as `store_code` and
/// `coupon_batch` can't.
pub fn promises_codes(cell: &str) -> bool {
    let cell = plain(cell).to_lowercase();
    let names_the_code = |rest: &str| {
        let rest = rest.trim_matches(|c: char| !c.is_alphanumeric());
        matches!(rest, "" | "s" | "no" | "number" | "pin" | "号")
            || ((rest.starts_with("code") || rest.starts_with('码')) && !rest.ends_with("id"))
    };
    let mut endings = TELLING_WORDS
        .iter()
        .filter_map(|word| cell.rsplit_once(word));
    matches!(cell.as_str(), "code" | "codes" | "码")
        || endings.any(|(_, rest)| names_the_code(rest))
}

pub fn is_named(cell: &str, name: &str) -> bool {
    plain(cell).to_lowercase() == plain(name).to_lowercase()
}
