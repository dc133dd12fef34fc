use crate::cli::App;
use crate::cli::code_files::{Reading, create_out_file, describe_origins};
use crate::cli::verdict::Verdict;
use crate::engine::model::Columns;
use crate::engine::revoke::{Report, Revocation, RevokeExport, RevokeFile, RevokePools, Tally};
use crate::engine::tabular::OutFile;
use crate::engine::{DateSpec, JobContext};
use crate::error::{Error, Result};
use crate::text::commas;
use std::path::PathBuf;

pub const EXAMPLES: &str = "\
Examples:
  pool revoke --date tomorrow --out revoked.csv
  pool revoke --job coupon --export spring --out revoked.csv
  pool revoke leaked.txt";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("codes").required(true).args(["files", "date", "export"]))]
pub struct Flags {
    /// Revoke the codes in these files, issued ones included; - is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Revoke the codes that wait in the pools of this day or range, and load fresh ones
    #[arg(long, value_name = "D[..D]", allow_hyphen_values = true, conflicts_with_all = Reading::FLAGS)]
    date: Option<DateSpec>,
    /// With --date, also revoke the codes that a failover has left uncertain. Reconcile first
    #[arg(long, requires = "date", conflicts_with_all = ["files", "export"])]
    with_uncertain: bool,
    /// Revoke the codes of this export
    #[arg(long, value_name = "LABEL", conflicts_with_all = Reading::FLAGS)]
    export: Option<String>,
    /// Write the revoked codes to a new .txt, .csv, .xlsx or .parquet file; - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    reading: Reading,
}

/// What is to be revoked, and the words for it.
struct Scope {
    revocation: Box<dyn Revocation>,
    name: String,
    spares_issued: bool,
    spares_uncertain: bool,
    /// What else the user should know before saying yes.
    remarks: Vec<String>,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let (context, terminal) = (app.context()?, &app.terminal);
    context.require_pooled("revoke")?;
    let out = flags
        .out
        .as_ref()
        .map(|path| create_out_file(path, terminal))
        .transpose()?;
    let scope = Scope::of(&context, &flags)?;
    let plan = scope.revocation.preview(&context)?;
    if let Some(out) = &out {
        out.file_type
            .check_room(plan.revoked + plan.already_revoked)?;
    }
    let description = [
        vec![scope.describe("This will revoke", plan)],
        scope.remarks.clone(),
    ]
    .concat();
    if flags.yes {
        terminal.news(&description.join("\n"));
    } else {
        terminal.tell(&description.join("\n"));
        terminal.ask_to_go_ahead()?;
    }

    let unfinished = |error: Error| error.hint("The revocation may be incomplete. Run it again.");
    let report = scope.revocation.carry_out(&context).map_err(unfinished)?;
    let out_name = out.as_ref().map(OutFile::name);
    let written = out
        .map(|out| scope.write(&context, out, report.tally))
        .transpose();
    terminal.report(&report, || {
        scope.conclude(&report, out_name.filter(|_| written.is_ok()))
    })?;

    let mut verdict = Verdict::new(false);
    for error in report.refill_errors {
        verdict
            .add_general(error.hint("The codes are revoked, but the pool is short of fresh ones."));
    }
    if let Err(error) = written {
        verdict.add_general(error.hint("The codes are revoked. To write them, run this again."));
    }
    verdict.finish(terminal)
}

impl Scope {
    fn of(context: &JobContext, flags: &Flags) -> Result<Self> {
        let whole = |revocation, name| Self {
            revocation,
            name,
            spares_issued: false,
            spares_uncertain: false,
            remarks: Vec::new(),
        };
        if let Some(label) = &flags.export {
            let revocation = RevokeExport::new(context, label.clone())?;
            return Ok(whole(Box::new(revocation), format!("the export {label}")));
        } else if !flags.files.is_empty() {
            let revocation = RevokeFile::new(context, flags.reading.source(&flags.files)?)?;
            return Ok(Self {
                remarks: describe_origins(&revocation.origins, ""),
                ..whole(Box::new(revocation), "the file".into())
            });
        }
        let dates = flags.date.expect("clap requires one of the three");
        let pools = RevokePools::new(context, dates, flags.with_uncertain)?;
        let no_fresh_codes =
            |pool| format!("warning: no fresh codes are left for {pool}, so it will be empty");
        Ok(Self {
            name: match &pools.pools[..] {
                [first, .., last] => format!("{} pools, from {first} to {last}", pools.pools.len()),
                pools => pools[0].to_string(),
            },
            spares_issued: true,
            spares_uncertain: !flags.with_uncertain,
            remarks: pools.spent.iter().map(no_fresh_codes).collect(),
            revocation: Box::new(pools),
        })
    }

    fn describe(&self, opening: &str, tally: Tally) -> String {
        let issued = match self.spares_issued {
            true => "other(s) had already gone to customers, and stay valid",
            false => "had already gone to customers",
        };
        let uncertain = match self.spares_uncertain {
            true => {
                "other(s) may have, so they stay valid too: reconcile, and then add --with-uncertain"
            }
            false => "may have gone to customers",
        };
        let mut lines = vec![format!(
            "{opening} {} code(s) of {}.",
            commas(tally.revoked),
            self.name
        )];
        let counts = [
            (tally.issued, issued),
            (tally.uncertain, uncertain),
            (
                tally.exported,
                "had been exported, so customers may have them, or have redeemed them",
            ),
            (tally.from_elsewhere, "were imported, or never drawn here"),
            (tally.already_revoked, "had been revoked before"),
        ];
        for (count, fact) in counts {
            if count > 0 || (fact == issued && tally.exported == 0) {
                lines.push(format!("  {} {fact}", commas(count)));
            }
        }
        lines.join("\n")
    }

    fn conclude(&self, report: &Report, out_name: Option<String>) -> String {
        let mut text = self.describe("Revoked", report.tally);
        if report.added > 0 {
            text += &format!("\nLoaded {} fresh code(s).", commas(report.added));
        }
        text + &match out_name {
            Some(name) => {
                format!("\nThe revoked codes are in {name}. Have the orders database refuse them.")
            }
            None => {
                "\nOnly the orders database can refuse them at the counter. --out FILE lists them."
                    .into()
            }
        }
    }

    fn write(&self, context: &JobContext, out: OutFile, tally: Tally) -> Result<()> {
        let mut rows = out.begin(Columns::default(), tally.revoked + tally.already_revoked)?;
        self.revocation
            .write_codes(context, &mut |codes| rows.write(codes))?;
        rows.finish()
    }
}
