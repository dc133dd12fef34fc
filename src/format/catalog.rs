//! What only the pipeline asks of a format, to keep its ledgers and to tell it from other formats.

use super::filter::Positions;
use super::pattern::Slot;
use super::{Definition, Format, Layout, Shape, Space};

impl Format {
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// Whether its pattern has a part of the alphabet, which the first release can't read.
    pub fn has_parts(&self) -> bool {
        let is_part = |slot: &Slot| matches!(slot, Slot::Part(_));
        matches!(&self.layout, Layout::Pattern(slots) if slots.iter().any(is_part))
    }

    /// Whether a code of some date could have a text of `block` in it.
    pub fn could_contain(&self, text: &str) -> bool {
        let has_place = |shape: &Shape| {
            let is_fixed = |at: usize| shape[at].len() == 1;
            let choices = shape.iter().map(Vec::as_slice);
            !Positions::new(choices, is_fixed).of_text(text).is_empty()
        };
        self.shapes.iter().any(has_place)
    }

    /// The space that a ledger of this name records.
    pub fn space_named(&self, ledger: &str) -> Option<Space> {
        let space = if self.recurs() {
            self.dated(ledger.as_bytes())?.0
        } else {
            self.space(ledger.parse().ok()?).ok()?
        };
        (space.ledger == ledger).then_some(space)
    }

    /// Whether some code could belong to both formats, ignoring case and dashes. It errs on the
    /// side of yes.
    pub fn overlaps(&self, other: &Self) -> bool {
        if self.definition.pattern.is_none() && other.definition.pattern.is_none() {
            // `verify` and `short` name different things.
            return false;
        }
        let share = |(a, b): (&Vec<u8>, &Vec<u8>)| {
            a.iter()
                .any(|a| b.iter().any(|b| a.eq_ignore_ascii_case(b)))
        };
        let mut pairs = self
            .shapes
            .iter()
            .flat_map(|a| other.shapes.iter().map(move |b| (a, b)));
        let alike = |a: &[Vec<u8>], b: &[Vec<u8>]| a.len() == b.len() && a.iter().zip(b).all(share);
        pairs.any(|(a, b)| alike(a, b) || alike(&self.ungrouped(a), &other.ungrouped(b)))
    }

    fn ungrouped(&self, shape: &[Vec<u8>]) -> Vec<Vec<u8>> {
        shape
            .iter()
            .filter(|choices| !self.groups(choices))
            .cloned()
            .collect()
    }

    /// The starts of a text that have the shape of a code as it is issued. Each may yet fail to parse.
    pub fn shaped_starts<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        self.shapes.iter().filter_map(|shape| {
            let start = text.get(..shape.len())?;
            let mut places = start.bytes().zip(shape);
            let has_shape = places.all(|(byte, choices)| choices.contains(&byte));
            has_shape.then_some(start)
        })
    }

    /// Every character that counts in some code, in order.
    pub fn characters(&self) -> Vec<char> {
        let all = self
            .shapes
            .iter()
            .flatten()
            .flatten()
            .map(|&byte| char::from(byte));
        let mut characters: Vec<char> = all.filter(|&c| !self.is_separator(c)).collect();
        characters.sort_unstable();
        characters.dedup();
        characters
    }
}
