//! The directives, by what they work on. Each reads its operands from a cursor, whose last token so far is its own word.

pub mod conditions;
pub mod data;
pub mod defines;
pub mod files;
pub mod macros;
pub mod messages;
pub mod nex;
pub mod placement;
pub mod repeats;
pub mod saves;
pub mod structures;
