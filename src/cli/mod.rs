//! The `pool` binary: flags in, reports and an exit code out.

mod advice;
mod flags;
mod run;
mod show;
mod terminal;

use crate::ErrorKind;
use crate::clock::Clock;
use clap::Parser;
use std::process::ExitCode;
use std::sync::Arc;

pub fn run_command_line(clock: Clock) -> ExitCode {
    let flags::Cli { command, global } = flags::Cli::parse();
    // Every file that we write holds secret codes.
    rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
    let terminal = Arc::new(terminal::Terminal::new(global.json, global.quiet));
    let Err(error) = run::run(command, global, clock, &terminal) else {
        return ExitCode::SUCCESS;
    };
    terminal.error(&error);
    ExitCode::from(exit_code(error.kind()))
}

fn exit_code(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Input => 2,
        ErrorKind::Empty | ErrorKind::Stale => 3,
        ErrorKind::Refused => 4,
        _ => 1,
    }
}
