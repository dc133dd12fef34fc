//! `pool export`: fresh codes for a file, which never enter a list.

mod sink;

use super::stale::set_aside_stale_lists;
use super::{DateSpec, JobContext};
use crate::engine::archive::{Archive, Export, MAX_BATCH};
use crate::engine::claim::Claimer;
use crate::engine::model::{Kind, Origin, random_id};
use crate::error::{Error, Result};
use crate::format::spreadsheet_misreads;
use crate::text::{check_name, commas};
use serde::Serialize;
use sink::{Failure, FileType, Sink};
use std::path::Path;
use tempfile::NamedTempFile;

pub enum Request {
    Fresh {
        count: u64,
        label: Option<String>,
        date: Option<DateSpec>,
    },
    Again {
        label: String,
    },
}

#[derive(Serialize)]
pub struct Report {
    pub label: String,
    pub count: u64,
    pub file: String,
    /// Fewer were left than were asked for.
    pub ran_out: bool,
}

pub fn export(context: &JobContext, request: Request, out: &Path) -> Result<Report> {
    context.require_pooled("export")?;
    let file_type = FileType::of(out)?;
    let format = &context.job.format;
    let (archive, label, export, asked, draft);
    match request {
        Request::Fresh {
            count,
            label: chosen,
            date,
        } => {
            context
                .job
                .check_size(count)
                .map_err(|error| error.at("--count"))?;
            file_type.check_room(count)?;
            label = chosen.map_or_else(
                || {
                    Ok(format!(
                        "{}-{}",
                        context.job.zone.local(context.clock.now()).0,
                        &random_id()?[..6]
                    ))
                },
                Ok::<_, Error>,
            )?;
            check_name("a label", &label)?;
            draft = start_file(out)?;
            (archive, export) = claim(context, &label, count, date)?;
            asked = count;
        }
        Request::Again { label: chosen } => {
            label = chosen;
            check_name("a label", &label)?;
            let unknown = |known: Vec<String>| {
                Error::input(format!(
                    "the format {} has no export labelled {label}",
                    format.name()
                ))
                .hint(format!(
                    "Its labels are: {}.",
                    if known.is_empty() {
                        "none yet".into()
                    } else {
                        known.join(", ")
                    }
                ))
            };
            archive = context
                .archive_checked_by(None)?
                .ok_or_else(|| unknown(Vec::new()))?;
            let labels = archive.contents.export_labels(format.name())?;
            export = archive
                .contents
                .export(format.name(), &label)?
                .ok_or_else(|| unknown(labels))?;
            file_type.check_room(export.count)?;
            draft = start_file(out)?;
            asked = export.count;
        }
    }
    // Written from the archive even the first time, so a second copy cannot differ.
    write(context, &archive, &export, file_type, draft, out).map_err(|error| {
        error.hint(format!(
            "The codes are kept. Write them with: pool export --again {label} --out FILE"
        ))
    })?;
    Ok(Report {
        label,
        count: export.count,
        file: out.display().to_string(),
        ran_out: export.count < asked,
    })
}

impl Report {
    pub fn verdict(&self) -> Result<()> {
        if self.ran_out {
            Err(ran_out(self.count))
        } else {
            Ok(())
        }
    }
}

fn ran_out(left: u64) -> Error {
    Error::empty(format!(
        "the codes have run out: only {} were left",
        commas(left)
    ))
    .hint("See docs/formats.md for a larger format.")
}

fn claim(
    context: &JobContext,
    label: &str,
    count: u64,
    date: Option<DateSpec>,
) -> Result<(Archive, Export)> {
    let (job, format) = (&context.job, &context.job.format);
    let period = job.issuing_period(date, context.clock.now())?;
    let space = format.space(period)?;
    let filter = job.filters.prepare(&space)?;
    let marks =
        (context.redis_is_named || context.redis.may_be_in_use()).then(|| context.marks.clone());
    if marks.is_none() {
        context.console.warn("no Redis is configured or open on the default port, so an old copy of the archive can't be detected\n  Give --redis if refills use one.");
    }
    if marks.is_some() {
        set_aside_stale_lists(context)?;
    }
    let archive = context.archive_to_write_checked_by(marks.as_ref())?;
    let taken = || {
        Error::input(format!("the label {label} is taken")).hint(format!(
            "Choose another, or write that export with --again {label}."
        ))
    };
    if archive.contents.export(format.name(), label)?.is_some() {
        return Err(taken());
    }
    let kind = Kind::Export {
        label: label.to_owned(),
        marked: marks.is_some(),
    };
    let origin = Origin {
        job: job.name.clone(),
        period: Some(period),
        kind,
    };
    let mut claimer = Claimer::new(&archive, format, &space, marks, &context.clock)?;
    claimer.make_room(count)?;
    let mut export = Export {
        ledger: space.ledger,
        batches: Vec::new(),
        count: 0,
    };
    while export.count < count
        && let Some(claimed) = claimer.draw(
            &origin,
            MAX_BATCH.min((count - export.count) as usize),
            &filter,
        )?
    {
        export.count += claimed.codes.len() as u64;
        export.batches.push(claimed.batch_id);
        context.console.progress(
            "drawing",
            crate::engine::console::Progress::Part {
                done: export.count,
                total: count,
            },
        );
    }
    if export.count == 0 {
        return Err(ran_out(0));
    }
    if archive.contents.add_export(format.name(), label, &export)? {
        Ok((archive, export))
    } else {
        Err(taken())
    }
}

/// A private file beside `out`, made before any code is claimed so that a bad path burns none.
fn start_file(out: &Path) -> Result<NamedTempFile> {
    if out.symlink_metadata().is_ok() {
        return Err(Error::input(format!(
            "--out: {} exists, and is never overwritten",
            out.display()
        ))
        .hint("Choose another name."));
    }
    let folder = out
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    NamedTempFile::new_in(folder).map_err(|cause| {
        Error::input(format!(
            "--out: cannot write in {}: {}",
            folder.display(),
            cause.kind()
        ))
    })
}

fn write(
    context: &JobContext,
    archive: &Archive,
    export: &Export,
    file_type: FileType,
    draft: NamedTempFile,
    out: &Path,
) -> Result<()> {
    let format = &context.job.format;
    let lost = || {
        Error::refused(format!(
            "the archive no longer has all of that export's batches in {}",
            export.ledger
        ))
    };
    let failed =
        |cause: Failure| Error::unreachable(format!("cannot write {}: {cause}", out.display()));
    let mut sink = Sink::new(file_type, draft.as_file()).map_err(failed)?;
    let (mut written, mut fragile, mut result) = (0, 0, Ok(()));
    archive
        .contents
        .ledger(
            format,
            &format.space_named(&export.ledger).ok_or_else(lost)?,
        )
        .read_new(|header, codes| {
            if export.batches.contains(&header.id) && result.is_ok() {
                result = sink.write(codes);
                written += header.rows;
                fragile += codes
                    .iter()
                    .filter(|code| file_type == FileType::Csv && spreadsheet_misreads(code))
                    .count();
                context.console.progress(
                    "writing",
                    crate::engine::console::Progress::Part {
                        done: written,
                        total: export.count,
                    },
                );
            }
            true
        })?;
    result.and_then(|()| sink.finish()).map_err(failed)?;
    if written != export.count {
        return Err(lost());
    }
    if fragile > 0 {
        let count = commas(fragile as u64);
        context.console.warn(&format!("a spreadsheet would change {count} of these codes when it opens a CSV file\n  For one, export to .xlsx."));
    }
    draft
        .as_file()
        .sync_all()
        .map_err(|cause| failed(cause.into()))?;
    draft
        .persist_noclobber(out)
        .map(drop)
        .map_err(|cause| failed(cause.error.into()))
}
