//! What the ZX Spectrum Next adds after `ED`.

use super::alu::{self, HALF_CARRY};
use super::block::{direction_of, repeat_if};
use super::registers::{BC, DE, HL, code};
use super::step::{Flow, Step};
use super::{Ports, flow};

/// `nextreg` acts as a write to each of these.
const REGISTER_NUMBER_PORT: u16 = 0x243b;
const REGISTER_VALUE_PORT: u16 = 0x253b;

/// Nothing if the instruction is the Z80's.
pub fn execute<const WATCHED: bool, const WIDE: bool>(
    step: &mut Step<WATCHED, WIDE>,
    opcode: u8,
    ports: &mut dyn Ports,
) -> Option<Flow> {
    let a = step.a();
    let de = step.registers().word(DE);
    let [d, e] = de.to_be_bytes();
    match opcode {
        // swapnib
        0x23 => step.registers().set_a(a.rotate_left(4)),
        // mirror
        0x24 => step.registers().set_a(a.reverse_bits()),
        // test
        0x27 => {
            let common_bits = a & step.fetch();
            step.set_flags(alu::logic_flags(common_bits) | HALF_CARRY);
        }
        0x28..=0x2c => {
            let count = step.registers().byte(code::B);
            step.set_pair(DE, barrel_shift(opcode, de, count).into());
        }
        // mul
        0x30 => step.set_pair(DE, u32::from(d) * u32::from(e)),
        // `add rr,a`, for HL, DE and BC
        0x31..=0x33 => _ = step.add_to_pair(usize::from(0x33 - opcode), a.into()),
        // `add rr,N`
        0x34..=0x36 => {
            let amount = step.fetch_word().cast_signed();
            step.add_to_pair(usize::from(0x36 - opcode), amount);
        }
        // `push N`, whose high byte comes first
        0x8a => {
            let value = (step.fetch_word() as u16).swap_bytes();
            step.push(value.into());
        }
        // outinb
        0x90 => {
            ports.output(step.registers().word(BC), step.read(step.pair(HL)));
            step.add_to_pair(HL, 1);
        }
        // nextreg
        0x91 | 0x92 => {
            ports.output(REGISTER_NUMBER_PORT, step.fetch());
            ports.output(REGISTER_VALUE_PORT, if opcode == 0x91 { step.fetch() } else { a });
        }
        // pixeldn
        0x93 => step.set_pair(HL, pixel_below(step.pair(HL))),
        // pixelad
        0x94 => step.set_pair(HL, pixel_address(e.into(), d.into())),
        // setae
        0x95 => step.registers().set_a(0x80 >> (e & 7)),
        // `jp (c)`
        0x98 => {
            let port = step.registers().word(BC);
            return Some(step.input(ports, port, |step, byte| {
                let page = step.registers().pc & 0xc000;
                flow::go_to(step, page | u32::from(byte) << 6);
            }));
        }
        // ldix, lddx, ldirx and lddrx
        0xa4 | 0xac | 0xb4 | 0xbc => {
            let has_more = copy_unless_a(step, step.pair(HL));
            step.add_to_pair(HL, direction_of(opcode));
            repeat_if(step, has_more && opcode & 0x10 != 0);
        }
        // ldpirx
        0xb7 => {
            let has_more = copy_unless_a(step, step.pair(HL) & !7 | u32::from(e & 7));
            repeat_if(step, has_more);
        }
        // ldws
        0xa5 => {
            let byte = step.read(step.pair(HL));
            step.write(de.into(), byte);
            let (next_row, flags) = alu::increment(d, step.flags());
            let registers = step.registers();
            registers.set_byte(code::L, registers.byte(code::L).wrapping_add(1));
            registers.set_byte(code::D, next_row);
            registers.flags = flags;
        }
        _ => return None,
    }
    Some(Ok(()))
}

/// `bsla`, `bsra`, `bsrl`, `bsrf` or `brlc`.
fn barrel_shift(opcode: u8, value: u16, count: u8) -> u16 {
    let count = u32::from(count & 31);
    match opcode {
        0x28 => value.unbounded_shl(count),
        0x29 => value.cast_signed().unbounded_shr(count).cast_unsigned(),
        0x2a => value.unbounded_shr(count),
        0x2b => !(!value).unbounded_shr(count),
        _ => value.rotate_left(count),
    }
}

fn pixel_address(x: u32, y: u32) -> u32 {
    0x4000 | (y & 0xc0) << 5 | (y & 7) << 8 | (y & 0x38) << 2 | x >> 3
}

fn pixel_below(address: u32) -> u32 {
    if address & 0x0700 != 0x0700 {
        address + 0x100
    } else if address & 0xe0 != 0xe0 {
        (address & 0xf8ff) + 0x20
    } else {
        (address & 0xf81f) + 0x800
    }
}

/// A byte that equals A is transparent. Says whether bytes are left.
fn copy_unless_a<const WATCHED: bool, const WIDE: bool>(step: &mut Step<WATCHED, WIDE>, source: u32) -> bool {
    let byte = step.read(source);
    if byte != step.a() {
        step.write(step.pair(DE), byte);
    }
    step.add_to_pair(DE, 1);
    step.add_to_pair(BC, -1) != 0
}
