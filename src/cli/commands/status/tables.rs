//! `status` as text: how full each pool is, and then what became of its codes. Either table fits
//! 80 columns with counts of up to nine digits.

use crate::cli::json::name_of;
use crate::engine::amount;
use crate::engine::status::{PoolStatus, Report};
use crate::period::show_instant;
use crate::text::commas;
use comfy_table::{CellAlignment, Table, presets};
use std::io::IsTerminal;

const LEVELS: [&str; 6] = ["pool", "state", "full", "waiting", "codes/min", "dry in"];
const ACCOUNTS: [&str; 6] = ["pool", "drawn", "issued", "unused", "burned", "uncertain"];
const WIDTH: usize = 80;
const BAR_CELLS: u64 = 8;

pub fn text(reports: &[Report]) -> String {
    let (heading, mut rows) = table(reports, LEVELS, 2, level_row);
    let mut lines = vec![heading];
    for report in reports {
        lines.push(title(report));
        for (pool, row) in report.pools.iter().zip(&mut rows) {
            lines.push(row);
            lines.extend(why_held(pool));
        }
    }

    let (heading, mut rows) = table(reports, ACCOUNTS, 1, accounts_row);
    lines.extend([String::new(), heading]);
    for report in reports {
        lines.push(report.job.clone());
        lines.extend(rows.by_ref().take(report.pools.len()));
    }
    lines.join("\n")
}

fn title(report: &Report) -> String {
    let Some(protection) = report.protection else {
        return report.job.clone();
    };
    let watcher = match report.watcher_alive {
        Some(true) => "watcher alive",
        _ => "no watcher",
    };
    let facts = format!("{watcher}, protection {}", protection.name());
    let gap = if report.job.len() + facts.len() + 2 <= WIDTH {
        " "
    } else {
        "\n  "
    };
    format!("{}:{gap}{facts}", report.job)
}

/// The heading, and a line for each pool. Columns after the first `text_columns` hold numbers.
fn table(
    reports: &[Report],
    headings: [&str; 6],
    text_columns: usize,
    row: fn(&PoolStatus) -> [String; 6],
) -> (String, impl Iterator<Item = String>) {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(headings);
    table.add_rows(reports.iter().flat_map(|report| &report.pools).map(row));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((2, 0));
        column.set_cell_alignment(match index < text_columns {
            true => CellAlignment::Left,
            false => CellAlignment::Right,
        });
    }
    let lines: Vec<_> = table.trim_fmt().lines().map(str::to_owned).collect();
    let mut lines = lines.into_iter();
    (lines.next().unwrap_or_default(), lines)
}

fn level_row(pool: &PoolStatus) -> [String; 6] {
    let bar = match std::io::stdout().is_terminal() {
        true => bar(pool),
        false => String::new(),
    };
    let percent = (pool.waiting * 100 / pool.size).min(999);
    [
        pool.period.to_string(),
        name_of(pool.state),
        format!("{bar} {percent:>3}%"),
        commas(pool.waiting),
        pool.per_second
            .map_or("-".into(), |rate| amount(rate * 60.0)),
        pool.dry_in_seconds.map_or("-".into(), duration),
    ]
}

fn accounts_row(pool: &PoolStatus) -> [String; 6] {
    let counts = pool.accounts.map(|sums| {
        [
            sums.drawn,
            sums.issued,
            sums.unused,
            sums.burned,
            sums.uncertain,
        ]
    });
    std::array::from_fn(|column| match (column, counts) {
        (0, _) => pool.period.to_string(),
        (_, Some(counts)) => commas(counts[column - 1]),
        (_, None) => "?".into(),
    })
}

fn why_held(pool: &PoolStatus) -> Option<String> {
    match (pool.held_until, pool.held_to) {
        (Some(until), _) => Some(format!(
            "    held back until {}, to save its codes",
            show_instant(until)
        )),
        (None, Some(cap)) => Some(format!(
            "    held back to {} codes, as Redis keeps losing them",
            commas(cap)
        )),
        (None, None) => None,
    }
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
        172_800..86_400_000 => format!("{} days", seconds / 86_400),
        _ => "years".into(),
    }
}
