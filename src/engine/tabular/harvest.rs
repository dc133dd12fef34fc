//! Taking a census's codes, and telling the user of all that is left out or in doubt.

use super::census::{Census, Seen};
use super::choice::{Role, roles};
use super::haul::{Haul, check_count};
use super::read::{LookAlikes, Origin, Read, Reading, no_codes};
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::commas;

/// Of real codes, at most one in this many has no letter or no digit.
const CODES_PER_LOOK_ALIKE: u64 = 3;

/// Whatever the census has is either added to `read` or counted in a warning.
pub fn harvest(census: Census<'_>, read: &mut Read) -> Result<()> {
    if let Some(refusal) = census.refusal {
        return Err(refusal);
    }
    let (reading, roles) = (census.reading, roles(&census)?);
    let is_bare_list = roles.len() == 1 && census.places.values().all(|seen| seen.name.is_empty());
    let mut places = Vec::from_iter(roles.into_iter().zip(census.places.into_values()));
    places.sort_by_key(|(role, _)| *role);

    let (mut taken, mut strays, mut look_alikes) = (Haul::default(), 0, census.unlikely);
    for (role, mut seen) in places {
        match role {
            Role::Main => read.bad_rows += seen.bad_rows.settle(reading, seen.count())?,
            Role::Strays => strays += seen.clear.count,
            Role::Rival => {
                reading.warn(format!("left out {}", seen.summary()));
                read.left_out += seen.count();
                continue;
            }
            Role::Bystander => {
                let has_spoiled_codes = seen.is_suggested && seen.bad_rows.with_codes > 0;
                if has_spoiled_codes || (seen.is_vouched_for && seen.place.is_column()) {
                    reading.warn(format!("took no codes {seen}"));
                }
                look_alikes += seen.count();
                continue;
            }
        }
        let before = taken.count;
        taken.merge(std::mem::take(&mut seen.clear));
        match judge_doubtful(reading, &seen, role, &taken, is_bare_list)? {
            Doubtful::LeftOut => look_alikes += std::mem::take(&mut seen.doubtful).count,
            Doubtful::Expected => {}
            Doubtful::Mentioned => {
                let count = commas(seen.doubtful.count);
                reading.warn(format!(
                    "took {count} number(s) or word(s) {seen} for codes"
                ));
            }
        }
        let place = reading.on_sheet(seen.to_string());
        taken.merge(seen.doubtful);
        read.origins.extend((taken.count > before).then(|| Origin {
            file: reading.file.to_owned(),
            place,
            codes: taken.count - before,
        }));
    }

    if taken.count == 0 && reading.sheet.is_some() {
        reading.warn(no_codes(reading.searcher.format));
    }
    if strays > 0 {
        reading.warn(format!(
            "took {} code(s) that stand elsewhere than the rest",
            commas(strays)
        ));
    }
    if look_alikes > 0 {
        let count = commas(look_alikes);
        reading.warn(format!(
            "left out {count} number(s) or word(s) that could be codes"
        ));
    }
    for (caution, line) in census.cautions {
        reading.warn(format!("from line {line} on, {caution}"));
    }
    read.haul.merge(taken);
    check_count(reading.searcher.format, read.haul.count)
}

/// What becomes of the numbers and words in a place whose codes are taken.
enum Doubtful {
    Expected,
    Mentioned,
    LeftOut,
}

fn judge_doubtful(
    reading: Reading<'_>,
    seen: &Seen,
    role: Role,
    taken: &Haul,
    is_bare_list: bool,
) -> Result<Doubtful> {
    let (doubtful, is_mixed) = (&seen.doubtful, reading.searcher.is_mixed);
    let mut dates = doubtful.by_date.keys();
    let are_like_the_rest = is_mixed
        && doubtful.count <= 1 + taken.count / CODES_PER_LOOK_ALIKE
        && dates.all(|date| taken.by_date.contains_key(date));
    let are_announced = !is_mixed && (seen.is_vouched_for || is_bare_list);
    let is_column_of_codes = role == Role::Main && seen.place.is_column();
    Ok(match reading.source.look_alikes {
        _ if doubtful.count == 0 => Doubtful::Expected,
        _ if is_column_of_codes && (are_like_the_rest || are_announced) => Doubtful::Expected,
        _ if is_column_of_codes => Doubtful::Mentioned,
        Some(LookAlikes::Skip) => Doubtful::LeftOut,
        Some(LookAlikes::Take) => Doubtful::Mentioned,
        None if are_like_the_rest || seen.is_vouched_for => Doubtful::Mentioned,
        None if role == Role::Main && !is_mixed => Doubtful::Mentioned,
        None => {
            let (count, line) = (
                commas(doubtful.count),
                seen.first_doubtful_line.unwrap_or_default(),
            );
            let fact = format!(
                "{count} number(s) or word(s) {seen}, from line {line} on, fit the format, but may be ids or names"
            );
            return Err(Error::input(fact).caused_by(Obstacle::LookAlikes));
        }
    })
}
