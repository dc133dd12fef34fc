//! Results go to standard output; progress, messages and questions to standard error.

use crate::engine::console::{Console, Progress};

use crate::{Error, ErrorKind};
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashMap;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// Quicker work shows no progress.
const SHOW_AFTER: Duration = Duration::from_millis(200);
/// A watcher says the same thing at most this often.
const REPEAT_AFTER: Duration = Duration::from_secs(300);

pub struct Terminal {
    pub json: bool,
    quiet: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    bar: Option<ProgressBar>,
    busy_since: Option<Instant>,
    said: HashMap<String, Instant>,
}

impl Terminal {
    pub fn new(json: bool, quiet: bool) -> Self {
        Self {
            json,
            quiet,
            state: Mutex::default(),
        }
    }

    /// Takes the progress bar away, to make room for a line.
    fn clear(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.busy_since = None;
        if let Some(bar) = state.bar.take() {
            bar.finish_and_clear();
        }
        state
    }

    fn say(&self, message: String) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.said.retain(|_, when| when.elapsed() < REPEAT_AFTER);
        // Timings in a message do not make it a new one.
        let gist: String = message
            .split(" in ")
            .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'))
            .collect();
        if state.said.contains_key(&gist) {
            return;
        }
        state.said.insert(gist, Instant::now());
        drop(state);
        self.tell(&message);
    }

    /// Writes to standard error whatever the flags.
    pub fn tell(&self, message: &str) {
        drop(self.clear());
        writeln!(io::stderr(), "{message}").ok();
    }

    pub fn error(&self, error: &Error) {
        self.say(format!(
            "error: {}",
            super::advice::with_flags(error.clone())
        ));
    }

    /// After an outage, so that the next one is reported.
    pub fn forget_errors(&self) {
        self.clear()
            .said
            .retain(|message, _| !message.starts_with("error"));
    }

    /// Prints a report as text or JSON, unless told to be quiet. A reader that has gone is no fault.
    pub fn report(
        &self,
        json: &impl serde::Serialize,
        text: impl FnOnce() -> String,
    ) -> Result<(), Error> {
        if self.quiet && !self.json {
            return Ok(());
        }
        self.print(&if self.json { to_json(json) } else { text() })
    }

    pub fn print(&self, text: &str) -> Result<(), Error> {
        match self.write(text) {
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
                ErrorKind::Unreachable,
                format!("cannot write the output: {cause}"),
            )),
            _ => Ok(()),
        }
    }

    /// Prints what has been issued. Here a reader that has gone means lost codes.
    pub fn deliver(&self, text: &str) -> Result<(), Error> {
        self.write(text).map_err(|cause| {
            Error::new(
                ErrorKind::Unreachable,
                format!("cannot write the output: {cause}"),
            )
            .hint("What was issued and not read is burned. Ask only for as many as will be read.")
        })
    }

    fn write(&self, text: &str) -> io::Result<()> {
        drop(self.clear());
        let mut out = io::stdout().lock();
        writeln!(out, "{}", text.trim_end_matches('\n')).and_then(|()| out.flush())
    }

    /// No answer is a no.
    pub fn ask(&self, question: &str) -> bool {
        write!(io::stderr(), "{question} [y/N] ").ok();
        let mut answer = String::new();
        io::stdin().lock().take(100).read_line(&mut answer).ok();
        if !io::stdin().is_terminal() {
            self.tell("");
        }
        matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }
}

/// Counts that are floats, because a space can be vast, are written as integers where they are exact.
pub fn to_json(value: &impl serde::Serialize) -> String {
    fn tidy(value: &mut serde_json::Value) {
        match value {
            serde_json::Value::Array(items) => items.iter_mut().for_each(tidy),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(tidy),
            _ => {
                if let Some(whole) = value
                    .as_f64()
                    .filter(|number| number.fract() == 0.0 && number.abs() < 9e15)
                {
                    *value = (whole as i64).into();
                }
            }
        }
    }
    let mut value = serde_json::to_value(value).expect("reports are plain data");
    tidy(&mut value);
    value.to_string()
}

impl Console for Terminal {
    fn note(&self, message: &str) {
        if !self.quiet {
            self.say(message.to_owned());
        }
    }

    fn warn(&self, message: &str) {
        self.note(&format!("warning: {message}"));
    }

    fn insist(&self, message: &str) {
        self.tell(&format!("warning: {message}"));
    }

    fn progress(&self, work: &str, progress: Progress) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if self.quiet || state.busy_since.get_or_insert_with(Instant::now).elapsed() < SHOW_AFTER {
            return;
        }
        // It hides itself unless standard error is a terminal.
        let bar = state.bar.get_or_insert_with(ProgressBar::no_length);
        let (template, done, total) = match progress {
            Progress::Waiting => ("{spinner} {msg}", 0, None),
            Progress::Count(done) => ("{spinner} {msg} {human_pos}", done, None),
            Progress::Part { done, total } => (
                "{msg} {wide_bar} {human_pos}/{human_len}",
                done,
                Some(total),
            ),
        };
        if bar.message() != work || bar.length() != total {
            bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            total.map_or_else(|| bar.unset_length(), |total| bar.set_length(total));
            bar.set_message(work.to_owned());
        }
        bar.set_position(done);
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        drop(self.clear());
    }
}
