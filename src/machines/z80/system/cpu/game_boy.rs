//! Where the Game Boy's CPU differs from the Z80.

use super::alu::{self, CARRY, HALF_CARRY, SUBTRACTED, ZERO, flag_if};
use super::registers::{HL, SP, code};
use super::step::{Flow, Step};
use super::{Exit, base, bits, flow};
use crate::machines::z80::isa::game_boy_bit_cycles;

const HIGH_PAGE: u32 = 0xff00;
/// Each of its four flags, where the Z80 has it and where a program sees it.
const FLAG_BITS: [(u8, u8); 4] = [(ZERO, 0x80), (SUBTRACTED, 0x40), (HALF_CARRY, 0x20), (CARRY, 0x10)];

pub fn shown_flags(flags: u8) -> u8 {
    FLAG_BITS.iter().map(|&(stored, shown)| flag_if(shown, flags & stored != 0)).sum()
}

pub fn stored_flags(flags: u8) -> u8 {
    FLAG_BITS.iter().map(|&(stored, shown)| flag_if(stored, flags & shown != 0)).sum()
}

pub fn execute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, opcode: u8) -> Flow {
    let a = step.a();
    let flags = step.flags();
    match opcode {
        0x07 | 0x0f | 0x17 | 0x1f => step.set_a_and_flags(alu::shift(opcode >> 3, a, flags)),
        0x27 => step.set_a_and_flags(adjust_decimal(a, flags)),
        0x3f => step.set_flags(flags & (ZERO | CARRY) ^ CARRY),
        0x08 => base::store_pair(step, SP),
        // stop
        0x10 => {
            step.fetch();
            return Err(Exit::Halted);
        }
        // Through `(hl+)` and `(hl-)`
        0x22 | 0x2a | 0x32 | 0x3a => {
            let address = step.pair(HL);
            move_a(step, address, opcode & 8 != 0);
            step.add_to_pair(HL, if opcode < 0x30 { 1 } else { -1 });
        }
        0xe0 | 0xf0 => {
            let address = HIGH_PAGE | u32::from(step.fetch());
            move_a(step, address, opcode == 0xf0);
        }
        0xe2 | 0xf2 => {
            let address = HIGH_PAGE | u32::from(step.registers().byte(code::C));
            move_a(step, address, opcode == 0xf2);
        }
        0xea | 0xfa => {
            let address = step.fetch_word();
            move_a(step, address, opcode == 0xfa);
        }
        // `add sp,d` and `ld hl,sp+d`
        0xe8 | 0xf8 => {
            let offset = step.fetch_offset();
            let sp = step.pair(SP);
            step.set_flags(alu::add(sp as u8, offset as u8, 0).1 & (HALF_CARRY | CARRY));
            step.set_pair(if opcode == 0xe8 { SP } else { HL }, sp.wrapping_add_signed(offset));
        }
        0xf1 => {
            let [popped, a, ..] = step.pop().to_le_bytes();
            step.set_a_and_flags((a, stored_flags(popped)));
        }
        0xf5 => step.push(u16::from_be_bytes([a, shown_flags(flags)]).into()),
        // reti
        0xd9 => {
            step.registers().takes_interrupts = true;
            flow::ret(step)?;
        }
        _ => on_bits(step)?,
    }
    Ok(())
}

fn move_a<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, address: u32, is_load: bool) {
    if is_load { base::load_a(step, address) } else { step.write(address, step.a()) }
}

/// After `CB`, `swap` has the place of the Z80's `sll`.
fn on_bits<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>) -> Flow {
    let opcode = step.fetch();
    let value = step.operand(opcode & 7);
    let result = if opcode >> 3 == 6 {
        step.set_flags(flag_if(ZERO, value == 0));
        Some(value.rotate_left(4))
    } else {
        bits::apply(step, opcode, value, 0)?
    };
    if let Some(result) = result {
        step.set_operand(opcode & 7, result);
    }
    step.takes(game_boy_bit_cycles(opcode).into());
    Ok(())
}

/// After a subtraction it goes by the flags alone.
fn adjust_decimal(a: u8, flags: u8) -> (u8, u8) {
    let (result, carry) = if flags & SUBTRACTED == 0 {
        alu::adjust_decimal(a, flags)
    } else {
        (a.wrapping_sub(flag_if(0x06, flags & HALF_CARRY != 0) | flag_if(0x60, flags & CARRY != 0)), flags)
    };
    (result, flag_if(ZERO, result == 0) | flags & SUBTRACTED | carry & CARRY)
}
