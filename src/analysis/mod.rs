//! Reading a program without running it.
//!
//! A machine's decoder says what each [`Instruction`] does to control and to the stack. The [`Graph`] joins those, and
//! each piece of [`Advice`] is a function of the graph. Where the graph cannot tell, advice says nothing.

pub mod checks;
mod cycles;
mod graph;
mod instruction;
mod solver;
mod stack_balance;
mod unreachable;
mod unused_label;

pub use self::cycles::cycles_of_routines;
pub use self::graph::{Graph, Node, NodeId};
pub use self::instruction::{Flow, Habit, Instruction, Reference, StackUse};
pub use self::solver::{Order, Visit};
use crate::source::{Check, Diagnostics};

/// A check that reads the whole program.
pub struct Advice {
    pub check: &'static Check,
    pub give: fn(&Graph, &mut Diagnostics),
}

impl Advice {
    pub const STACK_BALANCE: Self = Self { check: &checks::STACK_BALANCE, give: stack_balance::advise };
    pub const UNREACHABLE: Self = Self { check: &checks::UNREACHABLE, give: unreachable::advise };
    pub const UNUSED_LABEL: Self = Self { check: &checks::UNUSED_LABEL, give: unused_label::advise };
}
