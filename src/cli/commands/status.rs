use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::cli::json::name_of;
use crate::engine::status::{self, PoolStatus};
use crate::engine::{DateSpec, amount, metrics};
use crate::error::Result;
use crate::text::commas;
use comfy_table::{CellAlignment, Table, presets};
use std::io::IsTerminal;

pub const EXAMPLES: &str = "Examples:\n  pool status\n  pool status --date -7..yesterday";

const HEADINGS: [&str; 6] = ["pool", "state", "full", "waiting", "a minute", "dry in"];
const ACCOUNTS: [&str; 5] = ["drawn", "issued", "unused", "burned", "uncertain"];
const TEXT_COLUMNS: usize = 2;
const BAR_CELLS: u64 = 10;

#[derive(clap::Args)]
pub struct Flags {
    /// A day, or a range such as 2026-12-01..yesterday [default: the pools that should be loaded]
    #[arg(long, value_name = "D[..D]", allow_hyphen_values = true)]
    date: Option<DateSpec>,
    /// Print metrics for node_exporter's textfile collector
    #[arg(long)]
    prometheus: bool,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let context = app.context()?;
    let periods = flags
        .date
        .map(|date| context.job.periods(date, app.clock.now()));
    let periods = periods.transpose().for_flag("--date")?;
    if flags.prometheus {
        let (text, result) = metrics::render(&context, periods);
        return app.terminal.print(&text).and(result);
    }
    let mut report = status::status(&context, periods)?;
    report.add_accounts(&context);
    app.terminal.report(&report, || table(&report.pools))?;
    report.into_result()
}

fn table(pools: &[PoolStatus]) -> String {
    let on_terminal = std::io::stdout().is_terminal();
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(HEADINGS.iter().chain(&ACCOUNTS));
    table.add_rows(pools.iter().map(|pool| row(pool, on_terminal)));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 1));
        column.set_cell_alignment(match index < TEXT_COLUMNS {
            true => CellAlignment::Left,
            false => CellAlignment::Right,
        });
    }
    table.trim_fmt()
}

fn row(pool: &PoolStatus, on_terminal: bool) -> Vec<String> {
    let (name, bar) = match on_terminal {
        true => (pool.period.to_string(), bar(pool)),
        false => (pool.key.clone(), String::new()),
    };
    let mut row = vec![
        name,
        name_of(pool.state),
        format!("{bar} {:>3}%", pool.waiting * 100 / pool.size),
        commas(pool.waiting),
        pool.per_second
            .map_or("-".into(), |rate| amount(rate * 60.0)),
        pool.dry_in_seconds.map_or("-".into(), duration),
    ];
    row.extend(match pool.accounts {
        Some(sums) => [
            sums.drawn,
            sums.issued,
            sums.unused,
            sums.burned,
            sums.uncertain,
        ]
        .map(commas),
        None => ACCOUNTS.map(|_| "?".to_owned()),
    });
    row
}

fn bar(pool: &PoolStatus) -> String {
    let full = (pool.waiting * BAR_CELLS)
        .div_ceil(pool.size)
        .min(BAR_CELLS);
    "█".repeat(full as usize) + &"░".repeat((BAR_CELLS - full) as usize)
}

fn duration(seconds: u64) -> String {
    match seconds {
        0..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", commas(seconds / 86_400)),
    }
}
