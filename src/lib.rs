//! One assembler and linker for five small machines.
#![allow(dead_code, unused_imports)]

mod cli;
mod decoder;
mod description;
mod dis;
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

/// The entry point of the `polyasm` program, and no part of the library's API.
#[doc(hidden)]
pub use cli::run_command_line;
