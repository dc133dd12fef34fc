//! Keeping a job's description in Redis true. Running services follow it, so one refill with the
//! wrong job file, or on a host in another zone, must not lead them away from their pools.

use crate::engine::JobContext;
use crate::engine::pools::Description;
use crate::error::Result;
use crate::format::Format;
use crate::period::Zone;

pub fn describe_job(context: &JobContext) -> Result<()> {
    let JobContext {
        job,
        redis,
        console,
        ..
    } = context;
    let own = Description::of(job, context.clock.now());
    let name = &job.name;
    match Description::read(redis, name)? {
        Some(published) if published == own => {}
        Some(published) if published.format != own.format && is_in_use(context, &published)? => {
            console.warn(&format!(
                "services know the job {name} by the format {}, which still has codes waiting\n  \
                 Give this job a name of its own.",
                published.format.name
            ));
        }
        Some(Description {
            zone: Some(zone), ..
        }) if !job.zone_is_set && own.zone.as_ref() != Some(&zone) => {
            console.warn(&format!(
                "services keep the time zone {zone} for the job {name}, but this host uses {}\n  \
                 Set `timezone` in the job file.",
                job.zone.name()
            ));
        }
        _ => own.write(redis, name)?,
    }
    Ok(())
}

/// Whether services that go by this description get codes of its format now.
fn is_in_use(context: &JobContext, published: &Description) -> Result<bool> {
    let Ok(format) = Format::new(published.format.clone()) else {
        return Ok(false);
    };
    let zone = published
        .zone
        .as_deref()
        .and_then(|name| Zone::named(name).ok());
    let zone = zone.as_ref().unwrap_or(&context.job.zone);
    let period = zone.period_at(format.grain(), context.clock.now());
    context.pool(period).serves(format.name())
}
