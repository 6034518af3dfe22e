//! What runs on from one source of a call to the next, and how the sources are assembled in parallel all the same.
//!
//! Few sources read a counter. One that does waits there until all the sources before it are done, and the others never
//! wait. So each is assembled once, from the values that a single thread would give it.

use std::sync::{Condvar, Mutex, MutexGuard};

use foldhash::HashMap;

#[derive(Clone, Copy)]
pub enum Counter {
    /// Where `DEFVARS -1` goes on.
    Variables,
    Local,
    AutomaticLabel,
}

const COUNT: usize = 3;

/// The values that a source has read or set.
type Known = [Option<i64>; COUNT];

/// Hands the counters from each source to the next.
#[derive(Default)]
pub struct Relay {
    state: Mutex<State>,
    has_advanced: Condvar,
}

#[derive(Default)]
struct State {
    /// How many sources are done, with no gap among them.
    done: usize,
    /// As those have left them.
    values: [i64; COUNT],
    /// The sources that are done before their turn.
    early: HashMap<usize, Known>,
    /// Waking nobody costs a system call too.
    sleepers: usize,
}

impl Relay {
    /// The turn of the next source that is to be assembled, when none is under way.
    pub fn next_turn(&self) -> usize {
        self.state().done
    }

    /// Sources must start in the order of their turns, or the ones that wait could take up every thread.
    pub fn counters(&self, turn: usize) -> Counters<'_> {
        Counters { relay: self, turn, known: Known::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread panics with the lock held")
    }
}

/// The counters as one source sees them. Dropping them hands them on.
pub struct Counters<'a> {
    relay: &'a Relay,
    turn: usize,
    known: Known,
}

impl Counters<'_> {
    /// The first reading waits until all the sources before this one are done.
    pub fn get(&mut self, counter: Counter) -> i64 {
        if let Some(value) = self.known[counter as usize] {
            return value;
        }
        let mut state = self.relay.state();
        state.sleepers += 1;
        let turn = self.relay.has_advanced.wait_while(state, |state| state.done < self.turn);
        let mut state = turn.expect("no thread panics with the lock held");
        state.sleepers -= 1;
        *self.known[counter as usize].insert(state.values[counter as usize])
    }

    pub fn set(&mut self, counter: Counter, value: i64) {
        self.known[counter as usize] = Some(value);
    }

    /// As they were before the source was read.
    pub fn rewound(mut self) -> Self {
        self.known = Known::default();
        self
    }

    /// Counts from 1.
    pub fn step(&mut self, counter: Counter) -> i64 {
        let next = self.get(counter) + 1;
        self.set(counter, next);
        next
    }
}

impl Drop for Counters<'_> {
    fn drop(&mut self) {
        let state = &mut *self.relay.state();
        state.early.insert(self.turn, self.known);
        while let Some(known) = state.early.remove(&state.done) {
            for (value, own) in state.values.iter_mut().zip(known) {
                *value = own.unwrap_or(*value);
            }
            state.done += 1;
        }
        if state.sleepers > 0 {
            self.relay.has_advanced.notify_all();
        }
    }
}
