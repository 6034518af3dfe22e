//! The instructions that every Nova has, but for input and output.
//!
//! The loop leaves for each of those, and so calls nothing. That keeps the program counter in a register of the host.
//! It has no table of jumps either, which a host predicts badly: one sum serves nearly all arithmetic.

use crate::machines::nova::isa::memory_map::{AUTO_INCREMENTED, MEMORY_WORDS, is_auto_indexed};
use crate::machines::nova::isa::{AC_SHIFT, INDIRECT, INDIRECT_WORD, MODE_SHIFT, NO_LOAD};
use crate::target::system::{Arrival, Tracker};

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
const FIRST_LDA: u16 = 4;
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
        let word = core.memory[usize::from(here)];
        core.pc = here + 1;
        let exit = match word {
            ARITHMETIC.. => core.arithmetic(word),
            FIRST_IO.. => Some(Exit::Special(word)),
            _ => core.use_memory(word, here),
        };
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
    #[inline(always)]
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

    #[inline(always)]
    fn use_memory(&mut self, word: u16, here: u16) -> Option<Exit> {
        let displacement = i16::from(word as i8);
        let mode = word >> MODE_SHIFT & 3;
        let base = if mode == 1 { here } else { self.ac[usize::from(mode)] };
        let first_address = if mode == 0 { word & 0xff } else { base.wrapping_add_signed(displacement) & ADDRESS };
        let is_indirect = word & INDIRECT != 0;
        let address =
            if is_indirect { follow::<WATCHED>(first_address, self.memory, self.tracker) } else { Some(first_address) };
        let Some(address) = address else { return Some(Exit::EndlessIndirection) };
        let accumulator = usize::from(word >> AC_SHIFT & 3);
        match word >> AC_SHIFT {
            FIRST_STA.. => write::<WATCHED>(address, self.ac[accumulator], self.memory, self.tracker),
            FIRST_LDA.. => self.ac[accumulator] = read::<WATCHED>(address, self.memory, self.tracker),
            operation @ ISZ.. => {
                let step = if operation == ISZ { 1 } else { -1 };
                let count = read::<WATCHED>(address, self.memory, self.tracker).wrapping_add_signed(step);
                write::<WATCHED>(address, count, self.memory, self.tracker);
                self.skip_if(count == 0);
            }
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

/// How an operation and a choice of carry make one sum. All but `AND` are that.
#[derive(Clone, Copy)]
struct Terms {
    flipped_in_source: u32,
    kept_of_destination: u32,
    kept_of_carry: u32,
    /// 1 completes a negation, and [`CARRY`] sets or flips the carry.
    added: u32,
}

/// By the three bits of the operation, and then the two of the carry.
static TERMS: [[Terms; 4]; 8] = {
    const ALL: u32 = CARRY - 1;
    // COM, NEG, MOV, INC, ADC, SUB, ADD, AND
    const OPERATIONS: [(u32, u32, u32); 8] =
        [(ALL, 0, 0), (ALL, 0, 1), (0, 0, 0), (0, 0, 1), (ALL, ALL, 0), (ALL, ALL, 1), (0, ALL, 0), (0, 0, 0)];
    // Nothing, Z, O, C
    const CARRIES: [(u32, u32); 4] = [(CARRY, 0), (0, 0), (0, CARRY), (CARRY, CARRY)];
    let mut table = [[Terms { flipped_in_source: 0, kept_of_destination: 0, kept_of_carry: 0, added: 0 }; 4]; 8];
    let mut index = 0;
    while index < 32 {
        let (flipped_in_source, kept_of_destination, one) = OPERATIONS[index / 4];
        let (kept_of_carry, flip) = CARRIES[index % 4];
        table[index / 4][index % 4] =
            Terms { flipped_in_source, kept_of_destination, kept_of_carry, added: one + flip };
        index += 1;
    }
    table
};

/// The result of an arithmetic instruction, with its carry. A sum that carries flips the carry that it started with.
#[inline(always)]
fn compute(word: u16, source: u16, destination: u16, carry: u32) -> u32 {
    const AND: u16 = 7;
    let operation = word >> 8 & 7;
    let terms = &TERMS[usize::from(operation)][usize::from(word >> 4 & 3)];
    let source = u32::from(if operation == AND { source & destination } else { source }) ^ terms.flipped_in_source;
    let sum =
        source + (u32::from(destination) & terms.kept_of_destination) + (carry & terms.kept_of_carry) + terms.added;
    let result = sum % (2 * CARRY);
    let shifts_left = word & 0o100 != 0;
    let shifts_right = word & 0o200 != 0;
    if !shifts_left && !shifts_right {
        result
    } else if !shifts_right {
        (result << 1 | result >> 16) % (2 * CARRY)
    } else if !shifts_left {
        result >> 1 | result << 16 & CARRY
    } else {
        result & CARRY | u32::from((result as u16).swap_bytes())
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
