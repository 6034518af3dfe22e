//! Tests that need more than a `.cases` file can say: emulators, other readers, random programs.

#[path = "../support/mod.rs"]
mod support;

mod command_line;
mod formats;
mod uxn;
