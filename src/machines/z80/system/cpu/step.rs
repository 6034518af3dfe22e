//! The instruction under way, and its ways to the registers, memory, the stack and the ports.
//!
//! `WIDE` is for the eZ80. Its mode, or a suffix, makes an instruction's data and its operand each short or long, and a
//! short address lies in the 64 KiB that `memory_base` names. Without `WIDE` all of that folds away.

use super::registers::{HL, LONG_SP, Registers, SP, code};
use super::{Exit, Ports, Processor, Reading};
use crate::machines::z80::isa::Model;

/// The bits of a pair or an address.
pub const SHORT: u32 = 0xffff;
pub const LONG: u32 = 0xff_ffff;

/// An error stops the CPU's loop.
pub type Flow<T = ()> = Result<T, Exit>;

pub struct Step<'a, const WATCHED: bool, const WIDE: bool> {
    pub processor: &'a mut Processor,
    /// The address of its first byte, and that after the last which it has fetched.
    pub start: u32,
    end: u32,
    pub cycles: u32,
    pub suffix: Option<Suffix>,
}

#[derive(Clone, Copy)]
pub struct Suffix {
    pub has_long_data: bool,
    pub has_long_operand: bool,
}

impl<'a, const WATCHED: bool, const WIDE: bool> Step<'a, WATCHED, WIDE> {
    #[inline(always)]
    pub fn new(processor: &'a mut Processor) -> Self {
        let start = processor.state.registers.pc;
        Self { processor, start, end: start, cycles: 0, suffix: None }
    }

    #[inline(always)]
    pub fn finish(self) {
        self.processor.tracker.finish::<WATCHED>(self.cycles, self.end);
    }

    /// Hands the step to a function that is not inlined. That gets a copy, so this one can stay in the host's registers.
    #[inline(always)]
    pub fn apart(&mut self, work: impl FnOnce(&mut Step<WATCHED, WIDE>) -> Flow) -> Flow {
        let mut copy = Step {
            processor: self.processor,
            start: self.start,
            end: self.end,
            cycles: self.cycles,
            suffix: self.suffix,
        };
        let outcome = work(&mut copy);
        self.end = copy.end;
        self.cycles = copy.cycles;
        outcome
    }

    #[inline(always)]
    pub fn registers(&mut self) -> &mut Registers {
        &mut self.processor.state.registers
    }

    pub fn model(&self) -> Model {
        self.processor.cpu.model
    }

    /// Gives an instruction with a prefix its whole time, if the CPU's is known.
    #[inline(always)]
    pub fn takes(&mut self, cycles: u32) {
        if self.processor.cpu.has_timing() {
            self.cycles = cycles;
        }
    }

    /// The exit for the bytes that have been fetched, which are no instruction.
    #[cold]
    pub fn illegal(&self) -> Exit {
        Exit::Illegal(self.processor.state.registers.pc.wrapping_sub(self.start) as u8)
    }

    /// Leaves for the system if the byte `opcode`, which has been fetched, starts a trap.
    pub fn check_for_trap(&mut self, opcode: u8) -> Flow {
        let next = self.registers().pc;
        if opcode != 0xed || !self.processor.has_traps || self.processor.memory[next as usize] != 0xfe {
            return Ok(());
        }
        self.fetch();
        self.cycles = 0;
        Err(Exit::Trap)
    }

    /// No interrupt is taken just after this instruction.
    #[inline(always)]
    pub fn shield(&mut self) {
        self.processor.state.shielded_at = self.processor.tracker.instructions + 1;
    }

    // Widths

    #[inline(always)]
    pub fn is_adl(&self) -> bool {
        WIDE && self.processor.state.registers.is_adl
    }

    #[inline(always)]
    pub fn has_long_data(&self) -> bool {
        WIDE && self.suffix.map_or(self.is_adl(), |suffix| suffix.has_long_data)
    }

    #[inline(always)]
    pub fn has_long_operand(&self) -> bool {
        WIDE && self.suffix.map_or(self.is_adl(), |suffix| suffix.has_long_operand)
    }

    #[inline(always)]
    pub fn mask(&self) -> u32 {
        if self.has_long_data() { LONG } else { SHORT }
    }

    /// The cell that an address of this width names.
    #[inline(always)]
    pub fn cell(&self, address: u32, is_long: bool) -> u32 {
        match (WIDE, is_long) {
            (false, _) => address & SHORT,
            (true, false) => u32::from(self.processor.state.registers.memory_base) << 16 | address & SHORT,
            (true, true) => address & LONG,
        }
    }

    // Registers

    #[inline(always)]
    pub fn a(&self) -> u8 {
        self.processor.state.registers.a()
    }

    #[inline(always)]
    pub fn flags(&self) -> u8 {
        self.processor.state.registers.flags
    }

    #[inline(always)]
    pub fn set_flags(&mut self, flags: u8) {
        self.registers().flags = flags;
    }

    #[inline(always)]
    pub fn set_a_and_flags(&mut self, (a, flags): (u8, u8)) {
        self.registers().set_a(a);
        self.set_flags(flags);
    }

    #[inline(always)]
    pub fn pair(&self, pair: usize) -> u32 {
        self.processor.state.registers.pairs[pair] & self.mask()
    }

    #[inline(always)]
    pub fn set_pair(&mut self, pair: usize, value: u32) {
        self.registers().pairs[pair] = value & self.mask();
    }

    /// Gives the pair's new value.
    #[inline(always)]
    pub fn add_to_pair(&mut self, pair: usize, amount: i32) -> u32 {
        self.set_pair(pair, self.pair(pair).wrapping_add_signed(amount));
        self.pair(pair)
    }

    /// BC, DE, HL or the stack pointer, by bits 4 and 5 of an opcode.
    #[inline(always)]
    pub fn pair_in(&self, opcode: u8) -> usize {
        match opcode >> 4 & 3 {
            3 => self.stack(),
            pair => pair.into(),
        }
    }

    /// An instruction has loaded a pair, which may be the stack pointer.
    #[inline(always)]
    pub fn load_pair(&mut self, pair: usize, value: u32) {
        self.set_pair(pair, value);
        if WATCHED && pair == self.stack() {
            let depth = self.processor.stack_depth();
            self.processor.tracker.move_stack::<WATCHED>(depth);
        }
    }

    /// A register, or `(hl)`.
    #[inline(always)]
    pub fn operand(&mut self, code: u8) -> u8 {
        if code == code::MEMORY { self.read(self.pair(HL)) } else { self.registers().byte(code) }
    }

    #[inline(always)]
    pub fn set_operand(&mut self, code: u8, value: u8) {
        if code == code::MEMORY { self.write(self.pair(HL), value) } else { self.registers().set_byte(code, value) }
    }

    #[inline(always)]
    pub fn set_latch(&mut self, address: u32) {
        self.registers().latch = address as u16;
    }

    // Memory

    #[inline(always)]
    pub fn fetch(&mut self) -> u8 {
        let pc = self.registers().pc;
        self.end = self.cell(pc + 1, self.is_adl());
        self.registers().pc = self.end;
        self.processor.memory[pc as usize]
    }

    #[inline(always)]
    pub fn fetch_opcode(&mut self) -> u8 {
        self.registers().fetches = self.registers().fetches.wrapping_add(1);
        self.fetch()
    }

    /// A signed byte.
    #[inline(always)]
    pub fn fetch_offset(&mut self) -> i32 {
        self.fetch().cast_signed().into()
    }

    /// An operand of two bytes, or three.
    #[inline(always)]
    pub fn fetch_word(&mut self) -> u32 {
        let low = self.fetch();
        let high = self.fetch();
        let top = if self.has_long_operand() { self.fetch() } else { 0 };
        u32::from_le_bytes([low, high, top, 0])
    }

    #[inline(always)]
    pub fn read(&mut self, address: u32) -> u8 {
        self.read_cell(self.cell(address, self.has_long_data()))
    }

    #[inline(always)]
    fn read_cell(&mut self, cell: u32) -> u8 {
        self.processor.tracker.read::<WATCHED>(cell);
        self.processor.memory[cell as usize]
    }

    #[inline(always)]
    pub fn write(&mut self, address: u32, value: u8) {
        let cell = self.cell(address, self.has_long_data());
        if self.processor.tracker.admits_write(cell) && cell >= self.processor.rom_end {
            self.processor.tracker.write::<WATCHED>(cell);
            self.processor.memory[cell as usize] = value;
        }
    }

    #[inline(always)]
    pub fn read_word(&mut self, address: u32) -> u32 {
        let low = self.read(address);
        let high = self.read(address.wrapping_add(1));
        let top = if self.has_long_data() { self.read(address.wrapping_add(2)) } else { 0 };
        u32::from_le_bytes([low, high, top, 0])
    }

    #[inline(always)]
    pub fn write_word(&mut self, address: u32, value: u32) {
        let [low, high, top, _] = value.to_le_bytes();
        self.write(address, low);
        self.write(address.wrapping_add(1), high);
        if self.has_long_data() {
            self.write(address.wrapping_add(2), top);
        }
    }

    // The stack

    #[inline(always)]
    pub fn stack(&self) -> usize {
        if self.has_long_data() { LONG_SP } else { SP }
    }

    #[inline(always)]
    pub fn push(&mut self, value: u32) {
        self.push_bytes(self.has_long_data(), value, if self.has_long_data() { 3 } else { 2 });
    }

    #[inline(always)]
    pub fn pop(&mut self) -> u32 {
        self.pop_bytes(self.has_long_data(), if self.has_long_data() { 3 } else { 2 })
    }

    /// The low `count` bytes of `value`, on the long stack or the short one.
    #[inline(always)]
    pub fn push_bytes(&mut self, is_long: bool, value: u32, count: u32) {
        let (stack, mask) = if is_long { (LONG_SP, LONG) } else { (SP, SHORT) };
        let top = self.registers().pairs[stack].wrapping_sub(count) & mask;
        self.registers().pairs[stack] = top;
        for index in 0..count {
            let cell = self.cell(top + index, is_long);
            if self.processor.tracker.admits_write(cell) && cell >= self.processor.rom_end {
                self.processor.tracker.push::<WATCHED>(cell, top.wrapping_neg() & mask);
                self.processor.memory[cell as usize] = (value >> (8 * index)) as u8;
            }
        }
    }

    #[inline(always)]
    pub fn pop_bytes(&mut self, is_long: bool, count: u32) -> u32 {
        let (stack, mask) = if is_long { (LONG_SP, LONG) } else { (SP, SHORT) };
        let top = self.registers().pairs[stack];
        self.registers().pairs[stack] = (top + count) & mask;
        let mut value = 0;
        for index in 0..count {
            value |= u32::from(self.read_cell(self.cell(top + index, is_long))) << (8 * index);
        }
        value
    }

    // Ports

    /// Reads a port and hands its byte to `store`. The instruction has changed nothing yet, so it can be tried again.
    pub fn input(&mut self, ports: &mut dyn Ports, port: u16, store: impl FnOnce(&mut Self, u8)) -> Flow {
        let (byte, outcome) = match ports.input(port, self.processor) {
            Reading::Byte(byte) => (byte, Ok(())),
            Reading::InVain(byte) => (byte, Err(Exit::PolledInVain)),
            Reading::NotYet => return Err(Exit::Waiting),
            Reading::Ended => return Err(Exit::Ended),
        };
        store(self, byte);
        outcome
    }
}
