//! The instructions after `CB`: shifts, and the testing and setting of bits.

use super::alu;
use super::registers::code;
use super::step::{Flow, Step};
use crate::machines::z80::isa::Model;

const SLA: u8 = 4;
/// Zilog left this shift out of its manual, and the Z80's successors differ on it.
const SLL: u8 = 6;

pub fn execute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>) -> Flow {
    let opcode = step.fetch_opcode();
    let operand = opcode & 7;
    let is_memory = operand == code::MEMORY;
    let value = step.operand(operand);
    let copied = if is_memory { (step.registers().latch >> 8) as u8 } else { value };
    match apply(step, opcode, value, copied)? {
        Some(result) => {
            step.set_operand(operand, result);
            step.takes(if is_memory { 15 } else { 8 });
        }
        None => step.takes(if is_memory { 12 } else { 8 }),
    }
    Ok(())
}

/// Sets the flags, and gives what is to be stored. `bit` stores nothing, and takes two of its flags from `copied`.
#[inline(always)]
pub fn apply<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    value: u8,
    copied: u8,
) -> Flow<Option<u8>> {
    let row = opcode >> 3 & 7;
    Ok(match opcode >> 6 {
        0 => {
            let kind = match (row, step.model()) {
                (SLL, Model::R800) => SLA,
                (SLL, Model::Z180 | Model::Ez80 | Model::Ez80Z80) => return Err(step.illegal()),
                _ => row,
            };
            let (result, carry) = alu::shift(kind, value, step.flags());
            step.set_flags(alu::logic_flags(result) | carry);
            Some(result)
        }
        1 => {
            step.set_flags(alu::test_bit(row, value, copied, step.flags()));
            None
        }
        2 => Some(value & !(1 << row)),
        _ => Some(value | 1 << row),
    })
}
