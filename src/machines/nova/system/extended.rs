//! What later Novas add under device 1: multiplying and dividing, a stack, and bytes.

use foldhash::HashMap;

use super::cpu::{ADDRESS, Cpu, RETURN_PLACES};
use crate::machines::nova::isa::{self, AC_SHIFT, INSTRUCTIONS, OTHER_AC_SHIFT, Operand};
use crate::target::system::Fault;

pub const DEVICE: u16 = 1;
/// The Nova 4's `PSHN` and `SAVN` hold the stack pointer against this word.
const STACK_LIMIT: u16 = 0o42;

/// The name of each such instruction that a CPU has, by every word that spells it.
#[derive(Clone)]
pub struct Extensions(HashMap<u16, &'static str>);

impl Extensions {
    pub fn of(model: isa::Cpu) -> Self {
        let mut names = HashMap::default();
        let rows =
            INSTRUCTIONS.iter().filter(|row| row.is_extended() && row.is_native_to(model) && row.word != isa::TRAP);
        for row in rows {
            let mut words = vec![row.word];
            for operand in row.operands {
                if let Operand::Accumulator(shift) = *operand {
                    words = words.iter().flat_map(|word| (0..4).map(move |ac| word | ac << shift)).collect();
                }
            }
            names.extend(words.into_iter().map(|word| (word, row.name)));
        }
        Self(names)
    }

    /// Says whether the stack has overflowed, which asks for an interrupt.
    pub fn execute(&self, word: u16, cpu: &mut Cpu) -> Result<bool, Fault> {
        let Some(&name) = self.0.get(&word) else {
            return Err(Fault::IllegalInstruction(format!("this CPU has none with the code {word:06o}")));
        };
        let accumulator = usize::from(word >> AC_SHIFT & 3);
        let value = cpu.registers.ac[accumulator];
        let byte_pointer = cpu.registers.ac[usize::from(word >> OTHER_AC_SHIFT & 3)];
        let is_beyond_limit = |cpu: &Cpu| cpu.registers.sp > cpu.memory[usize::from(STACK_LIMIT)];
        // The older stack overflows whenever it enters a page of 256 words.
        let has_entered_page = |cpu: &Cpu, pushed| cpu.registers.sp & 0xff < pushed;
        match name {
            "mul" | "muls" => multiply(cpu, name == "muls"),
            "div" => divide(cpu),
            "divs" => divide_signed(cpu),
            "mtsp" => {
                cpu.registers.sp = value & ADDRESS;
                cpu.tracker.move_stack::<true>(cpu.registers.sp.into());
            }
            "mtfp" => cpu.registers.fp = value & ADDRESS,
            "mfsp" => cpu.registers.ac[accumulator] = cpu.registers.sp,
            "mffp" => cpu.registers.ac[accumulator] = cpu.registers.fp,
            "psha" | "pshn" => {
                cpu.push(value);
                return Ok(if name == "psha" { has_entered_page(cpu, 1) } else { is_beyond_limit(cpu) });
            }
            "popa" => cpu.registers.ac[accumulator] = cpu.pop(),
            "sav" => {
                save(cpu);
                return Ok(has_entered_page(cpu, 5));
            }
            "savn" => {
                let frame_size = cpu.memory[usize::from(cpu.registers.pc)];
                cpu.skip();
                save(cpu);
                cpu.registers.sp = cpu.registers.sp.wrapping_add(frame_size) & ADDRESS;
                return Ok(is_beyond_limit(cpu));
            }
            "ret" => restore(cpu),
            "ldb" => {
                let bytes = cpu.read(byte_pointer / 2).to_be_bytes();
                cpu.registers.ac[accumulator] = bytes[usize::from(byte_pointer % 2)].into();
            }
            "stb" => {
                let mut bytes = cpu.memory[usize::from(byte_pointer / 2)].to_be_bytes();
                bytes[usize::from(byte_pointer % 2)] = value as u8;
                cpu.write(byte_pointer / 2, u16::from_be_bytes(bytes));
            }
            _ => {
                let what = format!("the F9445's `{}`, with the code {word} ({word:#06x})", name.to_uppercase());
                return Err(Fault::UnsupportedCall {
                    what,
                    help: Some("polyasm runs only what it shares with the Nova 4"),
                });
            }
        }
        Ok(false)
    }
}

/// AC0 and AC1 become AC1 times AC2, plus AC0.
fn multiply(cpu: &mut Cpu, is_signed: bool) {
    let widen = |word: u16| if is_signed { i64::from(word.cast_signed()) } else { i64::from(word) };
    let [addend, left, right, _] = cpu.registers.ac.map(widen);
    let product = left * right + addend;
    cpu.registers.ac[..2].copy_from_slice(&[(product >> 16) as u16, product as u16]);
}

/// AC0 and AC1 over AC2. The remainder goes to AC0 and the quotient to AC1, and the carry says that it does not fit.
fn divide(cpu: &mut Cpu) {
    let [high, low, divisor, _] = cpu.registers.ac.map(u32::from);
    cpu.registers.carry = high >= divisor;
    if high < divisor {
        let dividend = high << 16 | low;
        cpu.registers.ac[..2].copy_from_slice(&[(dividend % divisor) as u16, (dividend / divisor) as u16]);
    }
}

fn divide_signed(cpu: &mut Cpu) {
    let [high, low, divisor, _] = cpu.registers.ac;
    let dividend = i32::from(high.cast_signed()) << 16 | i32::from(low);
    let divisor = i32::from(divisor.cast_signed());
    let quotient = dividend.checked_div(divisor);
    cpu.registers.carry = quotient.is_none_or(|quotient| i16::try_from(quotient).is_err());
    if let Some(quotient) = quotient {
        cpu.registers.ac[..2].copy_from_slice(&[(dividend % divisor) as u16, quotient as u16]);
    }
}

/// Pushes a frame. Its last word is the carry and the return address.
fn save(cpu: &mut Cpu) {
    let registers = cpu.registers;
    let [ac0, ac1, ac2, back] = registers.ac;
    for word in [ac0, ac1, ac2, registers.fp, u16::from(registers.carry) << 15 | back & ADDRESS] {
        cpu.push(word);
    }
    cpu.registers.fp = cpu.registers.sp;
    cpu.registers.ac[3] = cpu.registers.sp;
}

fn restore(cpu: &mut Cpu) {
    cpu.registers.sp = cpu.registers.fp;
    let back = cpu.pop();
    for accumulator in (0..4).rev() {
        cpu.registers.ac[accumulator] = cpu.pop();
    }
    cpu.registers.fp = cpu.registers.ac[3] & ADDRESS;
    cpu.registers.carry = back > ADDRESS;
    cpu.registers.pc = back & ADDRESS;
    cpu.tracker.jump_with_link::<true>(cpu.registers.pc.into(), RETURN_PLACES);
}
