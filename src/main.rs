//! The `pool` binary. The library has the whole command line.

use codepool::internal::{Clock, run_command_line};

fn main() -> std::process::ExitCode {
    run_command_line(Clock::system())
}
