//! One instruction.
//!
//! A test that fails passes over all that it skips at once, and pays for it. So no state of skipping lies between two
//! instructions, where an interrupt or a pause could meet it.

use super::alu;
use super::cpu::{Cpu, EX, I, IA, J, PC, SP};
use super::devices::{Devices, Reply};
use crate::machines::dcpu16::isa::{self, Code, Decoded, HCF_ROW, INSTRUCTIONS, MEMORY_WORDS, Opcode};
use crate::target::system::{Fault, World};

/// The cycles of each opcode, without its extra words, and 0 if it is illegal. The special ones come second.
const CYCLES: [[u8; 32]; 2] = {
    const LAST_SPECIAL_OPCODE: u8 = 0x12;
    let mut cycles = [[0; 32]; 2];
    let mut row = 0;
    while row <= INSTRUCTIONS.len() {
        let (_, instruction) = if row < INSTRUCTIONS.len() { INSTRUCTIONS[row] } else { HCF_ROW };
        match instruction.opcode {
            Opcode::Basic(opcode) => cycles[0][opcode as usize] = instruction.cycles,
            Opcode::Special(opcode @ ..=LAST_SPECIAL_OPCODE) => cycles[1][opcode as usize] = instruction.cycles,
            Opcode::Special(_) => {}
        }
        row += 1;
    }
    cycles
};

/// What the system has to know of an instruction that has run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Ordinary,
    /// It has to do with interrupts or devices.
    Signalled,
    /// It has jumped to itself, and running it again would change nothing.
    Spun,
    /// The program has returned from its entry, has halted, or waits for a key that will never come.
    Ended,
}

/// Runs the instruction at PC. A return with the stack pointer at `entry_stack` ends the program.
#[inline(always)]
pub fn execute<const WATCHED: bool>(
    cpu: &mut Cpu,
    devices: &mut Devices,
    world: &mut dyn World,
    entry_stack: Option<u16>,
) -> Result<Outcome, Box<Fault>> {
    let start = cpu[PC];
    let word = cpu.peek(start);
    let Decoded { opcode, b, a } = word.into();
    let own_cycles = match opcode {
        Opcode::Basic(number) => CYCLES[0][usize::from(number)],
        Opcode::Special(number) => CYCLES[1][usize::from(number)],
    };
    if own_cycles == 0 {
        return Err(illegal(word));
    }
    cpu[PC] = start.wrapping_add(1);
    let instruction = Running::<WATCHED> { cpu, start, own_cycles: own_cycles.into() };
    Ok(match (opcode, b) {
        (isa::SET, Some(Code::PC)) if a == Code::STACK => instruction.pop_pc(entry_stack),
        (isa::SET, Some(b)) => instruction.set(b, a),
        (Opcode::Basic(number), Some(b)) if opcode.is_test() => instruction.test(number, b, a),
        (Opcode::Basic(number), Some(b)) => instruction.compute(number, b, a),
        (isa::JSR, _) => instruction.call(a),
        _ => instruction.special(opcode, a, devices, world)?,
    })
}

#[cold]
fn illegal(word: u16) -> Box<Fault> {
    let opcode = Decoded::from(word).opcode;
    Box::new(Fault::IllegalInstruction(match INSTRUCTIONS.iter().find(|(_, row)| row.opcode == opcode) {
        Some((name, _)) => format!("`{name}` ({word:#06x}) is Techcompliant's, and no part of the DCPU-16 1.7"),
        None => format!("the DCPU-16 has none with the code {word:#06x}"),
    }))
}

/// An instruction whose first word has been fetched.
struct Running<'a, const WATCHED: bool> {
    cpu: &'a mut Cpu,
    start: u16,
    own_cycles: u32,
}

impl<const WATCHED: bool> Running<'_, WATCHED> {
    #[inline(always)]
    fn value_of(&mut self, a: Code) -> u16 {
        let source = self.cpu.source(a);
        self.cpu.read::<WATCHED>(source)
    }

    /// Each extra word costs a cycle. `end` is the address after the last.
    #[inline(always)]
    fn cycles(&self, end: u16) -> u32 {
        self.own_cycles + u32::from(end.wrapping_sub(self.start)) - 1
    }

    #[inline(always)]
    fn finish(&mut self, end: u16) {
        self.cpu.tracker.finish::<WATCHED>(self.cycles(end), end.into());
    }

    #[inline(always)]
    fn pop_pc(mut self, entry_stack: Option<u16>) -> Outcome {
        let end = self.cpu[PC];
        let leaves_entry = entry_stack == Some(self.cpu[SP]);
        if !leaves_entry {
            self.cpu.return_from_call::<WATCHED>();
        }
        self.finish(end);
        if leaves_entry { Outcome::Ended } else { Outcome::Ordinary }
    }

    #[inline(always)]
    fn call(mut self, a: Code) -> Outcome {
        let routine = self.value_of(a);
        let end = self.cpu[PC];
        self.cpu.call::<WATCHED>(routine);
        self.finish(end);
        Outcome::Ordinary
    }

    #[inline(always)]
    fn set(mut self, b: Code, a: Code) -> Outcome {
        let value = self.value_of(a);
        let destination = self.cpu.destination(b);
        let end = self.cpu[PC];
        self.cpu.write::<WATCHED>(destination, value);
        if WATCHED && b == Code::SP {
            self.cpu.tracker.move_stack::<WATCHED>(self.cpu.stack_depth());
        } else if b == Code::PC && a.0 <= Code::AT_WORD.0 {
            // The operand is no literal.
            self.cpu.tracker.jump::<WATCHED>(self.cpu.stack_depth());
        }
        self.finish(end);
        if self.cpu[PC] == self.start { Outcome::Spun } else { Outcome::Ordinary }
    }

    #[inline(always)]
    fn compute(mut self, number: u8, b: Code, a: Code) -> Outcome {
        let opcode = Opcode::Basic(number);
        let value = self.value_of(a);
        let destination = self.cpu.destination(b);
        let end = self.cpu[PC];
        if let isa::STI | isa::STD = opcode {
            let step = if opcode == isa::STI { 1 } else { -1 };
            self.cpu.write::<WATCHED>(destination, value);
            self.cpu[I] = self.cpu[I].wrapping_add_signed(step);
            self.cpu[J] = self.cpu[J].wrapping_add_signed(step);
            self.finish(end);
            return Outcome::Ordinary;
        }
        let old_ex = self.cpu[EX];
        let (result, ex) = alu::compute(opcode, self.cpu.read::<WATCHED>(destination), value, old_ex);
        self.cpu.write::<WATCHED>(destination, result);
        if let Some(ex) = ex {
            self.cpu[EX] = ex;
        }
        self.finish(end);
        if self.cpu[PC] != self.start || a == Code::STACK {
            return Outcome::Ordinary;
        }
        // `sub pc, 1` sets EX too, but that cannot lead it anywhere else.
        let reads_ex = a == Code::EX || matches!(opcode, isa::ADX | isa::SBX);
        if reads_ex && self.cpu[EX] != old_ex { Outcome::Ordinary } else { Outcome::Spun }
    }

    #[inline(always)]
    fn test(mut self, number: u8, b: Code, a: Code) -> Outcome {
        let value = self.value_of(a);
        let other = self.cpu.destination(b);
        let skips = !alu::passes(Opcode::Basic(number), self.cpu.read::<WATCHED>(other), value);
        let mut cycles = self.cycles(self.cpu[PC]);
        if skips {
            cycles += self.skip();
        }
        self.cpu.tracker.branch::<WATCHED>(skips);
        // Data that lies just after a skipped jump is run into, like data after any other instruction.
        self.cpu.tracker.finish::<WATCHED>(cycles, self.cpu[PC].into());
        Outcome::Ordinary
    }

    /// Passes over any further tests and then one instruction, and gives the cycles.
    #[inline(always)]
    fn skip(&mut self) -> u32 {
        let mut cycles = 1;
        loop {
            let skipped = Decoded::from(self.cpu.peek(self.cpu[PC]));
            self.cpu[PC] = self.cpu[PC].wrapping_add(skipped.size());
            // Memory that holds nothing but tests would be skipped for ever.
            if !skipped.opcode.is_test() || u64::from(cycles) == MEMORY_WORDS {
                return cycles;
            }
            cycles += 1;
        }
    }

    #[inline(never)]
    fn special(
        mut self,
        opcode: Opcode,
        a: Code,
        devices: &mut Devices,
        world: &mut dyn World,
    ) -> Result<Outcome, Box<Fault>> {
        let operand = self.cpu.source(a);
        let end = self.cpu[PC];
        let is_read = !matches!(opcode, isa::IAG | isa::HWN | isa::RFI | isa::HCF);
        let value = if is_read { self.cpu.read::<WATCHED>(operand) } else { 0 };
        let mut outcome = Outcome::Signalled;
        match opcode {
            isa::HCF => outcome = Outcome::Ended,
            isa::INT => {
                self.cpu.raise(value);
                self.cpu.check_queue()?;
            }
            isa::IAG => self.cpu.write::<WATCHED>(operand, self.cpu[IA]),
            isa::IAS => self.cpu[IA] = value,
            isa::RFI => self.cpu.return_from_interrupt::<WATCHED>(),
            isa::IAQ => self.cpu.is_queueing = value != 0,
            isa::HWN => self.cpu.write::<WATCHED>(operand, devices.count()),
            isa::HWQ => devices.identify(value, self.cpu),
            isa::HWI => {
                let now = self.cpu.tracker.cycles + u64::from(a.has_word());
                match devices.command(value, self.cpu, world, now)? {
                    Reply::Done => {}
                    Reply::Took(cycles) => self.own_cycles += cycles,
                    Reply::WaitsInVain => outcome = Outcome::Ended,
                }
            }
            _ => unreachable!("an illegal opcode has no cycles"),
        }
        self.finish(end);
        Ok(outcome)
    }
}
