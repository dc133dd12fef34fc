//! Reading codes from users' files, and writing them to files.
//!
//! There are two rules. A *table* has its codes in one column: `delimited`, `workbook` and `parquet`
//! give its rows, `column` finds the column, `table` takes the codes, and `stray` looks at the other
//! cells. In any other text, `free_text` takes the codes wherever they stand. Under both, `search`
//! and `garbled` see that no code is passed over in silence. `read` chooses the rule.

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
mod stray;
mod table;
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
