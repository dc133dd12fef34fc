//! The part of a refill that the benchmark cannot time from outside.

use super::archive::{self, Header, MAX_BATCH};
use super::draw::{Sampler, Taken};
use super::model::{Kind, Origin, random_id};
use crate::clock::Clock;
use crate::entropy;
use crate::error::Result;
use crate::job::Job;

/// Draws and encodes whole batches, and throws them away.
pub fn draw_and_encode(job: &Job, batches: u64) -> Result<()> {
    let now = Clock::system().now();
    let period = job.period_at(now);
    let space = job.format.space(period)?;
    let filter = job.filters.prepare(&space)?;
    let header = Header {
        id: random_id()?,
        ledger: space.ledger.clone(),
        number: 1,
        previous: None,
        rows: MAX_BATCH as u64,
        recorded_total: MAX_BATCH as u64,
        created: now,
        origin: Origin {
            job: job.name.clone(),
            period: Some(period),
            kind: Kind::Import,
        },
    };
    let mut rng = entropy::rng()?;
    let mut sampler = Sampler::new(Taken::new(space));
    for _ in 0..batches {
        archive::encode(&header, &sampler.draw(MAX_BATCH, &filter, &mut rng)?)?;
    }
    Ok(())
}
