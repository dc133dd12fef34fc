use crate::cli::App;
use crate::cli::code_files::{Reading, describe_origins};
use crate::cli::table::findings;
use crate::cli::verdict::Verdict;
use crate::engine::import::{self, Report};
use crate::error::Result;
use crate::text::commas;
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  pool import orders.csv --column verify_code
  pool import dump.sql.gz --dry-run";

#[derive(clap::Args)]
pub struct Flags {
    /// Any text, xlsx or Parquet, gzipped or not, or a folder of them; - is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Say what would be recorded, and from where, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let (source, context) = (flags.reading.source(&flags.files)?, app.context()?);
    let report = match flags.dry_run {
        true => import::dry_run(&context, source)?,
        false => import::import(&context, source)?,
    };
    app.terminal.report(&report, || text(&report))?;
    let mut verdict = Verdict::new(false);
    for refusal in report.refusals {
        verdict.add_general(refusal);
    }
    verdict.finish(&app.terminal)
}

fn text(report: &Report) -> String {
    let mut lines = Vec::new();
    if report.dry_run {
        lines = describe_origins(&report.sources, " --json lists every one.");
    }
    let would_be = if report.dry_run { "would be " } else { "" };
    lines.push(format!(
        "{} code(s) in {} ledger(s): {} {would_be}recorded, {} known already, {} {would_be}taken out of lists",
        commas(report.codes),
        commas(report.ledgers),
        commas(report.recorded),
        commas(report.codes - report.recorded),
        commas(report.removed),
    ));
    if report.repeated_rows > 0 {
        let count = commas(report.repeated_rows);
        lines.push(format!("{count} row(s) repeat a code of the same file"));
    }
    lines.extend(findings(&[
        (&report.also_issued, "was issued by pool too"),
        (
            &report.maybe_also_issued,
            "may have been issued by pool too",
        ),
    ]));
    lines.join("\n")
}
