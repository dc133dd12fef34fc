//! Choosing the column of codes. It must outrank each other one that fits, or the user is asked.

use super::column::Column;
use super::rank::outranks;
use super::sections::another_table;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::spoiled::is_code_as_number;
use crate::error::Result;

/// `None` where there is none, as on a workbook's cover sheet.
pub fn of_codes<'c, 'r>(
    reading: Reading<'_>,
    columns: &'c [Column<'r>],
) -> Result<Option<&'c Column<'r>>> {
    if let Some(index) = reading.column_number() {
        return Ok(columns.iter().find(|column| column.index == index));
    }
    let named = Vec::from_iter(columns.iter().filter(|it| it.is_headed_as_codes()));
    refuse_second_table(reading, &named)?;
    if reading.is_column_named() {
        return Ok(best_of_name(&named));
    }
    let Some(main) = best_that_fits(columns)? else {
        return Ok(without_codes(reading, columns));
    };
    refuse_ids(reading, main, columns)?;
    Ok(Some(main))
}

/// A title or a remark may have the same text as the heading that the user chose.
fn best_of_name<'c, 'r>(named: &[&'c Column<'r>]) -> Option<&'c Column<'r>> {
    let rank = |it: &&Column<'_>| {
        let row = it
            .heading
            .map(|heading| (heading.worded_columns, heading.row.line));
        (!it.fits.is_empty(), row, it.fits.len())
    };
    named.iter().copied().rev().max_by_key(rank)
}

fn best_that_fits<'c, 'r>(columns: &'c [Column<'r>]) -> Result<Option<&'c Column<'r>>> {
    let fitting = Vec::from_iter(columns.iter().filter(|column| !column.fits.is_empty()));
    let rival_of = |main: &Column<'_>| {
        let mut others = fitting.iter().filter(|other| other.index != main.index);
        others.find(|other| !outranks(main, other))
    };
    // Where none wins, the refusal names the likeliest.
    let rank = |it: &&Column<'_>| (rival_of(it).is_none(), it.is_clear, it.naming());
    let best = fitting.iter().copied().rev().max_by_key(rank);
    match best.zip(best.and_then(rival_of)) {
        Some((main, rival)) => Err(unclear(format!("it has codes {main}, and also {rival}"))),
        None => Ok(best),
    }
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
    let others = columns.iter().filter(|other| other.index != main.index);
    for other in others.filter(|other| other.is_under_a_name_of_codes(reading)) {
        if may_be_ids && is_likelier(reading, other, main) {
            let doubt = format!("those {other}, which is headed as codes, do not");
            return Err(unclear(format!("{fact}, and {doubt}")));
        } else if other.naming() == Naming::Codes {
            reading.warn(format!("took no codes {other}"));
        }
    }
    match may_be_ids && is_unnamed && reading.searcher.is_mixed {
        true => Err(unclear(format!("{fact}, and they may be ids"))),
        false => Ok(()),
    }
}

/// Whether the `other` column, which is headed as codes, may be the one that the user means, though
/// its values do not fit. It may as well have the names of coupons, or nothing.
fn is_likelier(reading: Reading<'_>, other: &Column<'_>, main: &Column<'_>) -> bool {
    let is_own_heading = other.naming() == Naming::Codes;
    let may_be_heading = is_own_heading || !other.has_lesser_heading_than(main);
    let has_other_codes = may_be_heading && other.has_misfits();
    let hides_a_code = |text: &&str| !reading.searcher.hits(&text.replace(',', "")).is_empty();
    main.naming() == Naming::Ids
        || (main.naming() < Naming::LikelyCodes && has_other_codes)
        || (is_own_heading && other.other_values.iter().any(hides_a_code))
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
        column.is_under_a_name_of_codes(reading) || is_awaited || is_spoiled(column)
    };
    let likely = columns.iter().rev().filter(is_likely);
    likely.max_by_key(|column| column.naming())
}

/// The columns with no codes so far that may yet have better ones than the `main` one has shown.
pub fn may_fill_later(
    reading: Reading<'_>,
    main: &Column<'_>,
    columns: &[Column<'_>],
) -> Vec<usize> {
    let is_late = |other: &&Column<'_>| {
        // A heading of ids counts as no heading here, as codes may stand under one too.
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

/// The heading that the user chose may stand over another column than its own.
pub fn check_heading(
    reading: Reading<'_>,
    main: &Column<'_>,
    columns: &[Column<'_>],
) -> Result<()> {
    let Some(reach) = main.heading_reach().filter(|_| reading.is_column_named()) else {
        return Ok(());
    };
    let may_be_meant = |it: &&Column<'_>| {
        reach.contains(&it.index) && !it.fits.is_empty() && (it.is_clear || !main.is_clear)
    };
    let meant = Vec::from_iter(columns.iter().filter(may_be_meant).map(|it| it.index));
    if meant.iter().all(|&index| index == main.index) {
        return Ok(());
    }
    let numbers = Vec::from_iter(meant.iter().map(|index| (index + 1).to_string())).join(" or ");
    let fact =
        format!("its headings do not line up with its cells, so you may mean column {numbers}");
    Err(unclear(fact).hint("Choose the column by its number. A left border counts as column 1."))
}

/// The user who chose a column by its number may mean the next, as a border counts as one.
pub fn check_number(reading: Reading<'_>, main: &Column<'_>, columns: &[Column<'_>]) -> Result<()> {
    let is_next = |next: &&Column<'_>| next.index == main.index + 1 && !next.fits.is_empty();
    let Some(next) = columns.iter().find(is_next).filter(|_| !main.is_clear) else {
        return Ok(());
    };
    if reading.column_number().is_some() && next.fits.iter().all(|row| row.has_border()) {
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
