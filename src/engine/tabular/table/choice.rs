//! Choosing the column of codes. It must outrank each other one that fits, or the user is asked.

use super::column::Column;
use super::sections::another_table;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::rows::Row;
use crate::engine::tabular::search::VALUES_PER_CHANCE_FIT;
use crate::engine::tabular::search::spoiled::is_code_as_number;
use crate::error::Result;

/// More rows with numbers that fit are a table of their own.
const MAX_TITLES: usize = 3;

/// `None` where there is none, as on a workbook's cover sheet.
pub fn of_codes<'c, 'r>(
    reading: Reading<'_>,
    columns: &'c [Column<'r>],
) -> Result<Option<&'c Column<'r>>> {
    if let Some(index) = reading.column_number() {
        return Ok(columns.iter().find(|column| column.index == index));
    }
    let mut named = Vec::from_iter(columns);
    named.retain(|column| column.is_headed_as_codes());
    refuse_second_table(reading, &named)?;
    if reading.is_column_named() {
        // A title or a remark may have the same text as the heading.
        let rank = |it: &&Column<'_>| {
            let row = it.heading.map(|heading| (heading.words, heading.row.line));
            (!it.fits.is_empty(), row, it.fits.len())
        };
        return Ok(named.into_iter().rev().max_by_key(rank));
    }

    let fitting = Vec::from_iter(columns.iter().filter(|column| !column.fits.is_empty()));
    let rival_of = |main: &Column<'_>| {
        let mut others = fitting.iter().filter(|other| other.index != main.index);
        others.find(|other| !outranks(main, other))
    };
    let rank = |it: &&&Column<'_>| (rival_of(it).is_none(), it.is_clear, it.naming());
    let Some(main) = fitting.iter().rev().max_by_key(rank) else {
        return Ok(without_codes(reading, columns));
    };
    if let Some(rival) = rival_of(main) {
        return Err(unclear(format!("it has codes {main}, and also {rival}")));
    }
    refuse_ids(reading, main, columns)?;
    Ok(Some(main))
}

/// Whether something shows that the `other` column has ids or words, and the `main` one codes.
fn outranks(main: &Column<'_>, other: &Column<'_>) -> bool {
    if other.is_headed_as_codes() && !main.is_headed_as_codes() {
        main.is_clear && main.naming() == Naming::LikelyCodes && other.has_only_names()
    } else if main.is_clear != other.is_clear {
        main.is_clear
    } else {
        fits_by_chance(other, main) || is_in_title(other, main) || is_better_headed(main, other)
    }
}

fn fits_by_chance(other: &Column<'_>, main: &Column<'_>) -> bool {
    let are_far_more =
        |values: usize| values as u64 > other.fits.len() as u64 * VALUES_PER_CHANCE_FIT;
    are_far_more(main.fits.len())
        && other.naming() <= main.naming().min(Naming::LikelyCodes)
        && (are_far_more(other.other_values.len()) || other.naming() == Naming::Ids)
}

/// As the number in `Store,102345` is.
fn is_in_title(other: &Column<'_>, main: &Column<'_>) -> bool {
    let first_code = main.fits.first().map(|row| row.line);
    let titles_end = other.heading.map_or(first_code, |_| main.heading_line());
    let is_above = |row: &&Row| Some(row.line) < titles_end;
    other.has_lesser_heading_than(main)
        && other.fits.len() <= MAX_TITLES
        && other.fits.iter().all(is_above)
}

fn is_better_headed(main: &Column<'_>, other: &Column<'_>) -> bool {
    let has_ids = other.has_misfits() && other.fits.len() < main.fits.len();
    let is_better = match (main.naming(), other.naming()) {
        (Naming::Codes, Naming::Nothing) | (Naming::Codes | Naming::LikelyCodes, Naming::Ids) => {
            has_ids || !other.is_clear
        }
        (Naming::Codes, Naming::MaybeCodes | Naming::LikelyCodes) => has_ids,
        _ => false,
    };
    // A heading above that of the other column may be a title.
    is_better && main.heading_line() >= other.heading_line()
}

/// Of the columns that are `named` as codes, one may have its heading below the codes of another.
fn refuse_second_table(reading: Reading<'_>, named: &[&Column<'_>]) -> Result<()> {
    let convincing = named
        .iter()
        .filter(|it| it.is_clear || !reading.searcher.is_mixed);
    let starts = convincing.filter_map(|it| Some((it.fits.first()?.line, it)));
    let Some((first_code, first)) = starts.clone().min_by_key(|(line, _)| *line) else {
        return Ok(());
    };
    let others = starts.filter(|(_, other)| other.index != first.index);
    let mut lines = others.filter_map(|(_, other)| other.heading_line());
    match lines.find(|&line| line > first_code) {
        Some(line) => Err(another_table(line)),
        None => Ok(()),
    }
}

/// Refuses a column of mere numbers or words where there is reason to think that they are ids.
fn refuse_ids(reading: Reading<'_>, main: &Column<'_>, columns: &[Column<'_>]) -> Result<()> {
    let may_be_ids = !main.is_clear && main.naming() < Naming::Codes;
    let is_unnamed = main.naming() < Naming::LikelyCodes && columns.len() > 1;
    let fact = format!("only the numbers or words {main} fit the format");
    let is_headed =
        |other: &&Column<'_>| other.index != main.index && other.has_name_of_codes(reading);
    for other in columns.iter().filter(is_headed) {
        let is_sure = other.naming() == Naming::Codes;
        // A column headed `Coupon` may have the names of coupons, or none.
        let has_other_codes =
            other.has_misfits() && (is_sure || !other.has_lesser_heading_than(main));
        let hides_a_code = |text: &&str| !reading.searcher.hits(&text.replace(',', "")).is_empty();
        let is_likelier = main.naming() == Naming::Ids
            || (is_unnamed && has_other_codes)
            || (is_sure && other.other_values.iter().any(hides_a_code));
        if may_be_ids && is_likelier {
            let doubt = format!("those {other}, which is headed as codes, do not");
            return Err(unclear(format!("{fact}, and {doubt}")));
        } else if is_sure {
            reading.warn(format!("took no codes {other}"));
        }
    }
    match may_be_ids && is_unnamed && reading.searcher.is_mixed {
        true => Err(unclear(format!("{fact}, and they may be ids"))),
        false => Ok(()),
    }
}

/// Its codes may start further down, or all be spoiled, which is worth explaining.
fn without_codes<'c, 'r>(
    reading: Reading<'_>,
    columns: &'c [Column<'r>],
) -> Option<&'c Column<'r>> {
    let is_spoiled = |column: &Column<'_>| {
        let mut texts = column.other_values.iter().copied();
        let is_number = |text| is_code_as_number(reading.searcher, text);
        columns.len() == 1 && (is_number(column.heading_text()) || texts.any(is_number))
    };
    let is_likely = |column: &&Column<'_>| {
        let is_awaited = column.naming() == Naming::LikelyCodes && column.other_values.is_empty();
        column.has_name_of_codes(reading) || is_awaited || is_spoiled(column)
    };
    let likely = columns.iter().rev().filter(is_likely);
    likely.max_by_key(|column| column.naming())
}

/// The columns with no codes so far that may yet have better ones than the `main` one has shown.
pub fn late(reading: Reading<'_>, main: &Column<'_>, columns: &[Column<'_>]) -> Vec<usize> {
    let is_late = |other: &&Column<'_>| {
        let naming = other.naming().max(Naming::Nothing);
        let is_awaited = match other.other_values.is_empty() {
            true => naming >= main.naming() || main.fits.is_empty(),
            false => naming > main.naming().max(Naming::Nothing),
        };
        other.fits.is_empty() && is_awaited && !main.is_clear && reading.source.column.is_none()
    };
    let late = columns.iter().filter(is_late);
    late.map(|other| other.index).collect()
}

/// The user may mean the next column, where the headings are shifted or a border counts as one.
pub fn check_next(reading: Reading<'_>, main: &Column<'_>, columns: &[Column<'_>]) -> Result<()> {
    let is_next = |next: &&Column<'_>| next.index == main.index + 1 && !next.fits.is_empty();
    let Some(next) = columns.iter().find(is_next).filter(|_| !main.is_clear) else {
        return Ok(());
    };
    if reading.is_column_named() && main.may_be_shifted {
        let (left, right) = (main.index + 1, next.index + 1);
        let fact = format!("it has too few headings, so you may mean column {left} or {right}");
        return Err(unclear(fact).hint("Choose the column by its number."));
    } else if reading.column_number().is_some() && next.fits.iter().all(|row| row.has_border()) {
        let fact = format!(
            "its left border counts as column 1, so you may mean the codes {next}, not those {main}"
        );
        if main.naming() == Naming::Ids && next.naming() >= Naming::LikelyCodes {
            return Err(unclear(fact).hint("Choose the column by its heading."));
        } else if next.naming() >= main.naming() {
            reading.warn(fact);
        }
    }
    Ok(())
}
