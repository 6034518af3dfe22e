//! A statement as the reports show it.

use crate::object::{Expr, FragmentId, SymbolId};
use crate::source::Span;

pub struct Entry {
    pub fragment: FragmentId,
    /// The span of the mnemonic or directive.
    pub span: Span,
    pub word: Vec<u8>,
    pub operands: Vec<Shown>,
}

/// An operand or an item.
pub struct Shown {
    pub pieces: Vec<Piece>,
    pub value: Option<Framed>,
}

pub enum Piece {
    Text(Vec<u8>),
    Name(SymbolId),
}

/// A value with what is printed round it.
pub struct Framed {
    pub before: &'static str,
    pub expr: Expr,
    pub after: String,
}
