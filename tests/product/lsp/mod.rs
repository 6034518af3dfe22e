//! The language server, driven over its pipes.

mod editor;
mod protocol;
mod renaming;
mod targets;
