//! What an assembler hands to a linker: bytes, symbols, and what is still to be computed.

mod arithmetic;
mod evaluate;
mod expr;
mod field;
mod module;
mod notes;
mod reckon;

pub use arithmetic::Arithmetic;
pub use evaluate::{Evaluator, Fault, FaultKind, resolve};
pub use expr::{BinaryOp, Expr, Exprs, Node, Quantity, UnaryOp};
pub use field::{ByteOrder, Field};
pub use module::{
    Address, Assertion, Fixup, FragmentId, FragmentRef, Location, Module, ModuleId, Modules, Origin, SectionId, Shape,
    Symbol, SymbolId, SymbolRef, Unit, Value, Visibility,
};
pub use notes::{Content, Cycles, MacroNote, Notes, Statement};
pub use reckon::{Anchor, Domain, Reckoner, not_defined_above};
