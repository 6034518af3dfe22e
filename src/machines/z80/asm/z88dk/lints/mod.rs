//! The checks for what assembles but is hardly meant, and the messages that guess at what was.

mod advice;
mod bounds;
mod brackets;
mod conditions;
mod spellings;

pub use advice::{explain_instruction, report_with_cause};
pub use bounds::{BoundedOperands, Bounds};
pub use brackets::BracketedOperands;
pub use conditions::UndefinedInConditions;
pub use spellings::{Spellings, names_like_registers};
