//! Storing a value, and judging whether it fits.

use super::context::Context;
use super::expression::{self, Bits, Value};
use crate::machines::z80::checks;
use crate::object::{Address, ByteOrder, Field};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, Token, span_of, spell};

/// A value fits if it does so signed or unsigned, or as the complement of one that does.
const fn lenient(size: usize, order: ByteOrder) -> Field {
    let end = 1 << (8 * size);
    Field { range: -end..=end - 1, on_miss: Some(&checks::VALUE_RANGE), ..Field::plain(size, order) }
}

pub static BYTE: Field = lenient(1, ByteOrder::LowFirst);
pub static WORD: Field = lenient(2, ByteOrder::LowFirst);
pub static WORD_HIGH_FIRST: Field = lenient(2, ByteOrder::HighFirst);
static THREE_BYTES: Field = lenient(3, ByteOrder::LowFirst);
static FOUR_BYTES: Field = lenient(4, ByteOrder::LowFirst);
pub static DISPLACEMENT: Field = Field { range: -128..=127, ..Field::plain(1, ByteOrder::LowFirst) };

/// That of data with so many bytes.
pub fn of_size(size: usize) -> &'static Field {
    [&BYTE, &WORD, &THREE_BYTES, &FOUR_BYTES][size - 1]
}

/// The bytes of a field, which are the first of the four. `is_meant_to_wrap` is asked if the value does not fit.
#[inline]
pub fn encode(
    field: &'static Field,
    value: Value,
    tokens: &[Token],
    is_meant_to_wrap: impl FnOnce() -> bool,
    cx: &mut Context,
) -> [u8; 4] {
    /// An address wraps round at 64 KiB, but a larger sum is more likely a slip.
    const WRAPPING_ADDRESSES: std::ops::Range<i32> = 0..0x2_0000;
    let mut bytes = [0; 4];
    let own_address = Address(i64::from(cx.memory.address()) + cx.memory.pending() as i64);
    let Err(miss) = field.store(value.number.into(), own_address, &mut bytes) else { return bytes };
    if value.is_guess {
        return bytes;
    }
    let subject = quoted(spell(tokens));
    let is_wrapping_address = field.size == 2 && value.is_address && WRAPPING_ADDRESSES.contains(&value.number);
    cx.report(if field.on_miss.is_some() && (is_wrapping_address || is_meant_to_wrap()) {
        let message = format!("{subject} is {}, and is cut to {} bits", value.number, field.bits);
        let mask = "f".repeat(2 * field.size);
        Diagnostic::named(&checks::WRAPPED_VALUE, span_of(tokens), message)
            .help(format!("`& ${mask}` says that this is meant"))
    } else {
        miss.diagnose(&subject, span_of(tokens))
    });
    bytes
}

/// Reads an expression, and gives it as a field's bytes.
#[inline]
pub fn read<'s>(field: &'static Field, cursor: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<[u8; 4]> {
    let start = *cursor;
    let value = expression::read(cursor, if field.size == 1 { Bits::Byte } else { Bits::Word }, cx)?;
    Ok(encode(field, value, cursor.since(start), || false, cx))
}

pub fn read_byte<'s>(cursor: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<u8> {
    Ok(read(&BYTE, cursor, cx)?[0])
}
