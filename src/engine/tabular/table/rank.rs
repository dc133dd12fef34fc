//! Which of two columns that fit the format has the codes. `docs/import-export.md` has these rules
//! as a table, under "Which column".

use super::column::Column;
use crate::engine::tabular::naming::Naming;
use crate::engine::tabular::rows::Row;
use crate::engine::tabular::search::VALUES_PER_CHANCE_FIT;

/// More rows with numbers that fit are a table of their own.
const MAX_TITLES: usize = 3;

/// Whether something shows that the `other` column has ids or words, and the `main` one codes.
pub fn outranks(main: &Column<'_>, other: &Column<'_>) -> bool {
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
