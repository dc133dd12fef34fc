//! Prometheus metrics. They read only Redis.

mod server;

pub use server::serve;

use super::JobContext;
use super::status::{self, Health, PoolStatus};
use crate::error::Result;
use crate::period::Period;
use prometheus_client::metrics::{family::Family, gauge::Gauge};
use prometheus_client::{encoding::text::encode, registry::Registry};
use std::sync::atomic::AtomicU64;

type Labels = Vec<(&'static str, String)>;
type Gauges = Family<Labels, Gauge<f64, AtomicU64>>;

struct PoolGauge {
    name: &'static str,
    help: &'static str,
    read: fn(&PoolStatus) -> f64,
    /// A job that issues on demand has no list.
    needs_list: bool,
}

const POOL_GAUGES: [PoolGauge; 8] = [
    PoolGauge {
        name: "codes_waiting",
        help: "Codes that can be issued from the pool",
        read: |pool| pool.waiting as f64,
        needs_list: true,
    },
    PoolGauge {
        name: "size_codes",
        help: "Codes that a refill leaves in the pool",
        read: |pool| pool.size as f64,
        needs_list: true,
    },
    PoolGauge {
        name: "low_water_codes",
        help: "The length below which the pool is low",
        read: |pool| pool.low_water as f64,
        needs_list: true,
    },
    PoolGauge {
        name: "stale",
        help: "1 if Redis may have rolled the pool back",
        read: |pool| f64::from(pool.state == Health::Stale),
        needs_list: true,
    },
    PoolGauge {
        name: "held_back",
        help: "1 if refills load less because Redis keeps losing codes",
        read: |pool| f64::from(pool.held_to.is_some()),
        needs_list: true,
    },
    PoolGauge {
        name: "space_codes",
        help: "Codes that the period has in all",
        read: |pool| pool.capacity,
        needs_list: false,
    },
    PoolGauge {
        name: "space_left_codes",
        help: "Codes of the period not yet drawn",
        read: |pool| pool.space_left,
        needs_list: false,
    },
    PoolGauge {
        name: "drain_codes_per_second",
        help: "Codes issued a second since the last top-up",
        read: |pool| pool.per_second.unwrap_or(0.0),
        needs_list: true,
    },
];

/// The metrics, and how the status went. If Redis is away, there is only `pool_up 0`.
pub fn render(context: &JobContext, periods: Option<Vec<Period>>) -> (String, Result<()>) {
    let job = &context.job;
    let readings = status::status(context, periods)
        .and_then(|report| Ok((report, context.marks.hash.last_refill(&job.name)?)));
    let mut registry = Registry::with_prefix("pool");
    let mut register = |name, help| {
        let gauges = Gauges::default();
        registry.register(name, help, gauges.clone());
        gauges
    };

    let up = register("up", "1 if Redis answered");
    up.get_or_create(&job_labels(context))
        .set(f64::from(readings.is_ok()));
    if let Ok((report, last_refill)) = &readings {
        if !job.is_on_demand() {
            let help = "When a refill last ended without a fault";
            let gauges = register("last_refill_timestamp_seconds", help);
            // 0 sets off the alert for a refill that is overdue.
            gauges
                .get_or_create(&job_labels(context))
                .set(last_refill.unwrap_or(0) as f64);
        }
        let applies = |gauge: &&PoolGauge| !(gauge.needs_list && job.is_on_demand());
        for gauge in POOL_GAUGES.iter().filter(applies) {
            let gauges = register(gauge.name, gauge.help);
            for pool in &report.pools {
                gauges
                    .get_or_create(&pool_labels(context, pool.period))
                    .set((gauge.read)(pool));
            }
        }
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("a string takes any text");
    (text, readings.and_then(|(report, _)| report.into_result()))
}

fn job_labels(context: &JobContext) -> Labels {
    // Prometheus keeps the label `job` for itself.
    vec![("pool_job", context.job.name.clone())]
}

fn pool_labels(context: &JobContext, period: Period) -> Labels {
    let (today, _hour) = context.job.zone.local(context.clock.now());
    let when = if period == context.current_period() {
        "current"
    } else if period.date() == today.plus(1) {
        "tomorrow"
    } else {
        "other"
    };
    let mut labels = job_labels(context);
    labels.extend([("period", period.to_string()), ("when", when.to_owned())]);
    labels
}
