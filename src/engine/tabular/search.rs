//! Finding codes inside any text, so that none is passed over unnoticed.

use crate::format::{Format, to_latin};
use crate::period::Period;
use percent_encoding::percent_decode_str;
use std::collections::HashSet;
use std::ops::Range;

/// Of real codes, fewer than one in this many have no letter or no digit.
pub const CODES_PER_LOOK_ALIKE: u64 = 20;

/// How likely it is that text which fits the format is a code, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// Part of a longer id, and not as it would be issued: `a3f5c2d1-0000-…`.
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
    /// Of a code as it is issued, with its dashes.
    width: Option<usize>,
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
    let mut hits = Searcher::new(format).find(&to_latin(text));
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
            width: format.space(Period::ALL).ok().map(|space| space.width()),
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

    /// As [`Self::find`], for text in any script, where the spans are of no use.
    pub fn hits(&self, text: &str) -> Vec<Hit> {
        match text.len() < self.shortest {
            true => Vec::new(),
            false => self.find(&to_latin(text)),
        }
    }

    /// How many codes a search misses, as they are run into other text or have escapes inside them.
    /// A row's URL may have its `own` code in escapes.
    pub fn count_obscured(&self, text: &str, own: Option<&[u8]>) -> u64 {
        let mut escaped = self.escaped_codes(text);
        escaped.retain(|hit| Some(hit.code.as_bytes()) != own);
        self.count_glued(text) + escaped.len() as u64
    }

    /// How many words begin or end with a code, and have more run into it.
    fn count_glued(&self, text: &str) -> u64 {
        let Some(width) = self.width else {
            return 0;
        };
        let is_code = |part: Option<&str>| {
            let is_as_issued = |part: &str| {
                let parsed = self.format.parse(part);
                parsed.is_ok_and(|(code, _)| code.as_str() == part)
            };
            part.is_some_and(|part| has_letter_and_digit(part) && is_as_issued(part))
        };
        let goes_on = |byte: u8| byte.is_ascii_alphanumeric();
        let is_glued = |word: &&str| {
            let (bytes, last_start) = (word.as_bytes(), word.len() - width);
            (goes_on(bytes[width]) && is_code(word.get(..width)))
                || (goes_on(bytes[last_start - 1]) && is_code(word.get(last_start..)))
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words
            .filter(|word| word.len() > width)
            .filter(is_glued)
            .count() as u64
    }

    /// The codes that show only once a URL's escapes are undone, as in `SALE%2D8T9U%2DZAJQ` or
    /// `K81C+28XP`.
    fn escaped_codes(&self, text: &str) -> Vec<Hit> {
        // The digits around the `+` of a time zone may fit too.
        let may_be_code = |hit: &Hit| {
            let has_letter = hit.code.contains(|c: char| c.is_ascii_alphabetic());
            self.is_convincing(hit) || (has_letter && hit.likelihood > Likelihood::Fragment)
        };
        let in_url = |url: &str| {
            let seen: HashSet<_> = self.hits(url).into_iter().map(|hit| hit.code).collect();
            let spaced = url.replace('+', " ");
            let mut hits = self.hits(&percent_decode_str(&spaced).decode_utf8_lossy());
            hits.retain(|hit| may_be_code(hit) && !seen.contains(&hit.code));
            hits
        };
        let urls = text
            .split_ascii_whitespace()
            .filter(|word| word.contains(['%', '+']));
        urls.flat_map(in_url).collect()
    }

    /// The text must have been through [`to_latin`].
    pub fn find(&self, text: &str) -> Vec<Hit> {
        let pieces = self.split(text);
        let mut hits: Vec<Hit> = Vec::new();
        for hit in (0..pieces.len()).filter_map(|at| self.code_starting_at(text, &pieces, at)) {
            // A number and the first groups of the code after it may fit too. The likelier one wins.
            let overlapped = |earlier: &Hit| earlier.span.end > hit.span.start;
            let beats = |earlier: &Hit| overlapped(earlier) && earlier.likelihood > hit.likelihood;
            let loses = |earlier: &Hit| overlapped(earlier) && earlier.likelihood < hit.likelihood;
            while hits.last().is_some_and(loses) {
                hits.pop();
            }
            if !hits.last().is_some_and(beats) {
                hits.push(hit);
            }
        }
        hits
    }

    fn split(&self, text: &str) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut joint = Joint::Break;
        let mut escape_end = 0;
        for (at, c) in text.char_indices() {
            if matches!(c, '\\' | '%' | '\x1B')
                && at >= escape_end
                && !self.punctuation.contains(&c)
                && !self.starts_with_code(&text[at + 1..])
            {
                escape_end = at + escape_length(&text[at..]);
            }
            if at < escape_end {
                joint = Joint::Break;
            } else if c.is_ascii_alphanumeric() || self.punctuation.contains(&c) {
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

    /// As after the `%` of `LIKE '%283146E5%'`, which is then no escape.
    fn starts_with_code(&self, text: &str) -> bool {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
        let word = &text[..text.bytes().take_while(is_in_word).count()];
        has_letter_and_digit(word) && self.format.parse(word).is_ok()
    }

    /// The code that some pieces in a row make up.
    fn code_starting_at(&self, text: &str, pieces: &[Piece], first: usize) -> Option<Hit> {
        let mut length = 0;
        for (last, piece) in pieces.iter().enumerate().skip(first) {
            length += piece.span.len();
            // A piece that may be a code by itself is not the end of another.
            let is_apart = piece.joint == Joint::Break || piece.span.len() >= self.shortest;
            if length > self.longest || (last > first && is_apart) {
                return None;
            }
            let span = pieces[first].span.start..piece.span.end;
            let typed = &text[span.clone()];
            let parsed = (length >= self.shortest).then(|| self.format.parse(typed).ok());
            let Some((code, _)) = parsed.flatten() else {
                continue;
            };
            let ends = [pieces.get(first), pieces.get(last + 1)];
            let touches = |joint| ends.iter().flatten().any(|piece| piece.joint == joint);
            let is_as_issued = typed == code.as_str();
            let likelihood = match (is_as_issued, has_letter_and_digit(typed)) {
                (true, _) if touches(Joint::Dash) => Likelihood::Embedded,
                (true, true) => Likelihood::Sure,
                (true, false) if self.is_mixed && is_grouped_word(typed) => Likelihood::Sure,
                (true, false) => Likelihood::Plain,
                (false, _) if touches(Joint::Dash) => Likelihood::Fragment,
                (false, true) if typed.contains(' ') && touches(Joint::Space) => {
                    Likelihood::Embedded
                }
                (false, true) => Likelihood::Retyped,
                // A cell may hold a code of digits without its dashes.
                (false, false) if !self.is_mixed && typed == text.trim() => Likelihood::Plain,
                (false, false) => Likelihood::Faint,
            };
            return Some(Hit {
                span,
                code: code.to_string(),
                likelihood,
            });
        }
        None
    }
}

/// As `SALE-TMFY-BQXZ` is, which no word would be.
fn is_grouped_word(text: &str) -> bool {
    text.contains('-') && text.contains(|c: char| c.is_ascii_alphabetic())
}

fn has_letter_and_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_alphabetic()) && text.contains(|c: char| c.is_ascii_digit())
}

/// Of an escape at the text's start, which is no part of the code after it: `\n`, `\u00a0`, a URL's
/// `%3D`, or a terminal's change of colour.
fn escape_length(text: &str) -> usize {
    let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    match text.as_bytes() {
        [b'\\', b'u', rest @ ..] if rest.get(..4).is_some_and(is_hex) => 6,
        [b'\\', b'x', rest @ ..] if rest.get(..2).is_some_and(is_hex) => 4,
        [b'\\', b'a' | b'b' | b't' | b'n' | b'r' | b'\\', ..] => 2,
        [b'%', b'5' | b'7', b'B'..=b'E', ..] => 3,
        [b'%', b'0' | b'2' | b'3', second, ..] if second.is_ascii_hexdigit() => 3,
        [0x1B, b'[', rest @ ..] => {
            let settings = rest
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b';'));
            3 + settings.count()
        }
        _ => 1,
    }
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
            ("LIKE '%283146E5%'", &[Sure]),
            ("k8lc 28xp", &[Retyped]),
            ("核销码：ｋ８１ｃ－２８ｘｐ。", &[Retyped]),
            ("12345678", &[Plain]),
            ("order-K81C28XP, use K81C 28XP today", &[Embedded; 2]),
            ("Delivery was DECLINED", &[Faint; 2]),
            ("a3f5c2d1-0000-4000-8000-000000000000", &[Fragment]),
            ("2026-12-25, XK81C28XP, K81C,28XP", &[]),
        ] {
            let hits = Searcher::new(&format).hits(text);
            let found: Vec<_> = hits.iter().map(|hit| hit.likelihood).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
