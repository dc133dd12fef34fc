//! Finding and reading the job files that `--job` names.

use crate::error::{Error, Result};
use crate::job::{built_in_text, file};
use crate::text::quoted;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const MAX_FILES_IN_FOLDER: usize = 1000;

/// What one `--job` names.
#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    BuiltIn(PathBuf),
    File(PathBuf),
    Folder(PathBuf),
}

/// A job file as it was read. A folder that could not be listed stands for its files.
#[derive(Clone)]
pub struct JobFile {
    pub path: PathBuf,
    pub text: Result<String>,
}

impl Source {
    pub fn named(name: &Path) -> Self {
        let mut with_ending = name.as_os_str().to_owned();
        with_ending.push(".toml");
        let is_bare = name.file_name() == Some(name.as_os_str());
        let is_a_file = name.exists() && !name.is_dir();
        if built_in_text(name).is_some() {
            Self::BuiltIn(name.into())
        } else if is_bare && !is_a_file && Path::new(&with_ending).is_file() {
            Self::File(with_ending.into())
        } else if name.is_dir() {
            Self::Folder(name.into())
        } else {
            Self::File(name.into())
        }
    }

    /// False for a pipe, which can be read only once.
    pub fn can_be_read_again(&self) -> bool {
        !matches!(self, Self::File(path) if path.exists() && !path.is_file())
    }

    pub fn read(&self) -> Vec<JobFile> {
        let read = |path: PathBuf| JobFile {
            text: file::read_text(&path),
            path,
        };
        match self {
            Self::BuiltIn(name) => vec![JobFile {
                path: name.clone(),
                text: Ok(built_in_text(name).unwrap_or_default().to_owned()),
            }],
            Self::File(path) => vec![read(path.clone())],
            Self::Folder(folder) => match list(folder) {
                Ok(paths) => paths.into_iter().map(read).collect(),
                Err(error) => vec![JobFile {
                    path: folder.clone(),
                    text: Err(error),
                }],
            },
        }
    }
}

impl JobFile {
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.path == other.path && self.text.as_ref().ok() == other.text.as_ref().ok()
    }
}

/// A file may be named twice: by itself and through its folder, or through a link.
pub fn without_repeats(mut files: Vec<JobFile>) -> Vec<JobFile> {
    let mut seen = HashSet::new();
    files.retain(|file| {
        // A job without `name` is named after its file, so links of two names are two jobs.
        let real_path = file.path.canonicalize().unwrap_or(file.path.clone());
        seen.insert((real_path, file.path.file_name().map(ToOwned::to_owned)))
    });
    files
}

fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let shown = quoted(&folder.to_string_lossy());
    let failed = |cause: std::io::Error| {
        Error::input(format!("cannot read the folder of jobs {shown}: {cause}")).caused_by(cause)
    };
    let mut paths = Vec::new();
    for entry in folder.read_dir().map_err(failed)? {
        paths.extend(Some(entry.map_err(failed)?.path()).filter(|path| is_job_file(path)));
        if paths.len() > MAX_FILES_IN_FOLDER {
            let fact = format!("{shown} has more than {MAX_FILES_IN_FOLDER} job files");
            return Err(Error::input(fact).hint("Split it, and run a watcher for each part."));
        }
    }
    paths.sort();
    Ok(paths)
}

/// Editors, macOS and Kubernetes keep hidden files beside the real ones. A link that leads nowhere
/// counts, so that it is reported.
fn is_job_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_toml = name.to_ascii_lowercase().ends_with(".toml");
    is_toml && !name.starts_with('.') && (path.is_file() || !path.exists())
}
