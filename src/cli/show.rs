//! Reports as text for people.

use crate::engine::inspect::Finding;
use crate::engine::recover::Plan;
use crate::engine::refill::Outcome;
use crate::engine::status::PoolStatus;
use crate::engine::{amount, check, commas, import, mebibytes};
use comfy_table::{CellAlignment, Table, presets};

const BAR_CELLS: u64 = 10;

/// A state's name, as JSON has it.
fn word(state: impl serde::Serialize) -> String {
    super::terminal::to_json(&state).replace('"', "")
}

pub fn refilled(pool: &Outcome) -> String {
    let [added, waiting, burned] =
        [pool.added, pool.waiting, pool.burned - pool.uncertain].map(commas);
    let uncertain = match pool.uncertain {
        0 => String::new(),
        count => format!(", uncertain {}", commas(count)),
    };
    let left = pool.space_left.map_or("unknown".into(), amount);
    match &pool.estimate {
        None => format!(
            "{}: added {added}, in the list {waiting}, burned {burned}{uncertain}, space left {left}, {:.2} s",
            pool.key, pool.seconds
        ),
        Some(estimate) => format!(
            "{}: would add {added}, in the list {waiting}, would burn {burned}{uncertain}, space left {left}, Redis memory {}, a blind guess hits 1 in {}",
            pool.key,
            mebibytes(estimate.redis_bytes),
            amount(estimate.guess_one_in)
        ),
    }
}

pub fn status(pools: &[PoolStatus], on_terminal: bool) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header([
        "pool",
        "state",
        "full",
        "waiting",
        "a minute",
        "dry in",
        "drawn",
        "issued",
        "unused",
        "burned",
        "uncertain",
    ]);
    for pool in pools {
        let percent = pool.waiting * 100 / pool.size;
        let cells = (pool.waiting * BAR_CELLS)
            .div_ceil(pool.size)
            .min(BAR_CELLS) as usize;
        let bar = if on_terminal {
            "█".repeat(cells) + &"░".repeat(BAR_CELLS as usize - cells)
        } else {
            String::new()
        };
        let accounts = pool.accounts.map(|sums| {
            [
                sums.drawn,
                sums.issued,
                sums.unused,
                sums.burned,
                sums.uncertain,
            ]
            .map(commas)
        });
        let rate = pool
            .per_second
            .map_or("-".into(), |rate| amount(rate * 60.0));
        let dry_in = pool.dry_in_seconds.map_or("-".into(), duration);
        let name = if on_terminal {
            pool.period.to_string()
        } else {
            pool.key.clone()
        };
        let now = [
            name,
            word(pool.state),
            format!("{bar} {percent:>3}%"),
            commas(pool.waiting),
            rate,
            dry_in,
        ];
        table.add_row(
            now.into_iter()
                .chain(accounts.unwrap_or(["?"; 5].map(String::from))),
        );
    }
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 1));
        column.set_cell_alignment(if index < 2 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}

fn duration(seconds: u64) -> String {
    match seconds {
        0..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", commas(seconds / 86_400)),
    }
}

pub fn finding(finding: &Finding) -> String {
    let details = [
        finding
            .about
            .period
            .map(|period| format!("period {period}")),
        finding.about.job.as_ref().map(|job| format!("job {job}")),
        finding.about.batch.map(|batch| format!("batch {batch}")),
        finding
            .about
            .label
            .as_ref()
            .map(|label| format!("export {label}")),
        finding.about.fault.clone(),
    ];
    let details = details.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let line = format!("{}  {}  {details}", finding.code, word(finding.about.state));
    match finding.suggestions.is_empty() {
        true => line,
        false => format!(
            "{line}\n  issued codes that are one slip away: {}",
            finding.suggestions.join(" ")
        ),
    }
}

pub fn checked(report: &check::Report) -> String {
    let [ledgers, batches, codes, lists, waiting] = [
        report.ledgers,
        report.batches,
        report.codes,
        report.lists,
        report.waiting,
    ]
    .map(commas);
    let warnings = report
        .warnings
        .iter()
        .map(|warning| format!("warning: {warning}\n"));
    let problems = report
        .problems
        .iter()
        .map(|problem| format!("problem: {problem}\n"));
    let summary = format!(
        "checked {codes} codes in {batches} batch(es) of {ledgers} ledger(s), and {waiting} in {lists} list(s): {} problem(s), {} warning(s)",
        report.problems.len(),
        report.warnings.len()
    );
    warnings.chain(problems).chain([summary]).collect()
}

pub fn imported(report: &import::Report) -> String {
    let [codes, ledgers, recorded, known, removed] = [
        report.codes,
        report.ledgers,
        report.recorded,
        report.codes - report.recorded,
        report.removed,
    ]
    .map(commas);
    let mut lines = vec![format!(
        "{codes} code(s) in {ledgers} ledger(s): {recorded} recorded, {known} known already, {removed} taken out of lists"
    )];
    if report.repeated_rows > 0 {
        lines.push(format!(
            "{} row(s) repeat a code of the same file",
            commas(report.repeated_rows)
        ));
    }
    lines.extend(
        report
            .also_issued
            .iter()
            .map(|code| format!("{code} was issued by pool too")),
    );
    lines.extend(
        report
            .maybe_also_issued
            .iter()
            .map(|code| format!("{code} may have been issued by pool too")),
    );
    lines.join("\n")
}

pub fn plan(plan: &Plan) -> String {
    let mut lines = vec!["The recovery will:".to_owned()];
    if plan.creates_archive {
        lines.push(format!(
            "- create the archive \"{}\". If the old one is only unmounted, stop here.",
            plan.archive
        ));
    } else if plan.adopts_archive {
        lines.push(format!(
            "- make Redis accept \"{}\" in place of the archive that it knew.",
            plan.archive
        ));
    }
    let (ended, open): (Vec<_>, Vec<_>) = plan.ledgers.iter().partition(|repair| repair.ended);
    if !ended.is_empty() {
        lines.push(format!(
            "- close the books on {} ledger(s) of ended periods. No risk.",
            ended.len()
        ));
    }
    for repair in open {
        let [found, missing, waiting] =
            [repair.found, repair.loss.missing, repair.waiting].map(commas);
        let start = format!(
            "- {}: record {found} code(s) that were found again",
            repair.ledger
        );
        let Some(one_in) = repair.repeat_one_in else {
            let condition = if repair.from_file > 0 {
                ", if the file has only codes that were in the archive"
            } else {
                ""
            };
            lines.push(format!(
                "{start}. None is missing, so refills can go on. No risk{condition}."
            ));
            continue;
        };
        lines.push(match repair.loss.sealed {
            true => format!(
                "{start}, and seal it: the {waiting} waiting can be issued, but no more are drawn. No risk."
            ),
            false => format!("{start}, and go on drawing, at the risk below."),
        });
        lines.push(match repair.loss.assumed {
            true => format!("    Redis has lost count too, so this assumes that {missing} more codes went out."),
            false => format!("    Up to {missing} codes were drawn and are unknown. --issued FILE with the orders' codes lowers that."),
        });
        lines.push(format!(
            "    With --accept-risk, up to 1 new code in {} repeats one of them: {:.2} in a pool's worth.",
            amount(one_in),
            repair.repeats_per_pool
        ));
    }
    lines.join("\n")
}
