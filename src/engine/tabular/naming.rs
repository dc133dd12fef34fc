//! What a heading or a key says about the values under it.

use crate::text::plain;

const HEADING_WORDS: [&str; 6] = ["code", "coupon", "voucher", "verify", "码", "券"];
/// Unlike `code` and `码`, these are in no heading of a store's or a phone's number.
const TELLING_WORDS: [&str; 10] = [
    "verify",
    "verification",
    "coupon",
    "voucher",
    "redeem",
    "redemption",
    "核销",
    "兑换",
    "验证",
    "券",
];

/// With one of these, it is the code or the number of something else.
const OTHER_THINGS: [&str; 14] = [
    "store", "shop", "zip", "post", "area", "product", "batch", "user", "手机", "电话", "邮政",
    "门店", "商品", "模板",
];
/// These name ids or remarks, unless the heading speaks of codes too.
const OTHER_WORDS: [&str; 11] = [
    "order", "member", "phone", "mobile", "note", "remark", "订单", "会员", "日期", "序号", "备注",
];
/// These end the headings of ids, times and postcodes.
const OTHER_ENDINGS: [&str; 3] = ["id", "时间", "邮编"];
/// These do too, but only as whole words, unlike in `validate`.
const WORDS_OF_TIMES: [&str; 6] = ["date", "day", "time", "datetime", "timestamp", "at"];
/// Unlike `barcode` and `会员编码`, these name a code that a customer shows.
const CUSTOMERS_CODES: [&str; 6] = [
    "pickupcode",
    "消费码",
    "取货码",
    "提货码",
    "取餐码",
    "取件码",
];
const AMOUNTS: [&str; 6] = ["value", "amount", "面值", "券值", "面额", "金额"];

/// What a name stands for, from least to most likely the codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// Ids or other things, as with `order_no`, `store_code` and `coupon_value`.
    Ids,
    Nothing,
    /// Ids as well as codes, as with `order_code` and `PIN`. A title above a column says no more.
    MaybeCodes,
    /// As with `ticket_code`, though another column may have such a name too.
    LikelyCodes,
    /// It leaves no doubt, or is the name that the user chose.
    Codes,
}

impl Naming {
    pub fn of(name: &str, chosen: Option<&str>) -> Self {
        let as_written = plain(name);
        let name = as_written.to_lowercase();
        if chosen.is_some_and(|chosen| name == plain(chosen).to_lowercase()) {
            Self::Codes
        } else if names_an_amount(&name) {
            Self::Ids
        } else if chosen.is_none() && names_our_codes(&name) {
            Self::Codes
        } else if has_any(&name, &OTHER_THINGS) {
            Self::Ids
        } else if name.ends_with("pin") {
            Self::MaybeCodes
        } else {
            let names_other = speaks_of_others(&name) || names_a_time(&as_written);
            match (has_any(&name, &HEADING_WORDS), names_other) {
                (true, false) => Self::LikelyCodes,
                (true, true) => Self::MaybeCodes,
                (false, false) => Self::Nothing,
                (false, true) => Self::Ids,
            }
        }
    }
}

fn speaks_of_others(name: &str) -> bool {
    has_any(name, &OTHER_WORDS) || OTHER_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// Such as `paid_at`, `PAY-DATE` and `verifyTime`, but not `one_time`.
fn names_a_time(name: &str) -> bool {
    let (rest, last) = split_last_word(name);
    let (_, before) = split_last_word(rest.trim_end_matches([' ', '_', '-']));
    WORDS_OF_TIMES.contains(&last.as_str()) && before != "one"
}

/// The word is in lower case. Where others are run into it, it starts at its capital.
fn split_last_word(name: &str) -> (&str, String) {
    let letters = name
        .trim_end_matches(|c: char| c.is_ascii_alphabetic())
        .len();
    let capital = name.rfind(|c: char| c.is_ascii_uppercase());
    let start = match capital {
        Some(capital) if name.ends_with(char::is_lowercase) => capital.max(letters),
        _ => letters,
    };
    (&name[..start], name[start..].to_lowercase())
}

fn names_our_codes(name: &str) -> bool {
    let names_the_code = |rest: &str| {
        // What follows `Voucher` in brackets may be a currency.
        let before_remark = rest.split('(').next().filter(|_| says_code(name));
        let rest = before_remark.unwrap_or(rest);
        let rest = rest.replace(|c: char| !c.is_alphanumeric(), "");
        let rest = rest.trim_start_matches("code").trim_start_matches('码');
        matches!(
            rest,
            "" | "s" | "no" | "number" | "pin" | "value" | "号" | "值"
        )
    };
    let mut endings = TELLING_WORDS
        .iter()
        .filter_map(|word| name.rsplit_once(word));
    let names_customers_codes = || {
        let letters = name.replace(|c: char| !c.is_alphanumeric(), "");
        CUSTOMERS_CODES.iter().any(|end| letters.ends_with(end))
    };
    matches!(name, "code" | "codes" | "码")
        || endings.any(|(_, rest)| names_the_code(rest))
        || names_customers_codes()
}

/// Such as `coupon_value`, but not `coupon_code_value`.
fn names_an_amount(name: &str) -> bool {
    has_any(name, &AMOUNTS) && !says_code(name)
}

pub fn says_code(name: &str) -> bool {
    has_any(&name.to_lowercase(), &["code", "码"])
}

fn has_any(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}
