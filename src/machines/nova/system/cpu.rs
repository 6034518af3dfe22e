//! The instructions that every Nova has, but for input and output.
//!
//! The loop leaves for each of those, and so calls nothing. That keeps the program counter in a register of the host.

use crate::machines::nova::isa::memory_map::{AUTO_INCREMENTED, MEMORY_WORDS, is_auto_indexed};
use crate::machines::nova::isa::{AC_SHIFT, INDIRECT, INDIRECT_WORD, MODE_SHIFT, NO_LOAD};
use crate::target::system::{Arrival, Tracker};

pub const ADDRESS: u16 = MEMORY_WORDS as u16 - 1;
/// A routine may return to any of so many words after its call.
pub const RETURN_PLACES: u32 = 4;

const ARITHMETIC: u16 = 0x8000;
const FIRST_IO: u16 = 0o60000;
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
        _ => matches!(word >> AC_SHIFT, 2 | 3),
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

/// The parts are separate arguments so that the compiler knows that a store to one changes no other.
#[inline(never)]
fn run<const WATCHED: bool>(
    registers: &mut Registers,
    memory: &mut Memory,
    tracker: &mut Tracker,
    has_traps: bool,
    until: u64,
) -> Exit {
    let Registers { ac, .. } = registers;
    let mut pc = registers.pc & ADDRESS;
    let mut carry = u32::from(registers.carry) * CARRY;
    let allowed = until.saturating_sub(tracker.cycles);
    let mut left = allowed;
    let exit = loop {
        if left == 0 {
            break Exit::Paused;
        }
        let here = pc & ADDRESS;
        match tracker.arrive::<WATCHED>(here.into()) {
            Arrival::Run => {}
            other => break Exit::Arrived(other),
        }
        let word = memory[usize::from(here)];
        let next = (here + 1) & ADDRESS;
        pc = next;
        let accumulator = usize::from(word >> AC_SHIFT & 3);
        let mut skips = false;
        let mut has_spun = false;
        if word & ARITHMETIC != 0 {
            let result = compute(word, ac[usize::from(word >> 13 & 3)], ac[accumulator], carry);
            if word & NO_LOAD == 0 {
                ac[accumulator] = result as u16;
                carry = result & CARRY;
            } else if word & SKIP == 0 && has_traps {
                break Exit::Special(word);
            }
            if word & SKIP != 0 {
                skips = holds(word & SKIP, result);
            }
        } else if word < FIRST_IO {
            let displacement = i16::from(word as i8);
            let mode = word >> MODE_SHIFT & 3;
            let mut address = match mode {
                0 => word & 0xff,
                1 => here.wrapping_add_signed(displacement),
                _ => ac[usize::from(mode)].wrapping_add_signed(displacement),
            } & ADDRESS;
            let is_indirect = word & INDIRECT != 0;
            let first_link = address;
            if is_indirect {
                let Some(target) = follow::<WATCHED>(address, memory, tracker) else { break Exit::EndlessIndirection };
                address = target;
            }
            match word >> AC_SHIFT {
                0 => {
                    pc = address;
                    if is_indirect || mode >= 2 {
                        tracker.jump_with_link::<WATCHED>(address.into(), RETURN_PLACES);
                    }
                    has_spun = address == here && !(is_indirect && is_auto_indexed(first_link.into()));
                }
                1 => {
                    ac[3] = next;
                    pc = address;
                    tracker.call_with_link::<WATCHED>(address.into(), next.into());
                }
                operation @ (2 | 3) => {
                    let step = if operation == 2 { 1 } else { -1 };
                    let count = read::<WATCHED>(address, memory, tracker).wrapping_add_signed(step);
                    write::<WATCHED>(address, count, memory, tracker);
                    skips = count == 0;
                }
                4..8 => ac[accumulator] = read::<WATCHED>(address, memory, tracker),
                _ => write::<WATCHED>(address, ac[accumulator], memory, tracker),
            }
        } else {
            break Exit::Special(word);
        }
        if skips {
            // A conditional move would make the next fetch wait for the result.
            std::hint::cold_path();
            pc = next + 1;
        }
        left -= 1;
        if WATCHED {
            if is_conditional(word) {
                tracker.branch::<WATCHED>(skips);
            }
            tracker.finish::<WATCHED>(1, next.into());
        }
        if has_spun {
            break Exit::Spun;
        }
    };
    registers.pc = pc & ADDRESS;
    registers.carry = carry != 0;
    if !WATCHED {
        tracker.finish_plain(allowed - left);
    }
    exit
}

/// The result of an arithmetic instruction, with its carry. A sum that carries flips the carry that it started with.
#[inline(always)]
fn compute(word: u16, source: u16, destination: u16, carry: u32) -> u32 {
    let carry = match word >> 4 & 3 {
        0 => carry,
        1 => 0,
        2 => CARRY,
        _ => carry ^ CARRY,
    };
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
    match word >> 6 & 3 {
        0 => result,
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
#[inline(always)]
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
