//! z80asm's expressions: their grammar, the text that objects store, and whether a value is an address.

use super::lexer::{Lexer, literal};
use crate::object::{Arithmetic, BinaryOp, Node, UnaryOp};
use crate::source::Span;
use crate::syntax::{Grammar, Kind, Token};

pub const GRAMMAR: Grammar = Grammar {
    binary: operator,
    brackets_group: true,
    has_choice: true,
    arithmetic: Arithmetic { complement_mask: -1, wraps: true, constant_bits: 32 },
};

#[inline]
fn operator(kind: Kind) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match kind {
        Kind::StarStar => (Power, 9),
        Kind::Star => (Multiply, 8),
        Kind::Slash => (Divide, 8),
        Kind::Percent => (Remainder, 8),
        Kind::Plus => (Add, ADDITIVE),
        Kind::Minus => (Subtract, ADDITIVE),
        Kind::ShiftLeft => (ShiftLeft, 6),
        Kind::ShiftRight => (ShiftRight, 6),
        Kind::Equal | Kind::EqualEqual => (Equal, 5),
        Kind::NotEqual => (NotEqual, 5),
        Kind::Less => (Less, 5),
        Kind::LessEqual => (LessOrEqual, 5),
        Kind::Greater => (Greater, 5),
        Kind::GreaterEqual => (GreaterOrEqual, 5),
        Kind::Amp => (BitAnd, 4),
        Kind::Pipe => (BitOr, 3),
        Kind::Caret => (BitXor, 3),
        Kind::AmpAmp => (And, 2),
        Kind::PipePipe => (Or, 1),
        _ => return None,
    })
}

pub fn is_operator(kind: Kind) -> bool {
    power(kind).is_some()
}

/// How tightly `+` and `-` bind.
pub const ADDITIVE: u8 = 7;

/// How tightly a binary operator or a `?` binds.
#[inline]
pub fn power(kind: Kind) -> Option<u8> {
    if kind == Kind::Question { Some(0) } else { operator(kind).map(|(_, power)| power) }
}

/// The power of the loosest operator outside all brackets.
pub fn loosest_power(tokens: &[Token]) -> Option<u8> {
    let mut depth = 0;
    let mut loosest = u8::MAX;
    for [before, token] in tokens.array_windows() {
        depth += before.kind.nesting();
        if depth == 0 && ends_value(before.kind) {
            loosest = loosest.min(power(token.kind).unwrap_or(u8::MAX));
        }
    }
    (loosest != u8::MAX).then_some(loosest)
}

#[inline]
pub fn is_here(token: &Token) -> bool {
    token.kind == Kind::Dollar || token.is_word("asmpc")
}

#[inline]
pub fn ends_value(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Name | Number | Real | Character | Dollar | CloseParen | CloseBracket)
}

/// What z88dk makes of a value's addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// There are none, or they cancel.
    Constant,
    Address,
    Mixed,
}

/// A name's or `$`'s part in a value.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    Constant(i64),
    /// With a number for its section.
    Address(i64, usize),
    Mixed(i64),
}

/// The one address that a part of an expression holds.
#[derive(Clone, Copy)]
struct Held {
    section: usize,
    is_subtracted: bool,
}

/// Works out a value and its kind. It keeps its buffers from one expression to the next.
#[derive(Default)]
pub struct Calculator {
    values: Vec<i64>,
    held: Vec<Option<Held>>,
}

impl Calculator {
    /// The kind does not depend on the values, so it is there even if they give an error.
    #[inline(never)]
    pub fn run(
        &mut self,
        nodes: &[Node],
        mut term: impl FnMut(Node) -> Term,
    ) -> (Result<i64, &'static str>, ValueKind) {
        self.values.clear();
        self.held.clear();
        let (mut addresses, mut cancel, mut outcome) = (0, true, Ok(()));
        for &node in nodes {
            let (value, held, count) = match node {
                Node::Number(value) => (value, None, 0),
                Node::Symbol(_) | Node::Here(_) => match term(node) {
                    Term::Constant(value) => (value, None, 0),
                    Term::Address(value, section) => (value, Some(Held { section, is_subtracted: false }), 1),
                    Term::Mixed(value) => {
                        cancel = false;
                        (value, None, 2)
                    }
                },
                operator => {
                    cancel &= self.combine(operator);
                    outcome = outcome.and_then(|()| GRAMMAR.arithmetic.apply(operator, &mut self.values));
                    continue;
                }
            };
            self.values.push(value);
            self.held.push(held);
            addresses += count;
        }
        let kind = match addresses {
            0 => ValueKind::Constant,
            1 => ValueKind::Address,
            _ if cancel && self.held[0].is_none() => ValueKind::Constant,
            _ => ValueKind::Mixed,
        };
        (outcome.map(|()| self.values[0]), kind)
    }

    /// Applies an operator to the addresses of its operands, and says whether they may still cancel.
    fn combine(&mut self, operator: Node) -> bool {
        let mut pop = || self.held.pop().flatten();
        let negated = |held: Option<Held>| held.map(|it| Held { is_subtracted: !it.is_subtracted, ..it });
        let sum = |right: Option<Held>, left: Option<Held>| match (left, right) {
            (Some(left), Some(right)) => {
                (None, left.section == right.section && left.is_subtracted != right.is_subtracted)
            }
            _ => (left.or(right), true),
        };
        let (result, may_cancel) = match operator {
            Node::Unary(UnaryOp::Negate) => (negated(pop()), true),
            Node::Unary(_) => (None, pop().is_none()),
            Node::Binary(BinaryOp::Add) => sum(pop(), pop()),
            Node::Binary(BinaryOp::Subtract) => sum(negated(pop()), pop()),
            Node::Binary(_) => (None, pop().or(pop()).is_none()),
            _ => (pop().or(pop()).or(pop()), false),
        };
        self.held.push(result);
        may_cancel
    }
}

/// Adds an expression to `text` as an object stores it. `name` writes a name or `$`.
#[inline]
pub fn store_text<'s>(tokens: &[Token<'s>], text: &mut Vec<u8>, mut name: impl FnMut(&Token<'s>, &mut Vec<u8>)) {
    let mut follows_value = false;
    for token in tokens {
        match token.kind {
            Kind::Name | Kind::Dollar => name(token, text),
            Kind::Number | Kind::Character => store_number(literal(token), text),
            Kind::Plus if !follows_value => {}
            _ => text.extend_from_slice(stored_operator(token)),
        }
        follows_value = ends_value(token.kind);
    }
}

pub fn stored_operator<'s>(token: &Token<'s>) -> &'s [u8] {
    match token.kind {
        Kind::EqualEqual => b"=",
        Kind::NotEqual => b"!=",
        // Before a 0 or a 1 it would start a number.
        Kind::Percent => b"% ",
        _ => token.text,
    }
}

pub fn store_number(value: i64, text: &mut Vec<u8>) {
    // 2147483648 reads back as the negative number itself, so it takes a second sign.
    let sign = if value == i64::from(i32::MIN) { "-" } else { "" };
    text.extend_from_slice(sign.as_bytes());
    text.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Stored text with some of its names replaced.
pub fn rename(text: &[u8], span: Span, mut new_name: impl FnMut(&[u8]) -> Option<Vec<u8>>) -> Vec<u8> {
    let (mut tokens, mut renamed) = (Vec::new(), Vec::new());
    Lexer::tokens_of(text, span, &mut tokens);
    for token in &tokens {
        match (token.kind == Kind::Name).then(|| new_name(token.text)).flatten() {
            Some(name) => renamed.extend(name),
            None => renamed.extend_from_slice(stored_operator(token)),
        }
    }
    renamed
}

pub fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
}
