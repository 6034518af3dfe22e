//! What each token means, by its first byte: its rune.

use super::assembly::Assembly;
use super::expanded::Piece;
use super::opcode::{self, LIT, LIT2, Raw};
use super::references::Form;
use super::{Dialect, tile, warnings};
use crate::object::Content;
use crate::source::{Diagnostic, Result};

pub const CODE: Content = Content::Code(None);

impl<'s> Assembly<'_, 's> {
    #[inline(always)]
    pub fn parse_token(&mut self, token: &'s [u8]) -> Result<()> {
        let (rune, rest) = (token[0], &token[1..]);
        // Most tokens are opcodes and numbers, and no rune is a letter or a digit.
        if rune.is_ascii_alphanumeric() || self.is_off[usize::from(rune)] {
            return self.bare_word(token);
        }
        match rune {
            b'#' => self.literal(rest),
            b'"' => self.emit(rest, Content::Data),
            b'(' => self.comment(rest),
            _ => self.rarer_token(token),
        }
    }

    fn rarer_token(&mut self, token: &'s [u8]) -> Result<()> {
        let (rune, rest) = (token[0], &token[1..]);
        if let Some(form) = Form::of_rune(rune) {
            return self.reference(form, rest);
        }
        match rune {
            b'|' => self.padding(rest).map(|address| self.memory.seek(address)),
            b'$' => self.padding(rest).map(|count| self.memory.skip(count)),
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

    #[inline(always)]
    fn bare_word(&mut self, word: &'s [u8]) -> Result<()> {
        match opcode::raw(word) {
            Some(Raw::Byte(byte)) => self.emit(&[byte], Content::Data),
            Some(Raw::Short(high, low)) => self.emit(&[high, low], Content::Data),
            None => match opcode::opcode(word) {
                Some(opcode) => self.emit(&[opcode], CODE),
                None => self.named_word(word),
            },
        }
    }

    /// A bare word that is no opcode and no number.
    pub fn named_word(&mut self, word: &'s [u8]) -> Result<()> {
        match self.macros.get(word) {
            Some(&id) => self.call_macro(id),
            None => self.reference(Form::Call, word),
        }
    }

    #[inline]
    fn literal(&mut self, digits: &[u8]) -> Result<()> {
        match opcode::raw(digits) {
            Some(Raw::Byte(byte)) => self.emit(&[LIT, byte], CODE),
            Some(Raw::Short(high, low)) => self.emit(&[LIT2, high, low], CODE),
            None => Err(self.fault("is not a literal").help("write two or four hex digits, in lower case")),
        }
    }

    /// Skips a comment whose first token is `(` and then `glued`.
    pub fn comment(&mut self, glued: &[u8]) -> Result<()> {
        const HELP: &str = "only a `)` with white space on both sides closes a comment";
        if !glued.is_empty() && self.run.dialect == Dialect::Classic {
            self.warn(&warnings::GLUED_COMMENT, || "opens a comment".to_owned(), HELP);
        }
        let (opening, mut depth) = (self.input.span(), 1_usize);
        while let Some(token) = self.input.next(&self.run.macros) {
            match token {
                b"(" => depth += 1,
                b")" if depth == 1 => return Ok(()),
                b")" => depth -= 1,
                _ => {}
            }
        }
        Err(Diagnostic::fatal(opening, self.about(opening, "opens a comment that is never closed")).help(HELP))
    }

    fn padding(&mut self, text: &'s [u8]) -> Result<u32> {
        match opcode::number(text) {
            Some(number) => number.try_into().map_err(|_| self.fault("is too large").help("the most is ffffffff")),
            None if text.is_empty() => Err(self.fault("needs a number or a label after it")),
            None => self.mention(text).and_then(|label| self.value_now(label)).map(u32::from),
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
