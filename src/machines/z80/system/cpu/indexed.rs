//! The instructions after `DD` and `FD`, in which IX or IY stands for HL.

use super::registers::{HL, IX, IY, code};
use super::step::{Flow, Step};
use super::{alu, base, bits, flow};
use crate::machines::z80::isa::Model;

pub fn execute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, index: usize) -> Flow {
    let after_prefix = step.registers().pc;
    let opcode = step.fetch_opcode();
    let row = opcode >> 3 & 7;
    let column = opcode & 7;
    let cycles = match opcode {
        0x09 | 0x19 | 0x29 | 0x39 => {
            let pair = step.pair_in(opcode);
            base::add_pair(step, index, if pair == HL { index } else { pair });
            15
        }
        0x21 => {
            let value = step.fetch_word();
            step.set_pair(index, value);
            14
        }
        0x22 => {
            base::store_pair(step, index);
            20
        }
        0x2a => {
            base::load_pair_from_memory(step, index);
            20
        }
        0x23 | 0x2b => {
            step.add_to_pair(index, if opcode == 0x23 { 1 } else { -1 });
            10
        }
        0x34 | 0x35 => {
            let address = displaced(step, index);
            let value = step.read(address);
            let result = count(step, opcode, value);
            step.write(address, result);
            23
        }
        0x36 => {
            let address = displaced(step, index);
            let value = step.fetch();
            step.write(address, value);
            19
        }
        0x46 | 0x4e | 0x56 | 0x5e | 0x66 | 0x6e | 0x7e => {
            let address = displaced(step, index);
            let value = step.read(address);
            step.registers().set_byte(row, value);
            19
        }
        0x70..=0x75 | 0x77 => {
            let address = displaced(step, index);
            let value = step.registers().byte(column);
            step.write(address, value);
            19
        }
        0x86 | 0x8e | 0x96 | 0x9e | 0xa6 | 0xae | 0xb6 | 0xbe => {
            let address = displaced(step, index);
            let value = step.read(address);
            base::compute(step, row, value);
            19
        }
        0xcb => on_bits(step, index)?,
        0xe1 => {
            let value = step.pop();
            step.set_pair(index, value);
            14
        }
        0xe3 => {
            base::exchange_with_stack(step, index);
            23
        }
        0xe5 => {
            step.push(step.pair(index));
            15
        }
        0xe9 => {
            step.takes(8);
            return flow::jump_through(step, index);
        }
        0xf9 => {
            step.load_pair(step.stack(), step.pair(index));
            10
        }
        0x07 | 0x17 | 0x27 | 0x31 | 0x37 | 0x0f | 0x1f | 0x2f | 0x3e | 0x3f if WIDE => {
            move_pair(step, opcode, index);
            1
        }
        _ if step.model() == Model::Z180 => return Err(step.illegal()),
        _ => match on_halves(step, opcode, index) {
            Some(cycles) => cycles,
            None if WIDE => return Err(step.illegal()),
            None => {
                // The prefix has no effect, and what follows is an instruction of its own.
                let registers = step.registers();
                registers.pc = after_prefix;
                registers.fetches = registers.fetches.wrapping_sub(1);
                step.shield();
                4
            }
        },
    };
    step.takes(cycles);
    Ok(())
}

/// Fetches the `d` of `(ix+d)`, and gives the address.
#[inline(always)]
pub fn displaced<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, index: usize) -> u32 {
    let address = step.pair(index).wrapping_add_signed(step.fetch_offset()) & step.mask();
    step.set_latch(address);
    address
}

/// `inc` for an even opcode, and `dec` for an odd one.
fn count<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, opcode: u8, value: u8) -> u8 {
    let operation = if opcode & 1 == 0 { alu::increment } else { alu::decrement };
    let (result, flags) = operation(value, step.flags());
    step.set_flags(flags);
    result
}

/// Here the displacement comes before the opcode. Gives the cycles.
fn on_bits<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, index: usize) -> Flow<u32> {
    let address = displaced(step, index);
    let opcode = step.fetch();
    let copy = opcode & 7;
    if copy != code::MEMORY && (WIDE || step.model() == Model::Z180) {
        return Err(step.illegal());
    }
    let value = step.read(address);
    let Some(result) = bits::apply(step, opcode, value, (address >> 8) as u8)? else { return Ok(20) };
    step.write(address, result);
    if copy != code::MEMORY {
        step.registers().set_byte(copy, result);
    }
    Ok(23)
}

/// Runs an instruction in which the halves of the index register stand for H and L, and gives its cycles.
fn on_halves<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    index: usize,
) -> Option<u32> {
    let row = opcode >> 3 & 7;
    let column = opcode & 7;
    let is_half = |code| code == code::H || code == code::L;
    let pair_of = |code| if is_half(code) { index } else { usize::from(code / 2) };
    let source = step.registers().half(pair_of(column), column);
    let (result, cycles) = match (opcode >> 6, column) {
        (0, 4 | 5) if is_half(row) => {
            let value = step.registers().half(index, row);
            (count(step, opcode, value), 8)
        }
        (0, 6) if is_half(row) => (step.fetch(), 11),
        (1, _) if is_half(row) || is_half(column) => (source, 8),
        (2, _) if is_half(column) => {
            base::compute(step, row, source);
            return Some(8);
        }
        _ => return None,
    };
    step.registers().set_half(pair_of(row), row, result);
    Some(cycles)
}

/// The eZ80's `ld bc,(ix+d)` and `ld (ix+d),bc`, for any pair.
fn move_pair<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, opcode: u8, index: usize) {
    let pair = match opcode {
        0x37 | 0x3f => index,
        0x31 | 0x3e => IX + IY - index,
        _ => step.pair_in(opcode),
    };
    let address = displaced(step, index);
    if opcode & 8 == 0 {
        let value = step.read_word(address);
        step.set_pair(pair, value);
    } else {
        step.write_word(address, step.pair(pair));
    }
}
