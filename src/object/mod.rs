//! What an assembler hands to a linker: bytes, symbols, and what is still to be computed.

mod address;
mod arithmetic;
mod early;
mod evaluate;
mod expr;
mod fault;
mod field;
mod module;
mod notes;
mod transcript;
mod walk;

pub use address::{Address, Unit};
pub use arithmetic::Arithmetic;
pub use early::{Anchor, Domain, EarlyEvaluator, not_defined_above};
pub use evaluate::Evaluator;
pub use expr::{BinaryOp, Expr, Exprs, Node, Quantity, UnaryOp};
pub use fault::{Fault, FaultKind};
pub use field::{ByteOrder, Field};
pub use module::{
    Assertion, Fixup, FragmentId, FragmentRef, Location, Module, ModuleId, Modules, Origin, SectionId, Shape, Symbol,
    SymbolId, SymbolRef, Value, Visibility,
};
pub use notes::{Content, Cycles, MacroNote, Notes, Statement};
pub use transcript::{Entry, Event, Transcript};
pub use walk::{Semantics, Walker, resolve};
