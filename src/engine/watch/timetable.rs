//! Deciding when each of a job's two tasks is due. Nothing here does I/O or reads a clock.

use crate::engine::pools::Fingerprint;
use std::time::{Duration, Instant};

/// Services will be waiting when Redis or the archive is back.
pub const RETRY_AFTER_OUTAGE: Duration = Duration::from_millis(250);
const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// A watcher of many pools comes round to each less often, so that it stays cheap when idle.
const PAUSE_PER_POOL: Duration = Duration::from_millis(30);
/// A task that fails may have read a whole ledger first. It rests this many times as long.
const REST_AFTER_FAILURE: u32 = 10;
/// Nothing in Redis may show that a person has mended the cause.
const MAX_REST_OF_CURRENT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Task {
    /// Refills the pool that services are popping.
    Current,
    /// Does all that can wait: later pools, reading ahead, closing ended pools.
    Later,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    Outage,
    /// For a reason that will not pass by itself, such as a refusal.
    Failed,
}

/// How often work that can wait is done, for this many pools on one Redis.
pub fn routine_interval(pools: usize) -> Duration {
    (PAUSE_PER_POOL * pools as u32).clamp(MIN_PAUSE, MAX_PAUSE)
}

pub struct Timetable {
    /// False from a poll that told nothing until Redis has answered the job's own task. So a shard
    /// that hangs holds up the polling of the others only once.
    pub is_polled: bool,
    pub current_ending: Option<Ending>,
    fingerprint: Option<Fingerprint>,
    current: Slot,
    later: Slot,
}

#[derive(Clone, Copy)]
struct Slot {
    due: Option<Instant>,
    running_since: Option<Instant>,
}

impl Timetable {
    pub fn new(now: Instant) -> Self {
        let due_now = Slot {
            due: Some(now),
            running_since: None,
        };
        Self {
            is_polled: true,
            current_ending: None,
            fingerprint: None,
            current: due_now,
            later: due_now,
        }
    }

    /// Takes in a poll, which has no fingerprint if it told nothing. Returns whether the pool may
    /// have become stale.
    pub fn polled(&mut self, fingerprint: Option<Fingerprint>, is_low: bool, now: Instant) -> bool {
        let has_changed = fingerprint != self.fingerprint;
        self.is_polled = fingerprint.is_some();
        self.fingerprint = fingerprint;
        if has_changed {
            self.make_due(now);
        } else if (is_low || !self.is_polled) && !self.is_running(Task::Current) {
            self.current.due.get_or_insert(now);
        }
        has_changed
    }

    pub fn make_due(&mut self, now: Instant) {
        for slot in [&mut self.current, &mut self.later] {
            slot.due = Some(slot.due.map_or(now, |due| due.min(now)));
        }
    }

    /// Since when the task could have started.
    pub fn due_since(&self, task: Task, now: Instant) -> Option<Instant> {
        let due = self.slot(task).due;
        due.filter(|&due| due <= now && !self.is_running(task))
    }

    pub fn is_running(&self, task: Task) -> bool {
        self.slot(task).running_since.is_some()
    }

    pub fn started(&mut self, task: Task, now: Instant) {
        *self.slot_mut(task) = Slot {
            due: None,
            running_since: Some(now),
        };
    }

    pub fn ended(&mut self, task: Task, ending: Ending, routine: Duration, now: Instant) {
        if task == Task::Current {
            self.current_ending = Some(ending);
            // After an outage the task is due again. Otherwise only a poll would make it so.
            self.is_polled |= ending != Ending::Outage;
        }
        let slot = self.slot_mut(task);
        let took = now - slot.running_since.take().unwrap_or(now);
        let rest = (took * REST_AFTER_FAILURE).clamp(MIN_PAUSE, MAX_PAUSE);
        let pause = match (task, ending) {
            (Task::Current, Ending::Done) => return,
            (Task::Current, Ending::Outage) => RETRY_AFTER_OUTAGE,
            (Task::Current, Ending::Failed) => rest.min(MAX_REST_OF_CURRENT),
            (Task::Later, Ending::Done | Ending::Outage) => routine,
            (Task::Later, Ending::Failed) => rest.max(routine),
        };
        // A change that was seen meanwhile has made it due already.
        slot.due.get_or_insert(now + pause);
    }

    fn slot(&self, task: Task) -> Slot {
        match task {
            Task::Current => self.current,
            Task::Later => self.later,
        }
    }

    fn slot_mut(&mut self, task: Task) -> &mut Slot {
        match task {
            Task::Current => &mut self.current,
            Task::Later => &mut self.later,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Ending::{Done, Failed, Outage};
    use super::*;

    #[test]
    fn the_current_task_is_due_when_the_pool_is_low_or_has_changed_or_a_pause_is_over() {
        for (case, ending, is_low, has_changed, due_after_ms) in [
            ("full", Done, false, false, None),
            ("low", Done, true, false, Some(0)),
            ("changed", Done, false, true, Some(0)),
            ("away", Outage, true, false, Some(250)),
            ("refused after 300 ms", Failed, true, false, Some(3000)),
            ("refused, then changed", Failed, true, true, Some(0)),
        ] {
            let start = Instant::now();
            let end = start + Duration::from_millis(300);
            let mut timetable = Timetable::new(start);
            timetable.polled(Some(Fingerprint::default()), false, start);
            timetable.started(Task::Current, start);
            timetable.ended(Task::Current, ending, MIN_PAUSE, end);
            let fingerprint = (!has_changed).then(Fingerprint::default);
            assert_eq!(timetable.polled(fingerprint, is_low, end), has_changed);
            let due = timetable.due_since(Task::Current, end + MAX_PAUSE);
            assert_eq!(
                due.map(|due| (due - end).as_millis()),
                due_after_ms,
                "{case}"
            );
        }
    }

    #[test]
    fn a_pool_is_never_left_neither_polled_nor_due() {
        for ending in [Done, Failed, Outage] {
            let now = Instant::now();
            let mut timetable = Timetable::new(now);
            timetable.started(Task::Current, now);
            timetable.polled(None, false, now);
            timetable.ended(Task::Current, ending, MIN_PAUSE, now);
            let is_due = timetable
                .due_since(Task::Current, now + MAX_PAUSE)
                .is_some();
            assert!(timetable.is_polled || is_due, "{ending:?}");
        }
    }

    #[test]
    fn a_change_during_a_task_has_it_run_again_and_never_twice_at_once() {
        for task in [Task::Current, Task::Later] {
            let now = Instant::now();
            let mut timetable = Timetable::new(now);
            timetable.started(task, now);
            timetable.polled(Some(Fingerprint::default()), false, now);
            assert_eq!(timetable.due_since(task, now), None);
            timetable.ended(task, Done, MAX_PAUSE, now);
            assert_eq!(timetable.due_since(task, now), Some(now));
        }
    }
}
