//! Reading codes from users' files, and writing them to files.
//!
//! `search` finds all that fits the format, in each cell or line. One of two rules then says which of
//! those hits are the codes:
//!
//! - `table`: those of one column, which `layout` finds in the first rows. The rows come from
//!   `workbook`, `parquet`, or `delimited` once `dialect` has judged a text to be a table.
//! - `free_text`: all that are clearly codes.
//!
//! Both put every hit into `findings`. `harvest` takes it, counts it in a warning, or refuses the file.

mod bad_rows;
mod column;
mod delimited;
mod dialect;
mod encoding;
mod escapes;
mod findings;
mod free_text;
mod harvest;
mod haul;
mod heading;
mod input;
mod layout;
mod parquet;
mod pile;
mod place;
mod read;
mod row;
mod search;
mod sections;
mod sink;
mod spoiled;
mod table;
mod tally;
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
