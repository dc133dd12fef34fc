//! Finding codes inside any text, so that none is passed over unnoticed.

use crate::format::Format;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// How many codes some text holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sightings {
    pub codes: u64,
    /// Text that fits the format, but is more likely a number, a word or part of a longer id.
    pub look_alikes: u64,
}

impl std::ops::AddAssign for Sightings {
    fn add_assign(&mut self, other: Self) {
        self.codes += other.codes;
        self.look_alikes += other.look_alikes;
    }
}

pub struct Searcher<'a> {
    format: &'a Format,
    /// The ASCII characters, besides letters and digits, that count in a code.
    punctuation: Vec<char>,
    /// Whether codes mix letters and digits, so that a plain number or word is unlikely to be one.
    is_mixed: bool,
    shortest: usize,
    longest: usize,
}

/// A run of the characters that codes are made of.
struct Piece {
    span: std::ops::Range<usize>,
    /// What stands between it and the piece before.
    joint: Joint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// Dashes or invisible characters, which join the groups of a code or of a longer id.
    Dash,
    Space,
    /// Something that no code has inside it.
    Break,
}

impl<'a> Searcher<'a> {
    pub fn new(format: &'a Format) -> Self {
        let characters = format.characters();
        let (shortest, longest) = format.lengths();
        Self {
            format,
            punctuation: characters
                .iter()
                .copied()
                .filter(char::is_ascii_punctuation)
                .collect(),
            is_mixed: characters.iter().any(char::is_ascii_digit)
                && characters.iter().any(char::is_ascii_alphabetic),
            shortest,
            longest,
        }
    }

    pub fn search(&self, text: &str) -> Sightings {
        let mut sightings = Sightings::default();
        if text.len() < self.shortest {
            return sightings;
        }
        let text: Cow<str> = if text.is_ascii() {
            text.into()
        } else {
            text.nfkc().collect()
        };
        let pieces = self.split(&text);
        let mut first = 0;
        while first < pieces.len() {
            match self.code_starting_at(&text, &pieces, first) {
                Some((last, sighting)) => {
                    sightings += sighting;
                    first = last + 1;
                }
                None => first += 1,
            }
        }
        sightings
    }

    fn split(&self, text: &str) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut joint = Joint::Break;
        for (at, c) in text.char_indices() {
            if c.is_ascii_alphanumeric() || self.punctuation.contains(&c) {
                match pieces.last_mut() {
                    Some(piece) if piece.span.end == at => piece.span.end += 1,
                    _ => pieces.push(Piece {
                        span: at..at + 1,
                        joint,
                    }),
                }
                joint = Joint::Dash;
            } else if c == ' ' && joint != Joint::Break {
                joint = Joint::Space;
            } else if c.is_whitespace() || !self.format.is_separator(c) {
                joint = Joint::Break;
            }
        }
        pieces
    }

    /// The code that some pieces in a row make up, and the last of those pieces.
    fn code_starting_at(
        &self,
        text: &str,
        pieces: &[Piece],
        first: usize,
    ) -> Option<(usize, Sightings)> {
        let mut length = 0;
        for (last, piece) in pieces.iter().enumerate().skip(first) {
            length += piece.span.len();
            if length > self.longest || (last > first && piece.joint == Joint::Break) {
                return None;
            }
            let typed = &text[pieces[first].span.start..piece.span.end];
            let Some((code, _)) = (length >= self.shortest)
                .then(|| self.format.parse(typed).ok())
                .flatten()
            else {
                continue;
            };
            let in_longer_id = [Some(&pieces[first]), pieces.get(last + 1)]
                .iter()
                .any(|piece| piece.is_some_and(|piece| piece.joint == Joint::Dash));
            let is_sure = self.is_sure(typed, code.as_str(), in_longer_id, typed == text.trim());
            return Some((
                last,
                Sightings {
                    codes: is_sure.into(),
                    look_alikes: (!is_sure).into(),
                },
            ));
        }
        None
    }

    fn is_sure(&self, typed: &str, code: &str, in_longer_id: bool, is_whole_text: bool) -> bool {
        let has_digit = typed.bytes().any(|byte| byte.is_ascii_digit());
        let has_letter = typed.bytes().any(|byte| byte.is_ascii_alphabetic());
        if !self.is_mixed {
            !in_longer_id && (typed == code || is_whole_text)
        } else if typed == code {
            has_letter
        } else {
            has_digit && has_letter && !in_longer_id && (is_whole_text || !typed.contains(' '))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_text_that_happens_to_fit() {
        let format = Format::built_in("verify").unwrap();
        for (text, codes, look_alikes) in [
            ("K81C28XP W81C28XQ\n\"283146E5\"", 3, 0),
            ("k8lc 28xp", 1, 0),
            ("核销码：ｋ８１ｃ－２８ｘｐ。", 1, 0),
            ("order-K81C28XP", 1, 0),
            ("12345678", 0, 1),
            ("Delivery was DECLINED", 0, 2),
            ("a3f5c2d1-0000-4000-8000-000000000000", 0, 1),
            ("2026-12-25, XK81C28XP, K81C,28XP", 0, 0),
        ] {
            assert_eq!(
                Searcher::new(&format).search(text),
                Sightings { codes, look_alikes },
                "{text}"
            );
        }
    }
}
