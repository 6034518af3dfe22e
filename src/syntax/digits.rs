//! The value of digits, in any radix up to 16.

use super::Flaw;

/// 255 for a byte that is no digit. It uses a table, since a processor cannot predict whether a digit or a letter
/// comes.
#[inline(always)]
pub fn digit_value(byte: u8) -> u32 {
    static VALUES: [u8; 256] = {
        let mut values = [u8::MAX; 256];
        let mut value = 0;
        while value < 16 {
            values[b"0123456789abcdef"[value] as usize] = value as u8;
            values[b"0123456789ABCDEF"[value] as usize] = value as u8;
            value += 1;
        }
        values
    };
    VALUES[usize::from(byte)].into()
}

/// `radix` is at most 16.
#[inline(always)]
pub fn digits_value(digits: &[u8], radix: u32) -> Result<i64, Flaw> {
    let mut value = 0i64;
    let mut overflows = false;
    for digit in digits.iter().map(|&byte| digit_value(byte)) {
        if digit >= radix {
            return Err(Flaw::BadNumber);
        }
        let (scaled, scaling_overflows) = value.overflowing_mul(radix.into());
        let (sum, adding_overflows) = scaled.overflowing_add(digit.into());
        value = sum;
        overflows |= scaling_overflows | adding_overflows;
    }
    match digits {
        [] => Err(Flaw::BadNumber),
        _ if overflows => Err(Flaw::NumberTooLarge),
        _ => Ok(value),
    }
}
