//! Taking the codes that were found, and telling the user of all that is left out or in doubt.

use super::Findings;
use super::codes_by_date::{CodesByDate, Found, check_count};
use crate::engine::model::Obstacle;
use crate::engine::tabular::reading::{LookAlikes, Reading, Surplus, no_codes, unclear};
use crate::error::{Error, Result};
use crate::text::{commas, quoted};
use serde::Serialize;
use std::collections::BTreeMap;
use std::mem::take;

/// Of real codes, at most one in this many has no letter or no digit.
const CODES_PER_LOOK_ALIKE: u64 = 3;

#[derive(Default)]
pub struct CodesRead {
    pub ledgers: BTreeMap<String, Found>,
    pub origins: Vec<Origin>,
    pub bad_rows: u64,
    /// Codes elsewhere than in the column that the user chose.
    pub left_out: u64,
    /// The codes so far, until they are put into `ledgers`.
    pub(in crate::engine::tabular) codes: CodesByDate,
}

/// Where some of the codes came from.
#[derive(Serialize)]
pub struct Origin {
    pub file: String,
    /// Such as `in column 2 ("code")`.
    pub place: String,
    pub codes: u64,
}

impl CodesRead {
    /// Each hit is added to the codes, or is counted in a warning, or refuses the file.
    pub(in crate::engine::tabular) fn accept(&mut self, mut findings: Findings<'_>) -> Result<()> {
        let (reading, format) = (findings.reading, findings.reading.searcher.format);
        let place = findings.place.clone().unwrap_or("in its text".into());
        let kept = findings.in_place.count() + findings.loose.count();

        findings.count_strays();
        self.left_out += settle_rivals(&findings, &place)?;
        settle_copies(&mut findings, &place)?;
        self.bad_rows += findings.bad_rows.settle(reading, &place, kept)?;
        let taken = take_codes(&mut findings)?;
        warn_of_the_rest(&findings);

        if taken.count > 0 {
            self.origins.push(Origin {
                file: reading.file.to_owned(),
                place: reading.on_sheet(place),
                codes: taken.count,
            });
        } else if reading.sheet.is_some() {
            reading.warn(no_codes(format));
        }
        self.codes.merge(taken);
        check_count(format, self.codes.count)
    }
}

/// Only the user may leave codes out. It gives their count.
fn settle_rivals(findings: &Findings<'_>, place: &str) -> Result<u64> {
    let (count, rivals) = (findings.rivals.count(), findings.rivals.list("code(s)"));
    // Another sheet may have the column, and this one only a phone number that fits.
    let has_hits =
        count > 0 || (findings.look_alikes.count() > 0 && findings.reading.sheet.is_none());
    match findings.reading.source.column {
        Some(name) if findings.place.is_none() && has_hits => {
            let fact = format!("there is no column or key {}", quoted(name));
            let others = (count > 0).then(|| format!("It has {rivals}."));
            return Err(others.into_iter().fold(unclear(fact), Error::hint));
        }
        _ if count == 0 => {}
        None => return Err(unclear(format!("it has codes {place}, and also {rivals}"))),
        Some(_) => findings.reading.warn(format!("left out {rivals}")),
    }
    Ok(count)
}

/// A join or a lookup against a list gives a column with some of the codes. The user may mean those.
fn settle_copies(findings: &mut Findings<'_>, place: &str) -> Result<()> {
    let (reading, copies) = (findings.reading, &mut findings.copies);
    let all = findings.in_place.count();
    copies.places.retain(|_, column| column.count < all);
    if copies.places.is_empty() || reading.source.column.is_some() {
        return Ok(());
    }
    let some = copies.list("code(s)");
    match reading.surplus {
        Surplus::Harmful => Err(unclear(format!(
            "it has codes {place}, and only some of them in another column: {some}"
        ))),
        Surplus::Harmless => {
            reading.warn(format!(
                "took all the codes {place}, though another column has only some of them: {some}"
            ));
            Ok(())
        }
    }
}

/// Takes the hits that were kept, with a warning for those that may be no codes.
fn take_codes(findings: &mut Findings<'_>) -> Result<CodesByDate> {
    let (reading, in_place) = (findings.reading, take(&mut findings.in_place));
    let apart = if in_place.count() > 0 {
        findings.loose.clear.count
    } else {
        0
    };
    let mut taken = in_place.clear;
    taken.merge(take(&mut findings.loose.clear));

    let loose_numbers = take_loose_numbers(findings, &taken)?;
    let are_announced = findings.expects_numbers && !reading.searcher.is_mixed;
    let mut numbers = loose_numbers.count;
    if !are_announced && !are_like(reading, &in_place.doubtful, &taken) {
        numbers += in_place.doubtful.count;
    }
    taken.merge(in_place.doubtful);
    taken.merge(loose_numbers);

    if apart > 0 {
        reading.warn(format!(
            "took {} code(s) that stand elsewhere than the rest",
            commas(apart)
        ));
    }
    if numbers > 0 {
        reading.warn(format!(
            "took {} number(s) or word(s) for codes",
            commas(numbers)
        ));
    }
    Ok(taken)
}

/// The user must say whether they are codes, unless they are like the `clear` ones.
fn take_loose_numbers(findings: &mut Findings<'_>, clear: &CodesByDate) -> Result<CodesByDate> {
    let (reading, loose) = (findings.reading, &mut findings.loose);
    match (reading.source.look_alikes, loose.first_doubtful_line) {
        (Some(LookAlikes::Skip), _) => loose.drop_doubtful(&mut findings.look_alikes),
        (None, Some(line)) if !are_like(reading, &loose.doubtful, clear) => {
            let count = commas(loose.doubtful.count);
            let fact = format!(
                "{count} number(s) or word(s), from line {line} on, fit the format, but may be ids or names"
            );
            return Err(Error::input(fact).caused_by(Obstacle::LookAlikes));
        }
        _ => {}
    }
    Ok(take(&mut loose.doubtful))
}

fn warn_of_the_rest(findings: &Findings<'_>) {
    let (reading, left_out) = (findings.reading, &findings.look_alikes);
    if left_out.count() > 0 {
        let (count, places) = (commas(left_out.count()), left_out.list("of them"));
        reading.warn(format!(
            "left out {count} number(s) or word(s) that could be codes: {places}"
        ));
    }
    for (caution, line) in &findings.cautions {
        reading.warn(format!("from line {line} on, {caution}"));
    }
}

/// Whether they are few enough to be codes that happen to have no letter, and of the same dates.
fn are_like(reading: Reading<'_>, doubtful: &CodesByDate, clear: &CodesByDate) -> bool {
    let is_few = doubtful.count <= 1 + clear.count / CODES_PER_LOOK_ALIKE;
    let mut dates = doubtful.found.keys();
    reading.searcher.is_mixed && is_few && dates.all(|date| clear.found.contains_key(date))
}
