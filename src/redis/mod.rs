//! Talking to Redis: URLs, connections, Sentinel, Cluster, key names and typed failures.
//!
//! Routing is our own. The cluster clients of the `redis` crate resend a command after an I/O
//! error, which would push a code twice, and have no transactions.

mod address;
mod connection;
pub mod failure;
mod handle;
mod idle;
pub mod info;
pub mod keys;
mod retry;
mod routes;
mod script;
mod sentinel;
mod socket;
mod timed_socket;
mod tls;
mod url;

#[cfg(feature = "cli")]
pub use address::Address;
pub use handle::Redis;
#[cfg(feature = "cli")]
pub use retry::Resend;
pub use script::Script;
pub use socket::Connection;
pub use url::Url;

/// Helpers to put before a script that asks about the server.
pub const SERVER_LUA: &str = include_str!("server.lua");
