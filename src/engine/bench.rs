//! The part of a refill that the benchmark cannot time from outside.

use crate::engine::archive::{self, Header, Kind, LARGEST_BATCH, Origin};
use crate::engine::draw::{Sampler, Taken};
use crate::entropy;
use crate::error::Result;
use crate::job::Job;

/// Draws and encodes whole batches, and throws them away.
pub fn draw_and_encode(job: &Job, batches: u64) -> Result<()> {
    let period = job.period_at(super::now());
    let space = job.format.space(period)?;
    let (filter, mut rng) = (job.filters.prepare(&space)?, entropy::rng()?);
    let origin = Origin {
        job: job.name.clone(),
        period: Some(period),
        kind: Kind::Import,
    };
    let (id, ledger, previous) = Default::default();
    let header = Header {
        id,
        ledger,
        number: 1,
        previous,
        rows: 0,
        total: 0,
        created: 0,
        origin,
    };
    let mut sampler = Sampler::new(Taken::new(space));
    (0..batches).try_for_each(|_| {
        archive::encode(&header, &sampler.draw(LARGEST_BATCH, &filter, &mut rng)?).map(drop)
    })
}
