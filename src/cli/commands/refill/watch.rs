//! `refill --watch`: feeds the watcher its jobs, and logs what it does.

use super::Flags;
use super::reload::LiveJobs;
use super::watch_log::WatchLog;
use crate::cli::App;
use crate::cli::advice::ForFlag;
use crate::engine::metrics::{self, ServedJobs};
use crate::engine::watch::Watcher;
use crate::engine::{Console, JobContext};
use crate::error::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const STOP_POLL: Duration = Duration::from_millis(100);
const RELOAD_INTERVAL: Duration = Duration::from_secs(1);

pub fn run(app: &App, flags: &Flags) -> Result<()> {
    let mut jobs = LiveJobs::load(app, flags)?;
    let stop = stop_on_signal()?;
    exit_on_panic();
    app.terminal.start_log(app.clock.clone());
    let served = ServedJobs::default();
    served.set(&jobs.contexts());
    if let Some(address) = flags.metrics {
        let bound = metrics::serve(&served, address).for_flag("--metrics")?;
        app.terminal
            .note(&format!("serving http://{bound}/metrics"));
    }

    let mut watcher = Watcher::new(flags.date);
    let mut log = WatchLog::new(app);
    watcher.set_jobs(&pooled(jobs.contexts()))?;
    let mut next_reload = Instant::now();
    while !stop.load(Ordering::Relaxed) {
        if Instant::now() >= next_reload {
            if jobs.reload() {
                let contexts = jobs.contexts();
                app.keep_servers_of(&contexts);
                served.set(&contexts);
                log.keep_jobs(&contexts);
                watcher.set_jobs(&pooled(contexts))?;
            }
            jobs.faults
                .iter()
                .for_each(|fault| app.terminal.error(fault));
            next_reload = Instant::now() + RELOAD_INTERVAL;
        }
        if let Some(event) = watcher.next_event(STOP_POLL) {
            log.add(event);
        }
    }
    watcher.stop().for_each(|event| log.add(event));
    Ok(())
}

fn pooled(mut contexts: Vec<Arc<JobContext>>) -> Vec<Arc<JobContext>> {
    contexts.retain(|context| !context.job.is_on_demand());
    contexts
}

fn stop_on_signal() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        // A second signal ends the process at once, which is safe too.
        signal_hook::flag::register_conditional_shutdown(signal, 1, stop.clone())
            .and_then(|_| signal_hook::flag::register(signal, stop.clone()))
            .map_err(|cause| {
                Error::unreachable(format!("cannot handle signals: {cause}")).caused_by(cause)
            })?;
    }
    Ok(stop)
}

/// A watcher that has lost a thread would look alive and refill nothing. One that ends is restarted.
fn exit_on_panic() {
    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        print_panic(panic);
        std::process::exit(1);
    }));
}
