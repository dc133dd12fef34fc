use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::cli::json::to_json;
use crate::client::order_ids::allocator::{self, DEFAULT_EPOCH, IdAllocator};
use crate::error::{Error, Result};
use crate::period::{Zone, show_instant};
use crate::text::{parse_count, quoted};
use jiff::Timestamp;
use serde_json::json;

pub const EXAMPLES: &str = "\
Examples:
  pool id order --count 3
  pool id --decode 148285184708444304 --epoch 2022-01-01";

const MAX_IDS: u64 = 10_000_000;

#[derive(clap::Args)]
pub struct Flags {
    /// What the ids are for, such as order
    #[arg(required_unless_present = "decode")]
    prefix: Option<String>,
    /// How many ids
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    count: u64,
    /// Where seconds are counted from [default: 2023-01-01T00:00:00Z]
    #[arg(long, value_name = "TIME", value_parser = parse_instant)]
    epoch: Option<i64>,
    /// The zone of the date in the counter's key [default: the job's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Print this id's time and counter instead
    #[arg(long, value_name = "ID", conflicts_with_all = ["prefix", "count"])]
    decode: Option<i64>,
}

// In JSON an id is a string, as many readers round large numbers.
pub fn run(app: &App, flags: Flags) -> Result<()> {
    let epoch = flags.epoch.unwrap_or(DEFAULT_EPOCH);
    if let Some(id) = flags.decode {
        let (second, counter) = allocator::decode(id, epoch)?;
        let time = show_instant(second);
        let json = json!({ "id": id.to_string(), "time": time, "counter": counter });
        return app
            .terminal
            .report(&json, || format!("{time}, counter {counter}"));
    }

    let context = app.context()?;
    if flags.count > MAX_IDS {
        return Err(Error::input("at most 10,000,000 ids can be made at once")).for_flag("--count");
    }
    let prefix = flags
        .prefix
        .expect("clap requires a prefix without --decode");
    let mut allocator = IdAllocator::new(&prefix, context.redis, &app.clock)?;
    allocator.epoch = epoch;
    allocator.zone = match flags.timezone {
        Some(name) => Zone::named(&name).for_flag("--timezone")?,
        None => context.job.zone,
    };
    let ids: Vec<String> = allocator
        .make(flags.count)?
        .map(|id| id.to_string())
        .collect();
    app.terminal.deliver(&match app.terminal.json {
        true => to_json(&json!({ "ids": ids })),
        false => ids.join("\n"),
    })
}

/// Reads an RFC 3339 time, or a date as its midnight in UTC, into Unix seconds.
fn parse_instant(text: &str) -> Result<i64> {
    let midnight = |_| format!("{text}T00:00:00Z").parse::<Timestamp>();
    let instant = text.parse().or_else(midnight).map_err(|cause| {
        Error::input(format!("{} is not a time with an offset", quoted(text)))
            .hint("Write it like 2023-01-01T00:00:00Z or 2023-01-01T00:00:00+08:00.")
            .caused_by(cause)
    })?;
    Ok(instant.as_second())
}
