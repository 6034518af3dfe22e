//! What the CPU tells the tracker of its stacks and its calls.
//!
//! A call is a jump that leaves its address on the return stack, and a return is `JMP2r`. But Uxntal also calls a lambda
//! only to get its address, so a call is over too when `STH2r` or `POP2r` takes that address away.

use super::Core;
use crate::machines::uxn::isa::BRK;
use crate::machines::uxn::isa::effect::{Effect, RETURN_STACK};
use crate::target::system::{Tracker, mark};

const MOST_BYTES: u32 = u8::MAX as u32;
/// After an overflow, a stack may go on either way.
const HALF_A_STACK: u8 = 128;

impl<const WATCHED: bool> Core<'_, WATCHED> {
    /// Before an instruction that works on `stack`.
    #[inline(always)]
    pub(super) fn track_stacks(&mut self, stack: usize, effect: Effect) {
        if self.held(stack) < effect.needed {
            self.cpu.floors[stack] = self.depth(stack).wrapping_sub(effect.needed);
            wrap_stack(self.tracker, false);
        } else if effect.pushed > effect.popped {
            self.track_growth(stack, effect.pushed - effect.popped);
        }
        if effect.pushed_on_other > 0 {
            self.track_growth(1 - stack, effect.pushed_on_other);
        }
    }

    #[inline(always)]
    fn held(&self, stack: usize) -> u8 {
        self.depth(stack).wrapping_sub(self.cpu.floors[stack])
    }

    #[inline(always)]
    fn track_growth(&mut self, stack: usize, bytes: u8) {
        let depth = u32::from(self.depth(stack)) + u32::from(bytes);
        let held = u32::from(self.held(stack)) + u32::from(bytes);
        if held > MOST_BYTES {
            self.cpu.floors[stack] = self.depth(stack).wrapping_sub(HALF_A_STACK);
            wrap_stack(self.tracker, true);
        }
        if stack == RETURN_STACK {
            self.tracker.push_outside::<WATCHED>(depth);
        } else {
            self.tracker.grow_stack::<WATCHED>(held);
        }
    }

    /// A plain run tells where it is only at a call, and when it stops.
    #[inline(always)]
    pub(super) fn track_place(&mut self, start: u16) {
        if !WATCHED {
            note_place(self.tracker, start);
        }
    }

    /// After the jump from `start`. A full stack has the depth 256, and not 0.
    #[inline(always)]
    pub(super) fn track_call(&mut self, start: u16) {
        let depth = u32::from(self.return_depth.wrapping_sub(2)) + 2;
        call::<WATCHED>(self.tracker, start, self.pc, depth);
    }

    /// After the pop.
    #[inline(always)]
    pub(super) fn track_return(&mut self, target: u16) {
        // The tracker takes set memory outside the program for code that it has written. Here all memory is set.
        let is_blank = WATCHED
            && self.ram[usize::from(target)] == BRK
            && self.tracker.marks(target.into()) & (mark::CODE | mark::STUB | mark::STOP) == 0;
        let target = if is_blank { None } else { Some(target.into()) };
        ret::<WATCHED>(self.tracker, target, u32::from(self.return_depth) + 2);
    }

    /// After the pop.
    #[inline(always)]
    pub(super) fn track_dropped_address(&mut self) {
        let depth = u32::from(self.return_depth) + 2;
        if self.tracker.frames().last().is_some_and(|frame| frame.depth == depth) {
            ret::<WATCHED>(self.tracker, None, depth);
        }
    }

    #[inline(always)]
    pub(super) fn returns_from_entry(&self) -> bool {
        self.return_depth == 0 && self.cpu.is_in_entry && self.tracker.frames().is_empty()
    }
}

// These stay out of the loop, or their variables would crowd its own out of the host's registers.

#[inline(never)]
fn note_place(tracker: &mut Tracker, start: u16) {
    tracker.note_place(start.into());
}

#[inline(never)]
fn call<const WATCHED: bool>(tracker: &mut Tracker, start: u16, routine: u16, depth: u32) {
    if !WATCHED {
        tracker.note_place(start.into());
    }
    tracker.call::<WATCHED>(routine.into(), depth);
}

#[inline(never)]
fn ret<const WATCHED: bool>(tracker: &mut Tracker, target: Option<u32>, depth: u32) {
    tracker.ret::<WATCHED>(target, depth);
}

#[cold]
#[inline(never)]
fn wrap_stack(tracker: &mut Tracker, is_upward: bool) {
    tracker.wrap_stack::<true>(is_upward);
}
