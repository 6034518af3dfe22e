//! The CPU's steps on memory and on a stack.

use super::Core;
use crate::machines::uxn::isa::effect::RETURN_STACK;

impl<const WATCHED: bool> Core<'_, WATCHED> {
    #[inline(always)]
    pub(super) fn fetch(&mut self) -> u8 {
        let byte = self.ram[self.pc as usize];
        self.pc = self.pc.wrapping_add(1);
        byte
    }

    #[inline(always)]
    pub(super) fn fetch_short(&mut self) -> u16 {
        u16::from_be_bytes([self.fetch(), self.fetch()])
    }

    #[inline(always)]
    pub(super) fn load_byte(&mut self, stack: usize, address: u16) {
        self.tracker.read_set::<WATCHED>(address.into());
        self.push_byte(stack, self.ram[address as usize]);
    }

    #[inline(always)]
    pub(super) fn store_byte(&mut self, address: u16, byte: u8) {
        self.ram[address as usize] = byte;
        // All memory is set from the start, so only a watch learns anything from a write.
        if WATCHED {
            self.tracker.write::<WATCHED>(address.into());
        }
    }

    #[inline(always)]
    pub(super) fn depth(&self, stack: usize) -> u8 {
        if stack == RETURN_STACK { self.return_depth } else { self.working_depth }
    }

    #[inline(always)]
    pub(super) fn set_depth(&mut self, stack: usize, depth: u8) {
        if stack == RETURN_STACK { self.return_depth = depth } else { self.working_depth = depth }
    }

    #[inline(always)]
    pub(super) fn pop_byte(&mut self, stack: usize) -> u8 {
        self.set_depth(stack, self.depth(stack).wrapping_sub(1));
        self.cpu.stacks[stack][self.depth(stack) as usize]
    }

    #[inline(always)]
    pub(super) fn push_byte(&mut self, stack: usize, byte: u8) {
        self.cpu.stacks[stack][self.depth(stack) as usize] = byte;
        self.set_depth(stack, self.depth(stack).wrapping_add(1));
    }

    #[inline(always)]
    pub(super) fn push_short(&mut self, stack: usize, short: u16) {
        self.push_byte(stack, (short >> 8) as u8);
        self.push_byte(stack, short as u8);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, stack: usize, is_short: bool, value: u16) {
        if is_short { self.push_short(stack, value) } else { self.push_byte(stack, value as u8) }
    }
}
