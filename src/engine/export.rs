//! Issuing fresh codes to a file. They never enter a list.

use super::JobContext;
use super::archive::{Export, Header, Ledger, MAX_BATCH};
use super::claim::{Drawn, Unread};
use super::console::Progress;
use super::model::{Kind, Obstacle, Origin, random_id};
use super::pools::Marks;
use super::stale::set_aside_stale_lists;
use super::tabular::{FileType, OutFile};
use crate::error::{Error, Result};
use crate::format::spreadsheet_misreads;
use crate::period::Period;
use crate::text::{check_name, commas};

/// An export whose codes are claimed. It is written from the archive even the first time, so a
/// second copy cannot differ.
pub struct Exported {
    pub label: String,
    /// Read, at least as far as the export's last batch.
    ledger: Ledger,
    record: Export,
}

pub fn ran_out(left: u64) -> Error {
    Error::empty(format!(
        "the codes have run out: only {} were left",
        commas(left)
    ))
    .hint("See docs/formats.md for a larger format.")
}

/// Claims `count` codes, or as many as are left. Without a label, it makes one up.
pub fn claim(
    context: &JobContext,
    period: Period,
    count: u64,
    label: Option<String>,
) -> Result<Exported> {
    let (job, format) = (&context.job, &context.job.format);
    let label = match label {
        Some(label) => label,
        None => format!(
            "{}-{}",
            job.zone.local(context.clock.now()).0,
            &random_id()?[..6]
        ),
    };
    check_name("a label", &label)?;
    let space = format.space(period)?;
    let filter = job.filters.prepare(&space)?;
    let marks = marks_to_heed(context)?;
    let archive = context.archive_to_write_checked_by(marks.as_ref())?;
    if archive.contents.export(format.name(), &label)?.is_some() {
        return Err(label_taken(label));
    }

    let origin = Origin {
        job: job.name.clone(),
        period: Some(period),
        kind: Kind::Export {
            label: label.clone(),
            marked: marks.is_some(),
        },
    };
    let unread = Unread::new(&archive, format, &space, marks, &context.clock);
    let mut claimer = unread.read_to_draw(count)?;
    let mut record = Export {
        ledger: space.ledger,
        batches: Vec::new(),
        count: 0,
    };
    while record.count < count {
        let size = MAX_BATCH.min((count - record.count) as usize);
        let Drawn::Batch(claimed) = claimer.draw(&origin, size, &filter, || Ok(true))? else {
            break;
        };
        record.count += claimed.codes.len() as u64;
        record.batches.push(claimed.batch_id);
        context.console.progress(
            "drawing",
            Progress::Part {
                done: record.count,
                total: count,
            },
        );
    }
    if record.count == 0 {
        return Err(ran_out(0));
    } else if !archive
        .contents
        .add_export(format.name(), &label, &record)?
    {
        return Err(label_taken(label));
    }
    Ok(Exported {
        label,
        ledger: claimer.ledger,
        record,
    })
}

/// An export needs no Redis. But if a refill with the same settings would reach one, the export
/// must be checked by it and counted in it too.
fn marks_to_heed(context: &JobContext) -> Result<Option<Marks>> {
    if context.redis_is_named || context.redis.may_be_in_use() {
        set_aside_stale_lists(context)?;
        return Ok(Some(context.marks.clone()));
    }
    context.console.warn(
        "no Redis is configured or open on the default port, so an old copy of the archive can't \
         be detected\n  If refills use a Redis, give its URL here too.",
    );
    Ok(None)
}

fn label_taken(label: String) -> Error {
    Error::input(format!("the label {label} is taken"))
        .hint("Choose another.")
        .caused_by(Obstacle::LabelTaken(label))
}

/// Finds an earlier export.
pub fn find(context: &JobContext, label: String) -> Result<Exported> {
    check_name("a label", &label)?;
    let format = context.job.format.name();
    let mut labels = Vec::new();
    if let Some(archive) = context.archive_checked_by(None)? {
        if let Some(record) = archive.contents.export(format, &label)? {
            let space = context.job.format.space_named(&record.ledger);
            let space = space.ok_or_else(|| incomplete(&record))?;
            let mut ledger = archive.contents.ledger(&context.job.format, &space);
            ledger.read_new(|_, _| true)?;
            return Ok(Exported {
                label,
                ledger,
                record,
            });
        }
        labels = archive.contents.export_labels(format)?;
    }
    let labels = if labels.is_empty() {
        "none yet".into()
    } else {
        labels.join(", ")
    };
    Err(Error::input(format!(
        "the format {format} has no export labelled {label}"
    ))
    .hint(format!("Its labels are: {labels}.")))
}

fn incomplete(record: &Export) -> Error {
    let ledger = &record.ledger;
    Error::refused(format!(
        "the archive no longer has all of that export's batches in {ledger}"
    ))
}

impl Exported {
    pub fn count(&self) -> u64 {
        self.record.count
    }

    pub fn write(&self, context: &JobContext, mut out: OutFile) -> Result<()> {
        let total = self.record.count;
        let mut written = 0;
        let mut misread = 0;
        let is_own = |header: &Header| self.record.batches.contains(&header.id);
        self.ledger.read_again(is_own, |header, codes| {
            out.write(codes)?;
            written += header.rows;
            if out.file_type == FileType::Csv {
                misread += codes
                    .iter()
                    .filter(|code| spreadsheet_misreads(code))
                    .count();
            }
            let progress = Progress::Part {
                done: written,
                total,
            };
            context.console.progress("writing", progress);
            Ok(())
        })?;
        if written != total {
            return Err(incomplete(&self.record));
        }
        if misread > 0 {
            context.console.warn(&format!(
                "a spreadsheet would change {} of these codes when it opens a CSV file\n  \
                 For one, export to .xlsx.",
                commas(misread as u64)
            ));
        }
        out.finish()
    }
}
