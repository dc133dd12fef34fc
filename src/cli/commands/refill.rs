use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::engine::refill::{self, Options, Outcome, Report};
use crate::engine::{DateSpec, JobContext, metrics, watch};
use crate::engine::{amount, mebibytes};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{commas, parse_count};
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub const EXAMPLES: &str = "Examples:\n  pool refill --date tomorrow\n  pool refill --watch";

#[derive(clap::Args)]
pub struct Flags {
    /// today, tomorrow, +3 or a date [default: the current period, then the days ahead]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    date: Option<DateSpec>,
    /// Codes to leave in each pool, such as 100000 or 1M [default: the job's]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    size: Option<u64>,
    /// Skip pools that are at or above low_water
    #[arg(long)]
    if_low: bool,
    /// Keep refilling what is low, about once a second, until SIGTERM
    #[arg(long, conflicts_with = "dry_run")]
    watch: bool,
    /// With --watch, serve /metrics on this address, such as 127.0.0.1:9464
    #[arg(long, value_name = "IP:PORT", requires = "watch")]
    metrics: Option<SocketAddr>,
    /// Say what would be done, the memory needed and the odds of a guess
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let mut context = app.context()?;
    if let Some(size) = flags.size {
        context.job.check_size(size).for_flag("--size")?;
        context.job.size = size;
    }
    if let Some(date) = flags.date {
        context
            .job
            .open_periods(date, app.clock.now())
            .for_flag("--date")?;
    }
    if flags.watch {
        return run_watcher(app, &context, &flags);
    }

    let options = Options {
        date: flags.date,
        if_low: flags.if_low,
    };
    let Report { pools, mut errors } = match flags.dry_run {
        true => refill::dry_run(&context, options)?,
        false => refill::refill(&context, options)?,
    };
    print(app, &context, &flags, &pools)?;
    // The last error gives the exit code, and a refusal matters most.
    errors.sort_by_key(|error| error.kind() == ErrorKind::Refused);
    let last = errors.pop();
    errors.iter().for_each(|error| app.terminal.error(error));
    last.map_or(Ok(()), Err)
}

fn run_watcher(app: &App, context: &JobContext, flags: &Flags) -> Result<()> {
    let stop = stop_on_signal()?;
    app.terminal.start_log(app.clock.clone());
    if let Some(address) = flags.metrics {
        let bound = metrics::serve(context, address).for_flag("--metrics")?;
        context
            .console
            .note(&format!("serving http://{bound}/metrics"));
    }
    let mut was_failing = false;
    watch::watch(
        context,
        flags.date,
        &stop,
        |Report { mut pools, errors }| {
            pools.retain(Outcome::changed_something);
            // A watcher goes on even if its log is full.
            print(app, context, flags, &pools).ok();
            errors.iter().for_each(|error| app.terminal.error(error));
            if was_failing && errors.is_empty() {
                app.terminal.forget_errors();
                context.console.note("refills are working again");
            }
            was_failing = !errors.is_empty();
        },
    )
}

fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        // A second signal ends the process at once, which is safe too.
        signal_hook::flag::register_conditional_shutdown(signal, 1, stop.clone())
            .and_then(|_| signal_hook::flag::register(signal, stop.clone()))
            .map_err(|cause| {
                Error::unreachable(format!("cannot handle signals: {cause}")).caused_by(cause)
            })?;
    }
    Ok(stop)
}

fn print(app: &App, context: &JobContext, flags: &Flags, pools: &[Outcome]) -> Result<()> {
    if pools.is_empty() {
        return Ok(());
    }
    if pools.iter().any(|pool| pool.held_to.is_some()) {
        context.console.warn(
            "Redis keeps losing or refusing codes, so smaller loads are made, to save the \
             period's space\n  They grow with demand. When the cause is mended, a plain \
             `pool refill` fills the pools.",
        );
    }
    let json = json!({ "job": context.job.name, "dry_run": flags.dry_run, "pools": pools });
    app.terminal.report(&json, || {
        pools.iter().map(line).collect::<Vec<_>>().join("\n")
    })
}

fn line(pool: &Outcome) -> String {
    let key = &pool.key;
    let added = commas(pool.added);
    let waiting = commas(pool.waiting);
    let mut burned = commas(pool.burned - pool.uncertain);
    if pool.uncertain > 0 {
        burned += &format!(", uncertain {}", commas(pool.uncertain));
    }
    let left = pool.space_left.map_or("unknown".into(), amount);
    match &pool.estimate {
        None => format!(
            "{key}: added {added}, in the list {waiting}, burned {burned}, space left {left}, \
             {:.2} s",
            pool.seconds
        ),
        Some(estimate) => format!(
            "{key}: would add {added}, in the list {waiting}, would burn {burned}, \
             space left {left}, Redis memory {}, a blind guess hits 1 in {}",
            mebibytes(estimate.redis_bytes),
            amount(estimate.guess_one_in)
        ),
    }
}
