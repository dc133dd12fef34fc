//! `pool` with a clock that tests can move: it is ahead by the seconds in the file `clock`.

use codepool::internal::{Clock, run_command_line};
use std::time::Duration;

fn main() -> std::process::ExitCode {
    let system = Clock::system();
    run_command_line(Clock::new(move || {
        let seconds = std::fs::read_to_string("clock").unwrap().parse().unwrap();
        system.time() + Duration::from_secs(seconds)
    }))
}
