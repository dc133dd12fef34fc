use crate::cli::App;
use crate::error::Result;
use std::collections::HashSet;

pub const EXAMPLES: &str = "Example:\n  pool init --archive /var/lib/pool/archive";

pub fn run(app: &App) -> Result<()> {
    let (contexts, mut verdict) = app.contexts()?;
    let mut archives = HashSet::new();
    for context in &contexts {
        let Some(done) = verdict.note(&context.job.name, context.init_archive()) else {
            continue;
        };
        let outcome = if done.created {
            "was created"
        } else {
            "exists already"
        };
        if archives.insert(done.archive.clone()) || app.terminal.json {
            let text = || format!("the archive \"{}\" {outcome}", done.archive);
            app.terminal.report(&done, text)?;
        }
    }
    verdict.finish(&app.terminal)
}
