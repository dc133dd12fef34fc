//! What either rule has found in one table or text.

pub mod bad_rows;
pub mod codes_by_date;
pub mod codes_read;
pub mod kept;
pub mod tally;

use super::input::unreadable;
use super::reading::Reading;
use super::search::encoding::hides_code;
use super::search::spoiled::{has_run_of_zeros, is_rounded_number};
use super::search::{Grade, Hit};
use crate::error::Result;
use bad_rows::BadRows;
use hashbrown::HashSet;
use kept::Kept;
use std::collections::BTreeMap;
use tally::Tally;

const ROUNDED: &str = "left out what may be a code that a spreadsheet turned into a number";
pub const NO_COLUMN: &str =
    "there are codes in no column that the first rows show, so a malformed one may go unnoticed";
const NOT_TEXT: &str = "some bytes are not in its encoding, and may hide a code: save it as UTF-8";
const ZEROED: &str = "zero bytes may stand where codes were: copy or export it again";
/// More codes outside their place are no mere remarks, and are only counted.
const MAX_STRAYS: usize = 10_000;

struct Stray {
    code: String,
    line: u64,
    place: String,
}

/// | A hit in | Is in the end |
/// |---|---|
/// | `in_place` | Taken |
/// | `loose` | Taken if it is clearly a code. The user may have to decide on the others. |
/// | `rivals` | A reason to refuse the file, or counted in a warning if the user chose the place |
/// | `strays` | Dropped if `in_place` has the same code, and otherwise a rival |
/// | `copies` | Dropped. A column with only some of the codes makes a warning, or refuses the file. |
/// | `look_alikes` | Counted in a warning |
pub struct Findings<'a> {
    pub reading: Reading<'a>,
    /// Where the codes belong, such as `in column 2 ("code")`.
    pub place: Option<String>,
    /// Whether the file or the user says that the place has codes, even if they are plain numbers.
    pub expects_numbers: bool,
    pub in_place: Kept,
    /// What stands in no column and after no key that could tell a code from an id.
    pub loose: Kept,
    /// Codes that stand in other columns, or after other keys.
    pub rivals: Tally,
    /// The first of those, until it is known whether they stand in the codes' own place too.
    strays: Vec<Stray>,
    /// Cells that are the code of their own row again.
    pub copies: Tally,
    /// The other hits.
    pub look_alikes: Tally,
    pub bad_rows: BadRows,
    /// What may hide a code from the search, with the first line that has it.
    pub cautions: BTreeMap<&'static str, u64>,
}

impl<'a> Findings<'a> {
    pub fn new(reading: Reading<'a>) -> Self {
        Self {
            reading,
            place: None,
            expects_numbers: false,
            in_place: Kept::default(),
            loose: Kept::default(),
            rivals: Tally::default(),
            strays: Vec::new(),
            copies: Tally::default(),
            look_alikes: Tally::default(),
            bad_rows: BadRows::default(),
            cautions: BTreeMap::new(),
        }
    }

    pub fn add_in_place(&mut self, line: u64, hit: &Hit) -> Result<()> {
        self.in_place.add(self.reading, line, hit, Grade::Retyped)
    }

    pub fn add_loose(&mut self, line: u64, hit: &Hit) -> Result<()> {
        self.loose.add(self.reading, line, hit, Grade::Sure)
    }

    /// For a hit that is known to stand elsewhere than the codes.
    pub fn add_elsewhere(&mut self, line: u64, hit: &Hit, place: String) {
        match hit.grade {
            Grade::Sure if self.strays.len() < MAX_STRAYS => self.strays.push(Stray {
                code: hit.code.clone(),
                line,
                place,
            }),
            Grade::Sure => self.rivals.add(line, place),
            Grade::Fragment => self
                .look_alikes
                .add(line, format!("within longer text {place}")),
            _ => self.look_alikes.add(line, place),
        }
    }

    /// A remark may quote the code of another row, which loses nothing.
    fn count_strays(&mut self) {
        if self.strays.is_empty() {
            return;
        }
        let mut missing = HashSet::<_>::from_iter(self.strays.iter().map(|it| it.code.as_bytes()));
        for code in self
            .in_place
            .clear
            .iter()
            .chain(self.in_place.doubtful.iter())
        {
            missing.remove(code);
        }
        let is_missing = |stray: &&Stray| missing.contains(stray.code.as_bytes());
        for stray in self.strays.iter().filter(is_missing) {
            self.rivals.add(stray.line, stray.place.clone());
        }
    }

    pub fn caution(&mut self, line: u64, caution: &'static str) {
        self.cautions.entry(caution).or_insert(line);
    }

    /// Looks for signs of a code that the search can't see.
    pub fn check_text(&mut self, line: u64, text: &str) -> Result<()> {
        let encoding = self.reading.encoding;
        if hides_code(self.reading.searcher, text, encoding) {
            let name = encoding.name();
            let fact = format!("it changes its encoding here, or is not the {name} that it seems");
            let hint = "Save it as UTF-8. If it was joined from several files, give those.";
            return Err(unreadable(fact).at(format!("line {line}")).hint(hint));
        }
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && !".+".contains(c));
        if text.contains("E+") && words.any(is_rounded_number) {
            self.caution(line, ROUNDED);
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            self.caution(line, NOT_TEXT);
        }
        if has_run_of_zeros(text, self.reading.searcher.lengths.0) {
            self.caution(line, ZEROED);
        }
        Ok(())
    }
}
