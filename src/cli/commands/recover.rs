use crate::cli::App;
use crate::cli::code_files::Reading;
use crate::cli::terminal::Terminal;
use crate::engine::amount;
use crate::engine::recover::{self, Plan, Repair};
use crate::error::Result;
use crate::text::commas;
use std::path::PathBuf;

pub const EXAMPLES: &str = "Examples:\n  pool recover\n  pool recover --issued orders.csv";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("how").multiple(true).args(Reading::FLAGS).requires("issued"))]
pub struct Flags {
    /// Files of the codes that went out, such as a dump of the orders table
    #[arg(long, value_name = "FILE", num_args = 1..)]
    issued: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Take the steps that have no risk without asking
    #[arg(long, short)]
    yes: bool,
    /// Without asking, also go on drawing where a new code could repeat a lost one
    #[arg(long)]
    accept_risk: bool,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let (context, terminal) = (app.context()?, &app.terminal);
    let issued = (!flags.issued.is_empty()).then(|| flags.reading.source(&flags.issued));
    let mut plan = recover::plan(&context, issued.transpose()?)?;
    if plan.is_empty() {
        return terminal.report(&plan, || {
            "nothing to recover: the archive and Redis agree".into()
        });
    }
    if flags.accept_risk {
        plan.accept_risk();
    }
    terminal.tell(&describe(&plan));
    if !flags.accept_risk {
        match !flags.yes && agrees_to_risk(terminal, &plan)? {
            true => plan.accept_risk(),
            false => plan.refuse_surplus()?,
        }
    }
    plan.carry_out(&context)?;
    terminal.report(&plan, || {
        "recovered: now run `pool refill`, and `pool recover` for jobs of other formats".into()
    })?;
    plan.into_result()
}

/// An error if the user does not want to go ahead at all.
fn agrees_to_risk(terminal: &Terminal, plan: &Plan) -> Result<bool> {
    terminal.ask_to_go_ahead()?;
    let needs_decision = plan.ledgers.iter().any(|repair| repair.needs_decision);
    Ok(needs_decision && terminal.ask("Accept those odds of a repeat, and go on drawing?"))
}

fn describe(plan: &Plan) -> String {
    let archive = &plan.archive;
    let mut lines = vec!["The recovery will:".to_owned()];
    if plan.creates_archive {
        lines.push(format!(
            "- create the archive \"{archive}\". If the old one is only unmounted, stop here."
        ));
    } else if plan.adopts_archive {
        lines.push(format!(
            "- make Redis accept \"{archive}\" in place of the archive that it knew."
        ));
    }
    let (ended, open): (Vec<_>, Vec<_>) = plan.ledgers.iter().partition(|repair| repair.ended);
    if !ended.is_empty() {
        let count = ended.len();
        lines.push(format!(
            "- close the books on {count} ledger(s) of ended periods. No risk."
        ));
    }
    lines.extend(open.into_iter().map(describe_repair));
    lines.join("\n")
}

fn describe_repair(repair: &Repair) -> String {
    let (ledger, found) = (&repair.ledger, commas(repair.found));
    let start = format!("- {ledger}: record {found} code(s) that were found again");
    let Some(one_in) = repair.repeat_one_in else {
        let condition = match repair.from_file {
            0 => "",
            _ => ", if the file has only codes that were in the archive",
        };
        return format!("{start}. None is missing, so refills can go on. No risk{condition}.");
    };
    let waiting = commas(repair.waiting);
    let action = match repair.loss.sealed {
        _ if repair.surplus > 0 => "go on drawing, but only if you accept the risk.".to_owned(),
        true => {
            format!("seal it: the {waiting} waiting can be issued, but no more are drawn. No risk.")
        }
        false => "go on drawing, at the risk below.".to_owned(),
    };
    let loss = describe_loss(repair);
    let odds = format!(
        "With --accept-risk, up to 1 new code in {} repeats one of them: {:.2} in a pool's worth.",
        amount(one_in),
        repair.repeats_per_pool
    );
    format!("{start}, and {action}\n    {loss}\n    {odds}")
}

fn describe_loss(repair: &Repair) -> String {
    let (missing, surplus) = (commas(repair.loss.missing), commas(repair.surplus));
    if repair.surplus > 0 {
        format!(
            "The file has {surplus} too many, so any of the {missing} codes that it should account \
             for may still be unknown."
        )
    } else if repair.loss.assumed {
        format!("Nothing has a sure count, so this assumes that {missing} more codes went out.")
    } else {
        format!(
            "Up to {missing} codes were drawn and are unknown. --issued FILE with the orders' \
             codes lowers that."
        )
    }
}
