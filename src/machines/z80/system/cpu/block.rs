//! The Z80's block instructions. One that repeats does a single byte, and is then run again.

use super::Ports;
use super::alu::{self, CARRY, COPIED, HALF_CARRY, PARITY, SIGN, SUBTRACTED, ZERO, flag_if};
use super::registers::{BC, DE, HL, code};
use super::step::{Flow, Step};

pub fn execute<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Flow {
    let direction = direction_of(opcode);
    let repeats = opcode & 0x10 != 0;
    step.takes(16);
    match opcode & 3 {
        0 => {
            let has_more = copy(step, direction);
            repeat_if(step, repeats && has_more);
        }
        1 => {
            let has_more = compare(step, direction);
            repeat_if(step, repeats && has_more);
        }
        2 => {
            let port = step.registers().word(BC);
            return step.input(ports, port, |step, byte| {
                step.write(step.pair(HL), byte);
                step.add_to_pair(HL, direction);
                let count = count_down(step);
                set_port_flags(step, byte, (port as u8).wrapping_add_signed(direction as i8));
                repeat_if(step, repeats && count != 0);
            });
        }
        _ => {
            let byte = step.read(step.pair(HL));
            let count = count_down(step);
            ports.output(step.registers().word(BC), byte);
            let low = step.add_to_pair(HL, direction) as u8;
            set_port_flags(step, byte, low);
            repeat_if(step, repeats && count != 0);
        }
    }
    Ok(())
}

/// 1 or -1.
pub fn direction_of(opcode: u8) -> i32 {
    if opcode & 8 == 0 { 1 } else { -1 }
}

pub fn repeat_if<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, goes_on: bool) {
    if goes_on {
        step.registers().pc = step.start;
        step.processor.tracker.repeat::<WATCHED>(step.start);
        step.set_latch(step.start + 1);
        step.takes(21);
    }
}

/// Takes 1 from B, and gives it.
pub fn count_down<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>) -> u8 {
    let count = step.registers().byte(code::B).wrapping_sub(1);
    step.registers().set_byte(code::B, count);
    count
}

/// Says whether bytes are left.
fn copy<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, direction: i32) -> bool {
    let byte = step.read(step.pair(HL));
    step.write(step.pair(DE), byte);
    step.add_to_pair(HL, direction);
    step.add_to_pair(DE, direction);
    let has_more = step.add_to_pair(BC, -1) != 0;
    let kept = step.flags() & (SIGN | ZERO | CARRY);
    step.set_flags(kept | flag_if(PARITY, has_more) | copied_flags(byte.wrapping_add(step.a())));
    has_more
}

/// Says whether the search goes on.
fn compare<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, direction: i32) -> bool {
    let byte = step.read(step.pair(HL));
    let (difference, flags) = alu::subtract(step.a(), byte, 0);
    step.add_to_pair(HL, direction);
    let has_more = step.add_to_pair(BC, -1) != 0;
    let copied = copied_flags(difference.wrapping_sub(u8::from(flags & HALF_CARRY != 0)));
    step.set_flags(flags & !(COPIED | PARITY | CARRY) | step.flags() & CARRY | flag_if(PARITY, has_more) | copied);
    step.registers().latch = step.registers().latch.wrapping_add_signed(direction as i16);
    has_more && difference != 0
}

/// Here the two undocumented flags copy bits 3 and 1.
fn copied_flags(value: u8) -> u8 {
    value & 0x08 | value << 4 & 0x20
}

/// Beyond zero, these flags come from an inner sum of the byte and `other`.
fn set_port_flags<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, byte: u8, other: u8) {
    let count = step.registers().byte(code::B);
    let (sum, carries) = byte.overflowing_add(other);
    let parity = alu::logic_flags(sum & 7 ^ count) & PARITY;
    let of_byte = flag_if(SUBTRACTED, byte & 0x80 != 0) | flag_if(HALF_CARRY | CARRY, carries);
    step.set_flags(alu::sign_and_zero(count) | parity | of_byte);
}
