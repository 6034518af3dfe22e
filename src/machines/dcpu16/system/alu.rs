//! What the instructions with two operands compute.

use crate::machines::dcpu16::isa::{self, Opcode};

/// The new b, and the new EX if the instruction sets it. `opcode` is no test.
#[inline(always)]
pub fn compute(opcode: Opcode, b: u16, a: u16, ex: u16) -> (u16, Option<u16>) {
    // Counts are not masked, and from this one on they all give the same.
    let shift = a.min(32);
    match opcode {
        isa::ADD => with_overflow(unsigned(b) + unsigned(a)),
        isa::SUB => with_overflow(unsigned(b) - unsigned(a)),
        isa::MUL => with_overflow(unsigned(b) * unsigned(a)),
        isa::MLI => with_overflow(signed(b) * signed(a)),
        isa::DIV => divide(unsigned(b), unsigned(a)),
        isa::DVI => divide(signed(b), signed(a)),
        isa::MOD => (b.checked_rem(a).unwrap_or(0), None),
        isa::MDI => (b.cast_signed().checked_rem(a.cast_signed()).unwrap_or(0).cast_unsigned(), None),
        isa::AND => (b & a, None),
        isa::BOR => (b | a, None),
        isa::XOR => (b ^ a, None),
        isa::SHR => with_fraction((unsigned(b) << 16) >> shift),
        isa::ASR => with_fraction((signed(b) << 16) >> shift),
        isa::SHL => with_overflow(unsigned(b) << shift),
        isa::ADX => {
            let sum = unsigned(b) + unsigned(a) + unsigned(ex);
            (sum as u16, Some((sum > 0xffff).into()))
        }
        isa::SBX => {
            // Emulators differ here. With EX read as signed, `sub` and then `sbx` chain over any number of words.
            let difference = unsigned(b) - unsigned(a) + signed(ex);
            (difference as u16, Some(if difference < 0 { 0xffff } else { 0 }))
        }
        _ => (a, None),
    }
}

/// `opcode` is one of the eight tests.
#[inline(always)]
pub fn passes(opcode: Opcode, b: u16, a: u16) -> bool {
    match opcode {
        isa::IFB => b & a != 0,
        isa::IFC => b & a == 0,
        isa::IFE => b == a,
        isa::IFN => b != a,
        isa::IFG => b > a,
        isa::IFA => signed(b) > signed(a),
        isa::IFL => b < a,
        _ => signed(b) < signed(a),
    }
}

fn unsigned(word: u16) -> i64 {
    word.into()
}

fn signed(word: u16) -> i64 {
    word.cast_signed().into()
}

/// EX takes the word above the result.
fn with_overflow(wide: i64) -> (u16, Option<u16>) {
    (wide as u16, Some((wide >> 16) as u16))
}

/// EX takes the word below the result.
fn with_fraction(wide: i64) -> (u16, Option<u16>) {
    ((wide >> 16) as u16, Some(wide as u16))
}

fn divide(b: i64, a: i64) -> (u16, Option<u16>) {
    if a == 0 { (0, Some(0)) } else { ((b / a) as u16, Some(((b << 16) / a) as u16)) }
}
