//! Finding codes inside any text, so that none is passed over unnoticed.

use super::escapes::{is_ambiguous_escape, unescape};
use crate::format::{Format, to_latin};
use std::borrow::Cow;
use std::ops::Range;

/// Of real codes, fewer than one in this many have no letter or no digit.
pub const CODES_PER_LOOK_ALIKE: u64 = 20;
/// So many hexadecimal digits in a row are a hash, in which some may fit by chance.
const SHORTEST_HASH: usize = 32;

/// How likely it is that text which fits the format is a code, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// With letters or digits run into it: `seeK81C28XP`.
    Buried,
    /// Part of an escape, or of a longer id and not as it would be issued: `a3f5c2d1-0000-…`.
    Fragment,
    /// A number or a word, and not as it would be issued: `Delivery`.
    Faint,
    /// With other text close around it: `order-K81C28XP`, `use K81C 28XP today`.
    Embedded,
    /// As it would be issued, but a mere number or word: `12345678`.
    Plain,
    /// Letters and digits, but in lower case or in groups, as a hash may be: `k81c28xp`.
    Retyped,
    /// As it would be issued, and like no number or word.
    Sure,
}

pub struct Searcher<'a> {
    pub format: &'a Format,
    /// The ASCII characters, besides letters and digits, that count in a code.
    punctuation: Vec<char>,
    /// Whether codes mix letters and digits, so that a plain number or word is unlikely to be one.
    pub is_mixed: bool,
    shortest: usize,
    longest: usize,
}

/// Text that fits the format.
pub struct Hit {
    pub span: Range<usize>,
    /// As it would have been issued.
    pub code: String,
    pub likelihood: Likelihood,
}

/// The one code in some pasted text, such as `核销码：K81C28XP`.
pub fn code_in(format: &Format, text: &str) -> Option<String> {
    let mut hits = Searcher::new(format).hits(text);
    let best = hits.iter().map(|hit| hit.likelihood).max()?;
    let least = best.clamp(Likelihood::Faint, Likelihood::Retyped);
    hits.retain(|hit| hit.likelihood >= least);
    hits.pop().filter(|_| hits.is_empty()).map(|hit| hit.code)
}

/// A run of the characters that codes are made of.
struct Piece {
    span: Range<usize>,
    /// What stands between it and the piece before.
    joint: Joint,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// Dashes or invisible characters, which join the groups of a code or of a longer id.
    Dash,
    Space,
    /// The sign of what may be an escape: `%2F123456` is more likely a slash and an id than a code.
    Escape,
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

    /// Whether it is as likely a code as this format's codes usually are.
    pub fn is_convincing(&self, hit: &Hit) -> bool {
        match self.is_mixed {
            true => hit.likelihood >= Likelihood::Retyped,
            false => hit.likelihood >= Likelihood::Plain,
        }
    }

    pub fn has_code(&self, text: &str) -> bool {
        self.hits(text).iter().any(|hit| self.is_convincing(hit))
    }

    /// As [`Self::find`], for any text, where the spans are of no use.
    pub fn hits(&self, text: &str) -> Vec<Hit> {
        match text.len() < self.shortest {
            true => Vec::new(),
            false => self.find(&self.normalize(text)),
        }
    }

    /// Undoes escapes, and puts Latin letters and digits for those of other scripts.
    pub fn normalize<'t>(&self, text: &'t str) -> Cow<'t, str> {
        // As in `LIKE '%283146E5%'`, a sign may stand before a code and be no escape.
        let is_literal = |rest: &str| {
            rest.starts_with(&self.punctuation[..])
                || (is_ambiguous_escape(rest) && self.starts_with_code(&rest[1..]))
        };
        match unescape(text, is_literal) {
            Cow::Borrowed(text) => to_latin(text),
            Cow::Owned(text) => Cow::Owned(to_latin(&text).into_owned()),
        }
    }

    fn starts_with_code(&self, text: &str) -> bool {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
        let word = &text[..text.bytes().take_while(is_in_word).count()];
        let parsed = self.format.parse(word);
        parsed.is_ok_and(|(code, _)| code.as_str() == word || has_letter_and_digit(word))
    }

    /// The text must have been through [`Self::normalize`].
    pub fn find(&self, text: &str) -> Vec<Hit> {
        let pieces = self.split(text);
        let mut hits = Vec::new();
        for (first, piece) in pieces.iter().enumerate() {
            for hit in self.codes_starting_at(text, &pieces, first) {
                push_unless_beaten(&mut hits, hit);
            }
            self.push_buried_codes(&mut hits, text, piece);
        }
        hits
    }

    fn push_buried_codes(&self, hits: &mut Vec<Hit>, text: &str, piece: &Piece) {
        let word = text[piece.span.clone()].as_bytes();
        if word.len() >= SHORTEST_HASH && word.iter().all(u8::is_ascii_hexdigit) {
            return;
        }
        for start in piece.span.clone() {
            if hits.last().is_some_and(|last| last.span.end > start) {
                continue;
            }
            let codes = self.format.codes_starting(&text[start..]);
            let mut spans = codes.map(|code| start..start + code.len());
            let span = spans.find(|span| stands_out(text, span.clone()));
            hits.extend(span.map(|span| Hit {
                code: text[span.clone()].to_owned(),
                span,
                likelihood: Likelihood::Buried,
            }));
        }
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
            } else if is_ambiguous_escape(&text[at..]) {
                joint = Joint::Escape;
            } else if c == ' ' && joint != Joint::Break {
                joint = Joint::Space;
            } else if c.is_whitespace() || !self.format.is_separator(c) {
                joint = Joint::Break;
            }
        }
        pieces
    }

    /// The codes that some pieces in a row make up. Only codes of several lengths give more than one.
    fn codes_starting_at(&self, text: &str, pieces: &[Piece], first: usize) -> Vec<Hit> {
        let (mut hits, mut length) = (Vec::new(), 0);
        for (last, piece) in pieces.iter().enumerate().skip(first) {
            length += piece.span.len();
            if length > self.longest || (last > first && piece.joint == Joint::Break) {
                break;
            }
            let span = pieces[first].span.start..piece.span.end;
            let typed = &text[span.clone()];
            let parsed = (length >= self.shortest).then(|| self.format.parse(typed).ok());
            let Some((code, _)) = parsed.flatten() else {
                continue;
            };
            let after = pieces.get(last + 1).map_or(Joint::Break, |next| next.joint);
            let joints = [pieces[first].joint, after];
            let is_alone = last - first + 1 == pieces.len() && typed == text.trim();
            hits.push(Hit {
                span,
                likelihood: self.likelihood(typed, code.as_str(), joints, is_alone),
                code: code.to_string(),
            });
        }
        hits
    }

    /// `joints` stand before and after what was `typed`, unless it `is_alone` in its text.
    fn likelihood(
        &self,
        typed: &str,
        code: &str,
        joints: [Joint; 2],
        is_alone: bool,
    ) -> Likelihood {
        let is_like_no_word = has_letter_and_digit(typed)
            || (self.is_mixed && is_grouped_word(typed) && typed.eq_ignore_ascii_case(code));
        let is_in_an_id = joints.contains(&Joint::Dash);
        let is_in_a_sentence = joints.contains(&Joint::Space) && typed.contains(' ');
        match (typed == code, is_like_no_word) {
            _ if joints[0] == Joint::Escape => Likelihood::Fragment,
            (true, _) if is_in_an_id => Likelihood::Embedded,
            (true, true) => Likelihood::Sure,
            (true, false) => Likelihood::Plain,
            (false, _) if is_in_an_id => Likelihood::Fragment,
            (false, true) if is_in_a_sentence => Likelihood::Embedded,
            (false, true) => Likelihood::Retyped,
            // A cell may hold a code of digits without its dashes.
            (false, false) if !self.is_mixed && is_alone => Likelihood::Plain,
            (false, false) => Likelihood::Faint,
        }
    }
}

/// A number and the first groups of the code after it may fit too. They give way to a likelier hit
/// that is like no number.
fn push_unless_beaten(hits: &mut Vec<Hit>, hit: Hit) {
    let beats = |winner: &Hit, loser: &Hit| {
        let overlap = winner.span.start < loser.span.end && loser.span.start < winner.span.end;
        overlap && winner.likelihood > loser.likelihood.max(Likelihood::Plain)
    };
    while hits.last().is_some_and(|last| beats(&hit, last)) {
        hits.pop();
    }
    if !hits.last().is_some_and(|last| beats(last, &hit)) {
        hits.push(hit);
    }
}

/// False for part of a longer number or word, as most phone numbers have a part that fits.
fn stands_out(text: &str, span: Range<usize>) -> bool {
    let (before, code, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    let kinds = [
        char::is_ascii_digit,
        char::is_ascii_uppercase,
        char::is_ascii_lowercase,
    ];
    let blends_in = |is_of_kind: fn(&char) -> bool| {
        let is_alike = |c: char| is_of_kind(&c);
        code.chars().all(|c| is_alike(c) || c == '-' || c == ' ')
            && (before.ends_with(is_alike) || after.starts_with(is_alike))
    };
    is_grouped_word(code) || !kinds.into_iter().any(blends_in)
}

/// As `SALE-TMFY-BQXZ` is, which no word would be.
fn is_grouped_word(text: &str) -> bool {
    text.contains('-') && text.contains(|c: char| c.is_ascii_alphabetic())
}

fn has_letter_and_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_alphabetic()) && text.contains(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_text_that_happens_to_fit() {
        use Likelihood::*;
        let format = Format::built_in("verify").unwrap();
        let escaped = "\x1B[1;32mK81C28XP\x1B[0m c%3DW81C28XQ \\u0022K81C28XR\\tK81C28XS";
        for (text, expected) in [
            ("K81C28XP W81C28XQ\n\"283146E5\"", &[Sure; 3][..]),
            (escaped, &[Sure; 4]),
            ("LIKE '%K81C28XP%'", &[Sure]),
            ("'%283146E5%' '%码%481CMBMA%' %22PAUSED%22", &[Fragment; 3]),
            ("/r/K81C28XP%2F123456", &[Sure, Fragment]),
            ("C:\\qr\\b81c28xq.png", &[Fragment]),
            ("k8lc 28xp", &[Retyped]),
            ("核销码：ｋ８１ｃ－２８ｘｐ。", &[Retyped]),
            ("12345678", &[Plain]),
            ("order-K81C28XP, use K81C 28XP today", &[Embedded; 2]),
            ("Delivery was DECLINED", &[Faint; 2]),
            ("a3f5c2d1-0000-4000-8000-000000000000", &[Fragment]),
            ("seeK81C28XPW81C28XQnow, code28312456", &[Buried; 3]),
            ("2026-12-25, 13828312456, K81C,28XP", &[]),
        ] {
            let hits = Searcher::new(&format).hits(text);
            let found: Vec<_> = hits.iter().map(|hit| hit.likelihood).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
