//! What the text of one cell, heading or key says about it.

use super::search::Searcher;
use crate::text::plain;

/// That of the largest number in a spreadsheet.
const LARGEST_EXPONENT: usize = 308;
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

/// Whether a cell that is no code is a bad one, rather than a title.
pub fn resembles_a_code(searcher: &Searcher<'_>, cell: &str) -> bool {
    let (shortest, longest) = searcher.lengths;
    let length = cell.bytes().filter(u8::is_ascii_alphanumeric).count();
    let is_date = || cell.contains(['-', '/']) && cell.parse::<crate::Period>().is_ok();
    let is_near = length + 2 >= shortest && length <= longest + 2;
    let has_digit = cell.contains(|c: char| c.is_ascii_digit());
    let is_word = cell.is_ascii() && !cell.contains([' ', ':']);
    // A spreadsheet's number may be of any length.
    is_word && has_digit && (is_near || cell.contains("E+") || cell.ends_with("000")) && !is_date()
}

/// Whether a spreadsheet has made a number of a code: `2.83E+10` or `28314600000` of `283146E5`,
/// or `42` of `0042`.
pub fn is_code_as_number(searcher: &Searcher<'_>, cell: &str) -> bool {
    if !cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return is_rounded_number(&cell.replace(',', "."));
    }
    let length = searcher.lengths.1;
    let has_lost_zeros = cell.len() < length
        && searcher.characters.contains(&'0')
        && searcher.whole(&format!("{cell:0>length$}")).is_some();
    let zeros = cell.len() - cell.trim_end_matches('0').len();
    let has_exponent =
        |power| searcher.is_as_issued(&format!("{}E{power}", &cell[..cell.len() - power]));
    has_lost_zeros || (1..=zeros.min(LARGEST_EXPONENT)).any(has_exponent)
}

/// Java prints `1.5E+2`, where a spreadsheet gives the exponent two digits.
pub fn is_rounded_number(word: &str) -> bool {
    let power = word.split_once("E+").map(|(_, power)| power);
    power.is_some_and(|power| power.len() > 1) && word.parse::<f64>().is_ok()
}

/// From `largest_exact` on a float has lost digits, so it is shown in a form that is no code.
pub fn number_as_text(number: f64, largest_exact: f64) -> String {
    match number.abs() < largest_exact {
        true => number.to_string(),
        false => format!("{number:.14E}").replace('E', "E+"),
    }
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
