//! One assembler and linker for five small machines: Uxn, the DCPU-16, Audr32, the Data General Nova and the Z80 family.
//!
//! ```
//! let outcome = polyasm::Build::new(polyasm::Target::Uxn).input("a.tal", "#41 #18 DEO").run();
//! assert_eq!(outcome.program(), Some(&[0x80, 0x41, 0x80, 0x18, 0x17][..]));
//! ```
//!
//! The default feature `cli` is the `polyasm` program. Without it the library builds for `wasm32-unknown-unknown`.
#![warn(missing_docs)]
#![cfg_attr(not(test), deny(clippy::disallowed_methods))]
// Much of the core is there for the commands, and the default build finds any of it that is dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod analysis;
mod api;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod dap;
mod dis;
mod host;
mod link;
#[cfg(feature = "lsp")]
mod lsp;
mod machines;
mod object;
mod output;
#[cfg(feature = "playground")]
#[doc(hidden)]
pub mod playground;
mod program;
mod project;
mod run;
mod source;
mod syntax;
mod target;

#[cfg(fuzzing)]
pub use api::fuzzing;
pub use api::{Build, Diagnostic, File, Outcome, Target};
/// The entry point of the `polyasm` program, and no part of the library's API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
