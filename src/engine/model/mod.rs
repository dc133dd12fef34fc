//! Plain data that Redis, the archive and the use cases share. Nothing here does I/O.

mod amendment;
mod code_state;
mod codes;
mod columns;
mod evidence;
mod generation;
mod mark;
mod obstacle;
mod origin;
mod trail;

pub use amendment::{Amendment, Selection};
pub use code_state::CodeState;
pub use codes::{Claimed, Codes, text_of};
pub use columns::{Columns, UrlTemplate};
pub use evidence::Evidence;
pub use generation::{End, Generation, Pushed};
pub use mark::{Attempt, Mark};
pub use obstacle::{Obstacle, Spent};
pub use origin::{Kind, Loss, Origin};
pub use trail::{Trail, short_digest};

use crate::entropy;
use crate::error::Result;
use rand::RngExt;

/// An identifier that no other process, now or after a rollback, will come up with.
pub fn random_id() -> Result<String> {
    let bits: u128 = entropy::rng()?.random();
    Ok(format!("{:024x}", bits >> 32))
}
