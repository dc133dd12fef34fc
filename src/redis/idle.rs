//! Connections that are open and not in use.

use super::Connection;
use super::address::Address;
use crate::lock;
use std::sync::Mutex;

const MAX_IDLE: usize = 128;

/// The most recently used is last.
#[derive(Default)]
pub struct IdleConnections(Mutex<Vec<(Address, Connection)>>);

impl IdleConnections {
    pub fn take(&self, address: &Address) -> Option<Connection> {
        let mut idle = lock(&self.0);
        let position = idle.iter().rposition(|(to, _)| to == address)?;
        Some(idle.remove(position).1)
    }

    pub fn put(&self, address: &Address, connection: Connection) {
        let mut idle = lock(&self.0);
        if idle.len() >= MAX_IDLE {
            idle.remove(0);
        }
        idle.push((address.clone(), connection));
    }

    pub fn close_all_to(&self, address: &Address) {
        lock(&self.0).retain(|(to, _)| to != address);
    }
}
