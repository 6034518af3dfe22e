//! The stack, and a frame for each open call.

use super::Tracker;
use crate::target::system::mark;
use crate::target::system::watch::Frame;

impl Tracker {
    /// In place of [`Self::write`], for each cell that a push or a call stores. `depth` is that after the whole push.
    #[inline(always)]
    pub fn push<const WATCHED: bool>(&mut self, cell: u32, depth: u32) {
        if WATCHED && let Some(watch) = &mut self.watch {
            watch.push(depth);
            if self.marks[cell as usize] & mark::CODE != 0 {
                watch.overflow_stack(Some(cell), &self.frames);
            }
        }
        self.write::<WATCHED>(cell);
    }

    /// A stack that lies outside memory has grown to `size` bytes.
    #[inline(always)]
    pub fn grow_stack<const WATCHED: bool>(&mut self, size: u32) {
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.reach_depth(size);
        }
    }

    /// The instruction pushes on a stack of calls that lies outside memory. `depth` is that after the push.
    #[inline(always)]
    pub fn push_outside<const WATCHED: bool>(&mut self, depth: u32) {
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.push(depth);
        }
    }

    /// A stack that lies outside memory has wrapped round, upward or downward.
    #[inline(always)]
    pub fn wrap_stack<const WATCHED: bool>(&mut self, is_upward: bool) {
        if WATCHED && let Some(watch) = &mut self.watch {
            if is_upward { watch.overflow_stack(None, &self.frames) } else { watch.underflow_stack(&self.frames) }
        }
    }

    /// The program has loaded its stack pointer. Outside any call, or far from the old one, that makes a new stack.
    #[inline(always)]
    pub fn move_stack<const WATCHED: bool>(&mut self, depth: u32) {
        if WATCHED && let Some(watch) = &mut self.watch {
            watch.move_stack(depth, self.frames.is_empty());
        }
    }

    /// A call or an interrupt has pushed its return address, which has made the stack so deep.
    #[inline(always)]
    pub fn call<const WATCHED: bool>(&mut self, routine: u32, depth: u32) {
        // A routine may have dropped its return address, or the program may have moved its stack.
        self.drop_frames::<WATCHED>(depth);
        self.open_frame::<WATCHED>(routine, depth);
    }

    /// A return goes to the cell `target`. `depth` is that before it pops.
    #[inline(always)]
    pub fn ret<const WATCHED: bool>(&mut self, target: Option<u32>, depth: u32) {
        if WATCHED
            && self.frames.last().is_some_and(|frame| frame.depth < depth)
            && !target.is_some_and(|cell| may_be_code(self.marks[cell as usize]))
            && let Some(watch) = &mut self.watch
        {
            watch.return_to_pushed(depth, &self.frames);
        }
        self.drop_frames::<WATCHED>(depth);
    }

    /// A computed jump, with the stack so deep. That is how a routine returns once it has popped its address.
    #[inline(always)]
    pub fn jump<const WATCHED: bool>(&mut self, depth: u32) {
        self.drop_frames::<WATCHED>(depth.saturating_add(1));
    }

    /// A call on a machine that keeps the return address in a register.
    #[inline(always)]
    pub fn call_with_link<const WATCHED: bool>(&mut self, routine: u32, return_to: u32) {
        // With no stack, a second call from one place means that the first will never return.
        const FRAMES_SEARCHED: usize = 16;
        let mut latest = self.frames.iter().enumerate().rev().take(FRAMES_SEARCHED);
        if let Some((index, _)) = latest.find(|(_, frame)| frame.depth == return_to) {
            self.close_frames::<WATCHED>(index);
        }
        self.open_frame::<WATCHED>(routine, return_to);
    }

    /// A computed jump on such a machine. It is a return if it goes to one of the `places` words after the last call.
    #[inline(always)]
    pub fn jump_with_link<const WATCHED: bool>(&mut self, target: u32, places: u32) {
        if self.frames.last().is_some_and(|frame| target.wrapping_sub(frame.depth) < places) {
            self.close_frames::<WATCHED>(self.frames.len() - 1);
        }
    }

    #[inline(always)]
    fn open_frame<const WATCHED: bool>(&mut self, routine: u32, depth: u32) {
        let frame = Frame { caller: self.last_in_program().unwrap_or(routine), routine, depth };
        if self.frames.len() == self.frames.capacity() {
            return;
        }
        self.frames.push(frame);
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.enter(routine);
        }
    }

    /// Those at `depth` or deeper.
    #[inline(always)]
    fn drop_frames<const WATCHED: bool>(&mut self, depth: u32) {
        while self.frames.last().is_some_and(|frame| frame.depth >= depth) {
            self.close_frames::<WATCHED>(self.frames.len() - 1);
        }
    }

    #[inline(always)]
    fn close_frames<const WATCHED: bool>(&mut self, kept: usize) {
        let closed = self.frames.len() - kept;
        self.frames.truncate(kept);
        if let Some(watch) = self.watch_if::<WATCHED>() {
            watch.leave(closed);
        }
    }

    /// Every call is over.
    pub fn forget_calls(&mut self) {
        self.close_frames::<true>(0);
    }

    /// The system starts a routine that has no caller and never returns, as Uxn's vectors do.
    pub fn start_vector(&mut self, routine: u32) {
        self.forget_calls();
        self.trail.vector = Some(routine);
        if let Some(watch) = self.watch_mut() {
            // The vector before this one has a node in the tree of calls, but no frame.
            watch.leave(1);
            watch.enter(routine);
        }
    }

    pub fn vector(&self) -> Option<u32> {
        self.trail.vector
    }

    /// The outermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }
}

/// Whatever the program has written outside itself may be code too.
fn may_be_code(marks: u8) -> bool {
    let is_written_outside = marks & (mark::SET | mark::PROGRAM) == mark::SET;
    marks & (mark::CODE | mark::TRAP | mark::STUB | mark::STOP) != 0 || is_written_outside
}
