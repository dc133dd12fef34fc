//! Prometheus metrics: `status --prometheus` and a watcher's `/metrics`. They read only Redis.

use super::JobContext;
use super::status::{self, Health, PoolStatus};
use crate::engine::archive::runtime;
use crate::error::{Error, Result};
use crate::period::Period;
use hyper::{Request, Response, StatusCode, header, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use prometheus_client::metrics::{family::Family, gauge::Gauge};
use prometheus_client::{encoding::text::encode, registry::Registry};
use std::net::SocketAddr;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

const CONTENT_TYPE: &str = "text/plain; version=0.0.4";
const LONGEST_SCRAPE: Duration = Duration::from_secs(30);

type Gauges = Family<Vec<(&'static str, String)>, Gauge<f64, AtomicU64>>;
type Reading = fn(&PoolStatus) -> f64;

const POOL_GAUGES: [(&str, &str, Reading); 8] = [
    (
        "codes_waiting",
        "Codes that can be issued from the pool",
        |pool| pool.waiting as f64,
    ),
    (
        "size_codes",
        "Codes that a refill leaves in the pool",
        |pool| pool.size as f64,
    ),
    (
        "low_water_codes",
        "The length below which the pool is low",
        |pool| pool.low_water as f64,
    ),
    (
        "stale",
        "1 if Redis may have rolled the pool back",
        |pool| f64::from(pool.state == Health::Stale),
    ),
    (
        "held_back",
        "1 if refills load less because Redis keeps losing codes",
        |pool| f64::from(pool.held_to.is_some()),
    ),
    ("space_codes", "Codes that the period has in all", |pool| {
        pool.capacity
    }),
    (
        "space_left_codes",
        "Codes of the period not yet drawn",
        |pool| pool.space_left,
    ),
    (
        "drain_codes_per_second",
        "Codes issued a second since the last top-up",
        |pool| pool.per_second.unwrap_or(0.0),
    ),
];

/// The metrics, and how the status went. If Redis is away, there is only `pool_up 0`.
pub fn render(context: &JobContext, periods: Option<Vec<Period>>) -> (String, Result<()>) {
    let (job, now) = (&context.job, context.clock.now());
    let mut registry = Registry::with_prefix("pool");
    // Prometheus keeps the label `job` for itself.
    let named = || vec![("pool_job", job.name.clone())];
    let mut gauges = |name, help| {
        let family = Gauges::default();
        registry.register(name, help, family.clone());
        family
    };
    let found = status::status(context, periods)
        .and_then(|pools| Ok((pools, context.marks.hash.last_refill(&job.name)?)));
    gauges("up", "1 if Redis answered")
        .get_or_create(&named())
        .set(f64::from(found.is_ok()));
    if let Ok((pools, refilled)) = &found {
        if !job.is_on_demand() {
            let refills = gauges(
                "last_refill_timestamp_seconds",
                "When a refill last ended without a fault",
            );
            refills
                .get_or_create(&named())
                .set(refilled.unwrap_or(0) as f64);
        }
        let tomorrow = job.zone.local(now).0.plus(1);
        let when = |pool: &PoolStatus| match pool.period {
            period if period == job.period_at(now) => "current",
            period if period.date() == tomorrow => "tomorrow",
            _ => "other",
        };
        for (name, help, reading) in POOL_GAUGES
            .into_iter()
            .filter(|(name, ..)| !job.is_on_demand() || name.starts_with("space"))
        {
            let family = gauges(name, help);
            for pool in &pools.pools {
                let labels = [
                    named(),
                    vec![
                        ("period", pool.period.to_string()),
                        ("when", when(pool).into()),
                    ],
                ]
                .concat();
                family.get_or_create(&labels).set(reading(pool));
            }
        }
    }
    let mut text = String::new();
    encode(&mut text, &registry).expect("a string takes any text");
    (text, found.and_then(|(pools, _)| pools.into_result()))
}

/// Serves `/metrics` in the background, and returns the address.
pub fn serve(context: &JobContext, address: SocketAddr) -> Result<SocketAddr> {
    let failed = |cause| Error::input(format!("--metrics: cannot listen on {address}: {cause}"));
    let listener = runtime()?
        .block_on(tokio::net::TcpListener::bind(address))
        .map_err(failed)?;
    let bound = listener.local_addr().map_err(failed)?;
    let context = context.clone();
    runtime()?.spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            let context = context.clone();
            let service = service_fn(move |request: Request<_>| {
                answer(context.clone(), request.uri().path() == "/metrics")
            });
            let connection = http1::Builder::new()
                .keep_alive(false)
                .serve_connection(TokioIo::new(stream), service);
            tokio::spawn(tokio::time::timeout(LONGEST_SCRAPE, connection));
        }
    });
    Ok(bound)
}

async fn answer(context: JobContext, found: bool) -> hyper::http::Result<Response<String>> {
    let response = Response::builder().header(header::CONTENT_TYPE, CONTENT_TYPE);
    if !found {
        return response
            .status(StatusCode::NOT_FOUND)
            .body("only /metrics is here\n".into());
    }
    response.body(
        tokio::task::spawn_blocking(move || render(&context, None).0)
            .await
            .unwrap_or_default(),
    )
}
