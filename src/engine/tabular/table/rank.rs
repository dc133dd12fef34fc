//! Which of two columns that fit the format has the codes. `docs/import-export.md` has these rules
//! as a table, under "Which column".

use super::column::Column;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::rows::Row;
use crate::engine::tabular::search::VALUES_PER_CHANCE_FIT;

/// More rows with numbers that fit are a table of their own.
pub const MAX_TITLES: usize = 3;

/// Whether something shows that the `other` column has ids or words, and the `main` one codes.
pub fn outranks(main: &Column<'_>, other: &Column<'_>) -> bool {
    if other.is_headed_as_codes() && !main.is_headed_as_codes() {
        main.is_clear && main.naming() == Naming::LikelyCodes && other.has_only_names()
    } else if main.is_clear != other.is_clear {
        main.is_clear
    } else {
        other_is_a_copy(main, other)
            || other_fits_by_chance(main, other)
            || other_is_in_title(main, other)
            || is_better_headed(main, other)
    }
}

fn other_is_a_copy(main: &Column<'_>, other: &Column<'_>) -> bool {
    other.fits.iter().all(|row| {
        let code_in = |column: &Column<'_>| row.code(column.index).map(|hit| &hit.code);
        code_in(other) == code_in(main)
    })
}

fn other_fits_by_chance(main: &Column<'_>, other: &Column<'_>) -> bool {
    let are_far_more =
        |values: usize| values as u64 > other.fits.len() as u64 * VALUES_PER_CHANCE_FIT;
    are_far_more(main.fits.len())
        && other.naming() <= main.naming().min(Naming::LikelyCodes)
        && (are_far_more(other.other_values.len()) || other.is_surely_headed_as_ids())
}

/// As the number in `Store,102345` is.
fn other_is_in_title(main: &Column<'_>, other: &Column<'_>) -> bool {
    let titles_end = match other.heading {
        // Under a heading of its own it may be a real column, unless it ends above the main heading.
        Some(_) => main.heading_line(),
        None => main.fits.first().map(|row| row.line),
    };
    let is_above = |row: &&Row| titles_end.is_some_and(|end| row.line < end);
    other.has_lesser_heading_than(main)
        && other.fits.len() <= MAX_TITLES
        && other.fits.iter().all(is_above)
}

fn is_better_headed(main: &Column<'_>, other: &Column<'_>) -> bool {
    let has_ids = other.has_misfits() && other.fits.len() < main.fits.len();
    let is_better = match (main.naming(), other.naming()) {
        (Naming::Codes, Naming::Ids | Naming::Nothing) => has_ids || !other.is_clear,
        (Naming::LikelyCodes, _) if other.is_surely_headed_as_ids() => has_ids || !other.is_clear,
        (Naming::Codes, Naming::MaybeCodes | Naming::LikelyCodes) => has_ids,
        _ => false,
    };
    // A heading above that of the other column may be a title.
    is_better && main.heading_line() >= other.heading_line()
}
