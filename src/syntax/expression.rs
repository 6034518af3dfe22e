//! Infix tokens to postfix nodes.
//!
//! An operator whose operands are all numbers is applied at once. A name stays a node unless the language resolves it,
//! so folding never hides a label.

use super::precedence::{Infix, Opening, Power, Reader, Yard};
use super::{Cursor, Kind, Token};
use crate::object::{Arithmetic, BinaryOp, Node, UnaryOp};
use crate::source::{Diagnostic, Result, Span};

pub struct Grammar {
    /// An operator and how tightly it binds, from 1 up.
    pub binary: fn(Kind) -> Option<(BinaryOp, Power)>,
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

fn c_operator(kind: Kind) -> Option<(BinaryOp, Power)> {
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

/// Keeps its buffers from one expression to the next.
#[derive(Default)]
pub struct ExprParser {
    nodes: Vec<Node>,
    yard: Yard<Node>,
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
        self.yard.read(&mut Folder { grammar, nodes: &mut self.nodes, term }, cursor)?;
        Ok(&self.nodes)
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
}

/// Adds each operand and operator to the nodes.
struct Folder<'a, Term> {
    grammar: &'a Grammar,
    nodes: &'a mut Vec<Node>,
    term: Term,
}

impl<'t, 's: 't, Term: FnMut(&'t Token<'s>) -> Result<Node>> Reader<'t, 's> for Folder<'_, Term> {
    type Operator = Node;

    #[inline]
    fn opening(&mut self, token: &'t Token<'s>, _: &mut Cursor<'t, 's>) -> Result<Opening<Node>> {
        let prefix = |op| Opening::Prefix(Node::Unary(op), Power::MAX);
        Ok(match token.kind {
            Kind::Plus => Opening::Ignored,
            Kind::Minus => prefix(UnaryOp::Negate),
            Kind::Tilde => prefix(UnaryOp::Complement),
            Kind::Bang => prefix(UnaryOp::Not),
            Kind::OpenParen => Opening::Bracket(Kind::CloseParen),
            Kind::OpenBracket if self.grammar.brackets_group => Opening::Bracket(Kind::CloseBracket),
            _ => {
                self.nodes.push((self.term)(token)?);
                Opening::Operand
            }
        })
    }

    #[inline]
    fn infix(&mut self, token: &Token) -> Option<Infix<Node>> {
        match (self.grammar.binary)(token.kind) {
            Some((op @ BinaryOp::Power, power)) => Some(Infix::GroupsRight(Node::Binary(op), power)),
            Some((op, power)) => Some(Infix::GroupsLeft(Node::Binary(op), power)),
            None => (token.kind == Kind::Question && self.grammar.has_choice).then_some(Infix::Choice(Node::Choose)),
        }
    }

    #[inline]
    fn apply(&mut self, operator: Node, span: Span) -> Result<()> {
        self.grammar.arithmetic.fold(operator, self.nodes).map_err(|reason| Diagnostic::error(span, reason))
    }
}
