//! The CPU: its registers, and one instruction.

use std::ops::{Index, IndexMut, Range};

use super::memory::{Memory, STACK_TOP, cell_of};
use super::operations::{Operation, look_up};
use crate::machines::audr32::isa::{AX, Class, IP, PointerKind, REGISTERS, SP};
use crate::target::system::Fault;

/// A read of four bytes here gives one of [`Cpu::device_registers`].
const DEVICE_REGISTERS: Range<u32> = 0x2f5..0x2ff;
const WORD_BYTES: u32 = 4;

pub type DeviceRegisters = [u32; (DEVICE_REGISTERS.end - DEVICE_REGISTERS.start) as usize];

#[derive(Clone, Copy, Hash)]
pub struct Registers {
    values: [u32; REGISTERS.len()],
    pub zero: bool,
    carry: bool,
}

impl Index<u8> for Registers {
    type Output = u32;

    fn index(&self, number: u8) -> &u32 {
        &self.values[usize::from(number)]
    }
}

impl IndexMut<u8> for Registers {
    fn index_mut(&mut self, number: u8) -> &mut u32 {
        &mut self.values[usize::from(number)]
    }
}

#[derive(Clone)]
pub struct Cpu {
    pub registers: Registers,
    pub memory: Memory,
    pub device_registers: DeviceRegisters,
    /// The stack pointer at which a return ends the program.
    pub entry_stack: Option<u32>,
}

/// What an instruction leaves for the system to do.
#[derive(Clone, Copy)]
pub enum Request {
    Input {
        port: u16,
    },
    Output {
        port: u16,
        value: u32,
    },
    Interrupt(u32),
    Wait,
    /// It has jumped to itself.
    Spin,
    /// It has returned from the entry.
    End,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Register(u8),
    Pointer { address: u32, size: u32 },
    Immediate(u32),
}

pub struct Instruction {
    pub operation: Operation,
    /// One that is absent is 0.
    operands: [Operand; 2],
    pub end: u32,
}

/// Reads the bytes of an instruction.
struct Fetcher<'a> {
    cpu: &'a Cpu,
    next: u32,
}

impl Fetcher<'_> {
    fn byte(&mut self) -> u8 {
        self.next = self.next.wrapping_add(1);
        self.cpu.memory.peek(self.next.wrapping_sub(1))
    }

    fn word(&mut self) -> u32 {
        u32::from_be_bytes([self.byte(), self.byte(), self.byte(), self.byte()])
    }

    fn register(&mut self) -> Option<u8> {
        Some(self.byte()).filter(|&number| usize::from(number) < REGISTERS.len())
    }

    /// Its value. `ip` counts as the address after the pointer's offset.
    fn base_register(&mut self) -> Option<u32> {
        let number = self.register()?;
        Some(if number == IP { self.next.wrapping_add(WORD_BYTES) } else { self.cpu.registers[number] })
    }

    fn operand(&mut self, class: Class) -> Option<Operand> {
        match class {
            Class::Register => self.register().map(Operand::Register),
            Class::Immediate => Some(Operand::Immediate(self.word())),
            Class::Pointer => {
                let PointerKind { bits, has_register } = PointerKind::of(self.byte())?;
                let base = if has_register { self.base_register()? } else { self.word() };
                Some(Operand::Pointer { address: base.wrapping_add(self.word()), size: bits as u32 / 8 })
            }
        }
    }
}

impl Cpu {
    pub fn new(memory: Memory, entry: u32) -> Self {
        let mut registers = Registers { values: [0; _], zero: false, carry: false };
        registers[IP] = entry;
        registers[SP] = STACK_TOP;
        Self { registers, memory, device_registers: [0; _], entry_stack: Some(STACK_TOP) }
    }

    /// Nothing if the bytes are no instruction.
    pub fn decode(&self, address: u32) -> Option<Instruction> {
        let mut fetcher = Fetcher { cpu: self, next: address };
        let (operation, form) = look_up(fetcher.byte(), fetcher.byte())?;
        let mut operands = [Operand::Immediate(0); 2];
        for (operand, &class) in operands.iter_mut().zip(form) {
            *operand = fetcher.operand(class)?;
        }
        Some(Instruction { operation, operands, end: fetcher.next })
    }

    /// Runs the instruction at IP, and counts it.
    pub fn step<const WATCHED: bool>(&mut self) -> Result<Option<Request>, Fault> {
        let start = self.registers[IP];
        let instruction = self.decode(start).ok_or_else(|| {
            let [opcode, mode] = [start, start.wrapping_add(1)].map(|address| self.memory.peek(address));
            Fault::IllegalInstruction(format!(
                "the CPU has none with the code {opcode:02x} {mode:02x} and these operands"
            ))
        })?;
        self.registers[IP] = instruction.end;
        let request = self.execute::<WATCHED>(&instruction, start)?;
        self.memory.tracker.finish::<WATCHED>(1, cell_of(instruction.end).unwrap_or(0));
        Ok(request)
    }

    fn execute<const WATCHED: bool>(
        &mut self,
        instruction: &Instruction,
        start: u32,
    ) -> Result<Option<Request>, Fault> {
        let [first, second] = instruction.operands;
        let Registers { zero, carry, .. } = self.registers;
        match instruction.operation {
            Operation::Nothing => {}
            Operation::Halt => return Ok(Some(Request::Wait)),
            Operation::Move => {
                let value = self.get::<WATCHED>(second);
                self.set::<WATCHED>(first, value);
                if let Operand::Register(SP) = first {
                    self.memory.tracker.move_stack::<WATCHED>(value.wrapping_neg());
                }
            }
            Operation::Compute(compute) => {
                let value = compute(self.get::<WATCHED>(first), self.get::<WATCHED>(second));
                self.set::<WATCHED>(first, value);
            }
            Operation::Divide { is_signed } => {
                // The operands are read again for the quotient, and by then `ax` holds the remainder.
                let (_, remainder) = self.divide::<WATCHED>(first, second, is_signed)?;
                self.registers[AX] = remainder;
                let (quotient, _) = self.divide::<WATCHED>(first, second, is_signed)?;
                self.set::<WATCHED>(first, quotient);
            }
            Operation::LoadAddress => {
                if let Operand::Pointer { address, .. } = second {
                    self.set::<WATCHED>(first, address);
                }
            }
            Operation::Compare => {
                let order = self.get::<WATCHED>(first).cmp(&self.get::<WATCHED>(second));
                self.registers.zero = order.is_eq();
                self.registers.carry = if order.is_eq() { carry } else { order.is_gt() };
            }
            Operation::Test => {
                self.registers.zero = self.get::<WATCHED>(first) & self.get::<WATCHED>(second) == 0;
                self.registers.carry &= !matches!((first, second), (Operand::Register(_), Operand::Immediate(_)));
            }
            Operation::ClearFlags => {
                self.registers.zero = false;
                self.registers.carry = false;
            }
            Operation::Jump => return Ok(self.jump::<WATCHED>(first, start)),
            Operation::JumpIf(holds) => {
                self.memory.tracker.branch::<WATCHED>(holds(zero, carry));
                if holds(zero, carry) {
                    return Ok(self.jump::<WATCHED>(first, start));
                }
            }
            Operation::SetIf(holds) => self.set::<WATCHED>(first, holds(zero, carry).into()),
            Operation::Call => {
                let routine = self.get::<WATCHED>(first);
                self.call::<WATCHED>(routine);
            }
            Operation::Return => return Ok(self.ret::<WATCHED>()),
            Operation::Push => {
                let value = self.get::<WATCHED>(first);
                self.push::<WATCHED>(value);
            }
            Operation::Pop => {
                let value = self.memory.read::<WATCHED>(self.registers[SP], WORD_BYTES);
                self.set::<WATCHED>(first, value);
                self.registers[SP] = self.registers[SP].wrapping_add(WORD_BYTES);
            }
            Operation::Input => return Ok(Some(Request::Input { port: self.get::<WATCHED>(first) as u16 })),
            Operation::Output => {
                return Ok(Some(Request::Output {
                    port: self.get::<WATCHED>(first) as u16,
                    value: self.get::<WATCHED>(second),
                }));
            }
            Operation::Interrupt => return Ok(Some(Request::Interrupt(self.get::<WATCHED>(first)))),
        }
        Ok(None)
    }

    fn get<const WATCHED: bool>(&mut self, operand: Operand) -> u32 {
        match operand {
            Operand::Register(number) => self.registers[number],
            Operand::Immediate(value) => value,
            Operand::Pointer { address, size: WORD_BYTES } if DEVICE_REGISTERS.contains(&address) => {
                self.device_registers[(address - DEVICE_REGISTERS.start) as usize]
            }
            Operand::Pointer { address, size } => self.memory.read::<WATCHED>(address, size),
        }
    }

    fn set<const WATCHED: bool>(&mut self, operand: Operand, value: u32) {
        match operand {
            Operand::Register(number) => self.registers[number] = value,
            Operand::Pointer { address, size } => self.memory.write::<WATCHED>(address, size, value),
            Operand::Immediate(_) => unreachable!("no form writes to one"),
        }
    }

    /// The quotient and the remainder.
    fn divide<const WATCHED: bool>(
        &mut self,
        first: Operand,
        second: Operand,
        is_signed: bool,
    ) -> Result<(u32, u32), Fault> {
        let widen = |value: u32| if is_signed { i64::from(value.cast_signed()) } else { i64::from(value) };
        let dividend = widen(self.get::<WATCHED>(first));
        match widen(self.get::<WATCHED>(second)) {
            0 => Err(Fault::IllegalInstruction("division by zero".into())),
            divisor => Ok(((dividend / divisor) as u32, (dividend % divisor) as u32)),
        }
    }

    fn jump<const WATCHED: bool>(&mut self, target: Operand, start: u32) -> Option<Request> {
        self.registers[IP] = self.get::<WATCHED>(target);
        (self.registers[IP] == start).then_some(Request::Spin)
    }

    pub fn stack_depth(&self) -> u32 {
        self.registers[SP].wrapping_neg()
    }

    pub fn push<const WATCHED: bool>(&mut self, value: u32) {
        self.registers[SP] = self.registers[SP].wrapping_sub(WORD_BYTES);
        self.memory.write_pushed::<WATCHED>(self.registers[SP], value, self.stack_depth());
    }

    pub fn call<const WATCHED: bool>(&mut self, routine: u32) {
        self.push::<WATCHED>(self.registers[IP]);
        self.registers[IP] = routine;
        self.memory.tracker.call::<WATCHED>(cell_of(routine).unwrap_or(0), self.stack_depth());
    }

    pub fn ret<const WATCHED: bool>(&mut self) -> Option<Request> {
        let top = self.registers[SP];
        if self.entry_stack == Some(top) && self.memory.tracker.frames().is_empty() {
            return Some(Request::End);
        }
        self.registers[IP] = self.memory.read::<WATCHED>(top, WORD_BYTES);
        self.memory.tracker.ret::<WATCHED>(cell_of(self.registers[IP]), self.stack_depth());
        self.registers[SP] = top.wrapping_add(WORD_BYTES);
        None
    }
}
