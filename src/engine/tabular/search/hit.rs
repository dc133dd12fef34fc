//! Text that fits the format, and how likely it is a code.

use super::place::Place;
use std::ops::Range;

/// From least to most likely a code.
///
/// | At least | A hit is |
/// |---|---|
/// | `LookAlike` | Plausible, so it may be taken. Below that, only a faint one after a key of codes is. |
/// | `Retyped` | Clearly a code where the codes belong: in their column, or after their key |
/// | `Sure` | Clearly a code wherever it stands |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// Part of something longer: `seeK81C28XP`, `a3f5c2d1-0000-…`.
    #[default]
    Fragment,
    /// Words or numbers that are not written as a code is issued: `Delivery`, `Debian 15`.
    Faint,
    /// It may as well be a number, a word, a hash or part of an id: `12345678`, `order-K81C28XP`.
    LookAlike,
    /// Letters and digits, but in lower case or in other groups: `k81c-28xp`.
    Retyped,
    /// As it was issued, and like no number or word.
    Sure,
}

pub struct Hit {
    /// As it would have been issued.
    pub code: String,
    pub grade: Grade,
    pub place: Place,
    pub(super) span: Range<usize>,
}

impl Hit {
    /// False for a fragment, or for words that merely fit.
    pub fn may_be_code(&self) -> bool {
        self.grade >= Grade::LookAlike
    }

    /// It is then only counted.
    pub fn into_fragment(self) -> Self {
        Self {
            grade: Grade::Fragment,
            ..self
        }
    }

    pub(super) fn new(text: &str, span: Range<usize>, code: String, grade: Grade) -> Self {
        Self {
            code,
            grade,
            place: Place::after(&text[..span.start]),
            span,
        }
    }
}

/// A number and the first groups of the code after it may fit too. They give way to the code.
pub(super) fn push_unless_beaten(hits: &mut Vec<Hit>, hit: Hit) {
    let beats = |winner: &Hit, loser: &Hit| {
        let overlap = winner.span.start < loser.span.end && loser.span.start < winner.span.end;
        overlap && winner.grade > loser.grade.max(Grade::LookAlike)
    };
    while hits.last().is_some_and(|last| beats(&hit, last)) {
        hits.pop();
    }
    if !hits.last().is_some_and(|last| beats(last, &hit)) {
        hits.push(hit);
    }
}
