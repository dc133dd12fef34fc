//! Choosing the column of codes, or refusing a table in which another may as well be the one.

use super::column::Column;
use super::row::Row;
use super::sections::another_table;
use super::spoiled::is_code_as_number;
use crate::engine::tabular::naming::{Naming, is_for_customers, says_code};
use crate::engine::tabular::reading::{Reading, unclear};
use crate::engine::tabular::search::Grade;
use crate::error::Result;
use std::cmp::Ordering;

/// Ids that happen to fit are usually far fewer than the codes.
pub const CODES_PER_CHANCE_FIT: u64 = 4;

/// `None` where there is none, as on a workbook's cover sheet.
pub fn of_codes(
    reading: Reading<'_>,
    columns: &[Column],
    last_row: Option<&Row>,
) -> Result<Option<Column>> {
    let evidence = |column: &&Column| {
        let is_promised = column.naming == Naming::Vouches && column.count > 0;
        (is_promised, column.best, column.count, column.naming)
    };
    // A list whose codes are all spoiled is still worth explaining.
    let last = last_row.and_then(|row| row.cells.first());
    let is_spoiled = columns.len() == 1
        && last.is_some_and(|cell| is_code_as_number(reading.searcher, &cell.text));
    let is_free_to_choose = reading.source.column.is_none();
    let is_candidate = |column: &&Column| {
        let is_awaited = column.values == 0 && column.naming >= Naming::Suggests;
        column.naming == Naming::Vouches
            || (is_free_to_choose && (column.count > 0 || is_awaited || is_spoiled))
    };
    let candidates = columns.iter().rev().filter(is_candidate);
    let Some(main) = candidates.max_by_key(evidence) else {
        return Ok(None);
    };
    for other in columns {
        let has_the_name_too =
            other.naming == Naming::Vouches && other.heading_line() != main.heading_line();
        if other.index != main.index && (is_free_to_choose || has_the_name_too) {
            compare(reading, main, other)?;
        }
    }
    Ok(Some(main.clone()))
}

/// Refuses the table if the other column may as well be the one.
fn compare(reading: Reading<'_>, main: &Column, other: &Column) -> Result<()> {
    let has_only_numbers = main.best == Some(Grade::LookAlike) && !main.is_vouched_for();
    let only_numbers = |doubt: &str| {
        unclear(format!(
            "only the numbers or words {main} fit the format, and {doubt}"
        ))
    };
    if is_rival(other, main) {
        let heading_below = main.heading_below_codes_of(other);
        return Err(match heading_below.or(other.heading_below_codes_of(main)) {
            Some(line) => another_table(line),
            None => unclear(format!("it has codes {main}, and also {other}")),
        });
    } else if has_only_numbers && should_have_codes(reading, other, main) && main.heading.is_some()
    {
        return Err(only_numbers(&format!(
            "those {other}, which is headed as codes, do not"
        )));
    } else if has_only_numbers && main.naming < Naming::Suggests && reading.searcher.is_mixed {
        return Err(only_numbers("they may be ids"));
    } else if other.naming == Naming::Vouches {
        reading.warn(format!("took no codes {other}"));
    }
    Ok(())
}

/// Whether its heading promises codes more than that of the `main` one does.
fn should_have_codes(reading: Reading<'_>, other: &Column, main: &Column) -> bool {
    let heading = other.heading_text();
    if other.naming == Naming::Vouches {
        return says_code(heading) || !other.has_names || main.naming == Naming::Denies;
    }
    let is_named = reading.naming(heading) == Naming::Vouches
        || (other.naming == Naming::Suggests
            && main.naming == Naming::Denies
            && is_for_customers(heading));
    let is_as_well_named = other.naming >= main.naming || main.may_be_under_title();
    is_named && is_as_well_named && other.count == 0 && other.may_have_any_codes
}

/// Whether it has what may be the codes, and nothing shows them to be ids.
fn is_rival(other: &Column, main: &Column) -> bool {
    let is_in_title =
        other.count == 1 && other.heading.is_none() && main.heading_below_codes_of(other).is_some();
    if other.count == 0 || is_in_title || other.best < main.best.min(Some(Grade::Retyped)) {
        return false;
    }
    let has_as_many = other.count * CODES_PER_CHANCE_FIT >= main.count;
    // A title may be taken for headings, but seldom reaches as far. pandas heads no first column.
    let has_heading = (other.heading.is_some() || other.index == 0)
        && (main.is_vouched_for() || !other.may_be_under_title());
    let has_plain_numbers = other.best < Some(Grade::Retyped) && other.naming <= Naming::Silent;
    let is_weaker = has_heading && (has_plain_numbers || other.count < main.count);
    // Most orders may have no code. Ids that fit by chance stand among those that do not.
    let may_be_few_codes =
        other.heading.is_some() && other.count == other.values && other.count < main.count;
    match (main.naming, other.naming) {
        (_, Naming::Vouches) => true,
        (_, Naming::Mentions) if may_be_few_codes => true,
        (Naming::Vouches, _) | (Naming::Suggests | Naming::Mentions, Naming::Denies)
            if is_weaker =>
        {
            false
        }
        (_, Naming::Silent) if may_be_few_codes => true,
        (Naming::Suggests, Naming::Silent)
            if is_weaker && is_for_customers(main.heading_text()) =>
        {
            other.count > main.count
        }
        (Naming::Suggests, Naming::Mentions) => has_as_many,
        (_, Naming::Suggests | Naming::Mentions) => true,
        _ => has_as_many,
    }
}

/// The columns with no codes so far that may yet have better ones than the `main` one has shown.
pub fn late(reading: Reading<'_>, columns: &[Column], main: &Column) -> Vec<usize> {
    let is_in_doubt = main.best < Some(Grade::Retyped) && reading.source.column.is_none();
    let is_late = |other: &&Column| {
        let is_better_named = other.count == 0 && other.naming > main.naming.max(Naming::Silent);
        let is_as_well_named = other.naming.max(Naming::Silent) >= main.naming;
        let is_awaited = other.values == 0 && (is_as_well_named || main.values == 0);
        is_in_doubt && (is_better_named || is_awaited)
    };
    columns
        .iter()
        .filter(is_late)
        .map(|other| other.index)
        .collect()
}

/// The space left of a drawn table's border is column 1. Scripts rely on that, but people miscount.
pub fn check_number(
    reading: Reading<'_>,
    index: usize,
    columns: &[Column],
    rows: &[&Row],
) -> Result<()> {
    let at = |index: usize| columns.iter().find(|column| column.index == index);
    let (Some(chosen), Some(next)) = (at(index), at(index + 1)) else {
        return Ok(());
    };
    if next.best.is_none() || next.best < chosen.best || !rows.iter().all(|row| row.has_border()) {
        return Ok(());
    }
    let fact = format!(
        "its left border counts as column 1, so you may mean the codes {next}, not those {chosen}"
    );
    let naming = |column: &Column| reading.naming(column.heading_text());
    match naming(next).cmp(&naming(chosen)) {
        Ordering::Greater => return Err(unclear(fact).hint("Choose the column by its heading.")),
        Ordering::Equal => reading.warn(fact),
        Ordering::Less => {}
    }
    Ok(())
}
