//! The instructions that have no prefix.

use std::mem::swap;

use super::alu::{self, CARRY, COPIED, HALF_CARRY, KEPT, SUBTRACTED};
use super::flow::{self, branch, holds};
use super::opcodes::{Operation, z80_operation};
use super::registers::{DE, HL, IX, IY, code};
use super::step::{Flow, Step};
use super::{Exit, Ports, bits, extended, ez80, game_boy, indexed, intel};
use crate::target::system::dispatch;

/// Fetches and runs one instruction.
#[inline(always)]
pub fn execute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, ports: &mut dyn Ports) -> Flow {
    let mut opcode = step.fetch_opcode();
    if WIDE && step.processor.opcodes[usize::from(opcode)].operation == Operation::Suffix {
        step.suffix = Some(ez80::suffix(opcode));
        opcode = step.fetch_opcode();
    }
    let entry = step.processor.opcodes[usize::from(opcode)];
    step.cycles = entry.cycles.into();
    if !entry.is_plain {
        return step.apart(|step| hand_on(step, opcode, ports));
    }
    dispatch!(opcode, OPCODE => perform::<WATCHED, WIDE, OPCODE>(step, ports))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn perform<const WATCHED: bool, const WIDE: bool, const OPCODE: u8>(
    step: &mut Step<WATCHED, WIDE>,
    ports: &mut dyn Ports,
) -> Flow {
    // Most opcodes hold a destination, an operation or a condition in the one field, and a source in the other.
    let row = OPCODE >> 3 & 7;
    let column = OPCODE & 7;
    match const { z80_operation(OPCODE) } {
        Operation::Nothing => {}
        Operation::Load => {
            let value = step.registers().byte(column);
            step.registers().set_byte(row, value);
        }
        Operation::LoadFromMemory => {
            let value = step.read(step.pair(HL));
            step.registers().set_byte(row, value);
        }
        Operation::LoadToMemory => {
            let value = step.registers().byte(column);
            step.write(step.pair(HL), value);
        }
        Operation::LoadImmediate => {
            let value = step.fetch();
            step.set_operand(row, value);
        }
        Operation::LoadPairImmediate => {
            let value = step.fetch_word();
            step.load_pair(step.pair_in(OPCODE), value);
        }
        Operation::LoadAThroughPair => load_a(step, step.pair(step.pair_in(OPCODE))),
        Operation::StoreAThroughPair => store_a(step, step.pair(step.pair_in(OPCODE))),
        Operation::LoadA => {
            let address = step.fetch_word();
            load_a(step, address);
        }
        Operation::StoreA => {
            let address = step.fetch_word();
            store_a(step, address);
        }
        Operation::LoadHl => load_pair_from_memory(step, HL),
        Operation::StoreHl => store_pair(step, HL),
        Operation::LoadSpFromHl => step.load_pair(step.stack(), step.pair(HL)),
        Operation::Push => step.push(step.pair(usize::from(row / 2))),
        Operation::Pop => {
            let value = step.pop();
            step.set_pair(usize::from(row / 2), value);
        }
        Operation::PushAf => step.push(u16::from_be_bytes([step.a(), step.flags()]).into()),
        Operation::PopAf => {
            let [flags, a, ..] = step.pop().to_le_bytes();
            step.set_a_and_flags((a, flags));
        }
        Operation::ExchangeDeHl => step.registers().pairs.swap(DE, HL),
        Operation::ExchangeAf => {
            let registers = step.registers();
            let a = registers.a();
            registers.set_a(registers.other_a);
            registers.other_a = a;
            swap(&mut registers.flags, &mut registers.other_flags);
        }
        Operation::ExchangePairs => {
            let registers = step.registers();
            registers.pairs[..=HL].swap_with_slice(&mut registers.other_pairs);
        }
        Operation::ExchangeWithStack => exchange_with_stack(step, HL),

        Operation::Arithmetic => {
            let value = step.operand(column);
            compute(step, row, value);
        }
        Operation::ArithmeticImmediate => {
            let value = step.fetch();
            compute(step, row, value);
        }
        Operation::Increment => {
            let (result, flags) = alu::increment(step.operand(row), step.flags());
            step.set_operand(row, result);
            step.set_flags(flags);
        }
        Operation::Decrement => {
            let (result, flags) = alu::decrement(step.operand(row), step.flags());
            step.set_operand(row, result);
            step.set_flags(flags);
        }
        Operation::IncrementPair => _ = step.add_to_pair(step.pair_in(OPCODE), 1),
        Operation::DecrementPair => _ = step.add_to_pair(step.pair_in(OPCODE), -1),
        Operation::AddPair => add_pair(step, HL, step.pair_in(OPCODE)),
        Operation::RotateA => {
            let (a, carry) = alu::shift(row & 3, step.a(), step.flags());
            step.set_a_and_flags((a, step.flags() & KEPT | a & COPIED | carry));
        }
        Operation::AdjustDecimal => step.set_a_and_flags(alu::adjust_decimal(step.a(), step.flags())),
        Operation::Complement => {
            let a = !step.a();
            step.set_a_and_flags((a, step.flags() & !COPIED | a & COPIED | HALF_CARRY | SUBTRACTED));
        }
        Operation::SetCarry => step.set_flags(step.flags() & KEPT | step.a() & COPIED | CARRY),
        Operation::ComplementCarry => {
            let carries = if step.flags() & CARRY != 0 { HALF_CARRY } else { CARRY };
            step.set_flags(step.flags() & KEPT | step.a() & COPIED | carries);
        }

        Operation::Jump => {
            let target = step.fetch_word();
            step.set_latch(target);
            flow::jump(step, target, step.has_long_operand())?;
        }
        Operation::JumpIf => {
            let target = step.fetch_word();
            step.set_latch(target);
            if branch(step, OPCODE, holds(row, step.flags())) {
                flow::jump(step, target, step.has_long_operand())?;
            }
        }
        Operation::JumpRelative => {
            let offset = step.fetch_offset();
            let target = flow::relative_target(step, offset);
            flow::jump(step, target, step.is_adl())?;
        }
        Operation::JumpRelativeIf => {
            let offset = step.fetch_offset();
            if branch(step, OPCODE, holds(row & 3, step.flags())) {
                let target = flow::relative_target(step, offset);
                flow::jump(step, target, step.is_adl())?;
            }
        }
        Operation::CountDown => {
            let offset = step.fetch_offset();
            let count = step.registers().byte(code::B).wrapping_sub(1);
            step.registers().set_byte(code::B, count);
            if branch(step, OPCODE, count != 0) {
                let target = flow::relative_target(step, offset);
                flow::go_to(step, target);
            }
        }
        Operation::JumpToHl => flow::jump_through(step, HL)?,
        Operation::Call => {
            let routine = step.fetch_word();
            flow::call(step, routine);
        }
        Operation::CallIf => {
            let routine = step.fetch_word();
            step.set_latch(routine);
            if branch(step, OPCODE, holds(row, step.flags())) {
                flow::call(step, routine);
            }
        }
        Operation::Restart => flow::call_in_mode(step, u32::from(row) * 8, step.has_long_data()),
        Operation::Return => flow::ret(step)?,
        Operation::ReturnIf => {
            if branch(step, OPCODE, holds(row, step.flags())) {
                flow::ret(step)?;
            }
        }

        Operation::Input => step.apart(|step| {
            let port = u16::from_be_bytes([step.a(), step.fetch()]);
            step.set_latch(u32::from(port) + 1);
            step.input(ports, port, |step, byte| step.registers().set_a(byte))
        })?,
        Operation::Output => {
            let port = u16::from_be_bytes([step.a(), step.fetch()]);
            ports.output(port, step.a());
        }
        Operation::DisableInterrupts => step.registers().takes_interrupts = false,
        Operation::EnableInterrupts => {
            step.registers().takes_interrupts = true;
            step.shield();
        }
        Operation::Halt => return Err(Exit::Halted),

        _ => unreachable!("a prefix is not plain"),
    }
    Ok(())
}

/// A prefix, or an opcode that means something else than on the Z80.
#[inline(never)]
fn hand_on<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Flow {
    match step.processor.opcodes[usize::from(opcode)].operation {
        Operation::Bits => bits::execute(step),
        Operation::Indexed => indexed::execute(step, if opcode == 0xdd { IX } else { IY }),
        Operation::Extended => extended::execute(step, ports),
        Operation::Intel => intel::execute(step, opcode),
        Operation::GameBoy => game_boy::execute(step, opcode),
        _ => {
            step.check_for_trap(opcode)?;
            Err(step.illegal())
        }
    }
}

#[inline(always)]
pub fn compute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, operation: u8, value: u8) {
    step.set_a_and_flags(alu::compute(operation, step.a(), value, step.flags()));
}

#[inline(always)]
pub fn load_a<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, address: u32) {
    let value = step.read(address);
    step.registers().set_a(value);
    step.set_latch(address + 1);
}

#[inline(always)]
fn store_a<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, address: u32) {
    step.write(address, step.a());
    step.set_latch(u32::from(step.a()) << 8 | (address + 1) & 0xff);
}

/// `ld hl,(address)`, for any pair.
#[inline(always)]
pub fn load_pair_from_memory<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, pair: usize) {
    let address = step.fetch_word();
    let value = step.read_word(address);
    step.load_pair(pair, value);
    step.set_latch(address + 1);
}

/// `ld (address),hl`, for any pair.
#[inline(always)]
pub fn store_pair<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, pair: usize) {
    let address = step.fetch_word();
    step.write_word(address, step.pair(pair));
    step.set_latch(address + 1);
}

#[inline(always)]
pub fn exchange_with_stack<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, pair: usize) {
    let top = step.pair(step.stack());
    let value = step.read_word(top);
    step.write_word(top, step.pair(pair));
    step.set_pair(pair, value);
    step.set_latch(value);
}

#[inline(always)]
pub fn add_pair<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, to: usize, from: usize) {
    step.set_latch(step.pair(to) + 1);
    let (sum, flags) = alu::add_pairs(step.pair(to), step.pair(from), 0, step.mask());
    step.set_pair(to, sum);
    step.set_flags(step.flags() & KEPT | flags & !KEPT);
}
