//! Asking the sentinels where the master is.

use super::address::Address;
use super::connection::Connector;
use super::failure::Failure;
use super::routes::Routes;
use crate::error::{Error, Result};
use crate::lock;
use std::sync::Mutex;

/// The first answer that a sentinel gives. Those that give none are asked last next time.
pub fn find_master(connector: &Connector, routes: &Mutex<Routes>, name: &str) -> Result<Address> {
    let sentinels = lock(routes).nodes.clone();
    let mut error = Error::unreachable(format!("no sentinel knows a master named {name:?}"))
        .hint("Check the name at the end of the Redis URL.");
    for sentinel in sentinels {
        match ask(connector, &sentinel, name) {
            Ok(Some((host, port))) => return Ok(Address::Tcp(host, port)),
            Ok(None) => {}
            Err(failure) => error = failure.explain(&sentinel, name).at("asking the sentinels"),
        }
        lock(routes).distrust(&sentinel);
    }
    Err(error)
}

fn ask(
    connector: &Connector,
    sentinel: &Address,
    name: &str,
) -> Result<Option<(String, u16)>, Failure> {
    let question = redis::cmd("SENTINEL")
        .arg(("get-master-addr-by-name", name))
        .take();
    Ok(question.query(&mut connector.to_sentinel(sentinel)?)?)
}
