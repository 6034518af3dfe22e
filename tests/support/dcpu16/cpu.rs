//! The processor and its memory.

use std::collections::VecDeque;

use super::Device;

/// Indices into [`Cpu::registers`].
pub const A: usize = 0;
pub const B: usize = 1;
pub const C: usize = 2;
pub const X: usize = 3;
pub const Y: usize = 4;
pub const Z: usize = 5;
pub const I: usize = 6;
pub const J: usize = 7;

const LONGEST_QUEUE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    UnknownInstruction { address: u16 },
    TooManyInterrupts,
}

pub struct Cpu {
    pub memory: Vec<u16>,
    pub registers: [u16; 8],
    pub pc: u16,
    pub sp: u16,
    pub ex: u16,
    pub ia: u16,
    pub cycles: u64,
    is_queueing: bool,
    is_skipping: bool,
    interrupts: VecDeque<u16>,
}

/// An operand that has been evaluated.
#[derive(Clone, Copy)]
enum Place {
    Register(usize),
    Memory(u16),
    Sp,
    Pc,
    Ex,
    Literal(u16),
}

impl Default for Cpu {
    fn default() -> Self {
        Self {
            memory: vec![0; 0x1_0000],
            registers: [0; 8],
            pc: 0,
            sp: 0,
            ex: 0,
            ia: 0,
            cycles: 0,
            is_queueing: false,
            is_skipping: false,
            interrupts: VecDeque::new(),
        }
    }
}

impl Cpu {
    /// A device's message of 0 means that it raises none.
    pub fn signal(&mut self, message: u16) {
        self.interrupts.extend((message != 0).then_some(message));
    }

    pub fn load(&self, start: u16, count: u16) -> Vec<u16> {
        (0..count).map(|offset| self.read(Place::Memory(start.wrapping_add(offset)))).collect()
    }

    pub fn store(&mut self, start: u16, words: &[u16]) {
        for (offset, &word) in (0..=u16::MAX).zip(words) {
            self.write(Place::Memory(start.wrapping_add(offset)), word);
        }
    }

    /// Says whether the instruction jumped to itself.
    pub(super) fn step(&mut self, devices: &mut [Box<dyn Device>]) -> Result<bool, Fault> {
        self.take_interrupt()?;
        let address = self.pc;
        let word = self.fetch();
        let opcode = word & 0x1f;
        let b = word >> 5 & 0x1f;
        let a = word >> 10;
        if self.is_skipping {
            self.skip(opcode, b, a);
            return Ok(false);
        }
        let source = self.operand(a, true);
        let cycles = if opcode == 0 {
            self.special(b, source, devices)
        } else {
            let value = self.read(source);
            let target = self.operand(b, false);
            if is_test(opcode) {
                Some(self.test(opcode, self.read(target), value))
            } else {
                self.basic(opcode, target, value)
            }
        };
        self.cycles += cycles.ok_or(Fault::UnknownInstruction { address })?;
        Ok(self.pc == address)
    }

    fn take_interrupt(&mut self) -> Result<(), Fault> {
        if self.interrupts.len() > LONGEST_QUEUE {
            return Err(Fault::TooManyInterrupts);
        }
        if !self.is_queueing
            && !self.is_skipping
            && let Some(message) = self.interrupts.pop_front()
            && self.ia != 0
        {
            self.push(self.pc);
            self.push(self.registers[A]);
            self.is_queueing = true;
            self.pc = self.ia;
            self.registers[A] = message;
        }
        Ok(())
    }

    fn skip(&mut self, opcode: u16, b: u16, a: u16) {
        let has_word = |code| matches!(code, 0x10..=0x17 | 0x1a | 0x1e | 0x1f);
        self.pc = self.pc.wrapping_add(u16::from(has_word(a)) + u16::from(opcode != 0 && has_word(b)));
        self.is_skipping = is_test(opcode);
        self.cycles += u64::from(self.is_skipping);
    }

    fn test(&mut self, opcode: u16, b: u16, a: u16) -> u64 {
        self.is_skipping = !match opcode {
            0x10 => b & a != 0,
            0x11 => b & a == 0,
            0x12 => b == a,
            0x13 => b != a,
            0x14 => b > a,
            0x15 => signed(b) > signed(a),
            0x16 => b < a,
            _ => signed(b) < signed(a),
        };
        2 + u64::from(self.is_skipping)
    }

    /// Gives the cycles, or nothing for an unknown opcode.
    fn basic(&mut self, opcode: u16, target: Place, value: u16) -> Option<u64> {
        let old = self.read(target);
        let b = i64::from(old);
        let a = i64::from(value);
        let shift = u32::from(value).min(32);
        let with_high_word = |wide: i64| (wide, Some(wide >> 16));
        let with_low_word = |wide: i64| (wide >> 16, Some(wide));
        let divide = |b: i64, a: i64| if a == 0 { (0, Some(0)) } else { (b / a, Some((b << 16) / a)) };
        let sum = b + a + i64::from(self.ex);
        let difference = b - a + signed(self.ex);
        let (cycles, (result, ex)) = match opcode {
            0x01 => (1, (a, None)),
            0x02 => (2, with_high_word(b + a)),
            0x03 => (2, with_high_word(b - a)),
            0x04 => (2, with_high_word(b * a)),
            0x05 => (2, with_high_word(signed(old) * signed(value))),
            0x06 => (3, divide(b, a)),
            0x07 => (3, divide(signed(old), signed(value))),
            0x08 => (3, (b.checked_rem(a).unwrap_or(0), None)),
            0x09 => (3, (signed(old).checked_rem(signed(value)).unwrap_or(0), None)),
            0x0a => (1, (b & a, None)),
            0x0b => (1, (b | a, None)),
            0x0c => (1, (b ^ a, None)),
            0x0d => (1, with_low_word(b << 16 >> shift)),
            0x0e => (1, with_low_word(signed(old) << 16 >> shift)),
            0x0f => (1, with_high_word(b << shift)),
            0x1a => (3, (sum, Some(i64::from(sum > 0xffff)))),
            0x1b => (3, (difference, Some(-i64::from(difference < 0)))),
            0x1e | 0x1f => (2, (a, None)),
            _ => return None,
        };
        self.write(target, result as u16);
        self.ex = ex.map_or(self.ex, |ex| ex as u16);
        if let 0x1e | 0x1f = opcode {
            for index in [I, J] {
                self.registers[index] = self.registers[index].wrapping_add_signed(if opcode == 0x1e { 1 } else { -1 });
            }
        }
        Some(cycles)
    }

    fn special(&mut self, opcode: u16, operand: Place, devices: &mut [Box<dyn Device>]) -> Option<u64> {
        let a = self.read(operand);
        match opcode {
            0x01 => {
                self.push(self.pc);
                self.pc = a;
            }
            0x08 => self.interrupts.push_back(a),
            0x09 => self.write(operand, self.ia),
            0x0a => self.ia = a,
            0x0b => {
                self.is_queueing = false;
                self.registers[A] = self.pop();
                self.pc = self.pop();
            }
            0x0c => self.is_queueing = a != 0,
            0x10 => self.write(operand, devices.len() as u16),
            0x11 => {
                let identity = devices.get(usize::from(a)).map(|device| device.identity());
                let words = identity.map(|device| {
                    [device.id, device.id >> 16, device.version.into(), device.maker, device.maker >> 16]
                });
                self.registers[A..=Y].copy_from_slice(&words.unwrap_or_default().map(|word| word as u16));
            }
            0x12 => devices.get_mut(usize::from(a)).into_iter().for_each(|device| device.command(self)),
            _ => return None,
        }
        Some(match opcode {
            0x09 | 0x0a => 1,
            0x0c | 0x10 => 2,
            0x01 | 0x0b => 3,
            _ => 4,
        })
    }

    fn operand(&mut self, code: u16, is_a: bool) -> Place {
        let register = usize::from(code % 8);
        match code {
            0x00..=0x07 => Place::Register(register),
            0x08..=0x0f => Place::Memory(self.registers[register]),
            0x10..=0x17 => Place::Memory(self.registers[register].wrapping_add(self.extra_word())),
            0x18 if is_a => self.popped(),
            0x18 => self.pushed(),
            0x19 => Place::Memory(self.sp),
            0x1a => Place::Memory(self.sp.wrapping_add(self.extra_word())),
            0x1b => Place::Sp,
            0x1c => Place::Pc,
            0x1d => Place::Ex,
            0x1e => Place::Memory(self.extra_word()),
            0x1f => Place::Literal(self.extra_word()),
            _ => Place::Literal(code.wrapping_sub(0x21)),
        }
    }

    fn read(&self, place: Place) -> u16 {
        match place {
            Place::Register(index) => self.registers[index],
            Place::Memory(address) => self.memory[usize::from(address)],
            Place::Sp => self.sp,
            Place::Pc => self.pc,
            Place::Ex => self.ex,
            Place::Literal(value) => value,
        }
    }

    fn write(&mut self, place: Place, value: u16) {
        match place {
            Place::Register(index) => self.registers[index] = value,
            Place::Memory(address) => self.memory[usize::from(address)] = value,
            Place::Sp => self.sp = value,
            Place::Pc => self.pc = value,
            Place::Ex => self.ex = value,
            Place::Literal(_) => {}
        }
    }

    fn fetch(&mut self) -> u16 {
        let word = self.read(Place::Memory(self.pc));
        self.pc = self.pc.wrapping_add(1);
        word
    }

    fn extra_word(&mut self) -> u16 {
        self.cycles += 1;
        self.fetch()
    }

    fn pushed(&mut self) -> Place {
        self.sp = self.sp.wrapping_sub(1);
        Place::Memory(self.sp)
    }

    fn popped(&mut self) -> Place {
        self.sp = self.sp.wrapping_add(1);
        Place::Memory(self.sp.wrapping_sub(1))
    }

    fn push(&mut self, value: u16) {
        let top = self.pushed();
        self.write(top, value);
    }

    fn pop(&mut self) -> u16 {
        let top = self.popped();
        self.read(top)
    }
}

fn is_test(opcode: u16) -> bool {
    (0x10..=0x17).contains(&opcode)
}

fn signed(word: u16) -> i64 {
    (word as i16).into()
}
