use crate::cli::{App, Cli};
use crate::error::Result;
use clap::CommandFactory;

pub const EXAMPLES: &str =
    "Example:\n  pool completions bash > ~/.local/share/bash-completion/completions/pool";

#[derive(clap::Args)]
pub struct Flags {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(app: &App, flags: Flags) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(flags.shell, &mut Cli::command(), "pool", &mut script);
    app.terminal.print(&String::from_utf8_lossy(&script))
}
