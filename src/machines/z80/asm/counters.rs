//! What runs on from one source of a call to the next, and how the sources are assembled in parallel all the same.
//!
//! Few sources read a counter. So all are assembled at once, as if each were the first, and those that did read one
//! that had moved are assembled again, in order. The result is that of a single thread.

use super::{Assembled, Headers, Options, assemble};
use crate::source::{Diagnostics, FileId};
use crate::threads::Threads;

#[derive(Clone, Copy, Debug, Default)]
pub struct Counter {
    value: i64,
    /// The source has used the value that it was given.
    is_read: bool,
    is_set: bool,
}

impl Counter {
    pub fn get(&mut self) -> i64 {
        self.is_read |= !self.is_set;
        self.value
    }

    pub fn set(&mut self, value: i64) {
        (self.value, self.is_set) = (value, true);
    }

    /// Counts from 1.
    pub fn step(&mut self) -> i64 {
        let next = self.get() + 1;
        self.set(next);
        next
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    pub(super) defvars: Counter,
    pub(super) local: Counter,
    pub(super) automatic_label: Counter,
}

impl Counters {
    fn all(&mut self) -> [&mut Counter; 3] {
        [&mut self.defvars, &mut self.local, &mut self.automatic_label]
    }
}

/// `then` turns each result into what is to be kept, on the thread that made it.
pub fn assemble_in_order<'s, T: Send>(
    files: &[FileId],
    options: &Options,
    counters: &mut Counters,
    threads: Threads,
    diagnostics: &Diagnostics<'s>,
    then: impl Fn(Assembled<'s>) -> T + Sync,
) -> Vec<T> {
    let headers = Headers::default();
    let run = |index: usize, counters: &mut Counters| {
        then(assemble(files[index], options, counters, &headers, diagnostics.fork()))
    };
    if !threads.share(files.len()) {
        return (0..files.len()).map(|index| run(index, counters)).collect();
    }
    let as_if_first = threads.map(files.len(), |index| {
        let mut own = Counters::default();
        (run(index, &mut own), own)
    });
    let settle = |(index, (result, mut own)): (usize, (T, Counters))| {
        if own.all().iter().zip(counters.all()).any(|(own, real)| own.is_read && real.value != 0) {
            return run(index, counters);
        }
        own.all().iter().zip(counters.all()).filter(|(own, _)| own.is_set).for_each(|(own, real)| real.set(own.value));
        result
    };
    as_if_first.into_iter().enumerate().map(settle).collect()
}
