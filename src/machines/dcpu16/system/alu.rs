//! What the instructions with two operands compute.

/// The new b, and the new EX if the instruction sets it. `opcode` is no test.
#[inline(always)]
pub fn compute(opcode: u8, b: u16, a: u16, ex: u16) -> (u16, Option<u16>) {
    // Counts are not masked, and from this one on they all give the same.
    let shift = a.min(32);
    match opcode {
        0x02 => with_overflow(unsigned(b) + unsigned(a)),
        0x03 => with_overflow(unsigned(b) - unsigned(a)),
        0x04 => with_overflow(unsigned(b) * unsigned(a)),
        0x05 => with_overflow(signed(b) * signed(a)),
        0x06 => divide(unsigned(b), unsigned(a)),
        0x07 => divide(signed(b), signed(a)),
        0x08 => (b.checked_rem(a).unwrap_or(0), None),
        0x09 => (b.cast_signed().checked_rem(a.cast_signed()).unwrap_or(0).cast_unsigned(), None),
        0x0a => (b & a, None),
        0x0b => (b | a, None),
        0x0c => (b ^ a, None),
        0x0d => with_fraction((unsigned(b) << 16) >> shift),
        0x0e => with_fraction((signed(b) << 16) >> shift),
        0x0f => with_overflow(unsigned(b) << shift),
        0x1a => {
            let sum = unsigned(b) + unsigned(a) + unsigned(ex);
            (sum as u16, Some((sum > 0xffff).into()))
        }
        0x1b => {
            // Emulators differ here. With EX read as signed, `sub` and then `sbx` chain over any number of words.
            let difference = unsigned(b) - unsigned(a) + signed(ex);
            (difference as u16, Some(if difference < 0 { 0xffff } else { 0 }))
        }
        _ => (a, None),
    }
}

/// `opcode` is one of the eight tests.
#[inline(always)]
pub fn passes(opcode: u8, b: u16, a: u16) -> bool {
    match opcode {
        0x10 => b & a != 0,
        0x11 => b & a == 0,
        0x12 => b == a,
        0x13 => b != a,
        0x14 => b > a,
        0x15 => signed(b) > signed(a),
        0x16 => b < a,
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
