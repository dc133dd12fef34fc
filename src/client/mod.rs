//! What a service links.

mod blocking;
pub mod condemn;
mod on_demand;
pub mod order_ids;
mod pop;
mod reserve;
#[cfg(feature = "tokio")]
pub mod tokio;

pub use blocking::Client;
pub use pop::POP_SCRIPT;
#[cfg(feature = "cli")]
pub use pop::{Level, Pop};
pub use reserve::ReserveStatus;

pub const MAX_CODES_PER_CALL: usize = 10_000;
