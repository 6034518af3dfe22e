//! The Uxn CPU.
//!
//! An instruction does so little that what surrounds it decides the speed. So the loop calls nothing: it leaves for
//! each `DEI` and `DEO`, and the system sees to the device. That lets the program counter and both stack pointers stay
//! in the host's registers. And each of the 256 opcodes is compiled apart from one generic body, so no mode is tested
//! while a program runs.

mod access;
mod execute;
mod tracking;

use super::memory::Page;
use crate::machines::uxn::isa::effect::RETURN_STACK;
use crate::machines::uxn::isa::operand_size;
use crate::target::system::{Arrival, Tracker, dispatch};

const OPERAND_SIZES: [u8; 256] = {
    let mut sizes = [0; 256];
    let mut opcode = 0;
    while opcode < sizes.len() {
        sizes[opcode] = operand_size(opcode as u8) as u8;
        opcode += 1;
    }
    sizes
};

#[derive(Clone, Copy)]
pub struct Cpu {
    pub pc: u16,
    /// The working stack, and then the return stack. Each is a ring.
    pub stacks: [[u8; 256]; 2],
    /// How many bytes each holds.
    pub depths: [u8; 2],
    /// The depth at which each counts as empty. It moves when a stack wraps, so that one slip draws one warning.
    pub floors: [u8; 2],
    /// The first vector still runs, so that a return with nowhere to go is its end.
    pub is_in_entry: bool,
    /// The last one. An exit that carried it would cost every instruction several of the host's.
    pub transfer: Transfer,
}

/// Why the CPU has stopped.
#[derive(Clone, Copy)]
pub enum Exit {
    /// The cycles are used up.
    Paused,
    /// The vector is over.
    Break,
    /// The last instruction has jumped to itself.
    Stuck,
    /// The next instruction is marked as a stop.
    Reached,
    /// The next instruction is marked as a stub.
    Stub,
    /// A `DEI` has run, but for pushing what it reads. See [`Cpu::transfer`].
    Input,
    /// A `DEO` has run, and the device has yet to hear of it.
    Output,
}

/// What a `DEI` or a `DEO` asks of a device.
#[derive(Clone, Copy, Default)]
pub struct Transfer {
    pub port: u8,
    pub is_short: bool,
    /// Where a `DEI` pushes.
    pub stack: u8,
    /// What a `DEO` writes.
    pub value: u16,
}

/// The CPU while it runs. It never leaves [`Cpu::run`], and so its fields are local variables.
struct Core<'a, const WATCHED: bool> {
    pc: u16,
    /// Two variables, where an array would share one register.
    working_depth: u8,
    return_depth: u8,
    /// How many more instructions it may run.
    left: u64,
    cpu: &'a mut Cpu,
    ram: &'a mut Page,
    tracker: &'a mut Tracker,
}

impl<const WATCHED: bool> Core<'_, WATCHED> {
    #[inline(always)]
    fn finish_instruction(&mut self, next: u16) {
        if WATCHED {
            self.tracker.finish::<WATCHED>(1, next.into());
        }
    }

    /// Each exit has its own copy. One that all shared would cost every instruction a few of the host's.
    #[inline(always)]
    fn leave(self, exit: Exit, allowed: u64) -> Exit {
        self.cpu.pc = self.pc;
        self.cpu.depths = [self.working_depth, self.return_depth];
        if !WATCHED {
            self.tracker.finish_plain(allowed - self.left);
        }
        exit
    }
}

impl Cpu {
    pub fn new(entry: u16) -> Self {
        Self {
            pc: entry,
            stacks: [[0; 256]; 2],
            depths: [0; 2],
            floors: [0; 2],
            is_in_entry: true,
            transfer: Transfer::default(),
        }
    }

    /// Runs for as long as the tracker's cycles are below `until`.
    #[inline(never)]
    pub fn run<const WATCHED: bool>(&mut self, ram: &mut Page, tracker: &mut Tracker, until: u64) -> Exit {
        let allowed = until.saturating_sub(tracker.cycles);
        let Self { pc, depths: [working_depth, return_depth], .. } = *self;
        let mut core = Core::<WATCHED> { pc, working_depth, return_depth, left: allowed, cpu: self, ram, tracker };
        loop {
            if core.left <= 1 {
                std::hint::cold_path();
                if core.left == 0 {
                    return core.leave(Exit::Paused, allowed);
                }
                core.track_place(core.pc);
            }
            // Only tests and the debugger have stops and stubs, and all memory is set. So a plain run looks at no cell.
            if WATCHED {
                match core.tracker.arrive::<WATCHED>(core.pc.into()) {
                    Arrival::Stop => return core.leave(Exit::Reached, allowed),
                    Arrival::Stub => return core.leave(Exit::Stub, allowed),
                    Arrival::Run | Arrival::Trap | Arrival::Unset => {}
                }
            }
            core.left -= 1;
            let opcode = core.fetch();
            let next = core.pc.wrapping_add(OPERAND_SIZES[usize::from(opcode)].into());
            dispatch!(opcode, OPCODE => if let Some(exit) = core.execute::<OPCODE>() {
                core.finish_instruction(next);
                return core.leave(exit, allowed);
            });
            core.finish_instruction(next);
        }
    }

    pub fn push(&mut self, stack: usize, byte: u8) {
        self.stacks[stack][usize::from(self.depths[stack])] = byte;
        self.depths[stack] = self.depths[stack].wrapping_add(1);
    }

    pub fn set_depth(&mut self, stack: usize, depth: u8) {
        self.depths[stack] = depth;
        self.floors[stack] = 0;
    }

    /// Bottom first.
    pub fn stack(&self, stack: usize) -> &[u8] {
        &self.stacks[stack][..self.depths[stack].into()]
    }

    /// Returns as `JMP2r` does, if the return stack holds an address.
    pub fn try_return(&mut self) -> bool {
        let Some(&address) = self.stack(RETURN_STACK).last_chunk() else { return false };
        self.pc = u16::from_be_bytes(address);
        self.depths[RETURN_STACK] -= 2;
        true
    }
}
