//! A pool in Redis.

pub mod evidence;
pub mod marks;
pub mod push;
pub mod scan;
mod server;
pub mod state;
pub mod trail;
