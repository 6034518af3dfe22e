//! The search for the row that encodes an instruction.
//!
//! Its result has holes for the expressions. So the search has no effects, and error messages and the disassembler can
//! run it freely.

mod code;
mod instruction;
mod prefix_bytes;
pub mod variants;

pub use code::{Code, Growth, Hole, Value};
pub use instruction::Instruction;
