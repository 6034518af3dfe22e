//! Infix tokens to operands and operators in postfix order.
//!
//! This is the shunting-yard algorithm, whose stack is on the heap, so that no depth of parentheses can overflow ours.
//! It knows no operator and no value. A [`Reader`] says what each token is, and keeps the operands.

use super::{Cursor, Kind, Token};
use crate::source::{Result, Span};

/// How tightly an operator binds: `? :` least of all, and others from 1 up.
pub type Power = u8;
const CHOICE: Power = 0;

/// What a token is where an operand is due.
pub enum Opening<Operator> {
    /// The reader has taken it as an operand.
    Operand,
    Prefix(Operator, Power),
    /// A prefix that does nothing.
    Ignored,
    /// A bracket, and the token that closes it.
    Bracket(Kind),
    /// The same, with an operator for what stands inside.
    Enclosing(Operator, Kind),
}

/// What a token is after an operand.
pub enum Infix<Operator> {
    GroupsLeft(Operator, Power),
    GroupsRight(Operator, Power),
    /// The `?` of `? :`.
    Choice(Operator),
}

pub trait Reader<'t, 's> {
    type Operator: Copy;

    /// `token` has been read. An operand may go on at the cursor.
    fn opening(&mut self, token: &'t Token<'s>, cursor: &mut Cursor<'t, 's>) -> Result<Opening<Self::Operator>>;

    /// Nothing if the token is no operator.
    fn infix(&mut self, token: &Token) -> Option<Infix<Self::Operator>>;

    /// Replaces the latest operands with the operator's result.
    fn apply(&mut self, operator: Self::Operator, span: Span) -> Result<()>;
}

#[derive(Clone, Copy)]
enum Pending<Operator> {
    Operator(Operator, Power),
    /// A bracket, which waits for this token.
    Bracket(Kind, Option<Operator>),
    /// A `?`, which waits for its `:`.
    Choice(Operator),
}

/// The operators that wait for their right operand. It keeps its buffer from one expression to the next.
pub struct Yard<Operator> {
    pending: Vec<(Pending<Operator>, Span)>,
}

impl<Operator> Default for Yard<Operator> {
    fn default() -> Self {
        Self { pending: Vec::new() }
    }
}

impl<Operator: Copy> Yard<Operator> {
    /// Reads the longest expression at the cursor.
    #[inline]
    pub fn read<'t, 's>(
        &mut self,
        reader: &mut impl Reader<'t, 's, Operator = Operator>,
        cursor: &mut Cursor<'t, 's>,
    ) -> Result<()> {
        self.pending.clear();
        loop {
            self.read_operand(reader, cursor)?;
            if !self.read_operator(reader, cursor)? {
                return Ok(());
            }
        }
    }

    /// With the prefixes and the brackets before it.
    #[inline]
    fn read_operand<'t, 's>(
        &mut self,
        reader: &mut impl Reader<'t, 's, Operator = Operator>,
        cursor: &mut Cursor<'t, 's>,
    ) -> Result<()> {
        loop {
            let Some(token) = cursor.advance() else { return Err(cursor.expected("a value")) };
            let pending = match reader.opening(token, cursor)? {
                Opening::Operand => return Ok(()),
                Opening::Ignored => continue,
                Opening::Prefix(operator, power) => Pending::Operator(operator, power),
                Opening::Bracket(closer) => Pending::Bracket(closer, None),
                Opening::Enclosing(operator, closer) => Pending::Bracket(closer, Some(operator)),
            };
            self.pending.push((pending, token.span));
        }
    }

    /// Reads closing brackets, and then says whether an operator followed.
    #[inline]
    fn read_operator<'t, 's>(
        &mut self,
        reader: &mut impl Reader<'t, 's, Operator = Operator>,
        cursor: &mut Cursor<'t, 's>,
    ) -> Result<bool> {
        loop {
            let (next, weakest) = match cursor.peek().and_then(|token| reader.infix(token)) {
                Some(Infix::GroupsLeft(operator, power)) => (Some(Pending::Operator(operator, power)), power),
                Some(Infix::GroupsRight(operator, power)) => (Some(Pending::Operator(operator, power)), power + 1),
                Some(Infix::Choice(operator)) => (Some(Pending::Choice(operator)), CHOICE + 1),
                None => (None, CHOICE),
            };
            self.reduce(reader, weakest)?;
            let pending = match (next, self.pending.last()) {
                (Some(pending), _) => {
                    cursor.advance();
                    pending
                }
                (None, Some(&(Pending::Bracket(closer, operator), span))) => {
                    cursor.expect(closer, spelling(closer))?;
                    self.pending.pop();
                    if let Some(operator) = operator {
                        reader.apply(operator, span)?;
                    }
                    continue;
                }
                (None, Some(&(Pending::Choice(operator), _))) => {
                    cursor.expect(Kind::Colon, "`:`")?;
                    self.pending.pop();
                    Pending::Operator(operator, CHOICE)
                }
                (None, _) => return Ok(false),
            };
            self.pending.push((pending, cursor.previous().span));
            return Ok(true);
        }
    }

    /// Applies the waiting operators that bind at least as tightly as `weakest`.
    #[inline]
    fn reduce<'t, 's>(&mut self, reader: &mut impl Reader<'t, 's, Operator = Operator>, weakest: Power) -> Result<()> {
        while let Some(&(Pending::Operator(operator, power), span)) = self.pending.last()
            && power >= weakest
        {
            self.pending.pop();
            reader.apply(operator, span)?;
        }
        Ok(())
    }
}

fn spelling(closer: Kind) -> &'static str {
    match closer {
        Kind::CloseParen => "`)`",
        Kind::CloseBracket => "`]`",
        _ => "`}`",
    }
}
