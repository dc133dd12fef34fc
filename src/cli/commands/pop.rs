use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::cli::json::to_json;
use crate::client::{Level, POP_SCRIPT, Pop};
use crate::engine::{DateSpec, pop};
use crate::error::Result;
use crate::job::Job;
use crate::period::Period;
use crate::text::parse_count;
use serde_json::json;

pub const EXAMPLES: &str = "Example:\n  pool pop --count 3";

#[derive(clap::Args)]
pub struct Flags {
    /// today, tomorrow, +3, a date, or an hour such as 2026-12-26T14 [default: now]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    date: Option<DateSpec>,
    /// How many codes
    #[arg(long, value_name = "N", default_value = "1")]
    #[arg(value_parser = parse_count, allow_negative_numbers = true)]
    count: u64,
    /// Use a plain LPOP, which repeats codes if Redis has rolled back
    #[arg(long)]
    plain: bool,
    /// Rely on a watcher where Redis shows no replication id
    #[arg(long, conflicts_with_all = ["plain", "script"])]
    accept_watched: bool,
    /// Print the Lua script of the guarded pop instead
    #[arg(long, conflicts_with_all = ["date", "count", "plain"])]
    script: bool,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let terminal = &app.terminal;
    if flags.script {
        return terminal.print(POP_SCRIPT);
    }
    let context = app.context()?;
    let period = period(&context.job, flags.date, app.clock.now()).for_flag("--date")?;
    // JSON is one object, so its codes are held back until the end.
    let mut held = Vec::new();
    let kind = match (flags.plain, flags.accept_watched) {
        (true, _) => Pop::Plain,
        (false, true) => Pop::Guarded(Level::Watched),
        (false, false) => Pop::Guarded(Level::Guarded),
    };
    let result = pop::pop(&context, period, flags.count, kind, |codes| {
        if terminal.json {
            held.extend(codes);
            return Ok(());
        }
        terminal.deliver(&codes.join("\n"))
    });
    if !held.is_empty() {
        let json = json!({ "job": context.job.name, "period": period, "codes": held });
        terminal.deliver(&to_json(&json))?;
    }
    result
}

/// A period that has ended can be named, as its pool stays for a while.
fn period(job: &Job, date: Option<DateSpec>, now: i64) -> Result<Period> {
    match (job.issuing_period(date, now), date) {
        (Err(_), Some(date)) if !job.is_on_demand() && !date.is_range() => {
            Ok(job.periods(date, now)?[0])
        }
        (result, _) => result,
    }
}
