//! The language server. It takes messages and gives messages, and reaches files only through its host.
//!
//! It has no parser of its own. Each open file belongs to a [`Build`](build::Build): a run of the real assembler on the
//! editor's unsaved text. An edit costs one plain run, for its diagnostics. The first question after that costs one
//! run with debug information, and later ones read its [`Index`](index::Index).

mod answers;
mod build;
mod client;
mod diagnostics;
mod documents;
mod files;
mod footprint;
mod goal;
mod includers;
mod index;
mod message;
mod outline;
mod page;
mod protocol;
#[cfg(test)]
mod schemas;
mod server;
mod text;
pub mod uri;
mod workspace;

pub use self::server::Server;
