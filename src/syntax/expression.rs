//! Infix tokens to postfix nodes.
//!
//! This is the shunting-yard algorithm, whose stacks are on the heap, so that no depth of parentheses can
//! overflow ours. An operator whose operands are all numbers is applied at once. A name stays a node unless the
//! language resolves it, so folding never hides a label.

use super::{Cursor, Kind, Token};
use crate::object::{Arithmetic, BinaryOp, Node, UnaryOp};
use crate::source::{Diagnostic, Result, Span};

pub struct Grammar {
    /// An operator and how tightly it binds, from 1 up.
    pub binary: fn(Kind) -> Option<(BinaryOp, u8)>,
    /// `[ ]` group as `( )` do.
    pub brackets_group: bool,
    /// There is a `? :`, looser than all else.
    pub has_choice: bool,
    pub arithmetic: Arithmetic,
}

impl Grammar {
    /// C's operators without `? :`, in checked 64-bit arithmetic.
    pub const fn like_c(complement_mask: i64) -> Self {
        let arithmetic = Arithmetic { complement_mask, wraps: false, constant_bits: 64 };
        Self { binary: c_operator, brackets_group: false, has_choice: false, arithmetic }
    }
}

fn c_operator(kind: Kind) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match kind {
        Kind::Star => (Multiply, 10),
        Kind::Slash => (Divide, 10),
        Kind::Percent => (Remainder, 10),
        Kind::Plus => (Add, 9),
        Kind::Minus => (Subtract, 9),
        Kind::ShiftLeft => (ShiftLeft, 8),
        Kind::ShiftRight => (ShiftRight, 8),
        Kind::Less => (Less, 7),
        Kind::LessEqual => (LessOrEqual, 7),
        Kind::Greater => (Greater, 7),
        Kind::GreaterEqual => (GreaterOrEqual, 7),
        Kind::EqualEqual => (Equal, 6),
        Kind::NotEqual => (NotEqual, 6),
        Kind::Amp => (BitAnd, 5),
        Kind::Caret => (BitXor, 4),
        Kind::Pipe => (BitOr, 3),
        Kind::AmpAmp => (And, 2),
        Kind::PipePipe => (Or, 1),
        _ => return None,
    })
}

const CHOICE: u8 = 0;
const PREFIX: u8 = u8::MAX;

#[derive(Clone, Copy)]
enum Pending {
    Operator(Node, u8),
    /// `(`, `[` or `?`, waiting for this token.
    Until(Kind),
}

/// Keeps its buffers from one expression to the next.
#[derive(Default)]
pub struct ExprParser {
    nodes: Vec<Node>,
    pending: Vec<(Pending, Span)>,
}

impl ExprParser {
    /// The nodes of the last expression.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn nodes_mut(&mut self) -> &mut [Node] {
        &mut self.nodes
    }

    /// Makes a term the last expression.
    #[inline(always)]
    pub fn hold(&mut self, term: Node) {
        self.nodes.clear();
        self.nodes.push(term);
    }

    /// Reads the longest expression at the cursor. `term` reads whatever is neither an operator nor a bracket.
    #[inline]
    pub fn parse<'t, 's>(
        &mut self,
        grammar: &Grammar,
        cursor: &mut Cursor<'t, 's>,
        mut term: impl FnMut(&'t Token<'s>) -> Result<Node>,
    ) -> Result<&[Node]> {
        self.nodes.clear();
        if let Some(token) = cursor.eat_lone_term() {
            self.nodes.push(term(token)?);
            return Ok(&self.nodes);
        }
        self.pending.clear();
        loop {
            let token = self.read_prefixes(grammar, cursor)?;
            self.nodes.push(term(token)?);
            if !self.read_operator(grammar, cursor)? {
                return Ok(&self.nodes);
            }
        }
    }

    /// Whether all of `tokens`, at least one, has the form of an expression.
    pub fn recognizes<'s>(
        &mut self,
        grammar: &Grammar,
        tokens: &[Token<'s>],
        is_term: impl Fn(&Token<'s>) -> bool,
    ) -> bool {
        let mut cursor = Cursor::over(tokens);
        let unknown =
            |token| if is_term(token) { Ok(Node::Symbol(0.into())) } else { Err(Diagnostic::already_reported()) };
        self.parse(grammar, &mut cursor, unknown).is_ok() && cursor.is_at_end()
    }

    /// Gives the token of the term after them.
    #[inline]
    fn read_prefixes<'t, 's>(&mut self, grammar: &Grammar, cursor: &mut Cursor<'t, 's>) -> Result<&'t Token<'s>> {
        loop {
            let Some(token) = cursor.advance() else { return Err(cursor.expected("a value")) };
            let pending = match token.kind {
                Kind::Plus => continue,
                Kind::Minus => Pending::Operator(Node::Unary(UnaryOp::Negate), PREFIX),
                Kind::Tilde => Pending::Operator(Node::Unary(UnaryOp::Complement), PREFIX),
                Kind::Bang => Pending::Operator(Node::Unary(UnaryOp::Not), PREFIX),
                Kind::OpenParen => Pending::Until(Kind::CloseParen),
                Kind::OpenBracket if grammar.brackets_group => Pending::Until(Kind::CloseBracket),
                _ => return Ok(token),
            };
            self.pending.push((pending, token.span));
        }
    }

    /// Reads closing brackets, and then says whether an operator followed.
    #[inline]
    fn read_operator(&mut self, grammar: &Grammar, cursor: &mut Cursor) -> Result<bool> {
        loop {
            let next = cursor.peek_kind();
            let operator = match next.and_then(grammar.binary) {
                Some((op, power)) => {
                    Some((Pending::Operator(Node::Binary(op), power), power + u8::from(op == BinaryOp::Power)))
                }
                None if next == Some(Kind::Question) && grammar.has_choice => {
                    Some((Pending::Until(Kind::Colon), CHOICE + 1))
                }
                None => None,
            };
            self.reduce(grammar, operator.map_or(CHOICE, |(_, weakest)| weakest))?;
            let pending = match (operator, self.pending.last()) {
                (Some((pending, _)), _) => pending,
                (None, Some(&(Pending::Until(closer), _))) => {
                    if next != Some(closer) {
                        return Err(cursor.expected(spelling(closer)));
                    }
                    self.pending.pop();
                    if closer != Kind::Colon {
                        cursor.advance();
                        continue;
                    }
                    Pending::Operator(Node::Choose, CHOICE)
                }
                (None, _) => return Ok(false),
            };
            cursor.advance();
            self.pending.push((pending, cursor.previous().span));
            return Ok(true);
        }
    }

    /// Emits the waiting operators that bind at least as tightly as `weakest`.
    #[inline]
    fn reduce(&mut self, grammar: &Grammar, weakest: u8) -> Result<()> {
        while let Some(&(Pending::Operator(operator, power), span)) = self.pending.last()
            && power >= weakest
        {
            self.pending.pop();
            grammar.arithmetic.fold(operator, &mut self.nodes).map_err(|reason| Diagnostic::error(span, reason))?;
        }
        Ok(())
    }
}

fn spelling(closer: Kind) -> &'static str {
    match closer {
        Kind::CloseParen => "`)`",
        Kind::CloseBracket => "`]`",
        _ => "`:`",
    }
}
