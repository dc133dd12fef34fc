//! Reading codes from users' files, and writing them to files. Start at `read`.
//!
//! 1. `input` opens a file, and decodes it if it is text.
//! 2. `search` finds all that fits the format, in each cell or line.
//! 3. One of two rules says which of those hits are the codes: `table` takes those of one column, and
//!    `free_text` all that are clearly codes.
//! 4. Both put every hit into `findings`. `CodesRead::accept` takes it, counts it in a warning, or refuses
//!    the file.

mod findings;
mod free_text;
mod input;
mod naming;
mod read;
mod reading;
mod rows;
mod search;
mod table;
#[cfg(test)]
mod tests;
mod write;

pub use findings::codes_by_date::Found;
pub use findings::codes_read::{CodesRead, Origin};
pub use input::text::lines;
pub use read::read;
pub use reading::{LookAlikes, Source};
pub use search::code_in;
pub use write::{FileType, OutFile};
