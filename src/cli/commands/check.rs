use crate::cli::App;
use crate::engine::check::{self, Report};
use crate::error::{Error, Result};
use crate::text::commas;

pub const EXAMPLES: &str = "Examples:\n  pool check\n  pool check --job /etc/pool/jobs";

pub fn run(app: &App) -> Result<()> {
    let (contexts, mut verdict) = app.contexts()?;
    let mut reports = Vec::new();
    for (context, result) in contexts.iter().zip(check::check(&contexts)) {
        reports.extend(verdict.note(&context.job.name, result));
    }
    app.terminal
        .report_each(&reports, || text(&reports, app.has_many_jobs()))?;
    for report in reports {
        // A quiet run has printed nothing, so its error carries the problems.
        let unprinted = report.problems.iter().filter(|_| app.terminal.quiet);
        let result = report
            .to_result()
            .map_err(|error| unprinted.fold(error, Error::hint));
        verdict.note(&report.job, result);
    }
    verdict.finish(&app.terminal)
}

fn text(reports: &[Report], has_many_jobs: bool) -> String {
    let mut lines = findings("warning", reports, |report| &report.warnings);
    lines.extend(findings("problem", reports, |report| &report.problems));
    lines.extend(reports.iter().map(|report| match has_many_jobs {
        true => format!("{}: {}", report.job, summary(report)),
        false => summary(report),
    }));
    lines.join("\n")
}

/// Each finding once. One that is not true of every job names those that it is true of.
fn findings(kind: &str, reports: &[Report], list: fn(&Report) -> &Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    let distinct = reports
        .iter()
        .flat_map(list)
        .filter(|finding| seen.insert(*finding));
    let line = |finding: &String| {
        let having = reports
            .iter()
            .filter(|report| list(report).contains(finding));
        let jobs: Vec<_> = having.map(|report| report.job.as_str()).collect();
        match jobs.len() == reports.len() {
            true => format!("{kind}: {finding}"),
            false => format!("{kind}: {}: {finding}", jobs.join(", ")),
        }
    };
    distinct.map(line).collect()
}

fn summary(report: &Report) -> String {
    let protection = report
        .protection
        .map(|level| format!("; protection {}", level.name()));
    format!(
        "checked {} codes in {} batch(es) of {} ledger(s), and {} in {} list(s): \
         {} problem(s), {} warning(s){}",
        commas(report.codes),
        commas(report.batches),
        commas(report.ledgers),
        commas(report.waiting),
        commas(report.lists),
        report.problems.len(),
        report.warnings.len(),
        protection.unwrap_or_default()
    )
}
