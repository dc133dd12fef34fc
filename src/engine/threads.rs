//! Threads for work that mostly waits. Rayon's are for work that computes, and are too few for this.

use crate::error::{Error, Result};

pub fn in_background(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().spawn(work);
    thread.map(drop).map_err(|cause| {
        Error::unreachable(format!("cannot start a thread: {cause}"))
            .hint("Raise this process's limits on tasks and memory.")
            .caused_by(cause)
    })
}

/// Does `work` on each item, each on a thread of its own.
pub fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let work = &work;
        let start = |item| scope.spawn(move || work(item));
        let threads: Vec<_> = items.iter().map(start).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
