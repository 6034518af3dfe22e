//! The assemblers, with a folder for each dialect.
//!
//! A dialect reads its own statements and expressions. It hands each instruction to `isa::encode` with an
//! `isa::Emitter` of its own.

pub mod classic;
mod float_format;
pub mod z88dk;

pub use float_format::FloatFormat;
