//! The instructions after `ED`: the Z80's, and the few that the R800 adds.

use super::alu::{self, CARRY, HALF_CARRY, PARITY, SUBTRACTED, ZERO, flag_if};
use super::registers::{BC, DE, HL, code};
use super::step::{Flow, Step};
use super::{Ports, base, block, ez80, flow, next};
use crate::machines::z80::isa::Model;

pub fn execute<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, ports: &mut dyn Ports) -> Flow {
    step.check_for_trap(0xed)?;
    let opcode = step.fetch_opcode();
    let own = match step.model() {
        Model::Z80n => next::execute(step, opcode, ports),
        Model::Z180 | Model::Ez80 | Model::Ez80Z80 => ez80::execute(step, opcode, ports),
        Model::R800 => multiply_on_r800(step, opcode).map(Ok),
        _ => None,
    };
    own.unwrap_or_else(|| on_z80(step, opcode, ports))
}

fn on_z80<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Flow {
    let row = opcode >> 3 & 7;
    match (opcode >> 6, row, opcode & 7) {
        (1, _, 0) => {
            step.takes(12);
            let port = port_bc(step);
            step.input(ports, port, |step, byte| store_input(step, row, byte))?;
        }
        (1, _, 1) => {
            step.takes(12);
            ports.output(port_bc(step), if row == code::MEMORY { 0 } else { step.registers().byte(row) });
        }
        (1, _, 2) => {
            step.takes(15);
            let operation = if row & 1 == 0 { alu::subtract_pairs } else { alu::add_pairs };
            let hl = step.pair(HL);
            let (result, flags) = operation(hl, step.pair(step.pair_in(opcode)), step.flags() & CARRY, step.mask());
            step.set_pair(HL, result);
            step.set_flags(flags);
            step.set_latch(hl + 1);
        }
        (1, _, 3) => {
            step.takes(20);
            let pair = step.pair_in(opcode);
            if row & 1 == 0 { base::store_pair(step, pair) } else { base::load_pair_from_memory(step, pair) }
        }
        (1, _, 4) => {
            step.takes(8);
            step.set_a_and_flags(alu::subtract(0, step.a(), 0));
        }
        (1, _, 5) => {
            step.takes(14);
            flow::ret(step)?;
        }
        (1, _, 6) => {
            step.takes(8);
            step.registers().interrupt_mode = (row & 3).saturating_sub(1);
        }
        (1, 0..4, 7) => {
            step.takes(9);
            move_special(step, row);
        }
        (1, 4 | 5, 7) => {
            step.takes(18);
            rotate_digit(step, row == 5);
        }
        (2, 4.., 0..4) => block::execute(step, opcode, ports)?,
        _ => step.takes(8),
    }
    Ok(())
}

fn port_bc<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>) -> u16 {
    step.set_latch(step.pair(BC) + 1);
    step.registers().word(BC)
}

/// The code of `(hl)` sets only the flags.
pub fn store_input<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, register: u8, byte: u8) {
    if register != code::MEMORY {
        step.registers().set_byte(register, byte);
    }
    step.set_flags(alu::logic_flags(byte) | step.flags() & CARRY);
}

/// `ld i,a`, `ld r,a`, `ld a,i` or `ld a,r`.
fn move_special<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, which: u8) {
    let registers = step.registers();
    match which {
        0 => registers.interrupt_page = registers.interrupt_page & 0xff00 | u16::from(registers.a()),
        1 => registers.set_refresh(registers.a()),
        _ => {
            let value = if which == 2 { registers.interrupt_page as u8 } else { registers.refresh() };
            let flags =
                alu::sign_and_zero(value) | flag_if(PARITY, registers.takes_interrupts) | registers.flags & CARRY;
            step.set_a_and_flags((value, flags));
        }
    }
}

/// `rld` or `rrd`.
fn rotate_digit<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, is_left: bool) {
    let address = step.pair(HL);
    let old = step.read(address);
    let digit = step.a() & 0x0f;
    let (new, out) = if is_left { (old << 4 | digit, old >> 4) } else { (digit << 4 | old >> 4, old & 0x0f) };
    step.write(address, new);
    let a = step.a() & 0xf0 | out;
    step.set_a_and_flags((a, alu::logic_flags(a) | step.flags() & CARRY));
    step.set_latch(address + 1);
}

/// `mulub` and `muluw`. Nothing if the opcode is neither.
fn multiply_on_r800<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, opcode: u8) -> Option<()> {
    let (product, half_bits) = match opcode {
        _ if opcode & 0xc7 == 0xc1 => (u32::from(step.a()) * u32::from(step.operand(opcode >> 3 & 7)), 8),
        _ if opcode & 0xcf == 0xc3 => (step.pair(HL) * step.pair(step.pair_in(opcode)), 16),
        _ => return None,
    };
    step.set_pair(HL, product);
    if half_bits == 16 {
        step.set_pair(DE, product >> 16);
    }
    let kept = step.flags() & (HALF_CARRY | SUBTRACTED);
    step.set_flags(kept | flag_if(ZERO, product == 0) | flag_if(CARRY, product >> half_bits != 0));
    Some(())
}
