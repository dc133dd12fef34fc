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
/// These end the headings of ids, times and postcodes. `_` is the start of a word.
const OTHER_ENDINGS: [&str; 6] = ["id", "_date", "_time", "_at", "时间", "邮编"];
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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Naming {
    /// It names something else, as `order_no`, `store_code` and `coupon_value` do.
    Denies,
    Silent,
    /// It may name ids as well as codes, as `order_code` and `PIN` do, or only a title or a remark
    /// above the column speaks of codes.
    Mentions,
    /// It speaks of codes, as `ticket_code` does, but so may that of another column.
    Suggests,
    /// It leaves no doubt, or is the name that the user chose.
    Vouches,
}

impl Naming {
    pub fn of(name: &str, chosen: Option<&str>) -> Self {
        let fold = |text| plain(text).to_lowercase();
        let name = fold(name);
        if chosen.is_some_and(|chosen| name == fold(chosen)) {
            Self::Vouches
        } else if names_an_amount(&name) {
            Self::Denies
        } else if chosen.is_none() && names_our_codes(&name) {
            Self::Vouches
        } else if has_any(&name, &OTHER_THINGS) {
            Self::Denies
        } else if name.ends_with("pin") {
            Self::Mentions
        } else {
            match (has_any(&name, &HEADING_WORDS), speaks_of_others(&name)) {
                (true, false) => Self::Suggests,
                (true, true) => Self::Mentions,
                (false, false) => Self::Silent,
                (false, true) => Self::Denies,
            }
        }
    }
}

fn speaks_of_others(name: &str) -> bool {
    let words = format!("_{}", name.replace(' ', "_"));
    has_any(name, &OTHER_WORDS) || OTHER_ENDINGS.iter().any(|end| words.ends_with(end))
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
