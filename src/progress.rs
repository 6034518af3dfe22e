//! Which step a build has come to, and how long each took.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// Written by the build's threads, and read by whoever shows it.
#[derive(Debug, Default)]
pub struct Progress {
    starts: Mutex<Vec<(&'static str, Instant)>>,
    files_done: AtomicUsize,
}

impl Progress {
    fn starts(&self) -> MutexGuard<'_, Vec<(&'static str, Instant)>> {
        self.starts.lock().expect("no thread panics with the lock held")
    }

    /// Ends the step before.
    pub fn start(&self, step: &'static str) {
        self.starts().push((step, Instant::now()));
        self.files_done.store(0, Ordering::Relaxed);
    }

    pub fn count_file(&self) {
        self.files_done.fetch_add(1, Ordering::Relaxed);
    }

    /// The step under way, and the files that it has finished.
    pub fn current(&self) -> Option<(&'static str, usize)> {
        self.starts().last().map(|&(step, _)| (step, self.files_done.load(Ordering::Relaxed)))
    }

    /// In order of their first starts. The last step ends now.
    pub fn times(&self) -> Vec<(&'static str, Duration)> {
        let (starts, mut times) = (self.starts(), Vec::<(_, Duration)>::new());
        let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([Instant::now()]);
        for (&(step, start), end) in starts.iter().zip(ends) {
            match times.iter_mut().find(|(known, _)| *known == step) {
                Some((_, time)) => *time += end - start,
                None => times.push((step, end - start)),
            }
        }
        times
    }
}
