//! The `pool` binary. The library has the whole command line.

fn main() -> std::process::ExitCode {
    codepool::internal::run_command_line()
}
