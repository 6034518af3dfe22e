//! Independent jobs on several cores. Results come back in order, so no output shows how many there were.

use std::num::NonZero;
use std::{env, thread};

use rayon::prelude::*;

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

    /// Whether so many jobs would run on more than one thread.
    pub fn share(self, jobs: usize) -> bool {
        self.count(jobs) > 1
    }

    /// `job` of each index below `jobs`.
    pub fn map<T: Send>(self, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let count = self.count(jobs);
        match (count > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(count).build()) {
            Some(Ok(pool)) => pool.install(|| (0..jobs).into_par_iter().map(&job).collect()),
            _ => (0..jobs).map(job).collect(),
        }
    }
}
