//! `pool inspect`: is this code ours?

use super::JobContext;
use super::accounts::History;
use super::model::{CodeState, Kind};
use super::pools::{IssuedOnDemand, Marks};
use crate::engine::archive::Archive;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Format, Space};
use crate::period::Period;
use hashbrown::{HashMap, HashSet};
use serde::Serialize;
use std::collections::BTreeMap;

pub const MAX_CODES: usize = 1_000_000;
/// Near misses are looked for only for this many codes, in this many ledgers.
const MAX_SUGGESTED: usize = 100;
const MAX_LEDGERS: usize = 8;

#[derive(Clone, Serialize)]
pub struct Finding {
    pub input: String,
    pub code: String,
    pub period: Option<Period>,
    pub state: CodeState,
    pub job: Option<String>,
    pub batch: Option<u64>,
    /// Of the export.
    pub label: Option<String>,
    pub fault: Option<String>,
    pub position: Option<usize>,
    /// Issued codes that are one slip away.
    pub suggestions: Vec<String>,
}

impl Finding {
    pub fn is_ours(&self) -> bool {
        !matches!(self.state, CodeState::Unknown | CodeState::Malformed)
    }

    fn lost(code: String, space: &Space, cause: &str) -> Self {
        Self {
            fault: Some(cause.to_owned()),
            ..Self::new("", code, space.ledger.parse().ok(), CodeState::Uncertain)
        }
    }

    fn new(input: &str, code: String, period: Option<Period>, state: CodeState) -> Self {
        let input = input.to_owned();
        Self {
            input,
            code,
            period,
            state,
            job: None,
            batch: None,
            label: None,
            fault: None,
            position: None,
            suggestions: Vec::new(),
        }
    }
}

/// Codes to look for, by the name of their ledger.
type Wanted = BTreeMap<String, (Space, HashSet<Vec<u8>>)>;

struct Inspector<'a> {
    context: &'a JobContext,
    archive: Option<Archive>,
    /// Until it is found to be away.
    redis: Option<&'a JobContext>,
}

pub fn inspect(context: &JobContext, typed: &[String]) -> Result<Vec<Finding>> {
    let mut inspector = Inspector {
        context,
        archive: None,
        redis: Some(context),
    };
    let mut formats = vec![context.job.format.clone()];
    if !context.job.is_on_demand() {
        let current = context.pool(context.job.period_at(context.clock.now()));
        match context.marks.archive_id().and_then(|_| current.summary()) {
            Ok(state) => context.warn_about(&current, &state),
            Err(error) => inspector.do_without_redis(error)?,
        }
        inspector.archive = context.archive_checked_by(inspector.redis.map(|_| &context.marks))?;
        let known = inspector
            .archive
            .as_ref()
            .map(|archive| archive.contents.formats())
            .transpose()?
            .unwrap_or_default();
        formats.extend(
            known
                .into_iter()
                .filter(|format| format.name() != context.job.format.name()),
        );
    }

    let mut findings: Vec<Finding> = typed
        .iter()
        .map(|typed| first_look(&formats, typed))
        .collect();
    for format in &formats {
        let strangers = findings.iter().filter(|finding| !finding.is_ours());
        let found = inspector.find(
            format,
            group(format, strangers.map(|finding| &finding.input)),
        )?;
        for finding in findings.iter_mut().filter(|finding| !finding.is_ours()) {
            if let Some(known) = format
                .parse(&finding.input)
                .ok()
                .and_then(|(code, _)| found.get(code.as_str()))
            {
                *finding = Finding {
                    input: finding.input.clone(),
                    ..known.clone()
                };
            }
        }
    }
    if let Some(archive) = inspector.archive.clone() {
        for format in &formats {
            inspector.suggest(&archive, format, &mut findings)?;
        }
    }
    Ok(findings)
}

/// What the text alone tells. The job's own format comes first.
fn first_look(formats: &[Format], typed: &str) -> Finding {
    if let Some((code, _)) = formats.iter().find_map(|format| format.parse(typed).ok()) {
        let fault = Some("it is well-formed, but was never drawn or imported".to_owned());
        return Finding {
            fault,
            ..Finding::new(typed, code.to_string(), code.period(), CodeState::Unknown)
        };
    }
    let fits = |format: &&Format| {
        (format.lengths().0..=format.lengths().1).contains(&format.clean(typed).len())
    };
    let format = formats.iter().find(fits).unwrap_or(&formats[0]);
    let fault = format.parse(typed).err();
    Finding {
        position: fault.as_ref().and_then(|fault| fault.position()),
        fault: fault.map(|fault| fault.to_string()),
        ..Finding::new(
            typed,
            format.clean(typed).into_iter().collect(),
            None,
            CodeState::Malformed,
        )
    }
}

fn group<'a>(format: &Format, typed: impl Iterator<Item = &'a String>) -> Wanted {
    let mut wanted = Wanted::new();
    for (code, space) in typed.filter_map(|typed| format.parse(typed).ok()) {
        wanted
            .entry(space.ledger.clone())
            .or_insert((space, HashSet::new()))
            .1
            .insert(code.as_str().into());
    }
    wanted
}

impl Inspector<'_> {
    fn do_without_redis(&mut self, error: Error) -> Result<()> {
        if error.kind() != ErrorKind::Unreachable || self.redis.take().is_none() {
            return Err(error);
        }
        let fact = error.to_string();
        let fact = fact.lines().next().unwrap_or_default();
        self.context.console.warn(&format!(
            "{fact}\n  Going by the archive alone, where the codes of open pools are uncertain."
        ));
        Ok(())
    }

    fn find(&mut self, format: &Format, wanted: Wanted) -> Result<HashMap<String, Finding>> {
        let mut found = HashMap::new();
        for (space, codes) in wanted.into_values() {
            let text = |code: &[u8]| String::from_utf8_lossy(code).into_owned();
            let Some(archive) = &self.archive else {
                for code in codes
                    .iter()
                    .filter(|_| self.context.job.is_on_demand())
                    .map(|code| text(code))
                {
                    if IssuedOnDemand::new(&self.context.redis, format.name(), &space.ledger)
                        .contains(&code)?
                    {
                        found.insert(
                            code.clone(),
                            Finding::new("", code, space.ledger.parse().ok(), CodeState::Issued),
                        );
                    } else if IssuedOnDemand::new(&self.context.redis, format.name(), &space.ledger)
                        .count()?
                        == 0
                    {
                        found.insert(
                            code.clone(),
                            Finding::lost(code, &space, "Redis has no record of its period"),
                        );
                    }
                }
                continue;
            };
            let mut ledger = archive.contents.ledger(format, &space);
            let mark = self.redis.and_then(|redis| {
                Marks::new(&redis.redis, format.name())
                    .read(&space.ledger)
                    .ok()?
                    .mark
            });
            let history = match History::read(&ledger, self.redis) {
                Err(error) => self
                    .do_without_redis(error)
                    .and_then(|()| History::read(&ledger, None))?,
                Ok(history) => history,
            };
            history.trace(
                &mut ledger,
                |code| codes.contains(code),
                |header, code, state| {
                    let label = match &header.origin.kind {
                        Kind::Export { label, .. } => Some(label.clone()),
                        _ => None,
                    };
                    let (job, batch) = (Some(header.origin.job.clone()), Some(header.number));
                    found.insert(
                        text(code),
                        Finding {
                            job,
                            batch,
                            label,
                            ..Finding::new("", text(code), header.origin.period, state)
                        },
                    );
                },
            )?;
            if ledger.verify_mark(mark.as_ref()).is_err() || ledger.loss().missing > 0 {
                for code in &codes {
                    found.entry(text(code)).or_insert_with(|| {
                        Finding::lost(
                            text(code),
                            &space,
                            "the archive has lost codes of its ledger",
                        )
                    });
                }
            }
            for code in ledger.overlaps()? {
                if let Some(finding) = found.get_mut(&code).filter(|finding| {
                    matches!(finding.state, CodeState::Burned | CodeState::Uncertain)
                }) {
                    finding.state = CodeState::Imported;
                }
            }
        }
        Ok(found)
    }

    /// Only codes that a customer has: anything else would give away a secret.
    fn suggest(
        &mut self,
        archive: &Archive,
        format: &Format,
        findings: &mut [Finding],
    ) -> Result<()> {
        let strangers = findings
            .iter_mut()
            .filter(|finding| !finding.is_ours())
            .take(MAX_SUGGESTED);
        let slips: Vec<_> = strangers
            .map(|finding| {
                (
                    group(format, format.one_edit_variants(&finding.input).iter()),
                    finding,
                )
            })
            .collect();
        let mut wanted = Wanted::new();
        for (name, (space, codes)) in slips.iter().flat_map(|(near, _)| near) {
            wanted
                .entry(name.clone())
                .or_insert((space.clone(), HashSet::new()))
                .1
                .extend(codes.iter().cloned());
        }
        if wanted.is_empty() {
            return Ok(());
        }
        // The date as typed has the most slips. After it, recent ledgers are the likeliest.
        let mut names: Vec<String> = archive
            .contents
            .ledger_names(format.name())?
            .into_iter()
            .rev()
            .filter(|name| wanted.contains_key(name))
            .collect();
        names.sort_by_key(|name| std::cmp::Reverse(wanted[name].1.len()));
        names.truncate(MAX_LEDGERS);
        wanted.retain(|name, _| names.contains(name));

        let found = self.find(format, wanted)?;
        for (near, finding) in slips {
            let known = near
                .values()
                .flat_map(|(_, codes)| codes)
                .filter_map(|code| found.get(str::from_utf8(code).ok()?));
            let issued = known
                .filter(|known| matches!(known.state, CodeState::Issued | CodeState::Imported));
            finding
                .suggestions
                .extend(issued.map(|known| known.code.clone()));
            finding.suggestions.sort();
        }
        Ok(())
    }
}
