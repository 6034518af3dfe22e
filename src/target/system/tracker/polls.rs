//! Telling a program that only waits for a key from one that works meanwhile.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;

use super::Tracker;
use crate::target::system::World;

/// How many polls after one that is looked at are compared with it, since a loop may hold several.
const POLLS_COMPARED: u64 = 16;
const LONGEST_GAP_BETWEEN_LOOKS: u64 = 1 << 14;

impl Tracker {
    /// The program has asked for a key, and has found none. Says whether it is only waiting: whether nothing has
    /// changed since an earlier poll. `state` is the registers and the memory. Hashing those is slow, so ever fewer polls
    /// are looked at.
    pub fn poll_in_vain(&mut self, world: &dyn World, state: impl Hash) -> bool {
        self.trail.vain_polls += 1;
        let (looked_at, earlier) = self.trail.last_look;
        let is_compared = looked_at > 0 && self.trail.vain_polls - looked_at <= POLLS_COMPARED;
        let is_due = self.trail.vain_polls - looked_at > looked_at.min(LONGEST_GAP_BETWEEN_LOOKS);
        if !is_compared && !is_due {
            return false;
        }
        let state = FixedState::default().hash_one((state, world.effects()));
        if is_due && (!is_compared || self.trail.vain_polls <= 2) {
            self.trail.last_look = (self.trail.vain_polls, state);
        }
        is_compared && state == earlier
    }
}
