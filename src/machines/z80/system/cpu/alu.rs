//! The Z80's arithmetic. Each function gives a result and the flags, the undocumented two included.

pub const CARRY: u8 = 0x01;
pub const SUBTRACTED: u8 = 0x02;
/// It is parity after logic, and overflow after arithmetic.
pub const PARITY: u8 = 0x04;
pub const HALF_CARRY: u8 = 0x10;
pub const ZERO: u8 = 0x40;
pub const SIGN: u8 = 0x80;
/// Bits 3 and 5 copy those of a result.
pub const COPIED: u8 = 0x28;
/// What rotations of A and sums of pairs leave alone.
pub const KEPT: u8 = SIGN | ZERO | PARITY;

/// The operations that bits 3 to 5 of an opcode choose.
pub mod operation {
    pub const ADD: u8 = 0;
    pub const ADD_WITH_CARRY: u8 = 1;
    pub const SUBTRACT: u8 = 2;
    pub const SUBTRACT_WITH_CARRY: u8 = 3;
    pub const AND: u8 = 4;
    pub const XOR: u8 = 5;
    pub const OR: u8 = 6;
    pub const COMPARE: u8 = 7;
}

#[inline(always)]
pub const fn flag_if(flag: u8, condition: bool) -> u8 {
    condition as u8 * flag
}

/// The flags of a result of logic: its sign, whether it is zero, and its parity.
#[inline(always)]
pub fn logic_flags(value: u8) -> u8 {
    static FLAGS: [u8; 256] = {
        let mut table = [0; 256];
        let mut value = 0;
        while value < table.len() {
            let is_even = value.count_ones().is_multiple_of(2);
            table[value] = value as u8 & (SIGN | COPIED) | flag_if(ZERO, value == 0) | flag_if(PARITY, is_even);
            value += 1;
        }
        table
    };
    FLAGS[usize::from(value)]
}

#[inline(always)]
pub fn sign_and_zero(value: u8) -> u8 {
    logic_flags(value) & !PARITY
}

/// `carries` has the carry or borrow into each bit of a sum, and that out of it in bit 8.
#[inline(always)]
fn carry_flags(carries: u32) -> u8 {
    let overflow = (carries >> 5 ^ carries >> 6) as u8 & PARITY;
    carries as u8 & HALF_CARRY | overflow | (carries >> 8) as u8 & CARRY
}

#[inline(always)]
pub fn add(left: u8, right: u8, carry: u8) -> (u8, u8) {
    let sum = u32::from(left) + u32::from(right) + u32::from(carry);
    (sum as u8, sign_and_zero(sum as u8) | carry_flags(sum ^ u32::from(left ^ right)))
}

#[inline(always)]
pub fn subtract(left: u8, right: u8, carry: u8) -> (u8, u8) {
    let rest = u32::from(left).wrapping_sub(u32::from(right) + u32::from(carry));
    (rest as u8, sign_and_zero(rest as u8) | SUBTRACTED | carry_flags(rest ^ u32::from(left ^ right)))
}

/// Gives the new A.
#[inline(always)]
pub fn compute(operation: u8, a: u8, value: u8, flags: u8) -> (u8, u8) {
    match operation {
        operation::ADD => add(a, value, 0),
        operation::ADD_WITH_CARRY => add(a, value, flags & CARRY),
        operation::SUBTRACT => subtract(a, value, 0),
        operation::SUBTRACT_WITH_CARRY => subtract(a, value, flags & CARRY),
        operation::AND => (a & value, logic_flags(a & value) | HALF_CARRY),
        operation::XOR => (a ^ value, logic_flags(a ^ value)),
        operation::OR => (a | value, logic_flags(a | value)),
        _ => (a, subtract(a, value, 0).1 & !COPIED | value & COPIED),
    }
}

#[inline(always)]
pub fn increment(value: u8, flags: u8) -> (u8, u8) {
    let (result, new) = add(value, 1, 0);
    (result, new & !CARRY | flags & CARRY)
}

#[inline(always)]
pub fn decrement(value: u8, flags: u8) -> (u8, u8) {
    let (result, new) = subtract(value, 1, 0);
    (result, new & !CARRY | flags & CARRY)
}

/// `rlc`, `rrc`, `rl`, `rr`, `sla`, `sra`, `sll` or `srl`. Gives the result and the carry alone.
#[inline(always)]
pub fn shift(kind: u8, value: u8, flags: u8) -> (u8, u8) {
    let result = match kind {
        0 => value.rotate_left(1),
        1 => value.rotate_right(1),
        2 => value << 1 | flags & CARRY,
        3 => value >> 1 | flags << 7,
        4 => value << 1,
        5 => value >> 1 | value & 0x80,
        6 => value << 1 | 1,
        _ => value >> 1,
    };
    (result, if kind & 1 == 0 { value >> 7 } else { value & 1 })
}

/// The flags after `bit`. Two of them come from `copied`.
#[inline(always)]
pub fn test_bit(bit: u8, value: u8, copied: u8, flags: u8) -> u8 {
    logic_flags(value & 1 << bit) & !COPIED | copied & COPIED | HALF_CARRY | flags & CARRY
}

/// `daa`.
pub fn adjust_decimal(a: u8, flags: u8) -> (u8, u8) {
    let carries = flags & CARRY != 0 || a > 0x99;
    let correction = flag_if(0x06, flags & HALF_CARRY != 0 || a & 0x0f > 9) | flag_if(0x60, carries);
    let result = if flags & SUBTRACTED == 0 { a.wrapping_add(correction) } else { a.wrapping_sub(correction) };
    (result, logic_flags(result) | (a ^ result) & HALF_CARRY | flags & SUBTRACTED | flag_if(CARRY, carries))
}

/// A sum of pairs, whose bits are those of `mask`. `add hl,de` keeps some of the old flags in place of these.
#[inline(always)]
pub fn add_pairs(left: u32, right: u32, carry: u8, mask: u32) -> (u32, u8) {
    let sum = left + right + u32::from(carry);
    (sum & mask, pair_flags(sum, sum ^ left ^ right, mask))
}

#[inline(always)]
pub fn subtract_pairs(left: u32, right: u32, carry: u8, mask: u32) -> (u32, u8) {
    let rest = left.wrapping_sub(right + u32::from(carry));
    (rest & mask, pair_flags(rest, rest ^ left ^ right, mask) | SUBTRACTED)
}

#[inline(always)]
fn pair_flags(result: u32, carries: u32, mask: u32) -> u8 {
    let to_top_byte = mask.count_ones() - 8;
    let top = (result >> to_top_byte) as u8 & (SIGN | COPIED);
    // The half carry is that out of bit 11, also in 24 bits.
    let half = (carries >> 8) as u8 & HALF_CARRY;
    top | flag_if(ZERO, result & mask == 0) | half | carry_flags(carries >> to_top_byte) & !HALF_CARRY
}
