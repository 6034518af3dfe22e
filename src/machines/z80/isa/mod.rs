//! The instruction sets of the Z80 family.
//!
//! Seventeen CPUs have some 17,000 forms between them, which come from some 900 rows in [`tables`]. A statement's
//! operands are first reduced to small numbers ([`form`]). The [`search`] then takes the first row of its mnemonic
//! whose CPUs and operand classes fit, if that row takes the statement's prefixes ([`prefix`]). A row gives either
//! bytes or other instructions, which are looked up in the same way.
//!
//! Nothing here reads an expression or knows a dialect. An assembler calls [`encode()`] with an [`Emitter`] of its own.

mod class;
mod cpu;
mod decoder;
mod encode;
mod flow;
mod form;
mod prefix;
mod routines;
mod search;
mod summary;
mod tables;
mod templates;
#[cfg(test)]
pub mod tests;
mod text;
mod timing;
mod words;

pub use class::{Class, Usage};
pub use cpu::{Cpu, Mode, Model, Ti};
pub use decoder::Z80Decoder;
pub use encode::{Brackets, Emitter, LDH_PAGE, Operand, Searches, encode, is_bracketed, listed};
pub use routines::support_routine;
pub use search::Growth;
pub use summary::summarize;
pub use tables::Timing;
pub use timing::game_boy_bit_cycles;
pub use words::{
    cpus_with_register, is_instruction_word, is_mnemonic, is_native_mnemonic, is_operand_word, is_prefix, is_register,
    is_reserved, lacks_short_jumps, mnemonics, needs_no_operand, takes_prime,
};
