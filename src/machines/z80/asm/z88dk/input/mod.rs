//! The statements of a source: its files, its macros and their expansions.
//!
//! Files, macro bodies and repeats are frames on one stack, which the `Reader` cuts into statements. A statement is
//! expanded only on request, since some directives take their operands as they are written. The `Preprocessor` joins
//! those parts.

mod body;
mod expander;
mod file;
mod header;
mod invisible;
mod macro_table;
mod macros;
mod obstacles;
mod preprocessor;
mod reader;
mod renamings;
mod repeat;
mod shared;
mod sums;
mod text_macros;
pub mod transcript;

pub use body::{Body, parameter_names, split_arguments, statement_arguments};
pub use expander::{needs_expansion, pasted_spelling};
pub use file::OpenFile;
pub use header::{DefiningLine, Meaning};
pub use invisible::{check_hidden_directive, refuse_invisible};
pub use macros::Macros;
pub use obstacles::obstacle_in_expansion;
pub use preprocessor::Preprocessor;
pub use reader::{FrameKind, Reader, Upcoming};
pub use renamings::Renamings;
pub use repeat::Passes;
pub use shared::Shared;
pub use sums::Sums;
pub use text_macros::{Role, TextMacros};
