//! Runs each command and prints its report.

use super::flags::{self, Cli, Command, Global};
use super::show;
use super::terminal::{Terminal, to_json};
use crate::clock::Clock;
use crate::engine::{self, Console, JobContext, commas};
use crate::job::{Job, Location};
use crate::redis::{Redis, Url};
use crate::{Error, ErrorKind};
use clap::CommandFactory;
use serde_json::json;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

type Result<T = ()> = std::result::Result<T, Error>;

pub fn run(command: Command, global: Global, clock: Clock, terminal: &Arc<Terminal>) -> Result {
    // An empty variable, as templates leave behind, counts as unset.
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let context = || {
        let job = global
            .job
            .clone()
            .or_else(|| variable("POOL_JOB").map(Into::into));
        let mut job = Job::load(job.unwrap_or("verify".into()))?;
        if let Some(url) = global.redis.clone().or_else(|| variable("POOL_REDIS_URL")) {
            job.redis = Some(Url::parse(&url).map_err(|error| error.at("--redis"))?);
        }
        if let Some(archive) = global.archive.clone().or_else(|| variable("POOL_ARCHIVE")) {
            job.archive = Some(
                Location::parse(&archive, Path::new("")).map_err(|error| error.at("--archive"))?,
            );
        }
        // The tests move the default, so that they never reach a developer's own Redis.
        let default = variable("POOL_DEFAULT_REDIS_URL").unwrap_or("redis://127.0.0.1:6379".into());
        let redis = Redis::new(job.redis.clone().map_or_else(|| Url::parse(&default), Ok)?)?;
        let is_named = job.redis.is_some();
        Ok::<_, Error>(JobContext::new(
            job,
            redis,
            is_named,
            clock,
            terminal.clone(),
        ))
    };
    match command {
        Command::Init => {
            let done = context()?.init_archive()?;
            let (archive, created) = (done.archive, done.created);
            let text = || {
                format!(
                    "the archive \"{archive}\" {}",
                    if created {
                        "was created"
                    } else {
                        "exists already"
                    }
                )
            };
            terminal.report(&json!({ "archive": archive, "created": created }), text)
        }
        Command::Refill(flags) => refill(&context()?, &flags, terminal),
        Command::Pop(flags) if flags.script => terminal.print(crate::POP_SCRIPT),
        Command::Pop(flags) => pop(&context()?, &flags, terminal),
        Command::Status(flags) => status(&context()?, &flags, terminal),
        Command::Inspect { codes } => inspect(&context()?, codes, terminal),
        Command::Check => {
            let report = engine::check::check(&context()?)?;
            terminal.report(&report, || show::checked(&report))?;
            let unprinted = report.problems.clone().into_iter().filter(|_| global.quiet);
            report
                .into_result()
                .map_err(|error| unprinted.fold(error, Error::hint))
        }
        Command::Import(flags) => {
            refuse_to_wait_for_typing(flags.file.as_os_str() == "-", "a file")?;
            let report = engine::import::import(
                &context()?,
                &flags.file,
                flags.column.as_deref(),
                flags.skip_bad,
            )?;
            terminal.report(&report, || show::imported(&report))
        }
        Command::Export(flags::Export {
            count,
            out,
            label,
            date,
            again,
        }) => {
            let fresh = engine::export::Request::Fresh {
                count: count.unwrap_or(0),
                label,
                date,
            };
            let request = again.map_or(fresh, |label| engine::export::Request::Again { label });
            let report = engine::export::export(&context()?, request, &out)?;
            terminal.report(&report, || {
                format!(
                    "wrote {} codes to {}, labelled {}",
                    commas(report.count),
                    report.file,
                    report.label
                )
            })?;
            report.verdict()
        }
        Command::Recover(flags) => recover(&context()?, &flags, terminal),
        Command::Id(flags::Id {
            decode: Some(id),
            epoch,
            ..
        }) => {
            let decoded = engine::id::decode(id, epoch)?;
            terminal.report(&decoded, || {
                format!("{}, counter {}", decoded.time, decoded.counter)
            })
        }
        Command::Id(flags::Id {
            prefix,
            count,
            epoch,
            timezone,
            ..
        }) => {
            let ids = engine::id::make(
                &context()?,
                &prefix.unwrap_or_default(),
                count,
                epoch,
                timezone.as_deref(),
            )?;
            let ids: Vec<String> = ids.map(|id| id.to_string()).collect();
            terminal.deliver(&if terminal.json {
                to_json(&json!({ "ids": ids }))
            } else {
                ids.join("\n")
            })
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pool", &mut script);
            terminal.print(&String::from_utf8_lossy(&script))
        }
        Command::Man => terminal.print(&String::from_utf8_lossy(
            &man_page().expect("memory takes any text"),
        )),
    }
}

fn refuse_to_wait_for_typing(reads_input: bool, wanted: &str) -> Result {
    match reads_input && std::io::stdin().is_terminal() {
        true => Err(Error::new(
            ErrorKind::Input,
            format!("give {wanted}, or pipe codes to standard input"),
        )),
        false => Ok(()),
    }
}

fn refill(context: &JobContext, flags: &flags::Refill, terminal: &Terminal) -> Result {
    use engine::refill::{Options, Outcome, Report};
    let options = Options {
        date: flags.date,
        if_low: flags.if_low,
    };
    let context = &mut context.clone();
    if let Some(size) = flags.size {
        context
            .job
            .check_size(size)
            .map_err(|error| error.at("--size"))?;
        context.job.size = size;
    }
    if let Some(date) = flags.date {
        context.job.open_periods(date, context.clock.now())?;
    }
    let print = |pools: &[Outcome]| {
        if pools.iter().any(|pool| pool.held_to.is_some()) {
            terminal.warn(
                "Redis keeps losing or refusing codes, so smaller loads are made, to save the period's space\n  \
                 They grow with demand. When the cause is mended, a plain `pool refill` fills the pools.",
            );
        }
        let json = json!({ "job": context.job.name, "dry_run": flags.dry_run, "pools": pools });
        let text = || {
            pools
                .iter()
                .map(show::refilled)
                .collect::<Vec<_>>()
                .join("\n")
        };
        if pools.is_empty() {
            Ok(())
        } else {
            terminal.report(&json, text)
        }
    };
    if !flags.watch {
        let Report { pools, mut errors } = match flags.dry_run {
            true => engine::refill::dry_run(context, options)?,
            false => engine::refill::refill(context, options)?,
        };
        print(&pools)?;
        errors.sort_by_key(|error| super::exit_code(error.kind()) == 4);
        let worst = errors.pop();
        errors.iter().for_each(|error| terminal.error(error));
        return worst.map_or(Ok(()), Err);
    }

    let stop = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGTERM, signal_hook::consts::SIGINT] {
        // A second signal ends the process at once, which is safe too.
        signal_hook::flag::register_conditional_shutdown(signal, 1, stop.clone())
            .and_then(|_| signal_hook::flag::register(signal, stop.clone()))
            .map_err(|cause| {
                Error::new(
                    ErrorKind::Unreachable,
                    format!("cannot handle signals: {cause}"),
                )
            })?;
    }
    if let Some(address) = flags.metrics {
        terminal.note(&format!(
            "serving http://{}/metrics",
            engine::metrics::serve(context, address)?
        ));
    }
    let mut failing = false;
    engine::watch::watch(
        context,
        flags.date,
        &stop,
        |Report { mut pools, errors }| {
            pools.retain(|pool| pool.added + pool.burned > 0);
            // A watcher goes on even if its log is full.
            print(&pools).ok();
            errors.iter().for_each(|error| terminal.error(error));
            if std::mem::replace(&mut failing, !errors.is_empty()) && !failing {
                terminal.forget_errors();
                terminal.note("refills are working again");
            }
        },
    )
}

fn pop(context: &JobContext, flags: &flags::Pop, terminal: &Terminal) -> Result {
    let (job, now) = (&context.job, context.clock.now());
    let period = match flags.date {
        // An ended period can be named until its pool is closed.
        Some(date) if !job.is_on_demand() && !date.is_range() => job
            .issuing_period(Some(date), now)
            .or_else(|_| job.periods(date, now).map(|all| all[0]))?,
        date => job.issuing_period(date, now)?,
    };
    let mut held = Vec::new();
    let result = engine::pop::pop(context, period, flags.count, flags.plain, |codes| {
        if terminal.json {
            held.extend(codes);
            return Ok(());
        }
        terminal.deliver(&codes.join("\n"))
    });
    if !held.is_empty() {
        terminal.deliver(&to_json(
            &json!({ "job": context.job.name, "period": period, "codes": held }),
        ))?;
    }
    result
}

fn status(context: &JobContext, flags: &flags::Status, terminal: &Terminal) -> Result {
    let periods = flags
        .date
        .map(|date| context.job.periods(date, context.clock.now()))
        .transpose()?;
    if flags.prometheus {
        let (text, result) = engine::metrics::render(context, periods);
        return terminal.print(&text).and(result);
    }
    let mut report = engine::status::status(context, periods)?;
    report.add_accounts(context);
    terminal.report(&report, || {
        show::status(&report.pools, std::io::stdout().is_terminal())
    })?;
    report.into_result()
}

fn inspect(context: &JobContext, mut codes: Vec<String>, terminal: &Terminal) -> Result {
    if codes.is_empty() || codes == ["-"] {
        refuse_to_wait_for_typing(codes.is_empty(), "a code")?;
        codes = engine::import::lines(std::io::stdin(), engine::inspect::MAX_CODES)
            .map_err(|error| error.at("standard input"))?;
    }
    if codes.is_empty() {
        return Err(Error::new(
            ErrorKind::Input,
            "there are no codes on standard input",
        ));
    }
    let findings = engine::inspect::inspect(context, &codes)?;
    findings
        .iter()
        .try_for_each(|finding| terminal.report(finding, || show::finding(finding)))?;
    match findings.iter().filter(|finding| !finding.is_ours()).count() {
        0 => Ok(()),
        strangers => Err(Error::new(
            ErrorKind::Empty,
            format!("not ours: {strangers} of {}", findings.len()),
        )),
    }
}

fn recover(context: &JobContext, flags: &flags::Recover, terminal: &Terminal) -> Result {
    let mut plan =
        engine::recover::plan(context, flags.issued.as_deref(), flags.column.as_deref())?;
    if plan.is_empty() {
        return terminal.report(&plan, || {
            "nothing to recover: the archive and Redis agree".into()
        });
    }
    if flags.accept_risk {
        plan.accept_risk();
    }
    terminal.tell(&show::plan(&plan));
    if !flags.yes && !flags.accept_risk {
        if !terminal.ask("Go ahead?") {
            return Err(Error::new(ErrorKind::Refused, "nothing was changed")
                .hint("Answer yes, or pass --yes."));
        }
        if plan.ledgers.iter().any(|repair| repair.needs_decision)
            && terminal.ask("Accept those odds of a repeat, and go on drawing?")
        {
            plan.accept_risk();
        }
    }
    plan.carry_out(context)?;
    terminal.report(&plan, || {
        "recovered: now run `pool refill`, and `pool recover` for jobs of other formats".into()
    })?;
    plan.into_result()
}

/// One page, with a section for each command.
fn man_page() -> std::io::Result<Vec<u8>> {
    let (mut page, cli) = (Vec::new(), Cli::command().disable_help_subcommand(true));
    let main = clap_mangen::Man::new(cli.clone());
    main.render_title(&mut page)?;
    main.render_name_section(&mut page)?;
    main.render_synopsis_section(&mut page)?;
    main.render_options_section(&mut page)?;
    for command in cli.get_subcommands() {
        let help = command
            .clone()
            .bin_name(format!("pool {}", command.get_name()))
            .term_width(72)
            .render_help()
            .to_string();
        let lines = help
            .lines()
            .map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")));
        page.extend(
            format!(
                ".SH \"POOL {}\"\n.nf\n{}.fi\n",
                command.get_name().to_uppercase(),
                lines.collect::<String>()
            )
            .bytes(),
        );
    }
    main.render_extra_section(&mut page)?;
    Ok(page)
}
