//! Codes that a spreadsheet has taken for numbers.

use super::search::Searcher;

/// That of the largest number in a spreadsheet.
const LARGEST_EXPONENT: usize = 308;

/// Whether a spreadsheet has made a number of a code: `2.83E+10` or `28314600000` of `283146E5`,
/// or `42` of `0042`.
pub fn is_code_as_number(searcher: &Searcher<'_>, cell: &str) -> bool {
    if !cell.bytes().all(|byte| byte.is_ascii_digit()) {
        return cell.contains('+') && is_rounded_number(&cell.replace(',', ".").replace('e', "E"));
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
