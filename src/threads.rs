//! Independent jobs on several cores. Results come back in order, so no output shows how many there were.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, iter, thread};

/// Starting threads costs about as much as a few small files do.
const FEWEST_SHARED_JOBS: usize = 8;

/// How many to use; by default `POLYASM_JOBS`, and then the number of cores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Threads(pub Option<NonZero<usize>>);

impl Threads {
    fn count(self, jobs: usize) -> usize {
        if jobs < FEWEST_SHARED_JOBS {
            return 1;
        }
        let chosen = self.0.or_else(|| env::var("POLYASM_JOBS").ok()?.parse().ok());
        chosen.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get).min(jobs).min(256)
    }

    /// `job` of each index below `jobs`, started in order. A pool whose idle threads spin would cost more CPU time than these do.
    pub fn map<T: Send>(self, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let count = self.count(jobs);
        if count == 1 {
            return (0..jobs).map(job).collect();
        }
        let next = AtomicUsize::new(0);
        let work = || {
            let claimed = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < jobs);
            claimed.map(|index| (index, job(index))).collect::<Vec<_>>()
        };
        let mut results = thread::scope(|scope| {
            // This thread works too, so the jobs get done even if no other can be started.
            let others: Vec<_> = (1..count).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
            let mut results = work();
            results.extend(others.into_iter().flat_map(|other| other.join().expect("no job panics")));
            results
        });
        results.sort_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
