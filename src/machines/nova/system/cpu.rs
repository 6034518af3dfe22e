//! The instructions that every Nova has, but for input and output.
//!
//! The loop leaves for each of those. An instruction's high byte holds its operation, accumulators and mode of
//! addressing, so each of the 256 is compiled apart, with those folded in.

use crate::machines::nova::isa::memory_map::{AUTO_INCREMENTED, MEMORY_WORDS, is_auto_indexed};
use crate::machines::nova::isa::{AC_SHIFT, INDIRECT, INDIRECT_WORD, MODE_SHIFT, NO_LOAD, SOURCE_SHIFT};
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
const FIRST_LDA: u16 = 4;
const FIRST_STA: u16 = 8;
/// The operations of arithmetic, but for `AND`, which is the last.
const COM: u16 = 0;
const NEG: u16 = 1;
const MOV: u16 = 2;
const INC: u16 = 3;
const ADC: u16 = 4;
const SUB: u16 = 5;
const ADD: u16 = 6;
const SHIFT: u16 = 0o300;
const LEFT: u16 = 0o100;
const RIGHT: u16 = 0o200;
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
    Arrived,
    /// The instruction before PC is for the system to run.
    Special,
    /// The last instruction has jumped to itself.
    Spun,
    EndlessIndirection,
}

pub fn is_input_or_output(word: u16) -> bool {
    (FIRST_IO..ARITHMETIC).contains(&word)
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
    pub fn read(&mut self, address: u16) -> u16 {
        self.load::<true>(address)
    }

    pub fn write(&mut self, address: u16, word: u16) {
        self.store::<true>(address, word);
    }

    pub fn push(&mut self, word: u16) {
        let top = (self.registers.sp + 1) & ADDRESS;
        self.registers.sp = top;
        if self.tracker.admits_write(top.into()) {
            self.tracker.push::<true>(top.into(), top.into());
            self.memory[usize::from(top)] = word;
        }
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
        self.registers.pc = self.follow::<true>(vector)?;
        self.tracker.call_with_link::<true>(self.registers.pc.into(), back.into());
        Some(())
    }
}

impl Cpu {
    /// Runs for as long as the tracker's cycles are below `until`.
    #[inline(never)]
    pub fn run<const WATCHED: bool>(&mut self, until: u64) -> Exit {
        let allowed = until.saturating_sub(self.tracker.cycles);
        let mut left = allowed;
        let mut pc = self.registers.pc;
        let exit = loop {
            if left == 0 {
                break Exit::Paused;
            }
            let here = pc & ADDRESS;
            if self.tracker.arrive::<WATCHED>(here.into()) != Arrival::Run {
                break Exit::Arrived;
            }
            let word = self.memory[usize::from(here)];
            pc = here + 1;
            let outcome = dispatch!((word >> 8) as u8, HIGH => self.execute::<WATCHED, HIGH>(word as u8, &mut pc));
            if let Err(exit @ (Exit::Special | Exit::EndlessIndirection)) = outcome {
                break exit;
            }
            left -= 1;
            if WATCHED {
                self.tracker.finish::<WATCHED>(1, ((here + 1) & ADDRESS).into());
            }
            if let Err(exit) = outcome {
                break exit;
            }
        };
        self.registers.pc = pc & ADDRESS;
        if !WATCHED {
            self.tracker.finish_plain(allowed - left);
        }
        exit
    }

    /// `pc` is the address after the instruction, whose two bytes are `HIGH` and `low`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute<const WATCHED: bool, const HIGH: u8>(&mut self, low: u8, pc: &mut u16) -> Result<(), Exit> {
        let word = u16::from_be_bytes([HIGH, low]);
        if const { HIGH >= (ARITHMETIC >> 8) as u8 } {
            self.arithmetic::<WATCHED>(word, pc)
        } else if const { HIGH < (FIRST_IO >> 8) as u8 } {
            self.use_memory::<WATCHED>(word, pc)
        } else {
            Err(Exit::Special)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn arithmetic<const WATCHED: bool>(&mut self, word: u16, pc: &mut u16) -> Result<(), Exit> {
        let Registers { ac, carry, .. } = &mut self.registers;
        let destination = usize::from(word >> AC_SHIFT & 3);
        let result = compute(word, ac[usize::from(word >> SOURCE_SHIFT & 3)], ac[destination], *carry);
        if word & NO_LOAD == 0 {
            ac[destination] = result as u16;
            *carry = result & CARRY != 0;
        } else if word & SKIP == 0 && self.has_traps {
            return Err(Exit::Special);
        }
        if word & SKIP != 0 {
            self.skip_if::<WATCHED>(holds(word & SKIP, result), pc);
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn use_memory<const WATCHED: bool>(&mut self, word: u16, pc: &mut u16) -> Result<(), Exit> {
        let here = *pc - 1;
        let displacement = i16::from(word as i8);
        let mode = word >> MODE_SHIFT & 3;
        let first_address = match mode {
            0 => word & 0xff,
            1 => here.wrapping_add_signed(displacement) & ADDRESS,
            index => self.registers.ac[usize::from(index)].wrapping_add_signed(displacement) & ADDRESS,
        };
        let is_indirect = word & INDIRECT != 0;
        let address = if is_indirect {
            self.follow::<WATCHED>(first_address).ok_or(Exit::EndlessIndirection)?
        } else {
            first_address
        };
        let accumulator = usize::from(word >> AC_SHIFT & 3);
        match word >> AC_SHIFT {
            FIRST_STA.. => self.store::<WATCHED>(address, self.registers.ac[accumulator]),
            FIRST_LDA.. => self.registers.ac[accumulator] = self.load::<WATCHED>(address),
            operation @ ISZ.. => {
                let step = if operation == ISZ { 1 } else { -1 };
                let count = self.load::<WATCHED>(address).wrapping_add_signed(step);
                self.store::<WATCHED>(address, count);
                self.skip_if::<WATCHED>(count == 0, pc);
            }
            JMP => {
                *pc = address;
                if is_indirect || mode >= 2 {
                    self.track_jump::<WATCHED>(address);
                }
                let has_stepped = is_indirect && is_auto_indexed(first_address.into());
                if address == here && !has_stepped {
                    return Err(Exit::Spun);
                }
            }
            JSR => {
                self.registers.ac[3] = *pc & ADDRESS;
                *pc = address;
                self.track_call::<WATCHED>(address);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn skip_if<const WATCHED: bool>(&mut self, skips: bool, pc: &mut u16) {
        self.tracker.branch::<WATCHED>(skips);
        if skips {
            // A conditional move would make the next fetch wait for the result.
            std::hint::cold_path();
            *pc += 1;
        }
    }

    // These three stay out of the loop, or their variables would crowd its own out of the host's registers.

    #[inline(never)]
    fn track_call<const WATCHED: bool>(&mut self, routine: u16) {
        self.tracker.call_with_link::<WATCHED>(routine.into(), self.registers.ac[3].into());
    }

    #[inline(never)]
    fn track_jump<const WATCHED: bool>(&mut self, target: u16) {
        self.tracker.jump_with_link::<WATCHED>(target.into(), RETURN_PLACES);
    }

    /// Goes through the word at `address`, and on through each that has its top bit set. Nothing if that has no end.
    #[inline(never)]
    fn follow<const WATCHED: bool>(&mut self, mut address: u16) -> Option<u16> {
        for _ in 0..2 * MEMORY_WORDS {
            let mut link = self.load::<WATCHED>(address);
            let goes_on = link & INDIRECT_WORD != 0;
            if is_auto_indexed(address.into()) {
                link = link.wrapping_add_signed(if AUTO_INCREMENTED.contains(&address.into()) { 1 } else { -1 });
                self.store::<WATCHED>(address, link);
            }
            address = link & ADDRESS;
            if !goes_on {
                return Some(address);
            }
        }
        None
    }

    #[inline(always)]
    fn load<const WATCHED: bool>(&mut self, address: u16) -> u16 {
        self.tracker.read::<WATCHED>((address & ADDRESS).into());
        self.memory[usize::from(address & ADDRESS)]
    }

    #[inline(always)]
    fn store<const WATCHED: bool>(&mut self, address: u16, word: u16) {
        let address = address & ADDRESS;
        if self.tracker.admits_write(address.into()) {
            self.tracker.write::<WATCHED>(address.into());
            self.memory[usize::from(address)] = word;
        }
    }
}

/// The result of an arithmetic instruction, with its carry. A sum that carries flips the carry that it started with.
#[inline(always)]
fn compute(word: u16, source: u16, destination: u16, carry: bool) -> u32 {
    // As it is, Z, O and C: for each, a bit for an old carry of 0 and one for 1.
    const CARRIES: u32 = 0b01_11_00_10;
    let base = (CARRIES >> (word >> 3 & 6 | u16::from(carry)) & 1) * CARRY;
    let complement = u32::from(!source);
    let source = u32::from(source);
    let destination = u32::from(destination);
    let sum = match word >> 8 & 7 {
        COM => complement,
        NEG => complement + 1,
        MOV => source,
        INC => source + 1,
        ADC => destination + complement,
        SUB => destination + complement + 1,
        ADD => destination + source,
        _ => destination & source,
    };
    let result = sum ^ base;
    if word & SHIFT == 0 {
        return result;
    }
    // Without this, the test above becomes part of a second table of jumps.
    std::hint::cold_path();
    match word & SHIFT {
        LEFT => (result << 1 | result >> 16) % (2 * CARRY),
        RIGHT => result >> 1 | result << 16 & CARRY,
        _ => result & CARRY | u32::from((result as u16).swap_bytes()),
    }
}

/// Bit 1 of a condition asks for a carry of zero, and bit 2 for a result of zero. Bit 0 turns the answer round.
#[inline(always)]
fn holds(condition: u16, result: u32) -> bool {
    let zeros = u16::from(result & CARRY == 0) << 1 | u16::from(result as u16 == 0) << 2;
    (condition & zeros != 0) != (condition & 1 != 0)
}
