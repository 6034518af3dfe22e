//! Numbers: `17` in the current radix, `17.` in decimal, and either of them moved to a bit, as in `3B7`.

use bstr::ByteSlice;

use crate::machines::nova::checks;
use crate::source::{Diagnostic, Diagnostics, Edit, Result, quoted};
use crate::syntax::{Token, digit_value, digits_value};

pub const OCTAL: u32 = 8;
pub const DECIMAL: u32 = 10;
/// Bits count from the highest.
const LOWEST_BIT: i64 = 15;

pub fn value(number: &Token, radix: u32, diagnostics: &mut Diagnostics) -> Result<u16> {
    let invalid = |help: &str| {
        Diagnostic::error(number.span, format!("{} is not a valid number", quoted(number.text))).help(help)
    };
    let (whole, bit) = match number.text.find_byteset("Bb") {
        Some(at) => (&number.text[..at], digits_value(&number.text[at + 1..], DECIMAL).ok()),
        None => (number.text, Some(LOWEST_BIT)),
    };
    let (digits, radix) = whole.strip_suffix(b".").map_or((whole, radix), |digits| (digits, DECIMAL));
    if !digits.iter().all(u8::is_ascii_digit) {
        return Err(invalid("write `17` in the current radix, `17.` in decimal, or `3B7` for a 3 that ends at bit 7"));
    }
    let Some(bit @ 0..=LOWEST_BIT) = bit else {
        return Err(invalid("after `B` comes the number of a bit, in decimal, from 0 to 15"));
    };
    let mut value = 0;
    let mut is_cut = false;
    for digit in digits.iter().copied().map(digit_value) {
        if digit >= radix {
            let message = format!("{} has a digit that is too large for the radix {radix}", quoted(number.text));
            let in_decimal = [digits, b".", &number.text[whole.len()..]].concat();
            return Err(Diagnostic::error(number.span, message)
                .help("a period after the digits makes them decimal")
                .fix(Edit::replace(number.span, in_decimal)));
        }
        let sum = u32::from(value) * radix + digit;
        is_cut |= sum > u16::MAX.into();
        value = sum as u16;
    }
    if is_cut {
        let message = format!("{} does not fit in 16 bits, and is cut to 0{value:o}", quoted(number.text));
        diagnostics
            .push(Diagnostic::named(&checks::ODD_VALUE, number.span, message).help("a larger value needs two words"));
    }
    Ok(value << (LOWEST_BIT - bit))
}
