//! What each token means, by its first byte: its rune.

use super::assembly::Assembly;
use super::expanded::Piece;
use super::opcode::{self, LIT, LIT2, Raw};
use super::references::Form;
use super::{Dialect, tile};
use crate::object::Content;
use crate::source::Result;

pub const CODE: Content = Content::Code(None);

/// The bytes that give a token its meaning when they start it.
pub const RUNES: &[u8] = br##"([]{}|$@&/%~#"\^.,;:=-_?!"##;

/// A set of runes, which are all in ASCII.
#[derive(Clone, Copy, Default)]
pub struct Runes(u128);

impl Runes {
    pub fn add(&mut self, byte: u8) {
        self.0 |= 1_u128.unbounded_shl(byte.into());
    }

    pub fn has(self, byte: u8) -> bool {
        self.0.unbounded_shr(byte.into()) & 1 == 1
    }
}

/// Hands `put` the bytes of a token that spells them out: an opcode, a number, a literal or a string.
/// `BRK` is left out, since memory has to tell it from other zeros.
#[inline(always)]
fn plain<T>(token: &[u8], runes_off: Runes, put: impl FnOnce(&[u8], Content) -> T) -> Option<T> {
    Some(match *token {
        [b'A'..=b'Z', ..] => put(&[opcode::opcode_with_modes(token)?], CODE),
        [b'#', ref digits @ ..] if !runes_off.has(b'#') => match opcode::raw(digits)? {
            Raw::Byte(byte) => put(&[LIT, byte], CODE),
            Raw::Short(high, low) => put(&[LIT2, high, low], CODE),
        },
        [b'"', ref text @ ..] if !runes_off.has(b'"') => put(text, Content::Data),
        _ => match opcode::raw(token)? {
            Raw::Byte(byte) => put(&[byte], Content::Data),
            Raw::Short(high, low) => put(&[high, low], Content::Data),
        },
    })
}

impl<'s> Assembly<'_, 's> {
    /// The next token that needs more than its bytes added to the end of the program.
    ///
    /// Nine tokens in ten need no more. They take this loop, which keeps all its state in registers.
    pub fn next_token(&mut self) -> Option<&'s [u8]> {
        let mut room = if self.run.recorder.is_none() { self.memory.room() } else { &mut [] };
        let (size, runes_off) = (room.len(), self.runes_off);
        let token = self.input.find(&self.run.macros, |token| {
            let is_written = plain(token, runes_off, |bytes, _| {
                room.split_off_mut(..bytes.len()).map(|place| place.copy_from_slice(bytes))
            });
            is_written.flatten().is_none()
        });
        let count = size - room.len();
        self.memory.take_in(count as u32);
        token
    }

    pub fn parse_token(&mut self, token: &'s [u8]) -> Result<()> {
        let (rune, rest) = (token[0], &token[1..]);
        let runes_off = self.runes_off;
        if let Some(emitted) = plain(token, runes_off, |bytes, content| self.emit(bytes, content)) {
            return emitted;
        }
        self.refuse_false_space(token)?;
        if runes_off.has(rune) {
            return self.named_word(token);
        }
        if let Some(form) = Form::of_rune(rune) {
            return self.reference(form, rest);
        }
        match rune {
            b'(' => self.comment(rest),
            b'#' => Err(self.fault("is not a literal").help("write two or four hex digits, in lower case")),
            b'|' => self.pad_to(rest),
            b'$' => self.pad_by(rest),
            b'@' => self.label(rest),
            b'&' => self.sublabel(rest),
            b'%' => self.define_macro(rest),
            b'~' => self.include(rest),
            b'}' => self.close_lambda(rest),
            b'[' | b']' => self.bracket(token),
            b'\\' => self.special(rest),
            b'^' if self.run.dialect == Dialect::Classic || !self.run.items.is_empty() => self.add_sub_assembly(rest),
            _ => self.named_word(token),
        }
    }

    /// A token that starts with a backslash.
    fn special(&mut self, text: &'s [u8]) -> Result<()> {
        match *text {
            [b'\\', ..] => self.input.skip_line(),
            [b'0'..=b'9' | b'a'..=b'f', ..] => self.push_number(text)?,
            [b':', ref name @ ..] => self.push_label(name)?,
            [b'@', ref name @ ..] => self.pop_label(name)?,
            [b'_', ref commands @ ..] => self.calculate(commands, false)?,
            [b'`', ..] => self.defer_calculation()?,
            [b'.', ref name @ ..] => self.reference(Form::RawZeroPage, name)?,
            [b',', ref name @ ..] => self.reference(Form::RawRelative, name)?,
            [b'-', ref row @ ..] => self.tile_row(row, tile::Depth::OneBit)?,
            [b'=', ref row @ ..] => self.tile_row(row, tile::Depth::TwoBits)?,
            [b'~', ref path @ ..] => self.file_bytes(path).and_then(|bytes| self.emit(bytes, Content::Data))?,
            [b'^', ref path @ ..] => self.file_bytes(path).and_then(|bytes| self.add_item(Piece::File(bytes)))?,
            [b'*', ref name @ ..] => self.add_item_label(name)?,
            [b'+', ref name @ ..] => self.add_export(name)?,
            [letter @ b'A'..=b'F', ref operand @ ..] => self.add_block(letter, operand)?,
            _ => return Err(self.fault("is not one of the forms that start with a backslash")),
        }
        Ok(())
    }

    /// A bare word that [`plain`] does not take.
    pub fn named_word(&mut self, word: &'s [u8]) -> Result<()> {
        match self.macros.get(word) {
            Some(&id) => self.call_macro(id),
            None if word == b"BRK" => self.emit_break(),
            None => self.reference(Form::Call, word),
        }
    }

    fn include(&mut self, path: &[u8]) -> Result<()> {
        let (file, span) = (self.find_file(path)?, self.input.span());
        self.enter(file, Some(span))
    }

    fn file_bytes(&mut self, path: &[u8]) -> Result<&'s [u8]> {
        self.find_file(path).map(|file| self.run.sources.bytes(file))
    }
}
