//! Reading codes from users' files, and writing them to files.
//!
//! `input` opens a file, and `read` chooses one of two rules for it.
//!
//! - A *table* has its codes in one column. `delimited`, `workbook` and `parquet` give its rows,
//!   `column` finds the column, and `table` takes the codes. `stray` finds the rows that are at fault,
//!   and `tally` counts what the other columns hold.
//! - In any other text, `free_text` takes the codes wherever they stand.
//!
//! Under both rules all that is not taken goes through `search`, and each hit there ends in a
//! refusal or is counted in a warning. So no code is lost in silence. `encoding` and `garbled` refuse
//! what the search could not see.

mod cell;
mod column;
mod delimited;
mod encoding;
mod escapes;
mod free_text;
mod garbled;
mod harvest;
mod input;
mod parquet;
mod read;
mod search;
mod sink;
mod spot;
mod stray;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod text;
mod workbook;
mod write;

pub use harvest::{Found, Place};
pub use read::{LookAlikes, Read, Source, read};
pub use search::code_in;
pub use text::lines;
pub use write::{FileType, OutFile};
