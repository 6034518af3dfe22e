//! The value of an expression, and whether it is an address.

use crate::object::{Arithmetic, BinaryOp, Node, UnaryOp};

pub const ARITHMETIC: Arithmetic = Arithmetic { complement_mask: -1, wraps: true, constant_bits: 32 };

/// What z88dk makes of a value's addresses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// There are none, or they cancel.
    Constant,
    /// There is exactly one.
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
        let mut addresses = 0;
        let mut cancel = true;
        let mut outcome = Ok(());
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
                    if outcome.is_ok() {
                        outcome = ARITHMETIC.apply(operator, &mut self.values);
                    }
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
        let negated = |held: Option<Held>| held.map(|held| Held { is_subtracted: !held.is_subtracted, ..held });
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

pub fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
}

pub fn operand_count(node: Node) -> usize {
    match node {
        Node::Number(_) | Node::Symbol(_) | Node::Here(_) => 0,
        Node::Unary(_) => 1,
        Node::Binary(_) => 2,
        Node::Choose => 3,
    }
}
