//! Finding all that fits the format in a text, and judging how likely each hit is a code.

pub mod encoding;
mod escapes;
pub mod hex;
mod hit;
mod place;
pub mod shortened;
pub mod spoiled;

use crate::engine::model::text_of;
use crate::format::{Format, Space, to_latin};
use escapes::{SIGNS, unescape};
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use hit::push_unless_beaten;
pub use hit::{Grade, Hit};
use std::borrow::Cow;
use std::cell::RefCell;

/// Ids that happen to fit are usually far fewer than the codes, and than the ids that do not.
pub const VALUES_PER_CHANCE_FIT: u64 = 4;
/// Random ids would each leave a space of their own.
const MAX_SPACES: usize = 10_000;

pub struct Searcher<'a> {
    pub format: &'a Format,
    /// Whether codes mix letters and digits, so that a plain number or word is unlikely to be one.
    pub is_mixed: bool,
    pub has_letters: bool,
    /// Of the shortest and the longest code, without dashes and spaces.
    pub lengths: (usize, usize),
    pub characters: Vec<char>,
    /// Those of the signs of escapes that no code has.
    signs: Vec<char>,
    /// By their date characters. Working one out takes far longer than checking a code against it.
    spaces: RefCell<HashMap<Vec<u8>, Space>>,
}

/// The one code in some pasted text, such as `核销码：K81C28XP`.
pub fn code_in(format: &Format, text: &str) -> Option<String> {
    let mut hits = Searcher::new(format).hits(text);
    let best = hits.iter().map(|hit| hit.grade).max()?;
    hits.retain(|hit| hit.grade >= best.clamp(Grade::Faint, Grade::Retyped));
    hits.pop().filter(|_| hits.is_empty()).map(|hit| hit.code)
}

impl<'a> Searcher<'a> {
    pub fn new(format: &'a Format) -> Self {
        let characters = format.characters();
        Self {
            format,
            is_mixed: has_letter_and_digit(&String::from_iter(&characters)),
            has_letters: characters.iter().any(char::is_ascii_alphabetic),
            lengths: format.lengths(),
            signs: Vec::from_iter(SIGNS.into_iter().filter(|sign| !characters.contains(sign))),
            characters,
            spaces: RefCell::default(),
        }
    }

    /// Whether a hit is as likely a code as this format's codes usually are.
    pub fn is_convincing(&self, grade: Grade) -> bool {
        grade >= Grade::Retyped || (grade == Grade::LookAlike && !self.is_mixed)
    }

    pub fn is_as_issued(&self, text: &str) -> bool {
        self.format.shaped_starts(text).any(|start| start == text)
            && self.format.parse(text).is_ok()
    }

    /// The hit that is the whole of a cell. Standing alone there, even a word is more than faint.
    pub fn whole(&self, cell: &str) -> Option<Hit> {
        let length = cell.chars().filter(char::is_ascii_alphanumeric).count();
        let may_fit = cell.len() >= self.lengths.0 && length <= self.lengths.1;
        let code = self.code_of(may_fit.then_some(cell)?)?;
        // As `uniq -c` prints it, a count and a `short` code may make up a longer code.
        let is_most_of_it = |word: &str| {
            word != code && word.len() * 3 >= code.len() * 2 && self.is_as_issued(word)
        };
        let mut words = cell.split(|c| !self.counts(c));
        if cell != code && (is_date(cell) || words.any(is_most_of_it)) {
            return None;
        }
        let may_be_two_cells = cell.contains('\t') || cell.contains("  ");
        let grade = match may_be_two_cells {
            true => Grade::LookAlike,
            false => self.grade(&to_latin(cell), &code).max(Grade::LookAlike),
        };
        Some(Hit::new(cell, 0..cell.len(), code, grade))
    }

    pub fn hits(&self, text: &str) -> Vec<Hit> {
        if text.len() < self.lengths.0 {
            return Vec::new();
        }
        let as_written = self.find(text);
        let unescaped = self.unescaped(text);
        let plain = to_latin(&unescaped);
        if plain == text {
            return as_written;
        }
        // Making it plain may spoil a code, as in `LIKE '%283146E5%'` or `③28312456`.
        let mut hits = self.find(&plain);
        let seen = hashbrown::HashSet::<_>::from_iter(hits.iter().map(|hit| hit.code.clone()));
        let is_lost = |hit: &Hit| hit.grade > Grade::Fragment && !seen.contains(&hit.code);
        let lost = as_written.into_iter().filter(is_lost);
        hits.extend(lost.map(Hit::into_fragment));
        hits
    }

    pub fn unescaped<'t>(&self, text: &'t str) -> Cow<'t, str> {
        unescape(text, &self.signs).map_or(text.into(), Cow::Owned)
    }

    fn code_of(&self, typed: &str) -> Option<String> {
        let code = self.format.canonicalize(typed).ok()?;
        let mut spaces = self.spaces.borrow_mut();
        if spaces.len() >= MAX_SPACES {
            spaces.clear();
        }
        match spaces.entry(self.format.date_chars(&code)) {
            Entry::Occupied(space) => _ = space.get().index(&code)?,
            Entry::Vacant(free) => _ = free.insert(self.format.parse(typed).ok()?.1),
        }
        Some(text_of(&code))
    }

    pub fn counts(&self, c: char) -> bool {
        c.is_ascii_alphanumeric() || (c.is_ascii_punctuation() && self.characters.contains(&c))
    }

    fn find(&self, text: &str) -> Vec<Hit> {
        let mut hits: Vec<Hit> = Vec::new();
        for (start, _) in text.match_indices(|c| self.counts(c)) {
            if !text[..start].ends_with(|c| self.counts(c)) {
                self.push_whole_words(&mut hits, text, start);
            }
            if hits.last().is_none_or(|last| last.span.end <= start) {
                hits.extend(self.fragment_at(text, start));
            }
        }
        hits
    }

    /// Finds the codes that the words from `start` on make up, with spaces or dashes between them.
    fn push_whole_words(&self, hits: &mut Vec<Hit>, text: &str, start: usize) {
        let joins = |c: char| c == ' ' || (self.format.is_separator(c) && !c.is_whitespace());
        let chars = text[start..].char_indices();
        let in_reach = chars.take_while(|&(_, c)| self.counts(c) || joins(c));
        let counted = in_reach
            .filter(|&(_, c)| self.counts(c))
            .take(self.lengths.1);
        for (last, _) in counted.skip(self.lengths.0 - 1) {
            let end = start + last + 1;
            let (before, typed, after) = (&text[..start], &text[start..end], &text[end..]);
            let ends_word = !after.starts_with(|c| self.counts(c));
            let Some(code) = ends_word.then(|| self.code_of(typed)).flatten() else {
                continue;
            };
            let is_in_an_id = goes_on(before.chars().rev()) || goes_on(after.chars());
            let grade = match self.grade(typed, &code) {
                grade if !is_in_an_id => grade,
                _ if typed == code => Grade::LookAlike,
                _ => Grade::Fragment,
            };
            // Neighbouring words may fit by chance, but stand out less than a code in groups does.
            let grade = match typed != code && typed.contains(' ') && typed != text {
                true if typed.contains(char::is_lowercase) => grade.min(Grade::Faint),
                true => grade.min(Grade::LookAlike),
                false => grade,
            };
            push_unless_beaten(hits, Hit::new(text, start..end, code, grade));
        }
    }

    /// A code with other text run into it. Most phone numbers have a part that fits, so part of a
    /// longer number or word is none.
    fn fragment_at(&self, text: &str, start: usize) -> Option<Hit> {
        let blends_in = |code: &str, is_of_kind: fn(&char) -> bool| {
            let is_alike = |c: char| is_of_kind(&c);
            let (before, after) = (&text[..start], &text[start + code.len()..]);
            code.chars().all(is_alike)
                && (before.ends_with(is_alike) || after.starts_with(is_alike))
        };
        let code = self.format.shaped_starts(&text[start..]).find(|code| {
            !blends_in(code, char::is_ascii_digit)
                && !blends_in(code, char::is_ascii_alphabetic)
                && self.format.parse(code).is_ok()
        })?;
        let span = start..start + code.len();
        Some(Hit::new(text, span, code.to_owned(), Grade::Fragment))
    }

    /// Judges by how a code was `typed`, and not by what is around it.
    fn grade(&self, typed: &str, code: &str) -> Grade {
        // No word is like `SALE-TMFY-BQXZ`.
        let has_its_dashes =
            || code.contains('-') && typed.replace(' ', "").eq_ignore_ascii_case(code);
        let is_like_no_word = has_letter_and_digit(typed) || (self.is_mixed && has_its_dashes());
        if typed == code {
            return if is_like_no_word {
                Grade::Sure
            } else {
                Grade::LookAlike
            };
        }
        let is_a_phrase = typed.contains(' ')
            && typed.contains(char::is_uppercase)
            && typed.contains(char::is_lowercase);
        let may_be_hash = typed.chars().all(|c| c.is_ascii_hexdigit())
            && !self.characters.iter().all(char::is_ascii_hexdigit);
        if !is_like_no_word || is_a_phrase {
            Grade::Faint
        } else if may_be_hash || !self.is_mixed || is_numbered_word(typed, code) {
            Grade::LookAlike
        } else {
            Grade::Retyped
        }
    }
}

/// Such as `SPRING26`, which fits only if one of its letters is read as a digit.
fn is_numbered_word(typed: &str, code: &str) -> bool {
    let word = typed.trim_end_matches(|c: char| c.is_ascii_digit());
    let letters = code.chars().filter(char::is_ascii_alphabetic).count();
    word.chars().all(|c| c.is_ascii_alphabetic()) && word.len() > letters
}

/// Whether a dash and more of an id follow.
fn goes_on(mut rest: impl Iterator<Item = char>) -> bool {
    rest.next() == Some('-') && rest.next().is_some_and(|c| c.is_ascii_alphanumeric())
}

/// A day or a month, such as `2026-12`.
pub fn is_date(text: &str) -> bool {
    let is_day = |text: &str| text.parse::<crate::Period>().is_ok();
    let is_month = || text.len() == 7 && text.starts_with("20") && is_day(&format!("{text}-01"));
    text.contains(['-', '/']) && (is_day(text) || is_month())
}

fn has_letter_and_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_alphabetic()) && text.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_text_that_happens_to_fit() {
        use Grade::*;
        let format = Format::built_in("verify").unwrap();
        let escaped = "\x1B[1;32mK81C28XP\x1B[0m c%3DW81C28XQ \\u0022K81C28XR\\tK81C28XS";
        for (text, expected) in [
            ("K81C28XP W81C28XQ\n\"283146E5\"", &[Sure; 3][..]),
            (escaped, &[Sure; 4]),
            ("LIKE '%K81C28XP%'", &[Sure]),
            ("'%283146E5%' '%码%481CMBMA%' %22PAUSED%22", &[Fragment; 3]),
            ("/r/K81C28XP%2F123456", &[Sure, Fragment]),
            ("C:\\qr\\b81c28xq.png", &[Fragment]),
            ("③28312456", &[Fragment]),
            ("k8lc 28xp", &[Retyped]),
            ("核销码：ｋ８１ｃ－２８ｘｐ。", &[Retyped]),
            ("got\x1B[32mk81c28xp", &[Retyped]),
            ("12345678, a3f5c2d1, SPRING26", &[LookAlike; 3]),
            ("order-K81C28XP, use K81C 28XP today", &[LookAlike; 2]),
            ("Delivery was DECLINED (Debian 15)", &[Faint; 3]),
            ("a3f5c2d1-0000-4000-8000-000000000000", &[Fragment]),
            ("seeK81C28XPW81C28XQnow, code28312456", &[Fragment; 3]),
            ("2026-12-25, 13828312456, K81C,28XP", &[]),
        ] {
            let hits = Searcher::new(&format).hits(text);
            let found: Vec<_> = hits.iter().map(|hit| hit.grade).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
