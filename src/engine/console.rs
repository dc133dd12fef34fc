//! Where a use case's progress and messages go.

pub trait Console: Send + Sync {
    fn note(&self, message: &str);
    fn warn(&self, message: &str);
    /// A warning that is shown even to a user who asked for quiet.
    fn insist(&self, message: &str);
    fn progress(&self, work: &str, progress: Progress);
}

#[derive(Clone, Copy)]
pub enum Progress {
    /// There is nothing to count.
    Waiting,
    /// This many steps are done, of an unknown number.
    Count(u64),
    Part {
        done: u64,
        total: u64,
    },
}
