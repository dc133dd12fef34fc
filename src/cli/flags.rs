//! The command line.

use crate::engine::{DateSpec, parse_count, parse_instant};
use clap::{Args, Parser, Subcommand};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::SystemTime;

const EXIT_CODES: &str = "\
Example:
  pool refill --date tomorrow

Exit codes:
  0  Done
  1  Redis or the archive could not be reached, or failed: trying again may help
  2  A wrong flag, job file or input: nothing was written
  3  Short of codes: a pool is low, empty or stale, the space ran out, or a code is not ours
  4  Refused, so that no code is issued twice: a person must look";

/// Draws short codes ahead of time, records them in Parquet and loads them into Redis, so that
/// none is issued twice.
#[derive(Parser)]
#[command(name = "pool", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Global {
    /// A job file, or a built-in job: verify, short, long or coupon [default: verify] [env: POOL_JOB]
    #[arg(long, global = true, value_name = "NAME|FILE")]
    pub job: Option<PathBuf>,
    /// redis://, rediss://, unix:// or redis+sentinel:// [default: redis://127.0.0.1:6379] [env: POOL_REDIS_URL]
    #[arg(long, global = true, value_name = "URL")]
    pub redis: Option<String>,
    /// A folder or s3://bucket/prefix [default: the user's data folder] [env: POOL_ARCHIVE]
    #[arg(long, global = true, value_name = "DIR|URL")]
    pub archive: Option<String>,
    /// Print results as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print only errors, and the codes or ids that were asked for
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Create an archive
    #[command(after_help = "Example:\n  pool init --archive /var/lib/pool/archive")]
    Init,
    /// Top each pool up to its size
    #[command(after_help = "Examples:\n  pool refill --date tomorrow\n  pool refill --watch")]
    Refill(Refill),
    /// Issue codes, one a line
    #[command(after_help = "Example:\n  pool pop --count 3")]
    Pop(Pop),
    /// Show each pool, and what became of its codes
    #[command(after_help = "Examples:\n  pool status\n  pool status --date -7..yesterday")]
    Status(Status),
    /// Say what each code is
    #[command(after_help = "Example:\n  pool inspect k8lc-28xp")]
    Inspect {
        /// Codes as they were typed [default: the lines of standard input]
        #[arg(value_name = "CODE")]
        codes: Vec<String>,
    },
    /// Verify the archive, the lists and the server's settings
    #[command(after_help = "Example:\n  pool check")]
    Check,
    /// Record codes issued elsewhere, so that they are never issued here
    #[command(after_help = "Example:\n  pool import orders.csv --column verify_code")]
    Import(Import),
    /// Issue fresh codes to a file instead of Redis
    #[command(
        after_help = "Examples:\n  pool export --job coupon --count 200k --label spring --out spring.xlsx\n  pool export --job coupon --again spring --out spring.csv"
    )]
    Export(Export),
    /// Go on after the archive was lost, damaged or restored from an old backup
    #[command(after_help = "Examples:\n  pool recover\n  pool recover --issued orders.csv")]
    Recover(Recover),
    /// Print order ids, one a line, or decode one
    #[command(
        after_help = "Examples:\n  pool id order --count 3\n  pool id --decode 148285184708444304 --epoch 2022-01-01"
    )]
    Id(Id),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  pool completions bash > ~/.local/share/bash-completion/completions/pool"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  pool man | man -l -")]
    Man,
}

#[derive(Args)]
pub struct Refill {
    /// today, tomorrow, +3 or a date [default: the current period, then the days ahead]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    pub date: Option<DateSpec>,
    /// Codes to leave in each pool, such as 100000 or 1M [default: the job's]
    #[arg(long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    pub size: Option<u64>,
    /// Skip pools that are at or above low_water
    #[arg(long)]
    pub if_low: bool,
    /// Keep refilling what is low, about once a second, until SIGTERM
    #[arg(long, conflicts_with = "dry_run")]
    pub watch: bool,
    /// With --watch, serve /metrics on this address, such as 127.0.0.1:9464
    #[arg(long, value_name = "IP:PORT", requires = "watch")]
    pub metrics: Option<SocketAddr>,
    /// Say what would be done, the memory needed and the odds of a guess
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Args)]
pub struct Pop {
    /// today, tomorrow, +3, a date, or an hour such as 2026-12-26T14 [default: now]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    pub date: Option<DateSpec>,
    /// How many codes
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count, allow_negative_numbers = true)]
    pub count: u64,
    /// Use a plain LPOP, which repeats codes if Redis has rolled back
    #[arg(long)]
    pub plain: bool,
    /// Print the Lua script of the guarded pop instead
    #[arg(long, conflicts_with_all = ["date", "count", "plain"])]
    pub script: bool,
}

#[derive(Args)]
pub struct Status {
    /// A day, or a range such as 2026-12-01..yesterday [default: the pools that should be loaded]
    #[arg(long, value_name = "D[..D]", allow_hyphen_values = true)]
    pub date: Option<DateSpec>,
    /// Print metrics for node_exporter's textfile collector
    #[arg(long)]
    pub prometheus: bool,
}

#[derive(Args)]
pub struct Import {
    /// Lines, CSV, TSV, mysql's output, xlsx or Parquet; - is standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// The column of codes, by its heading or its number from 1 [default: found]
    #[arg(long, value_name = "NAME|N")]
    pub column: Option<String>,
    /// Import the good rows even if some are bad
    #[arg(long)]
    pub skip_bad: bool,
}

#[derive(Args)]
pub struct Export {
    /// How many fresh codes
    #[arg(long, value_name = "N", value_parser = parse_count, required_unless_present = "again")]
    pub count: Option<u64>,
    /// A new .txt, .csv, .xlsx or .parquet file
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// The name to find this export by [default: the date and a random ending]
    #[arg(long)]
    pub label: Option<String>,
    /// The day that dated codes are for [default: now]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    pub date: Option<DateSpec>,
    /// Write an earlier export's codes, and draw none
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["count", "label", "date"])]
    pub again: Option<String>,
}

#[derive(Args)]
pub struct Recover {
    /// A file of the codes that went out, such as a dump of the orders table
    #[arg(long, value_name = "FILE")]
    pub issued: Option<PathBuf>,
    /// Its column of codes, by heading or number [default: found]
    #[arg(long, value_name = "NAME|N", requires = "issued")]
    pub column: Option<String>,
    /// Take the steps that have no risk without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Without asking, also go on drawing where a new code could repeat a lost one
    #[arg(long)]
    pub accept_risk: bool,
}

#[derive(Args)]
pub struct Id {
    /// What the ids are for, such as order
    #[arg(required_unless_present = "decode")]
    pub prefix: Option<String>,
    /// How many ids
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    pub count: u64,
    /// Where seconds are counted from [default: 2023-01-01T00:00:00Z]
    #[arg(long, value_name = "TIME", value_parser = parse_instant)]
    pub epoch: Option<SystemTime>,
    /// The zone of the date in the counter's key [default: the job's]
    #[arg(long, value_name = "ZONE")]
    pub timezone: Option<String>,
    /// Print this id's time and counter instead
    #[arg(long, value_name = "ID", conflicts_with_all = ["prefix", "count"])]
    pub decode: Option<i64>,
}
