//! What a service links.

mod blocking;
mod on_demand;
pub mod order_ids;
mod pop;
mod reserve;
#[cfg(feature = "tokio")]
pub mod tokio;

pub use blocking::Client;
pub use pop::POP_SCRIPT;
pub use reserve::ReserveStatus;

pub const MAX_CODES_PER_CALL: usize = 10_000;
