//! Reading codes from users' files, and writing them to files. Start at `read`.
//!
//! 1. `input` opens a file, and decodes it if it is text. If it is a table, `rows` cuts it into cells.
//! 2. `search` finds all that fits the format, in each cell or line.
//! 3. One of two rules says which of those hits are the codes: `table` takes those of one column, and
//!    `free_text` all that are clearly codes.
//! 4. Both put the hits into `findings`, where `CodesRead::accept` takes each, counts it in a warning,
//!    or refuses the file.
//!
//! A module uses only those listed before it. `tests/it/layout.rs` holds it to that.

mod input;
mod naming;
mod search;

mod reading;

mod findings;
mod rows;

mod free_text;
mod table;

mod read;
#[cfg(test)]
mod tests;
mod write;

pub use findings::codes_by_date::Found;
pub use findings::codes_read::{CodesRead, Origin};
pub use input::text::lines;
pub use read::read;
pub use reading::{LookAlikes, Source, Surplus};
pub use search::code_in;
pub use write::{FileType, OutFile};
