use crate::cli::App;
use crate::error::Result;

pub const EXAMPLES: &str = "Example:\n  pool init --archive /var/lib/pool/archive";

pub fn run(app: &App) -> Result<()> {
    let done = app.context()?.init_archive()?;
    let outcome = if done.created {
        "was created"
    } else {
        "exists already"
    };
    app.terminal.report(&done, || {
        format!("the archive \"{}\" {outcome}", done.archive)
    })
}
