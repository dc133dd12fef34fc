//! Choosing the place that has a file's codes, and judging what the other places have.

use super::census::{Census, Seen};
use super::place::Place;
use super::read::LookAlikes;
use super::search::Grade;
use crate::engine::model::Obstacle;
use crate::error::{Error, Result};
use crate::text::quoted;

/// With fewer keys, one code after each is as likely a single record.
const FEWEST_KEYS_OF_A_MAP: usize = 4;
const PLACES_SHOWN: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The place of the codes.
    Main,
    /// It has some that belong there, as when a row has a delimiter too many.
    Strays,
    /// It has other codes, so the user must choose.
    Rival,
    /// It has ids or words that happen to fit.
    Bystander,
}

/// A role for each of the census's places, in their order.
pub fn roles(census: &Census<'_>) -> Result<Vec<Role>> {
    let Some(main) = main_place(census)? else {
        return Ok(vec![Role::Bystander; census.places.len()]);
    };
    let role = |seen: &Seen| match seen {
        _ if seen.place == main.place => Role::Main,
        _ if has_strays(census, seen, main) => Role::Strays,
        _ if is_rival(census, seen, main) => Role::Rival,
        _ => Role::Bystander,
    };
    let places = census.places.values();
    let rivals = list(places.clone().filter(|seen| role(seen) == Role::Rival));
    if census.reading.source.column.is_none() && !rivals.is_empty() {
        return Err(unclear(format!("it has codes {main}, and also {rivals}")));
    }
    refuse_mere_numbers(census, main)?;
    Ok(places.map(role).collect())
}

/// `None` where there are no codes, as on a workbook's cover sheet.
fn main_place<'c>(census: &'c Census<'_>) -> Result<Option<&'c Seen>> {
    let evidence = |seen: &&Seen| {
        let best = (seen.count() > 0).then_some(seen.best.max(Grade::LookAlike));
        let is_promised = best.is_some() && seen.is_vouched_for;
        let is_field = seen.place != Place::Unquoted;
        (is_promised, best, is_field, seen.count(), seen.is_suggested)
    };
    let places = census.places.values().rev();
    let Some(name) = census.reading.source.column else {
        // A list whose codes are all spoiled is still worth explaining.
        let is_spoiled = |seen: &Seen| census.places.len() == 1 && seen.bad_rows.with_codes > 0;
        let candidates =
            places.filter(|seen| seen.count() > 0 || seen.is_suggested || is_spoiled(seen));
        return Ok(candidates.max_by_key(evidence));
    };
    let named = places
        .filter(|seen| seen.is_vouched_for)
        .max_by_key(evidence);
    // Another sheet may have the column, and this one only numbers that fit.
    let has_codes =
        |seen: &Seen| seen.clear.count > 0 || (seen.count() > 0 && census.reading.sheet.is_none());
    if named.is_none() && census.places.values().any(has_codes) {
        let others = list(census.places.values());
        let fact = format!("there is no column or key {}", quoted(name));
        return Err(unclear(fact).hint(format!("It has {others}.")));
    }
    Ok(named)
}

fn has_strays(census: &Census<'_>, seen: &Seen, main: &Seen) -> bool {
    let source = census.reading.source;
    match seen.place {
        _ if census.is_ragged => !seen.has_own_codes && !seen.is_suggested,
        Place::Column(_) => false,
        // A key may be spelled in two ways.
        _ if source.column.is_some() => seen.is_vouched_for,
        _ if seen.clear.count == 0 => source.look_alikes == Some(LookAlikes::Take),
        // A list may have a code in quotes or after its name here and there.
        Place::Unquoted => main.is_suggested || main.place == Place::Quoted,
        // In a map from customers to codes, no key has a second one.
        _ => {
            let mut keys = census
                .places
                .values()
                .filter(|seen| seen.place.key().is_some());
            keys.clone().count() >= FEWEST_KEYS_OF_A_MAP && keys.all(|key| key.count() == 1)
        }
    }
}

/// Hashes, names and ids that happen to fit are usually far fewer than the codes.
fn is_rival(census: &Census<'_>, seen: &Seen, main: &Seen) -> bool {
    let is_mixed = census.reading.searcher.is_mixed;
    let has_as_many = match main.is_vouched_for {
        false => seen.is_suggested || seen.count() * 4 >= main.count(),
        true => {
            seen.is_vouched_for || ((is_mixed || seen.is_suggested) && seen.count() >= main.count())
        }
    };
    let is_as_likely = seen.count() > 0 && seen.best >= main.best.min(Grade::Retyped);
    seen.best == Grade::Sure || (is_as_likely && has_as_many)
}

/// A column that has only numbers or words, and nothing to vouch for it, may hold ids.
fn refuse_mere_numbers(census: &Census<'_>, main: &Seen) -> Result<()> {
    let has_only_numbers = main.clear.count == 0 && main.doubtful.count > 0;
    if !has_only_numbers || main.is_vouched_for || !main.place.is_column() {
        return Ok(());
    }
    let searcher = census.reading.searcher;
    let doubt = match census.places.values().find(|seen| seen.is_vouched_for) {
        Some(headed) => format!("those {headed}, which is headed as codes, do not"),
        None if searcher.is_mixed && census.places.len() > 1 => "they may be ids".into(),
        None => return Ok(()),
    };
    let format = searcher.format.name();
    Err(unclear(format!(
        "only the numbers or words {main} fit the format {format}, and {doubt}"
    )))
}

fn unclear(fact: String) -> Error {
    Error::input(fact).caused_by(Obstacle::UnclearColumn)
}

fn list<'c>(places: impl Iterator<Item = &'c Seen>) -> String {
    let filled = places.filter(|seen| seen.count() > 0);
    Vec::from_iter(filled.take(PLACES_SHOWN).map(Seen::summary)).join("; ")
}
