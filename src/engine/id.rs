//! `pool id`.

use super::JobContext;
use crate::client::order_ids::allocator::{self, DEFAULT_EPOCH, IdAllocator};
use crate::clock::unix_seconds;
use crate::error::{Error, Result};
use crate::period::{Zone, show_instant};
use serde::Serialize;
use std::ops::Range;
use std::time::SystemTime;

const MOST: u64 = 10_000_000;

#[derive(Serialize)]
pub struct Decoded {
    /// A string, as JSON readers round large numbers.
    pub id: String,
    pub time: String,
    pub counter: u32,
}

pub fn make(
    context: &JobContext,
    prefix: &str,
    count: u64,
    epoch: Option<SystemTime>,
    zone: Option<&str>,
) -> Result<Range<i64>> {
    if count > MOST {
        return Err(Error::input(
            "--count: at most 10,000,000 ids can be made at once",
        ));
    }
    let mut allocator = IdAllocator::new(prefix, context.redis.clone(), &context.clock)?;
    allocator.epoch = epoch.map_or(DEFAULT_EPOCH, unix_seconds);
    allocator.zone = zone
        .map_or(Ok(context.job.zone.clone()), Zone::named)
        .map_err(|error| error.at("--timezone"))?;
    allocator.make(count)
}

pub fn decode(id: i64, epoch: Option<SystemTime>) -> Result<Decoded> {
    let (second, counter) = allocator::decode(id, epoch.map_or(DEFAULT_EPOCH, unix_seconds))?;
    Ok(Decoded {
        id: id.to_string(),
        time: show_instant(second),
        counter,
    })
}
