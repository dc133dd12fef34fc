//! What the user asked for, and what every step of reading a file works with.

use super::naming::{Naming, says_code};
use super::search::Searcher;
use crate::engine::console::Console;
use crate::engine::model::Obstacle;
use crate::error::Error;
use crate::format::Format;
use crate::text::quoted;
use encoding_rs::Encoding;
use std::path::PathBuf;

/// Files of codes, and how the user wants them read.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Files or folders. `-` is standard input.
    pub paths: &'a [PathBuf],
    /// A heading or a key, or a number from 1. Without it, the codes are looked for.
    pub column: Option<&'a str>,
    /// Passes over rows that have no code in them, where they would be an error.
    pub skip_bad: bool,
    pub look_alikes: Option<LookAlikes>,
}

/// What to do outside a column of codes with text that fits the format, but may be an id or a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LookAlikes {
    Take,
    Skip,
}

/// What it does to take more of the codes than the user meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surplus {
    /// They are only kept from being issued. A recovery checks their count itself.
    Harmless,
    /// They would be revoked, or recorded as having an order.
    Harmful,
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub source: Source<'a>,
    pub surplus: Surplus,
    pub searcher: &'a Searcher<'a>,
    pub console: &'a dyn Console,
    pub file: &'a str,
    pub sheet: Option<&'a str>,
    /// What the text was decoded from.
    pub encoding: &'static Encoding,
}

impl Reading<'_> {
    /// It is shown even to a user who asked for quiet.
    pub fn warn(self, warning: String) {
        self.console
            .insist(&format!("{}: {}", self.file, self.on_sheet(warning)));
    }

    pub fn on_sheet(self, text: String) -> String {
        match self.sheet {
            Some(sheet) => format!("sheet {}, {text}", quoted(sheet)),
            None => text,
        }
    }

    pub fn naming(self, name: &str) -> Naming {
        Naming::of(name, self.source.column)
    }

    /// True of `code` and `券码`, but not of `Coupon`, which may as well be a title or a remark.
    pub fn is_explicit(self, name: &str) -> bool {
        says_code(name) && self.naming(name) == Naming::Codes
    }

    /// Whether the user has chosen a heading or a key, and not a number.
    pub fn is_column_named(self) -> bool {
        self.source.column.is_some() && self.column_number().is_none()
    }

    /// The column that the user may have chosen by its number, counted from 0.
    pub fn column_number(self) -> Option<usize> {
        self.source.column?.parse::<usize>().ok()?.checked_sub(1)
    }
}

pub fn no_codes(format: &Format) -> String {
    format!("it has no {} codes", format.name())
}

pub fn unclear(fact: String) -> Error {
    Error::input(fact).caused_by(Obstacle::UnclearColumn)
}
