//! Data, space and assertions.

use super::Assembler;
use super::offsets::Purpose;
use crate::machines::z80::expression::ValueKind;
use crate::machines::z80::isa::Class;
use crate::machines::z80::lexer;
use crate::source::{Diagnostic, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token};

impl<'s> Assembler<'_, 's> {
    pub fn string_bytes(&self, string: &Token) -> Vec<u8> {
        lexer::string_bytes(string, !self.options.has_raw_strings)
    }

    #[inline]
    pub fn data(&mut self, class: Class, operands: Cursor<'_, 's>) -> Result<()> {
        self.for_each_item(operands, |assembler, operands| {
            match (class == Class::U8).then(|| operands.eat(Kind::String)) {
                Some(Some(string)) => {
                    assembler.emit(&assembler.string_bytes(string));
                    Ok(())
                }
                _ => assembler.field_at(class, operands),
            }
        })
    }

    pub fn space(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let span = operands.previous().span;
        let size = self.known_value_in(&mut operands, 0..=self.address_space(), "the size", Purpose::Size)? as usize;
        if self.options.mode.prefers_speed && self.read().kind != ValueKind::Constant {
            self.hops.note_padding(self.sections.current, self.offset(), size as u32, span);
        }
        let (mut bytes, filler) = match operands.rest() {
            [comma, string] if comma.kind == Kind::Comma && string.kind == Kind::String => {
                let text = self.string_bytes(string);
                if text.len() > size {
                    return Err(Diagnostic::error(
                        string.span,
                        format!("the text has {} bytes, and the space {size}", text.len()),
                    ));
                }
                (text, self.options.filler)
            }
            _ => (Vec::new(), self.optional_filler(operands)?),
        };
        bytes.resize(size, filler);
        self.emit(&bytes);
        Ok(())
    }

    /// The rest of the statement: nothing, or a comma and a byte.
    pub fn optional_filler(&mut self, mut operands: Cursor<'_, 's>) -> Result<u8> {
        let given = operands
            .eat(Kind::Comma)
            .map(|_| self.known_value_in(&mut operands, -128..=255, "the filler", Purpose::Value))
            .transpose()?;
        operands.finish().map(|()| given.map_or(self.options.filler, |filler| filler as u8))
    }

    pub fn assert(&mut self, mut operands: Cursor<'_, 's>, span: Span) -> Result<()> {
        let value = self.known_value(&mut operands, Purpose::Assertion)?;
        let text = operands.eat(Kind::Comma).map(|_| operands.expect(Kind::String, "a string")).transpose()?;
        operands.finish()?;
        match text {
            _ if value != 0 => Ok(()),
            Some(text) => {
                Err(Diagnostic::error(span, format!("the assertion fails: {}", quoted(self.string_bytes(text)))))
            }
            None => Err(Diagnostic::error(span, "the assertion fails")),
        }
    }
}
