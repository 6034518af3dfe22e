//! Which phase a build has come to, and how long each took.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::host::{Phase, Progress};

/// Written by the build's threads, and read by whoever shows it.
#[derive(Default)]
pub struct Timeline {
    starts: Mutex<Vec<(Phase, Instant)>>,
    files_done: AtomicUsize,
}

impl Progress for Timeline {
    fn start(&self, phase: Phase) {
        self.starts().push((phase, Instant::now()));
        self.files_done.store(0, Ordering::Relaxed);
    }

    fn count_file(&self) {
        self.files_done.fetch_add(1, Ordering::Relaxed);
    }
}

impl Timeline {
    fn starts(&self) -> MutexGuard<'_, Vec<(Phase, Instant)>> {
        self.starts.lock().expect("no thread panics with the lock held")
    }

    /// The phase under way, and the files that it has finished.
    pub fn current(&self) -> Option<(Phase, usize)> {
        self.starts().last().map(|&(phase, _)| (phase, self.files_done.load(Ordering::Relaxed)))
    }

    /// The time of each phase, in order of their first starts. The last one ends now.
    pub fn times(&self) -> Vec<(Phase, Duration)> {
        let starts = self.starts();
        let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([Instant::now()]);
        let mut times = Vec::<(Phase, Duration)>::new();
        for (&(phase, start), end) in starts.iter().zip(ends) {
            match times.iter_mut().find(|(known, _)| *known == phase) {
                Some((_, time)) => *time += end - start,
                None => times.push((phase, end - start)),
            }
        }
        times
    }
}
