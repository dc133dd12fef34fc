use crate::cli::App;
use crate::engine::check::{self, Report};
use crate::error::{Error, Result};
use crate::text::commas;

pub const EXAMPLES: &str = "Example:\n  pool check";

pub fn run(app: &App) -> Result<()> {
    let report = check::check(&app.context()?)?;
    app.terminal.report(&report, || text(&report))?;
    // A quiet run has printed nothing, so its error carries the problems.
    let unprinted = if app.terminal.quiet {
        report.problems.clone()
    } else {
        Vec::new()
    };
    report
        .into_result()
        .map_err(|error| unprinted.iter().fold(error, Error::hint))
}

fn text(report: &Report) -> String {
    let warnings = report
        .warnings
        .iter()
        .map(|warning| format!("warning: {warning}\n"));
    let problems = report
        .problems
        .iter()
        .map(|problem| format!("problem: {problem}\n"));
    let summary = format!(
        "checked {} codes in {} batch(es) of {} ledger(s), and {} in {} list(s): \
         {} problem(s), {} warning(s)",
        commas(report.codes),
        commas(report.batches),
        commas(report.ledgers),
        commas(report.waiting),
        commas(report.lists),
        report.problems.len(),
        report.warnings.len()
    );
    warnings.chain(problems).chain([summary]).collect()
}
