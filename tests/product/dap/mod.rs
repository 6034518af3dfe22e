//! `polyasm dap`, over pipes.

pub mod client;
mod machines;
mod past;
mod protocol;
mod sources;
