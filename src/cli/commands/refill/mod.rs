mod reload;
mod watch;
mod watch_log;

use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::engine::refill::{self, Options, Outcome, Report};
use crate::engine::{Console, DateSpec, JobContext, amount, mebibytes};
use crate::error::{ErrorKind, Result};
use crate::text::{commas, parse_count};
use serde_json::json;
use std::net::SocketAddr;

pub const EXAMPLES: &str = "Examples:\n  pool refill --date tomorrow\n  \
                            pool refill --watch --job /etc/pool/jobs";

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
    /// Burn the codes that are waiting and load fresh ones, as after a rollback that went unnoticed
    #[arg(long, conflicts_with_all = ["if_low", "watch"])]
    replace: bool,
    /// Keep refilling what is low, and follow changes to the job files, until SIGTERM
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
    if flags.watch {
        return watch::run(app, &flags);
    }
    let (all, mut verdict) = app.contexts()?;
    let mut contexts = Vec::new();
    for context in all {
        let name = context.job.name.clone();
        contexts.extend(verdict.note(&name, flags.apply_to(app, context)));
    }
    let pooled = contexts
        .iter()
        .filter(|context| !context.job.is_on_demand());
    let contexts: Vec<_> = pooled.collect();

    for (context, report) in contexts.iter().zip(flags.refill(&contexts)) {
        let (name, Report { pools, mut errors }) = (&context.job.name, report);
        warn_of_saving(app, name, &pools);
        print(app, name, flags.dry_run, &pools)?;
        // The last error gives the job's exit code, and a refusal matters most.
        errors.sort_by_key(|error| error.kind() == ErrorKind::Refused);
        let last = errors.pop();
        for error in errors {
            app.terminal.error(&verdict.label(name, error));
        }
        verdict.note(name, last.map_or(Ok(()), Err));
    }
    verdict.finish(&app.terminal)
}

impl Flags {
    /// Among many jobs, one that issues on demand is no mistake. It only has nothing to refill.
    fn apply_to(&self, app: &App, mut context: JobContext) -> Result<JobContext> {
        if context.job.is_on_demand() && app.has_many_jobs() {
            return Ok(context);
        }
        context.require_pooled("refill")?;
        let job = &mut context.job;
        if let Some(size) = self.size {
            job.check_size(size).for_flag("--size")?;
            job.size = size;
        }
        if let Some(date) = self.date {
            job.open_periods(date, app.clock.now()).for_flag("--date")?;
        }
        Ok(context)
    }

    fn refill(&self, contexts: &[&JobContext]) -> Vec<Report> {
        let options = Options {
            date: self.date,
            if_low: self.if_low,
            replace: self.replace,
        };
        match self.dry_run {
            true => refill::dry_run(contexts, options),
            false => refill::refill(contexts, options),
        }
    }
}

fn print(app: &App, job: &str, is_dry_run: bool, pools: &[Outcome]) -> Result<()> {
    if pools.is_empty() {
        return Ok(());
    }
    if pools.iter().any(|pool| pool.held_to.is_some()) {
        app.terminal.warn(
            "Redis keeps losing or refusing codes, so smaller loads are made, to save the \
             period's space\n  They grow with demand. When the cause is mended, a plain \
             `pool refill` fills the pools.",
        );
    }
    let json = json!({ "job": job, "dry_run": is_dry_run, "pools": pools });
    app.terminal.report(&json, || {
        pools.iter().map(line).collect::<Vec<_>>().join("\n")
    })
}

fn warn_of_saving(app: &App, job: &str, pools: &[Outcome]) {
    if pools.iter().any(|pool| pool.held_until.is_some()) {
        app.terminal.warn(&format!(
            "later pools of {job} are left short, as half of their periods' codes are used up\n  \
             Each is refilled from {} minutes before it begins. `pool status` lists them.",
            refill::LEAD_MINUTES
        ));
    }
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
