//! What a heading or a key says about the values under it.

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

/// Whether it so much as mentions codes.
pub fn suggests_codes(cell: &str) -> bool {
    let cell = plain(cell).to_lowercase();
    !cell.starts_with('=') && HEADING_WORDS.iter().any(|word| cell.contains(word))
}

/// Whether a heading or a key can be trusted to have our codes under it, as `store_code` and
/// `coupon_batch` can't.
pub fn vouches_for_codes(cell: &str) -> bool {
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
