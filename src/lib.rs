//! One assembler and linker for five small machines: Uxn, the DCPU-16, Audr32, the Data General Nova and the Z80 family.
//!
//! ```
//! let outcome = polyasm::Build::new(polyasm::Target::Uxn).input("a.tal", "#41 #18 DEO").run();
//! assert_eq!(outcome.program(), Some(&[0x80, 0x41, 0x80, 0x18, 0x17][..]));
//! ```
#![warn(missing_docs)]

mod api;
mod cli;
mod decoder;
mod description;
mod dis;
#[cfg(fuzzing)]
pub mod fuzzing;
mod link;
mod lsp;
mod machine;
mod machines;
mod object;
mod output;
mod progress;
mod project;
mod source;
mod syntax;
mod threads;

pub use api::{Build, Diagnostic, File, Outcome, Target};
/// The entry point of the `polyasm` program, and no part of the library's API.
#[doc(hidden)]
pub use cli::run_command_line;
