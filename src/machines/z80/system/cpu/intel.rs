//! Where the 8080 and the 8085 differ from the Z80: in all that sets flags, and in what the 8085 adds.
//!
//! They have parity after arithmetic too, and their half carry is that of adding the complement. The 8085 keeps two
//! more flags, which Intel never documented, in bits that are fixed on the 8080.

use super::alu::{self, CARRY, HALF_CARRY, PARITY, SIGN, SUBTRACTED, ZERO, flag_if, operation};
use super::flow::{self, branch};
use super::registers::{BC, DE, HL, SP};
use super::step::{Flow, SHORT, Step};
use crate::machines::z80::isa::Model;

/// On the 8080.
pub const ALWAYS_SET: u8 = 0x02;
/// The 8085's V.
const OVERFLOW: u8 = 0x02;
/// The 8085's K: a signed comparison is "less", or a pair has counted past its end.
const LESS: u8 = 0x20;

/// The flags, as the CPU holds them after `pop psw`.
pub fn stored_flags(model: Model, flags: u8) -> u8 {
    if model == Model::I8085 { flags & !0x08 } else { flags & !alu::COPIED | ALWAYS_SET }
}

pub fn execute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, opcode: u8) -> Flow {
    let row = opcode >> 3 & 7;
    let a = step.a();
    let flags = step.flags();
    match (opcode >> 6, row, opcode & 7) {
        (2, _, column) => {
            let value = step.operand(column);
            compute(step, row, value);
        }
        (3, _, 6) => {
            let value = step.fetch();
            compute(step, row, value);
        }
        (0, _, column @ (4 | 5)) => {
            let count = if column == 4 { alu::increment } else { alu::decrement };
            let (result, z80_flags) = count(step.operand(row), flags);
            step.set_operand(row, result);
            step.set_flags(arithmetic_flags(step.model(), result, z80_flags));
        }
        (0, _, 1) => {
            let (sum, z80_flags) = alu::add_pairs(step.pair(HL), step.pair(step.pair_in(opcode)), 0, SHORT);
            step.set_pair(HL, sum);
            step.set_flags(flags & !CARRY | z80_flags & CARRY);
        }
        (0, _, 3) => {
            let (amount, past_end) = if row & 1 == 0 { (1, 0) } else { (-1, SHORT) };
            let result = step.add_to_pair(step.pair_in(opcode), amount);
            step.set_flags(flags & !LESS | flag_if(LESS, result == past_end));
        }
        (0, 0..4, 7) => {
            let (result, carry) = alu::shift(row, a, flags);
            step.set_a_and_flags((result, flags & !CARRY | carry));
        }
        (0, 4, 7) => {
            let (result, z80_flags) = alu::adjust_decimal(a, flags & !SUBTRACTED);
            step.set_a_and_flags((result, arithmetic_flags(step.model(), result, z80_flags & !PARITY)));
        }
        (0, 5, 7) => step.registers().set_a(!a),
        (0, 6, 7) => step.set_flags(flags | CARRY),
        (0, 7, 7) => step.set_flags(flags ^ CARRY),
        (3, 6, 1) => {
            let [popped, a, ..] = step.pop().to_le_bytes();
            step.set_a_and_flags((a, stored_flags(step.model(), popped)));
        }
        _ => on_8085(step, opcode)?,
    }
    Ok(())
}

fn compute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, operation: u8, value: u8) {
    let a = step.a();
    let compares = operation == operation::COMPARE;
    let (result, mut z80_flags) =
        alu::compute(if compares { operation::SUBTRACT } else { operation }, a, value, step.flags());
    if (operation::AND..=operation::OR).contains(&operation) {
        z80_flags &= !PARITY;
    }
    if operation == operation::AND && step.model() == Model::I8080 && (a | value) & 8 == 0 {
        z80_flags &= !HALF_CARRY;
    }
    step.set_a_and_flags((if compares { a } else { result }, arithmetic_flags(step.model(), result, z80_flags)));
}

/// From the Z80's flags for the same work, in which the parity flag means overflow.
fn arithmetic_flags(model: Model, result: u8, z80_flags: u8) -> u8 {
    let half_carry = z80_flags & HALF_CARRY ^ flag_if(HALF_CARRY, z80_flags & SUBTRACTED != 0);
    let flags = z80_flags & (SIGN | ZERO | CARRY) | half_carry | alu::logic_flags(result) & PARITY;
    if model == Model::I8080 {
        return flags | ALWAYS_SET;
    }
    let overflows = z80_flags & PARITY != 0;
    flags | flag_if(OVERFLOW, overflows) | flag_if(LESS, overflows != (z80_flags & SIGN != 0))
}

fn on_8085<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, opcode: u8) -> Flow {
    const SETS_MASKS: u8 = 0x08;
    const ARE_ENABLED: u8 = 0x08;
    step.check_for_trap(opcode)?;
    let flags = step.flags();
    let hl = step.pair(HL);
    let de = step.pair(DE);
    match opcode {
        // dsub
        0x08 => {
            let (result, z80_flags) = alu::subtract_pairs(hl, step.pair(BC), 0, SHORT);
            step.set_pair(HL, result);
            step.set_flags(arithmetic_flags(Model::I8085, (result >> 8) as u8, z80_flags));
        }
        // arhl
        0x10 => {
            step.set_pair(HL, hl >> 1 | hl & 0x8000);
            step.set_flags(flags & !CARRY | hl as u8 & CARRY);
        }
        // rdel
        0x18 => {
            let (result, z80_flags) = alu::add_pairs(de, de, flags & CARRY, SHORT);
            step.set_pair(DE, result);
            step.set_flags(
                flags & !(CARRY | OVERFLOW) | z80_flags & CARRY | flag_if(OVERFLOW, z80_flags & PARITY != 0),
            );
        }
        // rim
        0x20 => {
            let registers = step.registers();
            registers.set_a(registers.interrupt_masks | flag_if(ARE_ENABLED, registers.takes_interrupts));
        }
        // sim
        0x30 if step.a() & SETS_MASKS != 0 => step.registers().interrupt_masks = step.a() & 7,
        0x30 => {}
        // ldhi and ldsi
        0x28 | 0x38 => {
            let sum = step.pair(if opcode == 0x28 { HL } else { SP }) + u32::from(step.fetch());
            step.set_pair(DE, sum);
        }
        // rstv
        0xcb => {
            if branch(step, opcode, flags & OVERFLOW != 0) {
                flow::call(step, 0x40);
            }
        }
        // shlx
        0xd9 => step.write_word(de, hl),
        // lhlx
        0xed => {
            let value = step.read_word(de);
            step.set_pair(HL, value);
        }
        // jnk and jk
        _ => {
            let target = step.fetch_word();
            if branch(step, opcode, (flags & LESS != 0) == (opcode == 0xfd)) {
                flow::jump(step, target, false)?;
            }
        }
    }
    Ok(())
}
