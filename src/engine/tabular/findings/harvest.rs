//! Taking the codes that were found, and telling the user of all that is left out or in doubt.

use super::Findings;
use super::haul::{Haul, check_count};
use super::pile::Pile;
use super::tally::Tally;
use crate::engine::model::Obstacle;
use crate::engine::tabular::read::{CodesRead, Origin};
use crate::engine::tabular::reading::{LookAlikes, Reading, no_codes, unclear};
use crate::error::{Error, Result};
use crate::text::{commas, quoted};

/// Of real codes, at most one in this many has no letter or no digit.
const CODES_PER_LOOK_ALIKE: u64 = 3;

/// Each hit is added to `read`, or is counted in a warning, or refuses the file.
pub fn harvest(mut findings: Findings<'_>, read: &mut CodesRead) -> Result<()> {
    let (reading, searcher) = (findings.reading, findings.reading.searcher);
    let place = findings.place.clone().unwrap_or("in its text".into());
    findings.count_strays();
    read.left_out += settle_rivals(&findings, &place)?;
    let (in_place, mut loose) = (findings.in_place, findings.loose);
    read.bad_rows += findings
        .bad_rows
        .settle(reading, &place, in_place.count() + loose.count())?;

    let apart = if in_place.count() > 0 {
        loose.clear.count
    } else {
        0
    };
    let mut taken = in_place.clear;
    taken.merge(std::mem::take(&mut loose.clear));
    let mut left_out = findings.look_alikes;
    settle_loose(reading, &mut loose, &taken, &mut left_out)?;
    let mut numbers = loose.doubtful.count;
    let are_announced = findings.expects_numbers && !searcher.is_mixed;
    if !are_announced && !are_like(reading, &in_place.doubtful, &taken) {
        numbers += in_place.doubtful.count;
    }
    taken.merge(in_place.doubtful);
    taken.merge(loose.doubtful);

    for (count, things) in [
        (apart, "code(s) that stand elsewhere than the rest"),
        (numbers, "number(s) or word(s) for codes"),
    ] {
        if count > 0 {
            reading.warn(format!("took {} {things}", commas(count)));
        }
    }
    if left_out.count() > 0 {
        let (count, places) = (commas(left_out.count()), left_out.list("of them"));
        reading.warn(format!(
            "left out {count} number(s) or word(s) that could be codes: {places}"
        ));
    }
    for (caution, line) in findings.cautions {
        reading.warn(format!("from line {line} on, {caution}"));
    }
    if taken.count > 0 {
        read.origins.push(Origin {
            file: reading.file.to_owned(),
            place: reading.on_sheet(place),
            codes: taken.count,
        });
    } else if reading.sheet.is_some() {
        reading.warn(no_codes(searcher.format));
    }
    read.haul.merge(taken);
    check_count(searcher.format, read.haul.count)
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

/// Keeps the numbers and words that stand loose, or drops them.
fn settle_loose(
    reading: Reading<'_>,
    loose: &mut Pile,
    clear: &Haul,
    dropped: &mut Tally,
) -> Result<()> {
    match (reading.source.look_alikes, loose.first_doubtful_line) {
        (Some(LookAlikes::Skip), _) => loose.drop_doubtful(dropped),
        (None, Some(line)) if !are_like(reading, &loose.doubtful, clear) => {
            let count = commas(loose.doubtful.count);
            let fact = format!(
                "{count} number(s) or word(s), from line {line} on, fit the format, but may be ids or names"
            );
            return Err(Error::input(fact).caused_by(Obstacle::LookAlikes));
        }
        _ => {}
    }
    Ok(())
}

/// Whether they are few enough to be codes that happen to have no letter, and of the same dates.
fn are_like(reading: Reading<'_>, doubtful: &Haul, clear: &Haul) -> bool {
    let is_few = doubtful.count <= 1 + clear.count / CODES_PER_LOOK_ALIKE;
    let mut dates = doubtful.by_date.keys();
    reading.searcher.is_mixed && is_few && dates.all(|date| clear.by_date.contains_key(date))
}
