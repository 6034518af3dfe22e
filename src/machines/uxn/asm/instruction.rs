//! The bytes of the tokens that make up a program: plain tokens, and references to labels.
//!
//! A plain token spells out its bytes. It is an opcode, a raw number, a literal or a string. Nine tokens in ten are
//! plain, so they have a loop of their own that keeps its state in registers.

use super::context::{Context, Input};
use super::lexer::Runes;
use super::memory::Emitter;
use crate::machines::uxn::isa::spelling::{Raw, raw};
use crate::machines::uxn::isa::{JCI, JMI, JSI, LIT, LIT2, opcode_with_modes};
use crate::object::{ByteOrder, Content, Field};
use crate::source::Result;

const CODE: Content = Content::Code(None);

/// Hands `write` the bytes of a plain token, and gives its result. For any other token, it gives nothing.
///
/// With a callback, each arm copies a length that the compiler knows. `BRK` does not count as plain, since memory has
/// to tell it from other zeros.
#[inline]
fn write_plain<T>(token: &[u8], runes_off: Runes, write: impl FnOnce(&[u8], Content) -> T) -> Option<T> {
    Some(match *token {
        [b'A'..=b'Z', ..] => write(&[opcode_with_modes(token)?], CODE),
        [b'#', ref digits @ ..] if !runes_off.has(b'#') => match raw(digits)? {
            Raw::Byte(byte) => write(&[LIT, byte], CODE),
            Raw::Short(high, low) => write(&[LIT2, high, low], CODE),
        },
        [b'"', ref text @ ..] if !runes_off.has(b'"') => write(text, Content::Data),
        _ => match raw(token)? {
            Raw::Byte(byte) => write(&[byte], Content::Data),
            Raw::Short(high, low) => write(&[high, low], Content::Data),
        },
    })
}

/// Emits the current token with all checks, if it is plain.
#[inline]
pub fn emit_plain_token(
    token: &[u8],
    emitter: &mut Emitter,
    runes_off: Runes,
    context: &mut Context,
) -> Option<Result<()>> {
    write_plain(token, runes_off, |bytes, content| emitter.emit(bytes, content, context))
}

/// Adds plain tokens to the end of the program, for as long as they need no checks. Gives the first token that it
/// leaves, which is then the current one, or nothing at the end of the innermost file or macro.
#[inline]
pub fn emit_plain_tokens<'s>(input: &mut Input<'s>, emitter: &mut Emitter, runes_off: Runes) -> Option<&'s [u8]> {
    let mut room = emitter.room();
    let size = room.len();
    let mut scan = input.scan();
    let token_left = loop {
        let Some(token) = scan.next_token() else { break None };
        let appended = write_plain(token, runes_off, |bytes, _| append(bytes, &mut room));
        if appended != Some(true) {
            scan.stop();
            break Some(token);
        }
    };
    let count = size - room.len();
    emitter.advance(count as u32);
    token_left
}

/// Copies bytes to the start of `room` and shortens it by as many, if they fit.
#[inline]
fn append(bytes: &[u8], room: &mut &mut [u8]) -> bool {
    let Some(place) = room.split_off_mut(..bytes.len()) else { return false };
    place.copy_from_slice(bytes);
    true
}

const LOW_BYTE: Field = Field::plain(1, ByteOrder::HighFirst);
const SHORT: Field = Field::plain(2, ByteOrder::HighFirst);
/// A distance of one byte is followed by the opcode that uses it, so both kinds of distance count from two bytes on.
const NEAR: Field = Field { is_relative: true, addend: -2, range: -128..=127, ..LOW_BYTE };
const FAR: Field = Field { is_relative: true, addend: -2, ..SHORT };

/// How a reference holds its label. A raw form is the operand alone, with no `LIT` before it.
#[derive(Clone, Copy)]
pub enum Form {
    ZeroPage,
    RawZeroPage,
    Relative,
    RawRelative,
    Absolute,
    RawAbsolute,
    JumpIf,
    Jump,
    Call,
}

impl Form {
    pub fn of_rune(rune: u8) -> Option<Self> {
        Some(match rune {
            b'.' => Self::ZeroPage,
            b'-' => Self::RawZeroPage,
            b',' => Self::Relative,
            b'_' => Self::RawRelative,
            b';' => Self::Absolute,
            b'=' | b':' => Self::RawAbsolute,
            b'?' => Self::JumpIf,
            b'!' => Self::Jump,
            _ => return None,
        })
    }

    /// The bytes that are written until the label has its value, and the operand that ends them.
    pub fn encoding(self) -> (&'static [u8], &'static Field) {
        match self {
            Self::ZeroPage => (&[LIT, 0xff], &LOW_BYTE),
            Self::RawZeroPage => (&[0xff], &LOW_BYTE),
            Self::Relative => (&[LIT, 0xff], &NEAR),
            Self::RawRelative => (&[0xff], &NEAR),
            Self::Absolute => (&[LIT2, 0xff, 0xff], &SHORT),
            Self::RawAbsolute => (&[0xff, 0xff], &SHORT),
            Self::JumpIf => (&[JCI, 0xff, 0xff], &FAR),
            Self::Jump => (&[JMI, 0xff, 0xff], &FAR),
            Self::Call => (&[JSI, 0xff, 0xff], &FAR),
        }
    }

    pub fn operand(self) -> &'static Field {
        self.encoding().1
    }

    pub fn content(self) -> Content {
        let (bytes, operand) = self.encoding();
        if bytes.len() > operand.size { CODE } else { Content::Data }
    }
}
