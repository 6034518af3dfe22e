//! Expressions, as flat postfix in an arena.

use super::{Location, SymbolId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// Groups to the right.
    Power,
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Number(i64),
    Symbol(SymbolId),
    /// The current address, `$`.
    Here(Location),
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `? :`, after its three operands.
    Choose,
}

impl Node {
    #[inline]
    pub fn symbol(self) -> Option<SymbolId> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }
}

/// A run of nodes in its module's [`Exprs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expr {
    start: u32,
    end: u32,
}

/// The value of an expression, at once if it is known.
#[derive(Clone, Copy, Debug)]
pub enum Quantity {
    Known(i64),
    Later(Expr),
}

#[derive(Clone, Default)]
pub struct Exprs(Vec<Node>);

impl Exprs {
    #[inline]
    pub fn add(&mut self, nodes: &[Node]) -> Expr {
        let start = self.0.len() as u32;
        match *nodes {
            [only] => self.0.push(only),
            _ => self.0.extend_from_slice(nodes),
        }
        Expr { start, end: self.0.len() as u32 }
    }

    /// Adds a copy of `expr` that goes on with `more`.
    pub fn add_with(&mut self, expr: Expr, more: &[Node]) -> Expr {
        let start = self.0.len() as u32;
        self.0.extend_from_within(expr.start as usize..expr.end as usize);
        self.0.extend_from_slice(more);
        Expr { start, end: self.0.len() as u32 }
    }

    pub fn reserve(&mut self, nodes: usize) {
        self.0.reserve(nodes);
    }

    /// Adds the nodes unless they have folded to a number.
    #[inline]
    pub fn keep(&mut self, nodes: &[Node]) -> Quantity {
        if let &[Node::Number(value)] = nodes { Quantity::Known(value) } else { Quantity::Later(self.add(nodes)) }
    }

    pub fn node_count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn nodes(&self, expr: Expr) -> &[Node] {
        &self.0[expr.start as usize..expr.end as usize]
    }

    /// Shortens `expr` by its first node, and gives that.
    #[inline]
    pub(super) fn take_first(&self, expr: &mut Expr) -> Option<Node> {
        let first = *self.nodes(*expr).first()?;
        expr.start += 1;
        Some(first)
    }

    pub fn nodes_mut(&mut self, expr: Expr) -> &mut [Node] {
        &mut self.0[expr.start as usize..expr.end as usize]
    }
}
