//! Independent jobs on several cores. Results come back in order, so no output shows how many threads there were.

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Host, Sealed};

/// Starting threads costs about as much as a few small files do.
const FEWEST_SHARED_JOBS: usize = 8;
const MOST_THREADS: usize = 256;

pub trait Threads: Sync {
    /// How many to use if the user does not say.
    fn default_count(&self) -> usize;

    /// Runs `work` on up to `count` threads at once, this one among them, and waits for all.
    fn run(&self, count: usize, work: &(dyn Fn() + Sync));
}

impl Threads for Sealed {
    fn default_count(&self) -> usize {
        1
    }

    fn run(&self, _count: usize, work: &(dyn Fn() + Sync)) {
        work();
    }
}

impl Host {
    /// `job` of each index below `jobs`. They are started in order, so a job may wait for an earlier one.
    pub fn map_in_parallel<T: Send>(
        &self,
        threads: Option<NonZero<usize>>,
        jobs: usize,
        job: impl Fn(usize) -> T + Sync,
    ) -> Vec<T> {
        let count = match threads {
            _ if jobs < FEWEST_SHARED_JOBS => 1,
            Some(chosen) => chosen.get(),
            None => self.threads.default_count(),
        };
        if count == 1 {
            return (0..jobs).map(job).collect();
        }
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Vec::with_capacity(jobs));
        self.threads.run(count.min(jobs).min(MOST_THREADS), &|| {
            let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let done = Vec::from_iter(claims.take_while(|&index| index < jobs).map(|index| (index, job(index))));
            results.lock().expect("no job panics").extend(done);
        });
        let mut results = results.into_inner().expect("no job panics");
        results.sort_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
