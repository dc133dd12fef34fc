//! The flags of the commands that read or write a file of codes.

use super::table::MAX_FINDINGS;
use super::terminal::{Terminal, refuse_to_wait_for_typing};
use crate::engine::tabular::{LookAlikes, Origin, OutFile, Source};
use crate::error::Result;
use crate::text::commas;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Reading {
    /// The column of codes, by its heading, its key, or its number from 1 [default: found]
    #[arg(long, value_name = "NAME|N")]
    column: Option<String>,
    /// Go on with the good rows even if some are bad
    #[arg(long)]
    skip_bad: bool,
    /// Outside a column of codes, whether numbers and words that fit the format are codes [default: judged]
    #[arg(long, value_name = "CHOICE")]
    look_alikes: Option<Choice>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Take,
    Skip,
}

impl Reading {
    /// The ids of its flags.
    pub const FLAGS: [&str; 3] = ["column", "skip_bad", "look_alikes"];

    pub fn source<'a>(&'a self, paths: &'a [PathBuf]) -> Result<Source<'a>> {
        if paths.iter().any(|path| path.as_os_str() == "-") {
            refuse_to_wait_for_typing("a file")?;
        }
        Ok(Source {
            paths,
            column: self.column.as_deref(),
            skip_bad: self.skip_bad,
            look_alikes: self.look_alikes.map(|choice| match choice {
                Choice::Take => LookAlikes::Take,
                Choice::Skip => LookAlikes::Skip,
            }),
        })
    }
}

/// A line for each of the first files or sheets, with its column. `after_cut` follows a count of the rest.
pub fn describe_origins(origins: &[Origin], after_cut: &str) -> Vec<String> {
    let describe = |from: &Origin| {
        let (count, file, place) = (commas(from.codes), &from.file, &from.place);
        format!("{count} code(s) from {file}: {place}")
    };
    let mut lines = Vec::from_iter(origins.iter().take(MAX_FINDINGS).map(describe));
    let more = origins.len().saturating_sub(MAX_FINDINGS);
    lines.extend((more > 0).then(|| format!("and {more} more.{after_cut}")));
    lines
}

/// If the codes go to standard output, the report makes way for them.
pub fn create_out_file(path: &Path, terminal: &Terminal) -> Result<OutFile> {
    let out = OutFile::create(path).map_err(|error| error.at("--out"))?;
    if out.is_standard_output() {
        terminal.report_on_standard_error();
    }
    Ok(out)
}
