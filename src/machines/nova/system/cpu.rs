//! The instructions that every Nova has, but for input and output.
//!
//! The loop leaves for each of those, and so calls nothing. That keeps the program counter in a register of the host.

use crate::machines::nova::isa::memory_map::{AUTO_INCREMENTED, MEMORY_WORDS, is_auto_indexed};
use crate::machines::nova::isa::{AC_SHIFT, INDIRECT, INDIRECT_WORD, MODE_SHIFT, NO_LOAD};
use crate::target::system::{Arrival, Tracker, dispatch};

pub const ADDRESS: u16 = MEMORY_WORDS as u16 - 1;
/// A routine may return to any of so many words after its call.
pub const RETURN_PLACES: u32 = 4;

const ARITHMETIC: u16 = 0x8000;
const FIRST_IO: u16 = 0o60000;
/// The top five bits of the instructions that use memory. `LDA` and `STA` have an accumulator in the last two.
const JMP: u16 = 0;
const JSR: u16 = 1;
const ISZ: u16 = 2;
const DSZ: u16 = 3;
const FIRST_STA: u16 = 8;
const SKIP: u16 = 7;
/// The carry is the seventeenth bit of a sum.
const CARRY: u32 = 1 << 16;

pub type Memory = [u16; MEMORY_WORDS as usize];

#[derive(Clone, Copy, Default, Hash)]
pub struct Registers {
    pub ac: [u16; 4],
    pub carry: bool,
    pub pc: u16,
    pub sp: u16,
    pub fp: u16,
}

#[derive(Clone)]
pub struct Cpu {
    pub registers: Registers,
    pub memory: Box<Memory>,
    pub tracker: Tracker,
    /// An arithmetic instruction that neither loads nor skips is a trap.
    pub has_traps: bool,
}

/// Why the loop has stopped.
#[derive(Clone, Copy)]
pub enum Exit {
    Paused,
    /// The word at PC is not for the CPU to run.
    Arrived(Arrival),
    /// This instruction is for the system to run. PC is after it.
    Special(u16),
    /// The last instruction has jumped to itself.
    Spun,
    EndlessIndirection,
}

/// Whether the instruction may or may not skip.
pub fn is_conditional(word: u16) -> bool {
    match word {
        ARITHMETIC.. => word & SKIP > 1,
        FIRST_IO.. => word >> 8 & 7 == 7,
        _ => matches!(word >> AC_SHIFT, ISZ | DSZ),
    }
}

impl Cpu {
    /// Runs for as long as the tracker's cycles are below `until`.
    pub fn run<const WATCHED: bool>(&mut self, until: u64) -> Exit {
        run::<WATCHED>(&mut self.registers, &mut self.memory, &mut self.tracker, self.has_traps, until)
    }

    pub fn read(&mut self, address: u16) -> u16 {
        read::<true>(address & ADDRESS, &self.memory, &mut self.tracker)
    }

    pub fn write(&mut self, address: u16, word: u16) {
        write::<true>(address & ADDRESS, word, &mut self.memory, &mut self.tracker);
    }

    pub fn push(&mut self, word: u16) {
        let top = (self.registers.sp + 1) & ADDRESS;
        self.registers.sp = top;
        self.tracker.push::<true>(top.into(), top.into());
        self.memory[usize::from(top)] = word;
    }

    pub fn pop(&mut self) -> u16 {
        let top = self.registers.sp;
        self.registers.sp = top.wrapping_sub(1) & ADDRESS;
        self.read(top)
    }

    pub fn skip(&mut self) {
        self.registers.pc = (self.registers.pc + 1) & ADDRESS;
    }

    /// Stores where to come back to, and jumps through the word at `vector`. Nothing if that leads nowhere.
    pub fn enter_handler(&mut self, back: u16, saved_at: u16, vector: u16) -> Option<()> {
        self.write(saved_at, back);
        self.registers.pc = follow::<true>(vector, &mut self.memory, &mut self.tracker)?;
        self.tracker.call_with_link::<true>(self.registers.pc.into(), back.into());
        Some(())
    }
}

/// The CPU while it runs. It never leaves [`run`], and so its fields are local variables.
struct Core<'a, const WATCHED: bool> {
    pc: u16,
    /// In its place in a sum.
    carry: u32,
    ac: &'a mut [u16; 4],
    memory: &'a mut Memory,
    tracker: &'a mut Tracker,
    has_traps: bool,
}

#[inline(never)]
fn run<const WATCHED: bool>(
    registers: &mut Registers,
    memory: &mut Memory,
    tracker: &mut Tracker,
    has_traps: bool,
    until: u64,
) -> Exit {
    let allowed = until.saturating_sub(tracker.cycles);
    let mut left = allowed;
    let carry = u32::from(registers.carry) * CARRY;
    let mut core = Core::<WATCHED> { pc: registers.pc, carry, ac: &mut registers.ac, memory, tracker, has_traps };
    let exit = loop {
        if left == 0 {
            break Exit::Paused;
        }
        let here = core.pc & ADDRESS;
        match core.tracker.arrive::<WATCHED>(here.into()) {
            Arrival::Run => {}
            other => break Exit::Arrived(other),
        }
        let [high, low] = core.memory[usize::from(here)].to_be_bytes();
        core.pc = here + 1;
        let exit = dispatch!(high, HIGH => core.execute::<HIGH>(low, here));
        if let None | Some(Exit::Spun) = exit {
            left -= 1;
            if WATCHED {
                core.tracker.finish::<WATCHED>(1, ((here + 1) & ADDRESS).into());
            }
        }
        if let Some(exit) = exit {
            break exit;
        }
    };
    registers.pc = core.pc & ADDRESS;
    registers.carry = core.carry != 0;
    if !WATCHED {
        tracker.finish_plain(allowed - left);
    }
    exit
}

impl<const WATCHED: bool> Core<'_, WATCHED> {
    /// The high byte of an instruction has its operation and its accumulators.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute<const HIGH: u8>(&mut self, low: u8, here: u16) -> Option<Exit> {
        let word = u16::from_be_bytes([HIGH, low]);
        if const { (HIGH as u16) << 8 >= ARITHMETIC } {
            self.arithmetic(word)
        } else if const { (HIGH as u16) << 8 >= FIRST_IO } {
            Some(Exit::Special(word))
        } else {
            self.use_memory(word, here)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn arithmetic(&mut self, word: u16) -> Option<Exit> {
        let destination = usize::from(word >> AC_SHIFT & 3);
        let result = compute(word, self.ac[usize::from(word >> 13 & 3)], self.ac[destination], self.carry);
        if word & NO_LOAD == 0 {
            self.ac[destination] = result as u16;
            self.carry = result & CARRY;
        } else if word & SKIP == 0 && self.has_traps {
            return Some(Exit::Special(word));
        }
        if word & SKIP != 0 {
            self.skip_if(holds(word & SKIP, result));
        }
        None
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn use_memory(&mut self, word: u16, here: u16) -> Option<Exit> {
        let displacement = i16::from(word as i8);
        let mode = word >> MODE_SHIFT & 3;
        let first_address = match mode {
            0 => word & 0xff,
            1 => here.wrapping_add_signed(displacement),
            _ => self.ac[usize::from(mode)].wrapping_add_signed(displacement),
        } & ADDRESS;
        let is_indirect = word & INDIRECT != 0;
        let address =
            if is_indirect { follow::<WATCHED>(first_address, self.memory, self.tracker) } else { Some(first_address) };
        let Some(address) = address else { return Some(Exit::EndlessIndirection) };
        let accumulator = usize::from(word >> AC_SHIFT & 3);
        match word >> AC_SHIFT {
            JMP => {
                self.pc = address;
                if is_indirect || mode >= 2 {
                    self.tracker.jump_with_link::<WATCHED>(address.into(), RETURN_PLACES);
                }
                let has_stepped = is_indirect && is_auto_indexed(first_address.into());
                return (address == here && !has_stepped).then_some(Exit::Spun);
            }
            JSR => {
                self.ac[3] = self.pc & ADDRESS;
                self.pc = address;
                self.tracker.call_with_link::<WATCHED>(address.into(), self.ac[3].into());
            }
            operation @ (ISZ | DSZ) => {
                let step = if operation == ISZ { 1 } else { -1 };
                let count = read::<WATCHED>(address, self.memory, self.tracker).wrapping_add_signed(step);
                write::<WATCHED>(address, count, self.memory, self.tracker);
                self.skip_if(count == 0);
            }
            ..FIRST_STA => self.ac[accumulator] = read::<WATCHED>(address, self.memory, self.tracker),
            _ => write::<WATCHED>(address, self.ac[accumulator], self.memory, self.tracker),
        }
        None
    }

    #[inline(always)]
    fn skip_if(&mut self, skips: bool) {
        self.tracker.branch::<WATCHED>(skips);
        if skips {
            // A conditional move would make the next fetch wait for the result.
            std::hint::cold_path();
            self.pc += 1;
        }
    }
}

/// The result of an arithmetic instruction, with its carry. A sum that carries flips the carry that it started with.
#[inline(always)]
fn compute(word: u16, source: u16, destination: u16, carry: u32) -> u32 {
    // It is kept, cleared, set or flipped. A table is quicker than a branch.
    let (kept, flipped) = (const { &[(CARRY, 0), (0, 0), (0, CARRY), (CARRY, CARRY)] })[usize::from(word >> 4 & 3)];
    let carry = carry & kept ^ flipped;
    let complement = u32::from(!source);
    let [source, destination] = [source, destination].map(u32::from);
    let result = carry
        ^ match word >> 8 & 7 {
            0 => complement,
            1 => complement + 1,
            2 => source,
            3 => source + 1,
            4 => destination + complement,
            5 => destination + complement + 1,
            6 => destination + source,
            _ => destination & source,
        };
    if word >> 6 & 3 == 0 {
        return result;
    }
    match word >> 6 & 3 {
        1 => (result << 1 | result >> 16) % (2 * CARRY),
        2 => result >> 1 | result << 16 & CARRY,
        _ => result & CARRY | u32::from((result as u16).swap_bytes()),
    }
}

/// Bit 1 of a condition asks for a carry of zero, and bit 2 for a result of zero. Bit 0 turns the answer round.
#[inline(always)]
fn holds(condition: u16, result: u32) -> bool {
    let zeros = u16::from(result & CARRY == 0) << 1 | u16::from(result as u16 == 0) << 2;
    (condition & zeros != 0) != (condition & 1 != 0)
}

/// Goes through the word at `address`, and on through each that has its top bit set. Nothing if that has no end.
#[inline]
fn follow<const WATCHED: bool>(mut address: u16, memory: &mut Memory, tracker: &mut Tracker) -> Option<u16> {
    for _ in 0..2 * MEMORY_WORDS {
        let mut link = read::<WATCHED>(address, memory, tracker);
        let goes_on = link & INDIRECT_WORD != 0;
        if is_auto_indexed(address.into()) {
            link = link.wrapping_add_signed(if AUTO_INCREMENTED.contains(&address.into()) { 1 } else { -1 });
            write::<WATCHED>(address, link, memory, tracker);
        }
        address = link & ADDRESS;
        if !goes_on {
            return Some(address);
        }
    }
    None
}

#[inline(always)]
fn read<const WATCHED: bool>(address: u16, memory: &Memory, tracker: &mut Tracker) -> u16 {
    tracker.read::<WATCHED>(address.into());
    memory[usize::from(address & ADDRESS)]
}

#[inline(always)]
fn write<const WATCHED: bool>(address: u16, word: u16, memory: &mut Memory, tracker: &mut Tracker) {
    tracker.write::<WATCHED>(address.into());
    memory[usize::from(address & ADDRESS)] = word;
}
