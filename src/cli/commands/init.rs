use crate::cli::App;
use crate::engine::SilentServers;
use crate::error::Result;
use std::collections::HashSet;

pub const EXAMPLES: &str = "Example:\n  pool init --archive /var/lib/pool/archive";

pub fn run(app: &App) -> Result<()> {
    let (contexts, mut verdict) = app.contexts()?;
    let mut archives = HashSet::new();
    let mut silent = SilentServers::default();
    for context in &contexts {
        let result = silent.attempt(context, || context.init_archive());
        let Some(done) = verdict.note(&context.job.name, result) else {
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
