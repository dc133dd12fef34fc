//! Reading codes from users' files, and writing them to files.
//!
//! Every file is read in the same three steps.
//!
//! 1. `search` finds all that fits the format, in each cell of a table or each line of other text.
//! 2. `census` sorts that by its `place`: a column, a key such as `"code":`, or quoted or unquoted text.
//! 3. `choice` picks the place that has the codes, or refuses the file. `harvest` takes them, and
//!    counts all else in a warning.
//!
//! So a code in a place that was misjudged is counted, or refuses the file.
//!
//! A table adds headings and bad rows, in `table`. Its rows come from `workbook`, `parquet`, or
//! `delimited` once `dialect` has judged a text to be one.

mod bad_rows;
mod cell;
mod census;
mod choice;
mod delimited;
mod dialect;
mod encoding;
mod escapes;
mod harvest;
mod haul;
mod heading;
mod input;
mod numbers;
mod parquet;
mod place;
mod read;
mod search;
mod sink;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod write;

pub use haul::Found;
pub use read::{LookAlikes, Origin, Read, Source, read};
pub use search::code_in;
pub use text::lines;
pub use write::{FileType, OutFile};
