//! What a service links.

#[cfg(feature = "tokio")]
mod async_client;
mod blocking;
mod issue;
pub mod order_id;

#[cfg(feature = "tokio")]
pub use async_client::AsyncClient;
pub use blocking::{Client, MAX_CODES_PER_CALL};
pub use issue::POP_SCRIPT;
