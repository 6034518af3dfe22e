//! The second reading of an expression: as pasmo works it out, with its own precedence, in unsigned 16 bits.
//!
//! The terms have been looked up by the first reading. An error here only says that pasmo refuses the expression, so
//! that it has no second reading.

use super::operators::{Binary, Prefix};
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::precedence::{Infix, Opening, Power, Reader, Yard};
use crate::syntax::{Cursor, Kind, Token};

/// An operand of the first reading.
#[derive(Clone, Copy)]
pub struct Term {
    /// How many tokens were left after its first one, and after its last.
    pub first: usize,
    pub last: usize,
    /// Nothing if pasmo has no such term.
    pub value: Option<u16>,
}

#[derive(Clone, Copy)]
pub enum Operator {
    Prefix(Prefix),
    Binary(Binary),
    Choose,
}

#[derive(Default)]
pub struct Pasmo {
    yard: Yard<Operator>,
    operands: Vec<u16>,
}

impl Pasmo {
    /// `rest` is how many tokens the first reading has left.
    pub fn read(&mut self, mut cursor: Cursor, terms: &[Term], rest: usize) -> Option<u16> {
        self.operands.clear();
        let mut reading = Reading { terms, operands: &mut self.operands, last_power: 0 };
        self.yard.read(&mut reading, &mut cursor).ok()?;
        self.operands.pop().filter(|_| cursor.rest().len() == rest)
    }
}

struct Reading<'a> {
    terms: &'a [Term],
    operands: &'a mut Vec<u16>,
    /// Of the operator just before, if there is one.
    last_power: Power,
}

fn refusal() -> Diagnostic {
    Diagnostic::already_reported()
}

impl<'t, 's> Reader<'t, 's> for Reading<'_> {
    type Operator = Operator;

    fn opening(&mut self, token: &'t Token<'s>, cursor: &mut Cursor<'t, 's>) -> Result<Opening<Operator>> {
        let power_before = std::mem::take(&mut self.last_power);
        if let [term, later @ ..] = self.terms
            && term.first == cursor.rest().len()
        {
            self.terms = later;
            self.operands.push(term.value.ok_or_else(refusal)?);
            (term.last..term.first).for_each(|_| _ = cursor.advance());
            return Ok(Opening::Operand);
        }
        if token.kind == Kind::OpenParen {
            return Ok(Opening::Bracket(Kind::CloseParen));
        }
        let (prefix, power) = match Prefix::of(token) {
            None | Some(Prefix::Abs) => return Err(refusal()),
            Some(prefix @ (Prefix::Low | Prefix::High)) => (prefix, 1),
            Some(prefix) => (prefix, 6),
        };
        self.last_power = power;
        if power_before > power { Err(refusal()) } else { Ok(Opening::Prefix(Operator::Prefix(prefix), power)) }
    }

    fn infix(&mut self, token: &Token) -> Option<Infix<Operator>> {
        use Binary::*;
        if token.kind == Kind::Question {
            return Some(Infix::Choice(Operator::Choose));
        }
        let binary = Binary::of(token).filter(|_| !matches!(token.text, b"^" | b"==" | b"<>"))?;
        self.last_power = match binary {
            Multiply | Divide | Remainder | ShiftLeft | ShiftRight => 9,
            Add | Subtract => 8,
            IsLess | IsGreater | IsAtMost | IsAtLeast | IsEqual | IsUnequal => 7,
            BitAnd => 5,
            BitOr | BitXor => 4,
            And => 3,
            Or => 2,
            ShiftRightUnsigned | Lesser | Greater => return None,
        };
        Some(Infix::GroupsLeft(Operator::Binary(binary), self.last_power))
    }

    fn apply(&mut self, operator: Operator, _: Span) -> Result<()> {
        let mut pop = || i32::from(self.operands.pop().expect("every operator has its operands"));
        let last = pop();
        let result = match operator {
            Operator::Prefix(Prefix::Not) => !last,
            Operator::Prefix(prefix) => prefix.compute(last),
            Operator::Binary(binary) => binary.compute(pop(), last).ok_or_else(refusal)?,
            Operator::Choose => {
                let then = pop();
                if pop() != 0 { then } else { last }
            }
        };
        self.operands.push(result as u16);
        Ok(())
    }
}
