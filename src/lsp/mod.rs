//! The language server.
//!
//! It has no parser of its own. Each open file belongs to a [`Build`](build::Build): a run of the real assembler on the
//! editor's unsaved text. An edit costs one plain run, for its diagnostics. The first question after that costs one
//! run with debug information, and later ones read its [`Index`](index::Index).

mod build;
mod completion;
mod diagnostics;
mod documents;
mod files;
mod hover;
mod index;
mod navigation;
mod rename;
mod server;
mod text;
pub mod uri;
mod workspace;

pub use self::server::Server;
