//! The language server, driven over its pipes.

mod dialects;
mod editor;
mod fixes;
mod hovering;
mod protocol;
mod renaming;
mod shapes;
mod targets;
mod toml_files;
mod workspaces;
