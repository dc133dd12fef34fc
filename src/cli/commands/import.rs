use crate::cli::App;
use crate::cli::terminal::refuse_to_wait_for_typing;
use crate::engine::import::{self, Report};
use crate::engine::tabular::Source;
use crate::error::Result;
use crate::text::commas;
use std::path::PathBuf;

pub const EXAMPLES: &str = "Example:\n  pool import orders.csv --column verify_code";

#[derive(clap::Args)]
pub struct Flags {
    /// Lines, CSV, TSV, mysql's output, xlsx or Parquet; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The column of codes, by its heading or its number from 1 [default: found]
    #[arg(long, value_name = "NAME|N")]
    column: Option<String>,
    /// Import the good rows even if some are bad
    #[arg(long)]
    skip_bad: bool,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    if flags.file.as_os_str() == "-" {
        refuse_to_wait_for_typing("a file")?;
    }
    let source = Source {
        path: &flags.file,
        column: flags.column.as_deref(),
        skip_bad: flags.skip_bad,
    };
    let report = import::import(&app.context()?, source)?;
    app.terminal.report(&report, || text(&report))
}

fn text(report: &Report) -> String {
    let mut lines = vec![format!(
        "{} code(s) in {} ledger(s): {} recorded, {} known already, {} taken out of lists",
        commas(report.codes),
        commas(report.ledgers),
        commas(report.recorded),
        commas(report.codes - report.recorded),
        commas(report.removed),
    )];
    if report.repeated_rows > 0 {
        let count = commas(report.repeated_rows);
        lines.push(format!("{count} row(s) repeat a code of the same file"));
    }
    for code in &report.also_issued {
        lines.push(format!("{code} was issued by pool too"));
    }
    for code in &report.maybe_also_issued {
        lines.push(format!("{code} may have been issued by pool too"));
    }
    lines.join("\n")
}
