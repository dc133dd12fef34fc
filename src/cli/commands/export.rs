use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::engine::tabular::OutFile;
use crate::engine::{DateSpec, export};
use crate::error::Result;
use crate::text::{commas, parse_count};
use serde_json::json;
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  pool export --job coupon --count 200k --label spring --out spring.xlsx
  pool export --job coupon --again spring --out spring.csv";

#[derive(clap::Args)]
pub struct Flags {
    /// How many fresh codes
    #[arg(long, value_name = "N", value_parser = parse_count, required_unless_present = "again")]
    count: Option<u64>,
    /// A new .txt, .csv, .xlsx or .parquet file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The name to find this export by [default: the date and a random ending]
    #[arg(long)]
    label: Option<String>,
    /// The day that dated codes are for [default: now]
    #[arg(long, value_name = "D", allow_hyphen_values = true)]
    date: Option<DateSpec>,
    /// Write an earlier export's codes, and draw none
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["count", "label", "date"])]
    again: Option<String>,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let context = app.context()?;
    context.require_pooled("export")?;
    let out = OutFile::create(&flags.out).for_flag("--out")?;
    let exported = match flags.again {
        Some(label) => export::find(&context, label)?,
        None => {
            let count = flags.count.expect("clap requires --count without --again");
            context.job.check_size(count).for_flag("--count")?;
            out.file_type.check_room(count)?;
            let period = context
                .job
                .issuing_period(flags.date, app.clock.now())
                .for_flag("--date")?;
            export::claim(&context, period, count, flags.label)?
        }
    };
    let (label, count) = (&exported.label, exported.count());
    out.file_type.check_room(count)?;
    exported.write(&context, out).map_err(|error| {
        error.hint(format!(
            "The codes are kept. Write them with: pool export --again {label} --out FILE"
        ))
    })?;

    let file = flags.out.display().to_string();
    let ran_out = flags.count.is_some_and(|asked| count < asked);
    let json = json!({ "label": label, "count": count, "file": file, "ran_out": ran_out });
    let text = || format!("wrote {} codes to {file}, labelled {label}", commas(count));
    app.terminal.report(&json, text)?;
    if ran_out {
        Err(export::ran_out(count))
    } else {
        Ok(())
    }
}
