//! The shapes of operands: a register, a value, or a pointer, which is `[SIZE:BASE:OFFSET]` in full.

use super::expression::{Expressions, register_in_value};
use super::faults::InstructionChecks;
use super::grammar::{GRAMMAR, is_signed_number};
use super::keywords;
use crate::machines::audr32::isa::{Class, POINTER_SIZES};
use crate::object::{Module, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of, spell};

const DEFAULT_POINTER_SIZE: i64 = 32;

/// An operand by itself, or the base of a pointer.
#[derive(Clone, Copy)]
pub enum Base {
    Register(u8),
    Value((Quantity, Span)),
}

#[derive(Clone, Copy)]
pub enum Operand {
    Direct(Base),
    /// `size` is an index into [`POINTER_SIZES`].
    Pointer {
        size: u8,
        base: Base,
        offset: (Quantity, Span),
    },
}

impl Operand {
    #[inline]
    pub fn class(&self) -> Class {
        match self {
            Self::Direct(Base::Register(_)) => Class::Register,
            Self::Direct(Base::Value(_)) => Class::Immediate,
            Self::Pointer { .. } => Class::Pointer,
        }
    }

    pub fn is_register(&self, wanted: u8) -> bool {
        matches!(*self, Self::Direct(Base::Register(number)) if number == wanted)
    }
}

/// What it takes to read an operand.
pub struct OperandReader<'a, 's> {
    pub module: &'a mut Module<'s>,
    pub expressions: &'a mut Expressions<'s>,
    pub checks: &'a mut InstructionChecks<'s>,
    pub diagnostics: &'a mut Diagnostics<'s>,
}

impl<'s> OperandReader<'_, 's> {
    #[inline]
    pub fn read(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Operand> {
        let Some(open) = cursor.eat(Kind::OpenBracket) else { return self.base(cursor).map(Operand::Direct) };
        let inside = cursor.rest();
        let size = pointer_size(cursor)?;
        let base = self.base(cursor)?;
        if let Base::Value((value, _)) = base {
            self.checks.named_bases.note_pointer(inside, value)?;
        }
        let offset = match cursor.eat(Kind::Colon) {
            Some(_) => self.expressions.offset(cursor, self.module, self.diagnostics)?,
            None => (Quantity::Known(0), open.span),
        };
        cursor.expect(Kind::CloseBracket, "`]`")?;
        Ok(Operand::Pointer { size, base, offset })
    }

    #[inline(always)]
    fn base(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Base> {
        let Some(number) = cursor.peek().and_then(keywords::register) else {
            return self.expressions.value(cursor, self.module, self.diagnostics).map(Base::Value);
        };
        cursor.advance();
        self.checks.register_labels.note_operand(number, cursor.previous(), self.diagnostics);
        if cursor.peek_kind().and_then(GRAMMAR.binary).is_some() {
            return Err(register_in_value(cursor.previous()));
        }
        Ok(Base::Register(number))
    }
}

/// Reads a pointer's size with its colon, if it has one, and gives the index of that size in [`POINTER_SIZES`].
/// Only a lone number before a colon is a size.
#[inline]
fn pointer_size(cursor: &mut Cursor) -> Result<u8> {
    let tokens = cursor.rest();
    let (length, bits) = match tokens {
        [size, colon, ..] if size.kind == Kind::Number && colon.kind == Kind::Colon => (1, size.value),
        [minus, size, colon, ..] if colon.kind == Kind::Colon && is_signed_number(minus, size) => (2, -size.value),
        _ => (0, DEFAULT_POINTER_SIZE),
    };
    let index = POINTER_SIZES.iter().position(|&size| size == bits).ok_or_else(|| wrong_size(&tokens[..length]))?;
    if length > 0 {
        *cursor = Cursor::after(&tokens[length], &tokens[length + 1..]);
    }
    Ok(index as u8)
}

#[cold]
fn wrong_size(size: &[Token]) -> Diagnostic {
    let message = format!("the size of a pointer is 8, 16 or 32, not {}", quoted(spell(size)));
    Diagnostic::error(span_of(size), message)
        .help("a number before the first `:` is the size; an address with an offset is `[32:ADDRESS:OFFSET]`")
}
