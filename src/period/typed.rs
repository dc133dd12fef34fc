//! A date as people type it.

use super::Date;
use crate::error::{Error, Result};
use crate::text::quoted;

/// The date, and the hour if one follows it.
pub fn parse_date(text: &str) -> Result<(Date, Option<u32>)> {
    let separators = ['-', '/', '.', ' ', 't', 'T', '年', '月', '日'];
    let mut fields: Vec<&str> = text.trim_end_matches('日').split(separators).collect();
    let numeric = fields
        .iter()
        .all(|field| field.bytes().all(|byte| byte.is_ascii_digit()));
    if let (true, compact) = (numeric && fields[0].len() == 8, fields[0]) {
        fields.splice(..1, [&compact[..4], &compact[4..6], &compact[6..]]);
    }
    let numbers: Option<Vec<u32>> = fields.iter().map(|field| field.parse().ok()).collect();
    let fault = |cause: &str| {
        Error::input(format!("{} {cause}", quoted(text)))
            .hint("Use today, tomorrow, +3, or a date with the year first, such as 2026-12-26.")
    };
    match numbers.as_deref() {
        Some([_, _, _]) if numeric && fields[0].len() != 4 => Err(fault("is ambiguous")),
        Some(&[year, month, day, ref hour @ ..])
            if numeric && fields[0].len() == 4 && hour.len() < 2 =>
        {
            let hour = hour.first().copied();
            let date = Date::new(year, month, day).filter(|_| hour < Some(24));
            Ok((date.ok_or_else(|| fault("is not in the calendar"))?, hour))
        }
        _ => Err(fault("is not a date")),
    }
}
