//! What the Z180 adds after `ED`, and what the eZ80 adds to that. Both refuse the opcodes that Zilog has not documented.

use super::alu::{self, CARRY, HALF_CARRY, PARITY, SIGN, SUBTRACTED, ZERO, flag_if};
use super::block::{count_down, direction_of, repeat_if};
use super::extended::store_input;
use super::indexed::displaced;
use super::registers::{BC, DE, HL, IX, IY, code};
use super::step::{Flow, Step, Suffix};
use super::{Exit, Ports};

/// `.sis`, `.lis`, `.sil` and `.lil` are 40, 49, 52 and 5B.
#[inline(always)]
pub fn suffix(opcode: u8) -> Suffix {
    Suffix { has_long_data: opcode & 1 != 0, has_long_operand: opcode & 2 != 0 }
}

/// Nothing if the instruction is the Z80's.
pub fn execute<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Option<Flow> {
    let is_documented_on_z80 = match opcode {
        0x44..=0x47 | 0x4d | 0x4f | 0x56 | 0x57 | 0x5e | 0x5f | 0x67 | 0x6f => true,
        0x40..=0x7f | 0xa0..=0xbf => opcode & 7 < 4,
        _ => false,
    };
    (!is_documented_on_z80).then(|| on_z180(step, opcode, ports))
}

fn on_z180<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Flow {
    let row = opcode >> 3 & 7;
    match opcode {
        // in0
        _ if opcode & 0xc7 == 0x00 => {
            let port = step.fetch().into();
            step.input(ports, port, |step, byte| store_input(step, row, byte))?;
        }
        // out0
        _ if opcode & 0xc7 == 0x01 && row != code::MEMORY => ports.output(step.fetch().into(), step.operand(row)),
        // tst
        _ if opcode & 0xc7 == 0x04 => {
            let value = step.operand(row);
            test(step, step.a() & value);
        }
        0x64 => {
            let value = step.fetch();
            test(step, step.a() & value);
        }
        // tstio
        0x74 => {
            let value = step.fetch();
            let port = step.registers().byte(code::C).into();
            step.input(ports, port, |step, byte| test(step, byte & value))?;
        }
        // mlt
        0x4c | 0x5c | 0x6c | 0x7c => {
            let pair = step.pair_in(opcode);
            let [high, low] = step.registers().word(pair).to_be_bytes();
            step.set_pair(pair, u32::from(high) * u32::from(low));
        }
        // slp
        0x76 => return Err(Exit::Halted),
        // otim, otdm, otimr and otdmr
        0x83 | 0x8b | 0x93 | 0x9b => transfer(step, ports, opcode, Port::C, Way::Out)?,
        _ if WIDE => on_ez80(step, opcode, ports)?,
        _ => return Err(step.illegal()),
    }
    Ok(())
}

fn on_ez80<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Flow {
    match opcode {
        0x02 | 0x12 | 0x22 => load_address(step, step.pair_in(opcode), IX),
        0x03 | 0x13 | 0x23 => load_address(step, step.pair_in(opcode), IY),
        0x32 => load_address(step, IX, IX),
        0x33 => load_address(step, IY, IY),
        0x54 => load_address(step, IX, IY),
        0x55 => load_address(step, IY, IX),
        // pea
        0x65 | 0x66 => {
            let address = displaced(step, if opcode == 0x65 { IX } else { IY });
            step.push(address);
        }
        // `ld rr,(hl)` and `ld (hl),rr`
        0x07 | 0x17 | 0x27 | 0x31 | 0x37 => {
            let value = step.read_word(step.pair(HL));
            step.set_pair(moved_pair(opcode), value);
        }
        0x0f | 0x1f | 0x2f | 0x3e | 0x3f => step.write_word(step.pair(HL), step.pair(moved_pair(opcode))),
        // `ld mb,a` and `ld a,mb`
        0x6d if step.is_adl() => step.registers().memory_base = step.a(),
        0x6e => {
            let base = step.registers().memory_base;
            step.registers().set_a(base);
        }
        // `ld i,hl` and `ld hl,i`
        0xc7 => step.registers().interrupt_page = step.pair(HL) as u16,
        0xd7 => {
            let page = step.registers().interrupt_page;
            step.set_pair(HL, step.cell(page.into(), false));
            let of_page = (page >> 8) as u8 & SIGN | flag_if(ZERO, page == 0);
            let takes_interrupts = step.registers().takes_interrupts;
            step.set_flags(of_page | flag_if(PARITY, takes_interrupts) | step.flags() & CARRY);
        }
        // `ld mb,a` does nothing outside ADL mode. `stmix` and `rsmix` matter only to interrupts of mixed modes.
        0x6d | 0x7d | 0x7e => {}
        0x82 | 0x8a | 0x92 | 0x9a => transfer(step, ports, opcode, Port::C, Way::In)?,
        0x84 | 0x8c => transfer(step, ports, opcode, Port::Bc, Way::In)?,
        0xa4 | 0xac => transfer(step, ports, opcode, Port::Bc, Way::Out)?,
        0x94 | 0x9c => transfer(step, ports, opcode, Port::De, Way::In)?,
        0xb4 | 0xbc => transfer(step, ports, opcode, Port::De, Way::Out)?,
        0xc2 | 0xca => transfer(step, ports, opcode, Port::FixedDe, Way::In)?,
        0xc3 | 0xcb => transfer(step, ports, opcode, Port::FixedDe, Way::Out)?,
        _ => return Err(step.illegal()),
    }
    Ok(())
}

fn moved_pair(opcode: u8) -> usize {
    match opcode {
        0x37 | 0x3f => IX,
        0x31 | 0x3e => IY,
        _ => usize::from(opcode >> 4),
    }
}

/// `lea`.
fn load_address<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, pair: usize, index: usize) {
    let address = displaced(step, index);
    step.set_pair(pair, address);
}

fn test<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, common_bits: u8) {
    step.set_flags(alu::logic_flags(common_bits) | HALF_CARRY);
}

/// Where a block instruction finds its port. With C or BC it counts in B, and with DE in BC.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Port {
    C,
    Bc,
    De,
    /// All others step with HL.
    FixedDe,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    In,
    Out,
}

fn transfer<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    ports: &mut dyn Ports,
    opcode: u8,
    kind: Port,
    way: Way,
) -> Flow {
    let port = match kind {
        Port::C => step.registers().byte(code::C).into(),
        Port::Bc => step.registers().word(BC),
        Port::De | Port::FixedDe => step.registers().word(DE),
    };
    let advance = |step: &mut Step<WATCHED, WIDE>, byte: u8| {
        let direction = direction_of(opcode);
        step.add_to_pair(HL, direction);
        let has_more = if matches!(kind, Port::C | Port::Bc) {
            step.registers().set_byte(code::C, (port as u8).wrapping_add_signed(direction as i8));
            count_down(step) != 0
        } else {
            step.add_to_pair(DE, if kind == Port::De { direction } else { 0 });
            step.add_to_pair(BC, -1) != 0
        };
        let kept = step.flags() & !(ZERO | SUBTRACTED);
        step.set_flags(kept | flag_if(ZERO, !has_more) | flag_if(SUBTRACTED, byte & 0x80 != 0));
        repeat_if(step, has_more && (opcode & 0x10 != 0 || kind == Port::FixedDe));
    };
    if way == Way::In {
        return step.input(ports, port, |step, byte| {
            step.write(step.pair(HL), byte);
            advance(step, byte);
        });
    }
    let byte = step.read(step.pair(HL));
    ports.output(port, byte);
    advance(step, byte);
    Ok(())
}
