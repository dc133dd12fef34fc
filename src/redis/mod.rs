//! Talking to Redis: URLs, connections, Sentinel, Cluster, key names and typed failures.
//!
//! Routing is our own, on the plain connections of the `redis` crate. That crate's cluster clients
//! resend a command after an I/O error, which would push a code twice, and have no transactions.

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
mod url;

pub use handle::Redis;
pub use script::Script;
pub use url::Url;

/// Helpers to put before a script that asks about the server.
pub const SERVER_LUA: &str = include_str!("server.lua");
