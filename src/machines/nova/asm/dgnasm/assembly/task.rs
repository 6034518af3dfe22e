//! What has to wait until every label is known.
//!
//! The core's fixups cannot say this: an address takes a mode that depends on its label's section, and an a.out needs
//! to know which label went into each word.

use crate::machines::nova::asm::dgnasm::value::Prefix;
use crate::machines::nova::asm::fields::Slot;
use crate::object::{Location, Quantity, SymbolId};
use crate::source::Span;

/// Something to do to the word at `at`.
#[derive(Clone, Copy)]
pub struct Task {
    pub at: Location,
    pub span: Span,
    /// The input's file symbol, as an index into the symbol list.
    pub file: usize,
    pub work: Work,
}

#[derive(Clone, Copy)]
pub enum Work {
    Source(SourceWork),
    Object(ObjectWork),
    /// The entry point is this label, or else the task's own place.
    Entry(Option<SymbolId>),
}

#[derive(Clone, Copy)]
pub enum SourceWork {
    /// So many words take this value.
    Words { prefix: Prefix, value: Quantity, count: u32 },
    /// An instruction takes this address.
    Address { value: Quantity, mode: Option<Quantity> },
    /// An instruction takes this number.
    Operand { slot: &'static Slot, value: Quantity },
}

#[derive(Clone, Copy)]
pub enum ObjectWork {
    /// The word points into a section that started at `from`, and now starts at `to`.
    Move { from: u32, to: Location, symbol: Option<SymbolId>, is_byte_pointer: bool },
    /// The word needs the address of a name that the object lacked.
    Import { symbol: SymbolId, is_zero_page: bool, is_byte_pointer: bool },
    /// The object has used a name that it lacked as an instruction's address.
    ExpectInZeroPage(SymbolId),
}
